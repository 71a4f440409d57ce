"""Stale checkouts, shared homes and hostnames, as tables."""

from dataclasses import replace
from pathlib import Path

import pytest

from fleet.catalogue.agents import CLAUDE
from fleet.host.checks.identity import check_hostname
from fleet.host.checks.stale import moved_colors, overruled_deploys
from fleet.host.items.recipe import recipe_of, what_changed
from fleet.inventory.git.history import Commit, History, Revision, in_force_since
from fleet.inventory.load import parse
from fleet.rendering.spec import ScriptSpec
from tests.host.paper_home import SCRIPT, PaperHome

PROD, STAGING = 'badge = "PROD"', 'badge = "STAGING"'
BOTH = f'{PROD}\nagents = ["claude", "verboo"]'


def revision(name):
    return Revision("first@example.com", name, True, 10, [name])


def hosts(text):
    return parse(text, Path("inventory.toml")).hosts


def mends_drift(home):
    home.write(SCRIPT, "edited")
    home.deploy(PROD, revision=revision("stale"))


@pytest.mark.parametrize(
    ("since", "mine", "overruled"),
    [
        (lambda home: None, PROD, set()),
        (lambda home: None, STAGING, {"promoted"}),
        (lambda home: home.write(SCRIPT, "edited"), PROD, set()),
        (lambda home: None, BOTH, {"promoted"}),
        (mends_drift, STAGING, {"promoted"}),
        (
            lambda home: home.deploy("padding = 1", revision=revision("x"), only="#"),
            STAGING,
            {"promoted", "x"},
        ),
        (lambda home: (home.deploy(STAGING, revision=revision("undone")), home.rollback()), "", {"promoted"}),
        (lambda home: home.deploy('badge = "LIVE"'), STAGING, set()),
    ],
    ids=["same", "other", "drift", "an agent more", "mended", "settings only", "rolled back", "outside git"],
)
def test_the_deploys_that_mine_would_overrule(since, mine, overruled):
    home = PaperHome()
    home.deploy(BOTH, revision=revision("first"))
    home.deploy(PROD, revision=revision("promoted"))
    since(home)
    home.inventory(mine)

    assert {each.revision.digest for _, each in overruled_deploys(home.deploy_plan())} == overruled


@pytest.mark.parametrize(
    ("log", "working", "theirs", "shallow", "expected"),
    [
        ("c3 b2 a1", "c", {}, False, True),
        ("a1", "a", {}, False, False),
        ("a1", "b", {}, False, True),
        ("x3 a1", "x", {}, False, False),
        ("x4 B3 a1", "x", {}, False, True),
        ("x4 a1 B0", "x", {}, False, False),
        ("b2 a1", "b", {"committed": False, "digest": "edit"}, False, False),
        ("x3", "x", {}, True, True),
        ("x3", "x", {}, False, False),
        ("x1", "x", {}, True, False),
        ("x3", "x", {"head_at": 4}, True, False),
        ("x4 a3", "x", {}, True, False),
    ],
    ids=[
        "pulled",
        "behind",
        "the same edit",
        "beside",
        "squashed",
        "reverted to",
        "not committed",
        "shallow and newer",
        "newer",
        "shallow and older",
        "before their merge",
        "shallow from their parent",
    ],
)
def test_whether_a_history_has_seen_the_commit_b(log, working, theirs, shallow, expected):
    """Each commit is its id and its date. B has the files of b."""
    commits = [Commit(each[0], int(each[1])) for each in log.split()]
    history = History(working, commits, shallow, lambda id: id in log, str.lower)

    assert history.has_seen(replace(Revision("", "b", True, 2, ["b", "a"]), **theirs)) == expected


NFS = '[defaults]\nshared_home = "nfs"\n'


