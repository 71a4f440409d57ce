"""Machines that mount one home, each with its own hostname and its own process numbers."""

import subprocess

import pytest

from tests.script.harness import plain
from tests.support.command import FLEET, run_fleet
from tests.support.needs import need_program
from tests.support.results import SCRIPT, STATE_DIR, give_own_files, report, snapshot, without_backups, write
from tests.support.servers import wait_until

pytestmark = pytest.mark.root

APART = """
[hosts.n1]
badge = "PROD"
[hosts.n2]
badge = "DEV"
layout = "minimal"
[hosts.n3]
"""
SHARED = f'[defaults]\nshared_home = "nfs"\n{APART}'
LINES = ["n1 PROD ~ claude", "n2 DEV ~", "n3 ~ claude"]


@pytest.fixture
def home(lab):
    (lab.directory / "nfs").mkdir()
    give_own_files(lab.directory / "nfs")
    return lab.directory / "nfs"


@pytest.fixture
def nodes(lab, home):
    machines = [lab.machine(name) for name in ("n1", "n2", "n3")]
    for machine in machines:
        machine.mount(home, "/root")
    lab.inventory(SHARED)
    return machines


def lines(nodes):
    return [plain(node.run(f"~/{SCRIPT}", input="{}\n").stdout).strip() for node in nodes]


def statuses(run):
    return [host["status"] for host in run.json["hosts"]]


def test_one_script_is_written_once_tested_on_each_and_undone_once(lab, home, nodes):
    originals = snapshot(home)

    run = lab.fleet("deploy", "--json")

    assert sorted(statuses(run)) == ["changed", "ok", "ok"]
    assert [host["lines"]["claude"] for host in run.json["hosts"]] == [
        "n1 PROD ~ Opus",
        "n2 DEV ~",
        "n3 ~ Opus",
    ]
    assert (lab.fleet("verify").code, lab.fleet("diff").code) == (0, 0)
    lab.inventory(SHARED.replace("DEV", "TEST"))
    assert "n2 badge DEV -> TEST" in lab.fleet("deploy", "n1").out
    assert lines(nodes) == [LINES[0], "n2 TEST ~", LINES[2]]
    assert sorted(statuses(lab.fleet("rollback", "--all", "--json"))) == ["changed", "ok", "ok"]
    assert lines(nodes) == LINES
    assert "the whole shared home" in report(lab, "remove", "n3").said("state")
    assert without_backups(home) == originals


def test_a_retired_member_leaves_the_line_to_the_others_and_the_last_takes_it_off(lab, home, nodes):
    originals = snapshot(home)
    report(lab, "deploy", "n1")
    nodes[2].stop()

    assert "stays in the shared home, for n1, n2" in report(lab, "remove", "--forget", "n3").said("state")
    assert ("n3" in lab.inventory_path.read_text(), lines(nodes[:2])) == (False, LINES[:2])
    assert lab.fleet("remove", "--forget", "n1", "n2").code == 0
    assert without_backups(home) == originals


def test_a_home_that_the_released_fleet_deployed_for_one_member_is_taken_over(lab, home, nodes, release):
    originals = snapshot(home)
    lab.inventory(APART)
    report(lab, "deploy", "n1", program=release("0.1.0"))
    lab.inventory(SHARED)
    nodes[0].stop()

    run = lab.fleet("deploy", "--json")

    assert (statuses(run)[0], sorted(statuses(run)[1:])) == ("unreachable", ["changed", "ok"])
    assert lines(nodes[1:]) == LINES[1:]
    report(lab, "remove", "n2")
    assert without_backups(home) == originals


def test_a_home_that_0_2_deployed_opens_whole(lab, home, nodes, release):
    originals = snapshot(home)
    lab.inventory(SHARED.replace("[hosts.n1]", 'color = "cksum"\n[hosts.n1]'))
    report(lab, "deploy", "n1", program=release("0.2.0"))
    lab.inventory(lab.inventory_path.read_text().replace("DEV", "TEST"))

    assert report(lab, "verify", "n3").checks("error") == set()
    assert [each["reason"] for each in report(lab, "deploy", "n2").changes] == ["n2 badge DEV -> TEST"]
    report(lab, "rollback", "n3")
    assert lines(nodes) == LINES
    report(lab, "remove", "n1")
    assert without_backups(home) == originals


