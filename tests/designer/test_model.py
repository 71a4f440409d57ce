"""Properties of the page's pure modules, run in the browser."""

import tomllib
from pathlib import Path

import pytest
from hypothesis import assume, example, given, settings
from hypothesis import strategies as st

from fleet.designer.questions import AboutDraft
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
        question = AboutDraft(version="", **changes)
        saved = tomllib.loads(edit(NAMED, question.changes, Path("inventory.toml"), question.new_names))
        assert without_empty_sections(saved) == without_empty_sections(shown)

    check()


MERGE = """async ([base, renames, edits, theirs]) => {
  const { merge } = await import("./model/merge.js");
  const { renamed, tablesOf } = await import("./model/names.js");
  const { applied } = await import("./model/tables.js");
  const asked = [];
  const settle = (collision) => (asked.push(collision.keys.join(".")), collision.mine);
  return [tablesOf(merge(base, applied(renames.reduce(renamed, base), edits), theirs, settle).draft), asked];
}"""


def rows(letters):
    return f"layouts.l.rows = {list(letters)}"


def grouped(group="g", badge="G", host="h"):
    return f"groups.{group}.badge = '{badge}'\n" + (f"hosts.{host}.groups = ['{group}']\n" if host else "")


# The file, my changes (> marks a rename), the file now, what collides, and the result where mine wins.
MERGES = [
    (rows("abc"), {"layouts.l.rows": [*"Abcd"]}, rows("aB"), [], rows("ABd")),
    (rows("abc"), {"layouts.l.rows": [*"abcd"]}, rows("abce"), [], rows("abced")),
    (rows("abc"), {"layouts.l.rows": [*"xbc"]}, rows("ybC"), ["layouts.l.rows"], rows("xbC")),
    (rows("abc"), {"layouts.l.rows": [*"acb"]}, rows(["a", "b", "c d"]), [], rows(["a", "c d", "b"])),
    (rows("abc"), {"layouts.l.rows": ["a", "b d", "c"]}, rows("bac"), [], rows(["b d", "a", "c"])),
    (rows("abc"), {"layouts.l.rows": ["a", "c d"]}, rows("ac"), [], rows(["a", "c d"])),
    (rows("abc"), {"layouts.l.rows": ["a", "x", "b d", "c"]}, rows("ab"), [], rows(["a", "x", "b d"])),
    (rows("ab"), {"layouts.l.rows": [*"abxx"]}, rows("Abx"), [], rows("Abxx")),
    (rows("abc"), {"layouts.l.rows": [*"bac"]}, rows("acb"), ["layouts.l.rows"], rows("bac")),
    (
        rows(["a b", "c"]),
        {"layouts.l.rows": ["a b", "c d"]},
        rows(["a", "c b"]),
        ["layouts.l.rows"],
        rows(["a b", "c d"]),
    ),
    (rows(["a b", "c"]), {"layouts.l.rows": [*"ac"]}, rows(["a", "c b"]), ["layouts.l.rows"], rows("ac")),
    (
        rows(["a b", "c", "d"]),
        {"layouts.l.rows": ["a", "c b", "d"]},
        rows(["a", "c", "d b"]),
        ["layouts.l.rows"],
        rows(["a", "c b", "d"]),
    ),
    (
        "defaults.confirm = ['Edit']",
        {"defaults.confirm": ["Edit", "Bash(rm *)"]},
        "defaults.confirm = ['Edit', 'Bash(dd *)']",
        [],
        "defaults.confirm = ['Edit', 'Bash(dd *)', 'Bash(rm *)']",
    ),
    (grouped(), {"groups.g.badge": "M"}, grouped("new"), [], grouped("new", "M")),
    (grouped(), {"groups.g.port": 1}, grouped("new", "T"), [], grouped("new", "T") + "groups.new.port = 1"),
    (
        grouped() + "hosts.h.port = 1\nhosts.h.user = 'u'",
        {"groups.g.port": 2},
        grouped("new", "T", "i") + "hosts.i.port = 1\nhosts.i.user = 'u'",
        [],
        grouped("new", "T", "i") + "hosts.i.port = 1\nhosts.i.user = 'u'\ngroups.new.port = 2",
    ),
    (grouped(host=""), {"groups.g": ">mine"}, grouped(), [], grouped("mine")),
    (grouped(), {"groups.g": ">mine"}, grouped("mine"), [], grouped("mine")),
    (grouped(), {"groups.g": ">mine"}, grouped("other"), ["groups.g"], grouped("mine")),
    (grouped(), {"groups.g": ">mine"}, grouped() + "groups.mine.port = 1", ["groups.g"], grouped("mine")),
    (
        grouped(),
        {"hosts.h": ">mine", "hosts.mine": None},
        grouped() + "hosts.mine.port = 1",
        ["hosts.mine"],
        grouped(host=""),
    ),
    (grouped(), {"hosts.h.port": 1}, grouped(host=""), ["hosts.h"], grouped() + "hosts.h.port = 1"),
    (grouped(), {"hosts.h": None}, grouped() + "hosts.h.port = 1", ["hosts.h"], grouped(host="")),
    (grouped(), {"hosts.h": None}, grouped(host="new"), ["hosts.new"], grouped(host="")),
    (grouped(), {"hosts.h": ">mine"}, grouped(host=""), ["hosts.mine"], grouped(host="mine")),
    ("hosts = {a.port=1, b={}}", {"hosts.b": ">a"}, "hosts.a.port=1", ["hosts.a"], "[hosts.a]"),
    ("[hosts.a]", {"hosts.a.port": 1}, "hosts = {b={}, c={}}", ["hosts.a"], "hosts = {a.port=1, b={}, c={}}"),
    (
        "",
        {"defaults.wrap.file": "x"},
        "defaults.wrap.command='y'",
        ["defaults.wrap"],
        "defaults.wrap.file='x'",
    ),
]


