"""Stale checkouts, shared homes and hostnames, as tables."""

from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pytest

from fleet.catalogue.agents import CLAUDE
from fleet.host.checks.identity import check_hostname, check_identity
from fleet.host.checks.stale import gives_recipe, judge_checkout, moved_colors, overruled_deploys
from fleet.host.items.recipe import protections_lost, recipe_of, what_changed
from fleet.host.scope import Scope
from fleet.inventory.git.history import Commit, History, Revision, in_force_since
from fleet.inventory.load import parse
from fleet.rendering.spec import ScriptSpec
from tests.host.paper_home import SCRIPT, SIGNATURE, PaperHome

PROD, STAGING = 'badge = "PROD"', 'badge = "STAGING"'
BOTH = f'{PROD}\nagents = ["claude", "verboo"]'


def revision(name):
    return Revision("first@example.com", name, True, 10, [name], templates="")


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

    assert {each.revision.digest for each in overruled_deploys(home.deploy_plan())} == overruled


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


@pytest.mark.parametrize(
    ("me", "checkout", "force", "level"),
    [
        ("ann@laptop", {}, False, "error"),
        ("ann@laptop", {}, True, None),
        (SIGNATURE.by, {}, False, None),
        (SIGNATURE.by, {"revision": replace(revision("mine"), author="ann@example.com")}, False, "error"),
        ("ann@laptop", {"revision": None}, False, None),
        ("ann@laptop", {"history": SimpleNamespace(has_seen=lambda _: True)}, False, None),
        ("ann@laptop", {"later_versions_of": lambda *_: hosts(f"[hosts.web-01]\n{PROD}")}, False, None),
        ("ann@laptop", {"later_versions_of": lambda *_: hosts("[hosts.web-01]")}, False, "error"),
        ("ann@laptop", {"revision": None, "refusal": "dubious"}, False, "error"),
        ("ann@laptop", {"revision": None, "refusal": "dubious"}, True, "warning"),
    ],
)
def test_whether_my_deploy_may_undo_theirs(me, checkout, force, level):
    home = PaperHome()
    home.deploy(PROD, revision=revision("theirs"))
    home.inventory(STAGING)
    behind = {
        "revision": revision("mine"),
        "refusal": "",
        "history": SimpleNamespace(has_seen=lambda _: False),
        "later_versions_of": lambda *_: [],
    }
    visit = SimpleNamespace(
        host=home.host,
        job=SimpleNamespace(force=force),
        signature=replace(SIGNATURE, by=me),
        checkout=SimpleNamespace(**behind | checkout),
        suggest=lambda *words: "",
    )

    finding = judge_checkout(visit, home.deploy_plan())

    assert (finding and finding.level) == level


OWN_COMMAND = "layout = 'mine'\n[layouts.mine]\nrows = ['x']\n[segments.x]\ncommand = 'KEY={} line'"
OWN_LAYOUT = 'projects."/srv".layout = "mine"\n[layouts.mine]\nrows = ["host {}"]'


@pytest.mark.parametrize(
    ("before", "after", "reason"),
    [
        ("frame = true", 'frame = "red"', "frame true -> red"),
        ("", 'reaches = ["*"]', "reaches none -> *"),
        ('reaches = ["b"]\n[hosts.b]', f'reaches = ["b"]\n[hosts.b]\n{PROD}', "reached.hosts changed"),
        ("", "frame = true", "frame none -> true"),
        ("", 'script = "line.sh"', "script statusline.sh -> line.sh"),
        ("", 'agents = ["claude", "verboo"]', "agents claude -> claude, verboo"),
        ("", 'config_dir.claude = "~/work"', "config_dir.claude none -> ~/work"),
        ("", "refresh_interval = 5", "refresh_interval none -> 5"),
        ("", "check_identity = false", "check_identity none -> false"),
        ("", "[themes.default]\ndir = 99", "themes.default.dir none -> 99"),
        ("", "[segments.dir]\npriority = 3", "priority.dir none -> 3"),
        (
            OWN_LAYOUT.format("dir"),
            OWN_LAYOUT.format("model"),
            'layouts.mine ["host dir"] " " -> ["host model"] " "',
        ),
        (OWN_COMMAND.format("old"), OWN_COMMAND.format('"a b"'), "segments.x.command changed"),
        ("", 'wrap.command = "KEY=secret line"', "wrap none -> KEY=… line"),
        ('wrap.command = "KEY=old line"', 'wrap.command = "KEY=new line"', "wrapped.code changed"),
        ("", 'user = "ann"\n[hosts.other]\ncolor = "cyan"', None),
    ],
)
def test_a_recipe_has_each_value_that_decides_what_a_host_holds(before, after, reason):
    old, new = (hosts(f"[hosts.a]\n{keys}")[0] for keys in (before, after))

    assert gives_recipe(new, recipe_of(old)) == (reason is None)
    assert reason in (None, what_changed(recipe_of(old), recipe_of(new), with_features=True))
    assert "secret" not in repr(recipe_of(new))


