import copy
import os
import resource
import subprocess
import sys
import tomllib
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fleet.errors import InputError
from fleet.inventory.writing.writer import ChangedMeanwhile, InventoryFile, edit
from tests.inventory.reading import PATH, inventory, mistakes, mistakes_of
from tests.support.command import FLEET

TEXT = """\
# Our hosts.
[defaults]
user   = 'deploy'   # not root
config_dir.claude = "~/.claude"
padding = 1
config_dir.verboo = "~/.verboo"

# The shop.
[hosts.web]
projects = { "/srv" = { badge = "SRV" } }

# Mine.
[layouts.mine]
rows = [
  "host dir",  # where
  "model",
]

[segments.note]
command = '''
[not.a.table]
'''

  [hosts."db.example.com"]  # old
port = 2222
# The end.
"""
DB = ("hosts", "db.example.com")


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("keys", "value", "before", "after"),
    [
        (("defaults", "user"), "deploy", "", ""),
        (("defaults", "absent", "key"), None, "", ""),
        (("defaults", "user"), "me\x1b", "'deploy'", '"me\\u001b"'),
        (("defaults", "padding"), True, "padding = 1", "padding = true"),
        (("defaults", "padding"), None, "padding = 1\n", ""),
        (("defaults", "theme"), "nord", '.verboo"\n', '.verboo"\ntheme = "nord"\n'),
        (("defaults", "wrap"), {"command": "x"}, '.verboo"\n', '.verboo"\nwrap = { command = "x" }\n'),
        (("hosts", "new"), {"wrap": {"file": "x"}}, "end.\n", 'end.\n\n[hosts.new]\nwrap = { file = "x" }\n'),
        (("hosts", "wrap"), {"port": 1}, "end.\n", "end.\n\n[hosts.wrap]\nport = 1\n"),
        (("defaults", "config_dir", "verboo"), "~/v", "~/.verboo", "~/v"),
        (("hosts", "web", "projects", "/srv", "badge"), "API", "SRV", "API"),
        (("layouts", "mine", "rows"), ["host", "model"], "host dir", "host"),
        (("layouts", "mine"), {"rows": ("host dir", "cost")}, '"model"', '"cost"'),
        (("layouts", "new", "rows"), ["dir"], "[segments.", '[layouts.new]\nrows = ["dir"]\n\n[segments.'),
        (("groups", "prod"), {}, "end.\n", "end.\n\n[groups.prod]\n"),
        (("segments", "note"), None, "[segments.note]\ncommand = '''\n[not.a.table]\n'''\n\n", ""),
        ((*DB, "port"), 22, "2222", "22"),
        (DB, None, '\n  [hosts."db.example.com"]  # old\nport = 2222\n', ""),
    ],
)
def test_an_edit_changes_only_its_own_text(keys, value, before, after, newline):
    expected = TEXT.replace(before, after).replace("\n", newline)
    assert edit(TEXT.replace("\n", newline), {keys: value}, PATH) == expected


@pytest.mark.parametrize(
    "text", ["hosts.web.port = 1", "[hosts]\nweb.port = 1", "[hosts.web.port]", "hosts = { web.port = 1 }"]
)
def test_a_host_without_a_header_outlives_its_last_key(text):
    assert tomllib.loads(edit(text, {("hosts", "web", "port"): None}, PATH)) == {"hosts": {"web": {}}}


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ('wrap = "existing"  # ours', 'wrap = { file = "y" }  # ours'),
        ('wrap = { command = "x" }', 'wrap = { file = "y" }'),
        ('wrap.command = "x"', 'wrap = { file = "y" }'),
        ('[defaults.wrap]\ncommand = "x"', '[defaults.wrap]\nfile = "y"'),
    ],
)
def test_a_wrap_changes_where_it_stands(before, after):
    assert (
        edit(f"[defaults]\n{before}\n", {("defaults", "wrap"): {"file": "y"}}, PATH)
        == f"[defaults]\n{after}\n"
    )


ROWS = """\
[layouts.mine]
rows = [ # all
  'host dir',  # where
  # Money.
  "model cost", # what
  "clock"
  # "spare",
]  # end
"""
WHERE, MONEY, CLOCK = "  'host dir',  # where\n", '  # Money.\n  "model cost", # what\n', '  "clock",\n'
SPLIT = '  "host dir > model",  # where\n  "clock > cost",\n'


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("rows", "lines"),
    [
        (["host dir", "clock"], WHERE + CLOCK),
        (["host dir", "clock", "model cost"], WHERE + CLOCK + MONEY),
        (["host dir", "pr", "model cost", "clock"], f'{WHERE}  "pr",\n{MONEY}{CLOCK}'),
        (["host model cost", "dir"], MONEY.replace('"m', '"host m') + '  "dir",  # where\n'),
        (
            ["host dir model cost", "clock"],
            f'  # Money.\n  # what\n  "host dir model cost",  # where\n{CLOCK}',
        ),
        (["host dir > model", "clock > cost"], f"  # Money.\n  # what\n{SPLIT}"),
        (["host dir", "pr", "clock"], WHERE + MONEY.replace("model cost", "pr") + '  "clock"\n'),
    ],
)
def test_a_comment_in_a_list_stays_with_its_item(rows, lines, newline):
    expected = f'[layouts.mine]\nrows = [ # all\n{lines}  # "spare",\n]  # end\n'
    result = edit(ROWS.replace("\n", newline), {("layouts", "mine", "rows"): rows}, PATH)
    assert result == expected.replace("\n", newline)


