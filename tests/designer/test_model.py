"""Properties of the page's pure modules, run in the browser."""

import tomllib
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fleet.designer.questions import Question
from fleet.inventory.toml_text import spelled
from fleet.inventory.writing.writer import edit, edited_document
from tests.designer.driving import Designer, serving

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


@pytest.fixture(scope="module")
def page(browser, tmp_path_factory):
    with serving(tmp_path_factory.mktemp("model")) as server, browser.new_context() as context:
        yield Designer(context.new_page(), server.address).page


def without_empty_sections(document):
    return {name: section for name, section in document.items() if section}


def test_the_pages_edits_make_the_servers_draft_equal_its_own(page):
    @settings(max_examples=100)
    @given(DOCUMENTS, DOCUMENTS)
    def check(old, new):
        script = "async pair => (await import('./model/tables.js')).editsBetween(...pair)"
        edits = {tuple(each["keys"]): each["value"] for each in page.evaluate(script, [old, new])}
        text = "".join(f"{section} = {spelled(tables)}\n" for section, tables in old.items())
        result = edited_document(tomllib.loads(text), edits, Path("inventory.toml"))
        assert without_empty_sections(result) == new

    check()


# As a user does: each step renames, deletes or adds a table, unless its name is missing or taken.
NAMING = """async ([file, steps]) => {
  const { changesBetween, deleted, renamed, tablesOf } = await import("./model/names.js");
  const { has, put } = await import("./model/tables.js");
  let draft = file;
  for (const [section, old, name] of steps) {
    const keys = [section, old];
    if (!has(draft, keys)) draft = put(draft, keys, section === "layouts" ? { rows: ["pr"] } : {});
    else if (old === name) draft = deleted(draft, keys);
    else if (!has(draft, [section, name])) draft = renamed(draft, { keys, name });
  }
  return [changesBetween(file, draft), tablesOf(draft)];
}"""
NAMED = """\
[groups.a]
layout = "b"
[groups.b]
[hosts]
a = { groups = ["a", "b"], layout = "a" }
b.groups = "b"
[layouts.a]
rows = ["dir"]
[layouts.b]
rows = ["cost"]
"""


def test_any_renames_and_deletions_are_saved_as_the_page_shows_them(page):
    names = st.sampled_from("abc")

    @settings(max_examples=100)
    @given(st.lists(st.tuples(st.sampled_from(["groups", "hosts", "layouts"]), names, names), max_size=12))
    def check(steps):
        changes, shown = page.evaluate(NAMING, [tomllib.loads(NAMED), list(map(list, steps))])
        question = Question(version="", **changes)
        saved = tomllib.loads(edit(NAMED, question.changes, Path("inventory.toml"), question.new_names))
        assert without_empty_sections(saved) == without_empty_sections(shown)

    check()


REAPPLY = """async ([seen, steps, files, keepsMine]) => {
  const { reapplied } = await import("./model/reapply.js");
  const { deleted, renamed, tablesOf } = await import("./model/names.js");
  const { put } = await import("./model/tables.js");
  let draft = seen;
  for (const [place, value] of steps) {
    const keys = place.split(".");
    if (value?.[0] === ">") draft = renamed(draft, { keys, name: value.slice(1) });
    else draft = value === "delete" ? deleted(draft, keys) : put(draft, keys, value);
  }
  const asked = [];
  for (const file of files) {
    draft = reapplied(seen, draft, file, ({ keys }) => asked.push(keys.join(".")) && keepsMine);
    seen = file;
  }
  return [asked.filter((each, at) => each !== asked[at - 1]), tablesOf(draft)];
}"""


def rows(*written):
    return f"layouts.l.rows = {list(written)}\n"


def rules(letters):
    return f"defaults.confirm = {list(letters)}\n"


def joined(letters):
    return f"hosts.h.groups = {list(letters)}\n"


def grouped(group="g", badge="G", host="h"):
    return f"groups.{group}.badge = '{badge}'\n" + (f"hosts.{host}.groups = ['{group}']\n" if host else "")


ON_H, BARE_H = "hosts.h.layout = 'l'\n", "hosts.h = {}\n"
COPY = {"layouts.c.rows": ["x2"], "segments.x2.use": "x", "hosts.h.layout": "c"}