@pytest.mark.parametrize(
    ("keys", "gives"),
    [('confirm = ["Write", "Read"]\nremind = true\nframe = true', True), ('confirm = ["Read"]', False)],
)
def test_what_a_recipe_did_not_record_is_no_change(keys, gives):
    recorded = recipe_of(hosts('[hosts.a]\nconfirm = ["Write"]\nremind = false')[0])
    recorded, [host] = replace(recorded, unknown=["frame"]), hosts(f"[hosts.a]\n{keys}")

    assert gives_recipe(host, recorded) == gives
    assert "frame" not in what_changed(recorded, recipe_of(host), with_features=True)


IN_SRV, SHARING = (
    'projects."/srv".badge = "{}"',
    'shared_home = "nfs"\n{}\n[hosts.b]\nshared_home = "nfs"\n{}',
)


@pytest.mark.parametrize(
    ("before", "after", "lost"),
    [
        ("", PROD, []),
        (PROD, f'{PROD}\nlabel = "renamed"', []),
        (PROD, STAGING, ["the badge PROD"]),
        (f'{PROD}\nprojects."/srv".layout = "ops"', None, ["the badge PROD"]),
        (f"{PROD}\n{IN_SRV.format('PROD')}", PROD, []),
        (IN_SRV.format("PROD EU"), "", ["the badge PROD EU in /srv"]),
        (PROD, f"{PROD}\n{IN_SRV.format('')}", ["the badge PROD in /srv"]),
        (PROD, SHARING.format(PROD, ""), []),
        (SHARING.format(PROD, PROD), SHARING.format(PROD, ""), ["the badge PROD of b"]),
        (SHARING.format(PROD, PROD), 'shared_home = "nfs"', ["the badge PROD of a, b"]),
    ],
)
def test_the_badges_that_a_change_takes_off(before, after, lost):
    old, new = (
        None if keys is None else recipe_of(hosts(f"[hosts.a]\n{keys}")[0]) for keys in (before, after)
    )

    assert protections_lost(old, new) == lost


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
        ("", "db-prod-02", "another host in the inventory, db-prod-02.example.com"),
        ("", "DB-Prod-02", "another host in the inventory, db-prod-02.example.com"),
        ("", "STAGE", None),
        ("", "pg7", "another host in the inventory, db-prod-02.example.com"),
        ('hostname = "db-prod-02"', "db-prod-02", None),
        ('hostname = "db-staging-01"', "db-prod-02", "calls itself db-prod-02, not db-staging-01"),
        ('shared_home = "nfs"', "ip-10-0-0-7", "calls itself ip-10-0-0-7, not stage"),
        ('label = "pg7"', "pg7", None),
        ('label = "db-prod-02"\naddress = "db-prod-02.example.com"', "pg7", None),
    ],
)
def test_whether_a_hostname_is_that_of_another_machine(keys, hostname, words):
    host, _ = hosts(f'[hosts.stage]\n{keys}\n[hosts."db-prod-02.example.com"]\nhostname = "pg7"')

    finding = check_hostname(SimpleNamespace(host=host, suggest_set=str), hostname)

    assert words in finding.message if words else finding is None


@pytest.mark.parametrize(
    ("keys", "has_state", "stops"),
    [('hostname = "other"', False, True), ('hostname = "other"', True, False), ("", False, False)],
)
def test_undoing_goes_by_the_hostname_only_where_it_is_set_and_there_is_no_state(keys, has_state, stops):
    home = PaperHome()
    if has_state:
        home.deploy()
    home.inventory(keys, '[hosts.db]\nhostname = "web-01"')
    job = SimpleNamespace(adopt=False)
    visit = SimpleNamespace(
        host=home.host, suggest_set=str, scope=Scope(undoing=True), job=job, suggest=lambda *words: ""
    )

    assert bool(list(check_identity(visit, home.deploy_plan().facts))) == stops