@pytest.mark.parametrize(
    ("theirs", "keys", "others", "moved"),
    [
        ("", PROD, "[hosts.db]", {}),
        ("", "", '[hosts.db]\ncolor = "cyan"', {"web-01": "cyan"}),
        ("", 'label = "db"', "", {"web-01": "cyan"}),
        ("", "color = 208", "", {}),
        ("", 'label = "db"\ncolor = "cksum"', "", {}),
        ("", "", f"{NFS}[hosts.db]", {}),
        (f"{NFS}[hosts.db]", "", f"{NFS}[hosts.db]\n[hosts.app]", {}),
        (f"{NFS}[hosts.db]", "", f'{NFS}[hosts.db]\n[hosts.app]\ncolor = "magenta"', {"db": "magenta"}),
    ],
    ids=["kept", "taken", "relabelled", "pinned", "cksum", "a new home", "a new member", "another member's"],
)
def test_the_colours_that_my_deploy_would_move_for_want_of_their_lock(theirs, keys, others, moved):
    home = PaperHome()
    home.inventory("", theirs)
    home.deploy(revision=revision("first"))
    home.inventory(keys, others)

    assert {
        host.name: color.name for host, color, _ in moved_colors(home.host, home.deploy_plan().facts)
    } == moved


@pytest.mark.parametrize(("head_at", "ids"), [(0, "cba"), (2, "cba"), (3, "cb"), (4, "cb"), (9, "c")])
def test_a_lock_that_was_replaced_before_their_checkout_says_nothing_of_their_deploy(head_at, ids):
    log = [Commit("c", 5), Commit("b", 3), Commit("a", 1)]

    assert "".join(each.id for each in in_force_since(log, replace(revision("x"), head_at=head_at))) == ids


@pytest.mark.parametrize(
    ("keys", "looks"),
    [
        ("", 1),
        ("color = 208", 1),
        *(
            (each, 2)
            for each in (PROD, 'theme = "nord"', 'style = "block"', 'layout = "ops"', 'badge_color = "red"')
        ),
        ('projects."/srv".layout = "standard"', 2),
    ],
)
def test_members_of_a_home_share_a_look_only_if_all_of_it_is_the_same(keys, looks):
    first, second = hosts(f'[defaults]\nshared_home = "nfs"\n[hosts.a]\n[hosts.b]\n{keys}')
    spec = ScriptSpec.deployed(first, CLAUDE)

    assert len(spec.looks) == looks
    assert spec.named_looks[spec.row_of(second).look] == second.look


@pytest.mark.parametrize(
    ("after", "expected"),
    [
        (f"[hosts.a]\n[hosts.b]\n{PROD}", "b badge none -> PROD"),
        ('[hosts.a]\n[hosts.b]\nlayout = "ops"', "b layout standard -> ops"),
        ("[hosts.a]\n[hosts.b]\n[hosts.c]", "c label none -> c"),
        ("[hosts.a]", "b label b -> none"),
        ('[hosts.a]\nshared_home = ""', "shared_home nfs -> none"),
    ],
)
def test_what_changed_in_a_shared_home(after, expected):
    old, new = (
        recipe_of(hosts(f'[defaults]\nshared_home = "nfs"\ncolor = 1\n{each}')[0])
        for each in ("[hosts.a]\n[hosts.b]", after)
    )

    assert what_changed(old, new) == expected


def test_a_home_of_the_most_members_stays_within_the_limit_of_the_state():
    home = PaperHome()
    for badge in PROD, STAGING:
        members = '[hosts."compute-node-rack-[0001:9999]"]'
        home.inventory(badge, f'[defaults]\nshared_home = "nfs"\ncolor = "cksum"\n{members}')
        assert home.deploy().steps


@pytest.mark.parametrize(
    ("keys", "hostname", "words"),
    [
        ("", "stage", None),
        ("", "ip-10-0-0-7", None),
        ("", "db-prod-02", "which the inventory has as db-prod-02.example.com"),
        ("", "DB-Prod-02", "which the inventory has as db-prod-02.example.com"),
        ("", "STAGE", None),
        ("", "pg7", "which the inventory has as db-prod-02.example.com"),
        ('hostname = "db-prod-02"', "db-prod-02", None),
        ('hostname = "db-staging-01"', "db-prod-02", "is db-prod-02, not db-staging-01"),
        ('shared_home = "nfs"', "ip-10-0-0-7", "is ip-10-0-0-7, not stage"),
        ('label = "db-prod-02"\naddress = "db-prod-02.example.com"', "pg7", None),
    ],
)
def test_whether_a_hostname_is_that_of_another_machine(keys, hostname, words):
    host, _ = hosts(f'[hosts.stage]\n{keys}\n[hosts."db-prod-02.example.com"]\nhostname = "pg7"')

    finding = check_hostname(host, hostname)

    assert words in finding.message if words else finding is None