def test_a_member_that_remembers_missing_files_sees_them_once_another_has_deployed(lab):
    """bindfs plays NFS, whose clients remember for up to a minute that a file was missing."""
    need_program("bindfs")
    (home := lab.directory / "nfs").mkdir()
    for machine in lab.machine("n1"), lab.machine("n2"):
        machine.mount(home, "/root", ["bindfs", "-o", "negative_timeout=300"])
    lab.inventory(SHARED)

    assert [report(lab, *each.split()).status for each in ("diff n2", "deploy n1", "deploy n2")] == [
        "missing",
        "changed",
        "ok",
    ]

    report(lab, "rollback", "n2")
    assert list(without_backups(home)) == [".local/state/fleet/state.json"]


def test_a_member_with_another_hostname_fails_with_the_key_to_set(lab, nodes):
    nodes[0].as_root("hostname node-1.example.com")

    run = lab.fleet("deploy", "--json")

    assert (run.code, statuses(run)[0]) == (1, "failed")
    assert "fleet set n1 hostname=node-1" in run.json["hosts"][0]["findings"][0]["hint"]
    assert lines(nodes)[0] == "node-1 ~ claude"
    lab.inventory(SHARED.replace('"PROD"', '"PROD"\nhostname = "node-1"'))
    assert (lab.fleet("deploy").code, lines(nodes)) == (0, LINES)


@pytest.mark.parametrize("options", [[], ["--adopt"], ["--adopt", "--parallel", "1"]], ids=" ".join)
def test_sharing_without_saying_so_never_passes_with_a_line_that_is_not_shown(lab, nodes, options):
    lab.inventory(f"[defaults]\ncheck_identity = false\n{APART}")

    run = lab.fleet("deploy", "--json", *options)

    passed = [host["status"] in ("ok", "changed") for host in run.json["hosts"]]
    assert (run.code, passed) == (1, [shown == own for shown, own in zip(lines(nodes), LINES, strict=True)])
    errors = [each for host in run.json["hosts"] for each in host["findings"] if each["level"] == "error"]
    assert {(each["check"], "shared_home" in each["hint"]) for each in errors} == {("identity", True)}


def test_adopting_from_another_host_of_the_inventory_warns(lab, nodes):
    lab.inventory(APART)
    report(lab, "deploy", "n1")

    result = report(lab, "deploy", "--adopt", "n2")

    assert (result.status, "give both the same shared_home" in result.said("identity")) == ("changed", True)


def hold_the_lock(lab, home, node):
    """Starts a deploy that stays in its transaction until the file `go` is there."""
    waiting = "#!/bin/sh\ntouch ~/reached; until [ -e ~/go ]; do sleep 0.05; done"
    write(node.path("/usr/local/bin/sync"), waiting, 0o755)
    deploy = subprocess.Popen([FLEET, *lab.arguments("deploy", node.name)], stdout=subprocess.DEVNULL)
    wait_until((home / "reached").exists, "the lock")
    return deploy


def test_a_lock_of_a_machine_that_died_is_cleared_away(lab, home, nodes):
    with hold_the_lock(lab, home, nodes[0]):
        nodes[0].stop()

    assert report(lab, "deploy", "n2").status == "changed"
    assert not [*home.glob(f"{STATE_DIR}/lock.*"), *home.rglob("*.fleet-new")]


def test_a_live_lock_of_another_machine_holds_however_long_its_holder_waits(lab, home, nodes):
    with hold_the_lock(lab, home, nodes[0]) as first:
        second = run_fleet(*lab.arguments("deploy", "n2"))
        (home / "go").touch()

    assert (first.returncode, second.code) == (0, 1)
    assert "is still changing this host, as process" in second.out
    assert " on n1 " in second.out


def test_a_holder_that_lost_its_lock_renames_nothing_until_it_has_a_new_one(lab, home, nodes):
    with hold_the_lock(lab, home, nodes[0]) as first:
        next(home.glob(f"{STATE_DIR}/lock.*")).unlink()
        write(home / ".claude/.statusline.sh.fleet-new", "another deploy's half")
        (home / "go").touch()

    assert (first.returncode, lines(nodes)) == (0, LINES)


def test_adopting_a_shared_home_warns_and_fails_the_members_that_lost_it(lab, nodes):
    lab.fleet("deploy")
    lab.inventory(SHARED + 'shared_home = ""')

    run = lab.fleet("deploy", "--adopt", "--parallel", "1", "--json")

    assert statuses(run) == ["failed", "failed", "changed"]
    assert "were deployed for the shared home nfs" in run.out