def test_a_merge_keeps_both_sides_and_asks_only_where_they_collide(page):
    for base, mine, theirs, collisions, result in MERGES:
        renames = [{"keys": at.split("."), "name": new[1:]} for at, new in mine.items() if str(new)[0] == ">"]
        edits = [{"keys": at.split("."), "value": new} for at, new in mine.items() if str(new)[0] != ">"]
        question = [tomllib.loads(base), renames, edits, tomllib.loads(theirs)]
        merged, asked = page.evaluate(MERGE, question)
        assert (asked, without_empty_sections(merged)) == (collisions, tomllib.loads(result))


# The file loses some keys and tables, and gets them back. The page loads both, and mine always wins.
THERE_AND_BACK = """async ([file, changes, cuts]) => {
  const { landedIn, takenBack } = await import("./model/landed.js");
  const { merge } = await import("./model/merge.js");
  const { changesBetween, draftFrom, tablesOf } = await import("./model/names.js");
  const { put } = await import("./model/tables.js");
  const [draft, cut] = [draftFrom(file, changes), cuts.reduce((left, keys) => put(left, keys, null), file)];
  const between = merge(file, draft, cut, ({ mine }) => mine);
  const landed = landedIn({ renames: [], edits: [] }, file, draft, cut, between);
  const again = takenBack(landed, cut, between.draft, file);
  const end = merge(again.base, again.draft, file, ({ mine }) => mine).draft;
  return [changesBetween(file, end).renames, tablesOf(end)];
}"""


def test_no_change_is_lost_to_a_file_that_lacks_something_for_a_while(page):
    file = tomllib.loads(NAMED)
    tables = [[section, name] for section in file for name in file[section]]
    keys = [[section, name, key] for section, name in tables for key in file[section][name]]
    names = st.sampled_from("abcd")

    @settings(max_examples=200)
    @given(
        st.lists(st.tuples(st.sampled_from(list(file)), names, names), max_size=4),
        st.lists(st.sampled_from(tables + keys), max_size=4),
    )
    @example([("groups", "b", "c"), ("groups", "a", "b")], [["groups", "a"], ["hosts", "a"]])
    def check(steps, cuts):
        changes, shown = page.evaluate(NAMING, [file, list(map(list, steps))])
        renamed = [(*each["keys"], each["name"]) for each in changes["renames"]]
        cut_tables = set(map(tuple, cuts))
        # A mention that comes back means whichever table has that name now.
        assume(not any(each[:2] in cut_tables and each[1] in shown[each[0]] for each in renamed))
        renames, tables = page.evaluate(THERE_AND_BACK, [file, changes, cuts])
        assert without_empty_sections(tables) == without_empty_sections(shown)
        for section, old, new in renamed:
            assert new not in shown[section] or {"keys": [section, old], "name": new} in renames

    check()