# The file that was seen, my edits (> renames), the file now, and the result.
NO_QUESTION = [
    (grouped(), {"hosts.h.port": 1}, grouped(badge="F"), grouped(badge="F") + "hosts.h.port = 1"),
    (grouped(), {"groups.g.badge": "M"}, grouped(badge="M", host="i"), grouped(badge="M", host="i")),
    (grouped(), {"hosts.h": "delete"}, grouped(host="i"), grouped(host="i")),
    (grouped(), {"groups.g": ">m"}, grouped(badge="F", host="i"), grouped("m", "F", "i")),
    (grouped(), {"groups.g": ">m"}, grouped("m") + "hosts.i = {}", grouped("m") + "hosts.i = {}"),
    (BARE_H, {"hosts.h": ">m"}, BARE_H + "defaults.reaches = 'h'", "hosts.m = {}\ndefaults.reaches = ['m']"),
    (
        "groups.g = {}\nhosts.h.reaches = ['g']",
        {"groups.g": "delete"},
        "groups.g = {}\nhosts.h = {reaches=['g'], port=1}",
        "hosts.h = {reaches=[], port=1}",
    ),
    ("", {"hosts.h": {}}, "hosts.h.port = 1", "hosts.h.port = 1"),
    (rules("A"), {"defaults.confirm": ["B"]}, rules("AB"), rules("B")),
    (rules("AB"), {"defaults.confirm": ["A", "B", "C"]}, rules("BD"), rules("BDC")),
    (rules("AB"), {"defaults.confirm": ["A"]}, rules("B"), ""),  # an empty list would drop inherited rules
    ("hosts.h.groups = 'a'", {"hosts.h.groups": ["a", "b"]}, BARE_H, "hosts.h.groups = ['b']"),
    (joined("b"), {"hosts.h.groups": ["a", "b"]}, joined("bc"), joined("abc")),
    (joined("ab"), {"hosts.h.groups": ["b", "a"]}, joined("abc"), joined("bac")),
    (joined("ab"), {"hosts.h.groups": ["a", "b", "c"]}, joined("ba"), joined("bac")),
]
# The same, then the key that is asked about, and the result if mine is kept. Otherwise it is the file.
ONE_QUESTION = [
    (grouped(), {"groups.g.badge": "M"}, grouped(badge="F"), "groups.g.badge", grouped(badge="M")),
    (rows("a", "b"), {"layouts.l.rows": ["a c", "b"]}, rows("a", "d"), "layouts.l.rows", rows("a c", "b")),
    (rules("A"), {"defaults.confirm": []}, rules("AB"), "defaults.confirm", rules("")),
    ("", {"defaults.wrap.file": "x"}, "defaults.wrap.command='y'", "defaults.wrap", "defaults.wrap.file='x'"),
    (
        BARE_H,
        {"hosts.h.port": 1, "hosts.h.user": "u"},
        "hosts.i = {}",
        "hosts.h",
        "hosts = {i={}, h={port=1, user='u'}}",
    ),
    (
        grouped(),
        {"groups.g.badge": "M"},
        "hosts.h.groups = ['x']",
        "groups.g",
        grouped("g", "M", "") + "hosts.h.groups = ['x', 'g']",
    ),
    (
        "groups.g = {}\n" + joined("fgh"),
        {"groups.g.port": 1},
        joined("fh"),
        "groups.g",
        "groups.g.port = 1\n" + joined("fgh"),
    ),
    (rows("a") + ON_H, {"layouts.l.rows": ["b"]}, rows("a") + BARE_H, "layouts.l", rows("b") + ON_H),
    (rows("a") + ON_H, {"layouts.l.rows": ["b"]}, BARE_H, "layouts.l", rows("b") + ON_H),
    (grouped(), {"groups.g": "delete"}, grouped(badge="F"), "groups.g", BARE_H),
    (grouped(), {"groups.g": ">m", "groups.m.badge": "M"}, BARE_H, "groups.g", grouped("m", "M")),
    (grouped(), {"groups.g": ">m"}, grouped() + "groups.m.port = 1", "groups.g", grouped("m")),
    ("hosts.h.port = 1", {"hosts.h": ">m"}, "hosts.m.port = 2", "hosts.h", "hosts.m.port = 1"),
    (
        rows("a") + ON_H,
        COPY,
        rows("a") + BARE_H,
        "hosts.h.layout",
        rows("a") + "layouts.c.rows = ['x2']\nsegments.x2.use = 'x'\nhosts.h.layout = 'c'",
    ),
]


