"""`fleet set`, and the splitting of a range that it shares with `add` and `remove --forget`."""

import os
import shlex
import tomllib
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fleet.inventory.load import load
from fleet.inventory.reading.names import expand
from fleet.inventory.writing.ranges import pieces
from fleet.inventory.writing.setting import set_keys
from tests.inventory.reading import mistakes_of
from tests.support.command import run_fleet
from tests.support.results import write

INVENTORY = """\
[defaults]
accept = "jq"

[groups.prod]
badge = "PROD"  # loud
confirm = ["Bash(*migrate*)"]

[hosts.db]
groups = ["prod"]
badge = "DB"
confirm = ["Bash(*drop*)"]

[hosts.box]
run_as = ["ann", "bob"]
projects."/srv//api/".badge = "API"

# The shop.
[hosts.web]
"""


@pytest.fixture
def path(tmp_path):
    return write(tmp_path / "inventory.toml", INVENTORY)


def table(path, name):
    return tomllib.loads(path.read_text())["hosts"][name]


@pytest.mark.parametrize(
    ("words", "keys"),
    [
        ("badge=123 label=true", {"badge": "123", "label": "true"}),
        ("badge=[a=b]", {"badge": "[a=b]"}),
        ("badge= port=2222 color=208", {"badge": "", "port": 2222, "color": 208}),
        ("check_identity=false frame=False", {"check_identity": False, "frame": False}),
        ("frame=red color=#ff8700", {"frame": "red", "color": "#ff8700"}),
        ("wrap=existing", {"wrap": "existing"}),
        ("wrap=false", {"wrap": False}),
        ("wrap.command=x wrap.file=inventory.toml", {"wrap": {"file": "inventory.toml"}}),
        ("""'wrap={ command = "x" }'""", {"wrap": {"command": "x"}}),
        ("config_dir.claude=~/a,b config_dir.claude+=~/c", {"config_dir": {"claude": ["~/a,b", "~/c"]}}),
        ("agents=claude,verboo groups=prod", {"agents": ["claude", "verboo"], "groups": ["prod"]}),
        ("run_as=ann", {"run_as": "ann"}),
        ("run_as=ann run_as+=bob", {"run_as": ["ann", "bob"]}),
        ("accept+=shadowed agents+=verboo", {"accept": ["jq", "shadowed"], "agents": ["claude", "verboo"]}),
        ("accept-=jq", {"accept": []}),
        ("accept+=jq", {}),
        ("groups+=prod 'confirm+=Bash(a,b *)'", {"groups": ["prod"], "confirm": ["Bash(a,b *)"]}),
        ("confirm=[] reaches=[dw]*", {"confirm": [], "reaches": ["[dw]*"]}),
    ],
)
def test_the_type_of_a_key_decides_what_its_text_stands_for(path, words, keys):
    set_keys(path, ["web"], shlex.split(words))

    assert repr(table(path, "web")) == repr(keys)
    assert path.read_text().startswith(INVENTORY)


@pytest.mark.parametrize(
    ("target", "word", "words"),
    [
        ("web", "bagde=X", 'did you mean "badge"?'),
        ("web", "config_dir=~/x", "config_dir.claude or config_dir.verboo"),
        ("web", "projects.x.badge=X", "--project PATH"),
        ("web", "port=0", "from 1 to 65535"),
        ("web", "badge+=X", "badge is not a list"),
        ("web", "badge=\udcff", "not UTF-8"),
        ("web", "groups=[prod]", "not valid TOML"),
        ("web", "groups+=prdo", 'did you mean "prod"?'),
        ("web", "run_as+=ann", "has no run_as to change"),
        ("web", "label=db", "would both show as"),
        ("wbe", "badge=X", "unknown host or group"),
        ("box/ann", "badge=X", "so box/bob would change too; to change them all, run fleet set box"),
        ("db", "confirm-=Bash(*migrate*)", 'inherits the rule "Bash(*migrate*)" from [groups.prod]'),
    ],
)
def test_after_a_mistake_nothing_is_written(path, target, word, words):
    [mistake] = mistakes_of(set_keys, path, [target], ["layout=ops", word])

    assert words in mistake
    assert path.read_text() == INVENTORY


def test_taking_away_the_last_own_rule_keeps_the_inherited_ones(path):
    revised, _ = set_keys(path, ["db"], ["confirm-=Bash(*drop*)"])

    assert revised.after.hosts[0].confirm == ("Bash(*migrate*)",)