# The page saves each version in turn, or loads it if it is an editor's. The last one is an editor's too.
OVERWRITTEN = """async ([file, ...versions]) => {
  const { landedIn, takenBack } = await import("./model/landed.js");
  const { merge } = await import("./model/merge.js");
  const { renamed, tablesOf } = await import("./model/names.js");
  const theirs = versions.pop();
  let [landed, draft] = [{ renames: [], edits: [] }, file];
  for (const version of versions) {
    if (version.keys) draft = renamed(version.of ?? file, version);
    else if (!version.editor) draft = version.unsaved ?? version;
    if (version.unsaved) continue;
    const next = version.editor ?? tablesOf(draft);
    const merged = version.editor ? merge(file, draft, next) : { draft: next, followed: [] };
    landed = landedIn(landed, file, draft, next, merged);
    [file, draft] = [next, merged.draft];
  }
  const again = takenBack(landed, file, draft, theirs);
  if (!again.places.length) return null;
  return tablesOf(merge(again.base, again.draft, theirs, ({ mine }) => mine).draft);
}"""
LIVE = {"keys": ["groups", "g"], "name": "live"}
BOTH = LIVE | {"of": tomllib.loads(grouped(badge="M"))}


def host(name, badge=""):
    return f"[hosts.{name}]\nport = 1\nuser = 'u'\n" + (badge and f"badge = '{badge}'")


def unsaved(text):
    return {"unsaved": tomllib.loads(layout(text))}


def rules(text):
    return f"defaults.confirm = {text.split('|')}"


def layout(text):
    return rows(text.split("|"))


# The file's versions, then what making my changes again gives. None: the file has them, so nothing is asked.
OVERWRITES = [
    (*map(layout, ["a|b", "a c|b", "a|b e"]), layout("a c|b e")),
    (*map(layout, ["a|b", "a c|b", "a e|b"]), layout("a c|b")),
    (*map(layout, ["a|b", "a c|b", "a c|b e"]), None),
    (*map(layout, ["a|b", "a c|b", "a c e|b"]), None),
    (*map(layout, ["a|b", "a c|b", "e c|b"]), None),
    (*map(layout, ["a c|b", "a|b", "a c|b e"]), layout("a|b e")),
    (*map(layout, ["a c|b", "c a|b", "a c|b e"]), layout("c a|b e")),
    (*map(layout, ["a c|b", "c a|b", "c a|b e"]), None),
    (*map(layout, ["a|b|c", "a x|b|c", "a x|b y|c", "a|b|c z"]), layout("a x|b y|c z")),
    (*map(layout, ["a|b|c", "a x|b|c", "a|b y|c", "a x|b|c z"]), layout("a|b y|c z")),
    ("", *map(layout, ["a|b", "a c|b", "a|b e"]), layout("a c|b e")),
    ("", layout("a|b"), layout("a c|b"), "hosts.h = {}", "hosts.h = {}\n" + layout("a c|b")),
    (layout("a|b"), layout("a c|b"), [layout("a c|b e")], layout("a c|b"), None),
    (layout("a|b"), layout("a c|b"), [layout("a c|b e")], layout("a|b"), layout("a c|b e")),
    (*map(layout, ["a", "a|x y", "a|x y|z", "a|w y"]), layout("a|x y|z")),
    (*map(layout, ["a b c|d", "d|x", "d|x y", "d"]), layout("d|x y")),
    (*map(layout, ["a b c|d e f", "b a c", "a b c"]), layout("b a c")),
    (*map(layout, ["a b|c", "a|b c", "a b|c|d"]), layout("a|b c|d")),
    (*map(layout, ["a b|c", "a > b|c", "a b|c > d"]), layout("a > b|c > d")),
    (*map(layout, ["a", "a|b", "a|b|c"]), None),
    (*map(layout, ["a|b", "a x|b", "a|b x"]), layout("a x|b")),
    (*map(rules, ["E", "E|B(push *)", "E|B(push -f *)"]), rules("E|B(push -f *)|B(push *)")),
    (*map(rules, ["B(push:*)", "B(push *)", "B(push:*)|E"]), rules("B(push *)|E")),
    (*map(rules, ["E", "E|B(push *)", "W|E|B(push *)"]), None),
    (layout("a|b"), layout("a x|b y"), [layout("a x|b")], layout("a|b"), layout("a x|b")),
    (layout("a|b"), layout("a x|b y"), [layout("a x|b")], layout("a x|b e"), None),
    (grouped(), grouped(badge="M"), [grouped(badge="T")], grouped(badge="U"), None),
    (layout("a|b|c"), unsaved("a x|b"), [layout("a|b")], layout("a|b|c"), layout("a x|b")),
    (layout("a|b|c"), unsaved("a x|b|c"), [layout("a|b")], layout("a|b|c"), None),
    (layout("a"), unsaved("a|x|y"), [layout("a|x")], layout("a"), layout("a|x|y")),
    (
        *map(layout, ["a|b", "a c|b"]),
        *(unsaved("a|b"), [layout("a c|b e")], unsaved("a c|b e")),
        *map(layout, ["a|b", "a c|b e"]),
    ),
    (grouped(), grouped(badge="M"), grouped(badge="T"), grouped(badge="M")),
    (grouped(), grouped(badge="M"), grouped("new"), grouped("new", "M")),
    (grouped(), grouped(badge="M"), grouped("new", "M"), None),
    (grouped(), LIVE, grouped(badge="T"), grouped("live", "T")),
    (grouped(), LIVE, grouped("other"), grouped("live")),
    (grouped(), LIVE, grouped("live", "T"), None),
    (grouped(), grouped(badge="M"), LIVE, grouped(), grouped("live", "M")),
    (grouped(), grouped(badge="M"), LIVE, grouped("live"), grouped("live", "M")),
    (grouped(), grouped(badge="M"), LIVE, grouped("live", "M"), None),
    (grouped(), BOTH, grouped(), grouped("live", "M")),
    (grouped(), BOTH, grouped("live"), grouped("live", "M")),
    (grouped(), BOTH, grouped("other"), grouped("live", "M")),
    (grouped(), grouped(badge="M"), [grouped("new", "M")], grouped(), grouped(badge="M")),
    (grouped(), grouped(badge="M"), [grouped("new", "M")], grouped("new"), grouped("new", "M")),
    (grouped(), grouped(badge="M"), [grouped("new", "M")], grouped(badge="M"), None),
    (host("a"), host("a", "M"), [host("b", "M")], host("a"), host("a", "M")),
    (host("a"), host("a", "M"), [host("b", "M")], host("b"), host("b", "M")),
    ("hosts.a.port=1", "hosts.a={port=2, user='u'}", "hosts.b.port=1", "hosts.b={port=2, user='u'}"),
    ("[hosts.a]", "[hosts.b]", "[hosts.a]", "[hosts.b]"),
    ("[hosts.h]", grouped(), grouped("own", "T"), grouped() + "groups.own.badge = 'T'"),
    ("", "[hosts.a]", "hosts.a.port=1", None),
    ("", "hosts.a.port=1", "hosts.b.port=1", None),
]