@pytest.mark.parametrize(
    ("before", "after", "comments"),
    [
        (["dir", "rev"], ["new", "dir"], ["1", "0"]),
        (["dir", "rev"], ["new"], ["1"]),
        (["Bash(*migrate*)", "Bash(*drop*)"], ["Bash(*drop table*)"], ["1"]),
        (["Bash(*migrate*)", "Bash(*drop*)"], ["Bash(*dropdb*)", "Bash(*migrate*)"], ["1", "0"]),
        (["Bash(*migrate*)", "Bash(*drop*)"], ["Bash(*drop*)", "Bash(*rm*)"], ["1", ""]),
    ],
)
def test_a_comment_follows_an_item_that_is_changed_and_moved_at_once(before, after, comments):
    items = "".join(f'  "{item}", # {number}\n' for number, item in enumerate(before))
    renames = [(("segments", "rev"), "between"), (("segments", "between"), "new")]

    result = edit(f"list = [\n{items}]\n[segments.rev]\n", {("list",): after}, PATH, renames)

    assert [line.partition("# ")[2] for line in result.splitlines()[1:-2]] == comments


@pytest.mark.parametrize(
    "text",
    [
        '# web.\n  [hosts.NAME]  # [hosts.web]\nuser = "web.x"\n[hosts.b]\n[hosts.NAME.projects.web]\n',
        "[hosts]\nNAME.port = 1  # web = 1\nb.web = 2\nNAME.web = 3\n",
        "hosts = { NAME = {}, b = { web = 1 } }  # ours\n",
    ],
)
@pytest.mark.parametrize("spelling", ["web", '"web"', "'web'"])
def test_a_rename_changes_only_the_name(text, spelling):
    result = edit(text.replace("NAME", spelling), {}, PATH, [(("hosts", "web"), "a.b")])
    assert result == text.replace("NAME", '"a.b"')


def test_a_rename_replaces_its_namesake_and_comes_before_the_edits():
    text = "[hosts.a]  # first\n[hosts.b]\nport = 1\n"
    result = edit(text, {("hosts", "b", "user"): "me"}, PATH, [(("hosts", "a"), "b")])
    assert result == '[hosts.b]  # first\nuser = "me"\n'
    assert "no such table" in mistakes_of(edit, text, {}, PATH, [(("hosts", "c"), "d")])[0]


def pruned(table):
    inner = {key: pruned(each) if isinstance(each, dict) else each for key, each in table.items()}
    return {key: each for key, each in inner.items() if each != {}}


TABLES = [("defaults",), ("defaults", "config_dir"), ("hosts",), ("hosts", "web"), DB, ("layouts", "mine")]
TABLES += [("hosts", "web", "projects"), ("hosts", "web", "projects", "/srv"), ("themes", "é.1"), ()]
LEAVES = st.text(max_size=5) | st.integers() | st.booleans() | st.lists(st.text(max_size=3), max_size=3)
NAMES = st.sampled_from(["user", "claude", "verboo", "rows", "badge", "port", "a b"])
EDITS = st.dictionaries(
    st.builds(lambda table, key: (*table, key), st.sampled_from(TABLES), NAMES),
    st.none() | LEAVES | st.dictionaries(NAMES, LEAVES, max_size=2),
    max_size=6,
)


@settings(max_examples=300)
@given(EDITS, st.sampled_from(TABLES[:-1]), st.sampled_from([TEXT, TEXT.strip(), "", "hosts.web.port = 1"]))
def test_any_edits_give_the_values_asked_for_and_keep_the_comments(edits, deleted, text):
    edits = {**edits, deleted: None}
    expected = tomllib.loads(text)
    for (*tables, key), value in copy.deepcopy(edits).items():
        table = expected
        for name in tables:
            table = table.setdefault(name, {})
        table[key] = {} if value is None else value
    result = edit(text, edits, PATH)
    assert pruned(tomllib.loads(result)) == pruned(expected)
    assert all(line in result for line in text.splitlines() if line.startswith("#"))


@pytest.mark.parametrize(
    ("keys", "value", "words"),
    [
        (("defaults", "user", "name"), "x", "user is not a table"),
        (("a",) * 20_000, 1, "limit of 32"),
        (("defaults", "agents"), [None], "cannot set defaults.agents"),
    ],
    ids=["through a value", "too deep", "not TOML"],
)
def test_an_impossible_edit_is_refused(keys, value, words):
    assert words in mistakes_of(edit, TEXT, {keys: value}, PATH)[0]


