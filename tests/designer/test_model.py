"""Properties of the page's pure modules, run in the browser."""

import tomllib
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from fleet.inventory.toml_text import spelled
from fleet.inventory.writing.writer import edited_document

NAMES = st.sampled_from(["a", "10", "constructor", "projects", "wrap"])
VALUES = st.sampled_from(["", "x", 0, False, ["a", "b"]])
WRAPS = st.sampled_from([False, "existing", {"command": "x"}, {"file": "x"}])
LOOKS = st.fixed_dictionaries({}, optional={"badge": VALUES, "wrap": WRAPS})
HOSTS = st.dictionaries(NAMES, LOOKS, min_size=1)
DOCUMENTS = st.fixed_dictionaries({}, optional={"groups": HOSTS, "hosts": HOSTS})

SIDES = st.lists(st.sampled_from("abcd"), max_size=3)
ROWS = st.lists(st.tuples(SIDES, SIDES).filter(any), min_size=1, max_size=3)
DIRECTIONS = st.lists(st.sampled_from(["left", "right", "up", "down"]), max_size=8)

MOVES = """async ([rows, directions]) => {
  const { arranged, nameAt, parseRows, step, writeRows } = await import("./model/rows.js");
  let at = { row: 0, side: 0, index: 0 };
  ({ rows, at } = arranged(rows, "moved", null, at));
  for (const direction of directions) {
    const to = step(rows, at, direction);
    if (to) ({ rows, at } = arranged(parseRows(writeRows(rows)), "moved", at, to));
  }
  return [nameAt(rows, at), rows];
}"""


def test_the_pages_edits_make_the_servers_draft_equal_its_own(designer):
    @settings(max_examples=100)
    @given(DOCUMENTS, DOCUMENTS)
    def check(old, new):
        script = "async pair => (await import('./model/tables.js')).editsBetween(...pair)"
        edits = {tuple(edit["keys"]): edit["value"] for edit in designer.page.evaluate(script, [old, new])}
        text = "".join(f"{section} = {spelled(tables)}\n" for section, tables in old.items())
        result = edited_document(tomllib.loads(text), edits, Path("inventory.toml"))
        assert {section: tables for section, tables in result.items() if tables} == new

    check()


def test_moving_a_segment_keeps_the_others_in_order_and_leaves_no_empty_row(designer):
    @settings(max_examples=100)
    @given(ROWS, DIRECTIONS)
    def check(rows, directions):
        found, moved = designer.page.evaluate(MOVES, [[list(row) for row in rows], directions])
        names = [name for left, right in moved for name in left + right]
        names.remove("moved")
        assert (found, names) == ("moved", [name for left, right in rows for name in left + right])
        assert all(left or right for left, right in moved[1:])

    check()