def test_a_project_is_found_however_it_is_spelled_and_goes_with_its_last_key(path):
    set_keys(path, ["box"], ["layout=ops"], ["badge"], "/srv/api")
    assert table(path, "box")["projects"] == {"/srv//api/": {"layout": "ops"}}

    set_keys(path, ["box"], [], ["layout"], "/srv/api")
    assert table(path, "box") == {"run_as": ["ann", "bob"]}


def test_a_project_whose_tilde_the_shell_may_have_replaced_is_pointed_out(path):
    assert set_keys(path, ["web"], ["badge=X"], project="~/api")[1] == []
    assert "quote it" in set_keys(path, ["web"], ["badge=X"], project=f"{os.environ['HOME']}/api")[1][0].hint


def test_it_prints_each_line_before_and_after_and_how_to_reach_a_host_with_its_own_value(path):
    run = run_fleet("set", "prod", "badge=LIVE", "layout=ops", cwd=path.parent)

    assert run.out.splitlines() == [
        "  [groups.prod]",
        '- badge = "PROD"  # loud',
        '+ badge = "LIVE"  # loud',
        '+ layout = "ops"',
        "",
        "warning: the badge of [groups.prod] does not reach db",
        "         hint: [hosts.db] has its own; to drop that, run fleet set db --unset badge",
        "changed db in inventory.toml",
        "next: fleet deploy",
    ]
    record = run_fleet("set", "db", "--unset", "badge", "--json", "-i", path).json
    assert record["changes"] == [{"table": "[hosts.db]", "before": ['badge = "DB"'], "after": []}]
    assert (record["changed_hosts"], load(path).hosts[0].look.badge) == (["db"], "LIVE")


@pytest.mark.parametrize("words", ["web", "badge=X", "web --defaults badge=X", "web badge X"])
def test_it_needs_a_target_and_a_change(path, words):
    assert (run_fleet("set", *words.split(), "-i", path).code, path.read_text()) == (2, INVENTORY)


@pytest.mark.parametrize("pattern", ["ci-[01:12]", "r[a:c]-[8:11].x"])
@given(data=st.data())
def test_the_pieces_of_a_range_have_its_names_in_its_order(pattern, data):
    chosen = data.draw(st.sets(st.sampled_from(names := list(expand(pattern)))))

    found = [(name, is_chosen) for piece, is_chosen in pieces(pattern, chosen) for name in expand(piece)]

    assert found == [(name, name in chosen) for name in names]


def test_a_range_stays_whole_where_nothing_changes(path):
    set_keys(write(path, text := '[hosts."ci-[1:4]"]\nport = 1\n'), ["ci-2"], ["port=1"], ["badge"])

    assert path.read_text() == text


def test_a_range_is_split_in_its_place_with_its_comments_and_projects(path):
    keys = 'user = "ci"  # why\n\n[hosts.NAME.projects."/srv"]\nbadge = "S"\n'
    first, chosen, last = (
        f"[hosts.NAME]\n{keys}".replace("NAME", each) for each in ('"ci-[1:2]"', "ci-3", "ci-4")
    )
    write(path, f"# Runners.\n{first.replace('1:2', '1:4')}\n# Last.\n[hosts.z]\n")

    set_keys(path, ["ci-3"], ["user=me"])

    chosen = chosen.replace('"ci"', '"me"')
    assert path.read_text() == f"# Runners.\n{first}\n{chosen}\n{last}\n# Last.\n[hosts.z]\n"


@pytest.mark.parametrize(
    "text",
    [
        '[hosts."ci-[1:4]"]\nport = 1\n[hosts.z]\n[hosts."ci-[1:4]".config_dir]\nclaude = "~/c"',
        'hosts."ci-[1:4]".port = 1\nhosts.z = {}',
        '[hosts]\n"ci-[1:4]" = { port = 1 }\nz = {}',
        '[hosts]\n"ci-[1:4]".port = 1\n[hosts."ci-[1:4]".config_dir]\nclaude = "~/c"',
        'hosts = { "ci-[1:4]" = {}, z = {} }',
    ],
)
def test_no_other_host_changes_however_the_range_is_written(path, text):
    revised, _ = set_keys(write(path, text), ["ci-2"], ["padding=3"])

    expected = {
        each.name: replace(each, padding=3 if each.name == "ci-2" else None) for each in revised.before.hosts
    }
    assert {each.name: each for each in load(path).hosts} == expected
    assert [each.name for each in load(path).hosts] == list(expected)