@pytest.mark.parametrize("line", ["{} = 1", "[{}]", "x = {{ {} = 1 }}"])
@pytest.mark.parametrize("part", ["a", ' "a" ', "'.'"])
def test_a_key_of_too_many_parts_is_refused_before_it_is_parsed(line, part):
    text = "\n" + line.format(".".join([part] * 20_000))
    assert "line 2 has a key of more than 32 dotted parts" in mistakes(text)[0]
    assert mistakes_of(edit, text, {}, PATH) == mistakes(text)


def test_dots_in_text_and_comments_are_no_key():
    dots = "a." * 100
    assert inventory(f"# {dots}\n[segments.x]\ncommand = '''\n{dots}'''\nprefix = \"{dots}\"").hosts == ()


def test_a_mistake_carries_its_key_path():
    with pytest.raises(InputError) as caught:
        inventory('x = 1\n[hosts."a.b"]\nport = 0\nprot = 1\nprojects."/srv".theme = "no"')
    assert {each.keys for each in caught.value.mistakes} == {
        ("x",),
        ("hosts", "a.b", "port"),
        ("hosts", "a.b", "prot"),
        ("hosts", "a.b", "projects", "/srv", "theme"),
    }


def test_a_save_goes_through_a_link_and_keeps_the_mode_the_bom_and_the_line_ends(tmp_path):
    real, link = tmp_path / "real.toml", tmp_path / "link.toml"
    real.write_bytes(b"\xef\xbb\xbf[hosts.a]\r\n")
    real.chmod(0o640)
    link.symlink_to(real.name)
    file = InventoryFile.open(link)
    file = file.save(edit(file.text, {("hosts", "a", "port"): 22}, file.path))
    file.save(file.extended("[hosts.b]\n"))
    assert real.read_bytes() == b"\xef\xbb\xbf[hosts.a]\r\nport = 22\r\n\r\n[hosts.b]\r\n"
    assert (link.is_symlink(), real.stat().st_mode & 0o777) == (True, 0o640)
    assert sorted(tmp_path.iterdir()) == [link, real]


@pytest.mark.parametrize(("read", "now"), [(None, ""), ("", "# theirs"), ("", None)])
def test_a_file_that_changed_since_it_was_read_is_left_alone(tmp_path, read, now):
    path = tmp_path / "i.toml"
    if read is not None:
        path.write_text(read)
    file = InventoryFile.open(path)
    path.unlink() if now is None else path.write_text(now)
    with pytest.raises(ChangedMeanwhile):
        file.save("[hosts.a]")
    assert [each.read_text() for each in tmp_path.iterdir()] == ([] if now is None else [now])


def test_of_saves_at_the_same_time_one_wins(tmp_path):
    file = InventoryFile.open(tmp_path / "new/i.toml")
    with ThreadPoolExecutor(8) as pool:
        saves = [pool.submit(file.save, f"[hosts.h{number}]") for number in range(8)]
    assert [save.result() for save in saves if not save.exception()] == [InventoryFile.open(file.path)]


@pytest.mark.parametrize("text", ["[hosts.a]\nport = 0", "[", "#" * 9_000_000, "# \ud800"], ids=len)
def test_what_would_not_load_is_not_saved(tmp_path, text):
    assert mistakes_of(InventoryFile.open(tmp_path / "i.toml").save, text)
    assert list(tmp_path.iterdir()) == []


def test_a_hard_link_is_not_parted(tmp_path):
    (path := tmp_path / "i.toml").write_text("")
    os.link(path, tmp_path / "other.toml")
    assert "has a hard link" in mistakes_of(InventoryFile.open(path).save, "[hosts.a]")[0]
    assert path.samefile(tmp_path / "other.toml")


def test_the_next_save_clears_away_the_draft_of_a_killed_one(tmp_path):
    killed = "import os, fleet.cli.main as cli; os.fsync = lambda _: os.kill(os.getpid(), 9); cli.main()"
    subprocess.run([sys.executable, "-c", killed, "add", "a", "-i", path := tmp_path / "i.toml"])
    [draft] = tmp_path.iterdir()
    InventoryFile.open(path).save("[hosts.a]")
    assert list(tmp_path.iterdir()) == [path] != [draft]


def test_a_pipe_is_not_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    assert "not a regular file" in mistakes_of(InventoryFile(pipe, b"").save, "")[0]


def test_init_leaves_no_file_when_it_cannot_write_all_of_it(tmp_path):
    done = subprocess.run(
        [FLEET, "init", "--ssh-config", os.devnull],
        cwd=tmp_path,
        env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)),
        capture_output=True,
        text=True,
    )
    assert (done.returncode, list(tmp_path.iterdir())) == (2, [])
    assert "inventory.toml: cannot be written: File too large" in done.stderr


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("# PRODUCTION\n[hosts.db]\n[hosts.app]\n", "# PRODUCTION\n\n[hosts.app]\n"),
        ("# all\n\n[hosts.db]\n\n[hosts.app]\n", "# all\n\n[hosts.app]\n"),
        ("[hosts.app]\r\n# off\r\n\r\n[hosts.db]\r\n", "[hosts.app]\r\n# off\r\n"),
    ],
)
def test_one_blank_line_sets_a_deleted_tables_comment_apart(before, after):
    assert edit(before, {("hosts", "db"): None}, PATH) == after