def reapplied(page, seen, edits, file, keeps_mine, later=()):
    steps, files = [list(each) for each in edits.items()], list(map(tomllib.loads, [file, *later]))
    asked, result = page.evaluate(REAPPLY, [tomllib.loads(seen), steps, files, keeps_mine])
    return asked, without_empty_sections(result)


def test_each_edit_is_applied_by_its_key_and_only_a_conflict_is_asked(page):
    for *case, result in NO_QUESTION:
        assert reapplied(page, *case, False) == ([], tomllib.loads(result)), case
    for *case, key, mine in ONE_QUESTION:
        assert reapplied(page, *case, True) == ([key], tomllib.loads(mine)), case
        assert reapplied(page, *case, False) == ([key], tomllib.loads(case[-1])), case


# The file, my edits, and a branch that has some or all of them.
BRANCHES = [
    (grouped(), {"groups.g.badge": "M"}, grouped(badge="M")),
    (grouped(), {"groups.g.badge": None}, "groups.g = {}\n" + joined("g")),
    (grouped(), {"groups.g.badge": None}, BARE_H),
    (grouped(), {"groups.g": "delete"}, BARE_H),
    (grouped(), {"groups.g": ">m"}, grouped("m")),
    (grouped(), {"groups.g": ">m", "groups.m.badge": "M"}, grouped(badge="M")),
    (rules("A"), {"defaults.confirm": ["A", "B"]}, rules("AB")),
    (rules("A"), {"defaults.confirm": ["A", "B", "C"]}, rules("ABD")),
    (rules("AB"), {"defaults.confirm": ["B", "C"]}, rules("B")),
    (rules("AB"), {"defaults.confirm": ["B"]}, ""),
    (BARE_H, {"layouts.l.rows": ["a"], "hosts.h.layout": "l"}, rows("a") + ON_H),
]


def test_an_edit_outlasts_a_branch_that_has_it_too(page):
    for main, edits, branch in BRANCHES:
        later = [branch + "hosts.other = {}", main]
        wanted = reapplied(page, main, edits, main, False)
        assert reapplied(page, main, edits, branch, False, later) == wanted, (edits, branch)


BESIDE = """async ([seen, changes, file]) => {
  const { reapplied } = await import("./model/reapply.js");
  const { draftFrom, tablesOf } = await import("./model/names.js");
  const result = reapplied(seen, draftFrom(seen, changes), file, () => { throw new Error("it asked"); });
  return tablesOf(result);
}"""


def test_any_renames_and_deletions_outlast_a_change_elsewhere_in_the_file(page):
    names, seen, elsewhere = st.sampled_from("abc"), tomllib.loads(NAMED), {"defaults": {"badge": "X"}}

    @settings(max_examples=200)
    @given(st.lists(st.tuples(st.sampled_from(["groups", "hosts", "layouts"]), names, names), max_size=8))
    def check(steps):
        changes, shown = page.evaluate(NAMING, [seen, list(map(list, steps))])
        tables = page.evaluate(BESIDE, [seen, changes, seen | elsewhere])
        assert without_empty_sections(tables) == without_empty_sections(shown) | elsewhere

    check()


def test_moving_a_segment_keeps_the_others_in_order_and_leaves_no_empty_row(page):
    @settings(max_examples=100)
    @given(ROWS, DIRECTIONS)
    def check(rows, directions):
        found, moved = page.evaluate(MOVES, [[list(row) for row in rows], directions])
        names = [name for left, right in moved for name in left + right]
        names.remove("moved")
        assert (found, names) == ("moved", [name for left, right in rows for name in left + right])
        assert all(left or right for left, right in moved[1:])

    check()