def test_saved_changes_are_offered_again_just_where_the_file_has_lost_them(page):
    def version(given):
        if isinstance(given, list):  # an editor's
            return {"editor": tomllib.loads(*given)}
        return tomllib.loads(given) if isinstance(given, str) else given

    for *versions, result in OVERWRITES:
        again = page.evaluate(OVERWRITTEN, list(map(version, versions)))
        assert (again and without_empty_sections(again)) == version(result), versions


# Each side renames a table, deletes it, or changes a key or a row of it.
OLDER_COPY = """async ([file, ...sides]) => {
  const { landedIn, takenBack } = await import("./model/landed.js");
  const { merge } = await import("./model/merge.js");
  const { deleted, renamed, tablesOf } = await import("./model/names.js");
  const { get, has, put } = await import("./model/tables.js");
  function changed(draft, [keys, way, word]) {
    if (!has(draft, keys)) return draft;
    if (way === "delete") return deleted(draft, keys);
    if (way === "rename") return renamed(draft, { keys, name: word + keys[1] });
    if (keys[0] !== "layouts") return put(draft, [...keys, way], word);
    const rows = get(draft, [...keys, "rows"]);
    const grown = way === "user" ? [...rows, word] : rows.with(0, `${rows[0]} ${word}`);
    return put(draft, [...keys, "rows"], grown);
  }
  const [draft, older] = sides.map((steps) => steps.reduce(changed, file));
  const [saved, theirs] = [draft, older].map(tablesOf);
  const landed = landedIn({ renames: [], edits: [] }, file, draft, saved, { draft: saved, followed: [] });
  const again = takenBack(landed, saved, saved, theirs);
  const merged = ({ base, draft }) => tablesOf(merge(base, draft, theirs, ({ mine }) => mine).draft);
  return [{ base: file, draft }, again].map(merged);
}"""


def test_saved_changes_outlast_an_older_copy_as_unsaved_ones_do(page):
    file = tomllib.loads(NAMED)
    tables = st.sampled_from([[section, name] for section in file for name in file[section]])

    def step(word, *ways):
        return st.tuples(tables, st.sampled_from(["rename", "badge", "user", *ways]), st.just(word)).map(list)

    @settings(max_examples=200)
    # A table that the editor deletes, or changes past recognition, may have nothing of mine left to offer.
    @given(
        st.lists(step("mine", "delete"), max_size=3),
        st.lists(step("theirs"), max_size=3, unique_by=lambda each: tuple(each[0])),
    )
    def check(mine, theirs):
        unsaved, saved = page.evaluate(OLDER_COPY, [file, mine, theirs])
        assert without_empty_sections(saved) == without_empty_sections(unsaved)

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
