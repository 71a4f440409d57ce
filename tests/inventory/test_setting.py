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


def said(path, target, *words, project=None):
    return "\n".join("; ".join(each) for each in set_keys(path, [target], words, project=project).caveats)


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
        ("wrap=no remind=yes", {"wrap": False, "remind": True}),
        ("badge=PROD", {"badge": "PROD", "badge_color": "red"}),
        ("wrap.command=x wrap.file=inventory.toml", {"wrap": {"file": "inventory.toml"}}),
        ("""'wrap={ command = "x" }'""", {"wrap": {"command": "x"}}),
        ("config_dir.claude=~/a,b config_dir.claude+=~/c", {"config_dir": {"claude": ["~/a,b", "~/c"]}}),
        ("agents=claude,verboo groups=prod", {"agents": ["claude", "verboo"], "groups": ["prod"]}),
        ("run_as=ann", {"run_as": "ann"}),
        ("run_as=ann run_as+=bob", {"run_as": ["ann", "bob"]}),
        ("accept+=shadowed agents+=verboo", {"accept": ["jq", "shadowed"], "agents": ["claude", "verboo"]}),
        ("accept-=jq", {"accept": []}),
        ("accept+=jq", {}),
        ("groups+=prod 'confirm+=Edit(a,b/*)'", {"groups": ["prod"], "confirm": ["Edit(a,b/*)"]}),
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
        ("web", "groups=prod,eu", "run fleet add web --group eu -i"),
        ("web", "label=db", "give each machine a label of its own"),
        ("web", "=", "without spaces"),
        ("wbe", "badge=X", 'did you mean "web"?'),
        ("all", "badge=X", "run fleet set --defaults layout=ops badge=X -i"),
        ("defaults", "badge=X", "run fleet set --defaults layout=ops badge=X -i"),
        ("box/ann", "badge=X", "too: box/bob; to change them all, run fleet set box layout=ops badge=X"),
    ],
)
def test_after_a_mistake_nothing_is_written(path, target, word, words):
    [mistake] = mistakes_of(set_keys, path, [target], ["layout=ops", word])

    assert words in mistake
    assert path.read_text() == INVENTORY


def test_taking_away_the_last_own_rule_keeps_the_inherited_ones(path):
    revised = set_keys(path, ["db"], ["confirm-=Bash(*drop*)"])

    assert revised.after.hosts[0].confirm == ("Bash(*migrate*)",)


def test_a_project_is_found_however_it_is_spelled_and_goes_with_its_last_key(path):
    set_keys(path, ["box"], ["layout=ops"], ["badge"], "/srv/api")
    assert table(path, "box")["projects"] == {"/srv//api/": {"layout": "ops"}}

    set_keys(path, ["box"], [], ["layout"], "/srv/api")
    assert table(path, "box") == {"run_as": ["ann", "bob"]}


def test_a_project_whose_tilde_the_shell_may_have_replaced_is_pointed_out(path):
    assert said(path, "web", "badge=X", project="~/api") == ""
    assert "quote it" in said(path, "web", "badge=X", project=f"{os.environ['HOME']}/api")


def test_an_inherited_rule_stays_and_the_hint_names_its_table(path):
    assert "run fleet set prod 'confirm-=Bash(*migrate*)'" in said(path, "db", "confirm-=Bash(*migrate*)")
    assert path.read_text() == INVENTORY


@pytest.mark.parametrize(
    ("words", "warning"),
    [
        (
            "prod confirm=Bash(x)",
            "the rule Bash(*migrate*) off db; confirm= replaces the list, and confirm+=",
        ),
        ("db agents=verboo", "take the rule Bash(*migrate*) and the rule Bash(*drop*) off db"),
        ("db groups=", "take the rule Bash(*migrate*) off db; groups= replaces"),
        (
            "db badge=EU confirm=[]",
            "the badge DB and the rule Bash(*migrate*) and the rule Bash(*drop*) off db",
        ),
    ],
)
def test_it_warns_of_each_badge_and_rule_that_a_host_loses(path, words, warning):
    assert warning in said(path, *words.split())


def test_it_warns_of_a_projects_badge_and_not_of_what_a_host_gains(path):
    assert "the badge API of /srv/api off box" in said(path, "box", "badge=", project="/srv/api")
    assert said(path, "web", "groups+=prod", "confirm+=Edit") == ""


@pytest.mark.parametrize(
    ("keys", "words", "color"),
    [
        ('badge = "PROD"\nbadge_color = "red"', "badge=DEV", None),
        ('badge = "PROD"\nbadge_color = "red"', "badge_color=red badge=DEV", "red"),
        ('badge = "PROD"\nbadge_color = "red"\nframe = "red"', "badge=LIVE", "red"),
        ('badge = "DB"\nbadge_color = "red"', "badge=DEV", "red"),
        ('badge_color = "blue"', "badge=PROD", "blue"),
    ],
)
def test_red_goes_with_the_word_prod_unless_it_was_chosen(path, keys, words, color):
    set_keys(write(path, f"[hosts.a]\n{keys}"), ["a"], words.split())

    assert table(path, "a").get("badge_color") == color


def test_the_hints_give_a_change_of_the_machine_to_all_of_its_accounts(path):
    write(path, '[hosts.web]\n[hosts.web-ann]\naddress = "web"\nuser = "ann"\nlabel = "web"\n')
    [moved] = mistakes_of(set_keys, path, ["web"], ["address=192.0.2.1"])

    for hint in moved, said(path, "web", "jump=b2"):
        assert run_fleet(*shlex.split(hint.partition("run fleet ")[2]), "-q").out == ""

    assert {(each.endpoint.address, each.endpoint.jump) for each in load(path).hosts} == {("192.0.2.1", "b2")}
    assert said(path, "web", "user=bob") == ""
    assert 'did you mean "web-ann"?' in mistakes_of(set_keys, path, ["ann@web"], ["padding=1"])[0]


def test_it_mends_a_typo_but_saves_nothing_that_still_has_one(path):
    write(path, text := '[hosts.a]\nlayout = "opps"\ncolour = 1\n')

    [mistake] = mistakes_of(set_keys, path, ["a"], ["layout=ops"])
    assert ('unknown key "colour"' in mistake, path.read_text()) == (True, text)

    set_keys(path, ["a"], ["layout=ops"], ["colour"])
    assert path.read_text() == '[hosts.a]\nlayout = "ops"\n'
    assert 'did you mean "color"?' in mistakes_of(set_keys, path, ["a"], [], ["colour"])[0]


def test_a_change_that_no_host_feels_is_reported_as_saved(path):
    out = run_fleet("set", "--defaults", "layout=standard", "-i", path).out

    assert out.endswith(f"saved {path}\n")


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
    revised = set_keys(write(path, text), ["ci-2"], ["padding=3"])

    expected = {
        each.name: replace(each, padding=3 if each.name == "ci-2" else None) for each in revised.before.hosts
    }
    assert {each.name: each for each in load(path).hosts} == expected
    assert [each.name for each in load(path).hosts] == list(expected)
