"""A rollback of many hosts undoes one deploy. Also --dry-run and --gone, and the notice of what came off."""

import signal
import subprocess
import time

import pytest

from fleet.api import Fleet, InputError
from fleet.host.commands import COMMANDS
from fleet.host.outcome import LastDeploy, Outcome, Signature
from fleet.report.outcomes import show_result
from fleet.rollout import Result
from fleet.rollout.one_deploy import latest_deploys
from tests.support.command import FLEET, run_fleet
from tests.support.results import SCRIPT, snapshot
from tests.support.servers import wait_until
from tests.support.tripwire import KILL_THE_SESSION, Tripwire

INVENTORY = """
[groups.staging]
badge = "{}"
[hosts.prod]
badge = "PROD"
confirm = ["Bash(*migrate*)"]
[hosts."stage-[1:2]"]
groups = ["staging"]
"""


@pytest.fixture
def hosts(lab):
    return [lab.host(name) for name in ("prod", "stage-1", "stage-2")]


@pytest.fixture
def servers(lab, hosts):
    """All hosts were deployed, and then the badge of staging went from OLD to NEW."""
    servers = Fleet(lab.inventory_path, lab.ssh_config)
    for badge in "OLD", "NEW":
        lab.inventory(INVENTORY.format(badge))
        assert servers.deploy().exit_code == 0
    return servers


def badges(hosts):
    lines = (host.run(f"~/{SCRIPT}", input="{}\n").stdout for host in hosts)
    return [next((each for each in ("PROD", "OLD", "NEW", "NEXT") if each in line), None) for line in lines]


def statuses(result):
    return [outcome.status for outcome in result.outcomes]


@pytest.mark.parametrize(
    ("deploys", "latest"),
    [
        ("", []),
        ("ann 10 1 100, ann 20 1 200", ["ann 20 1"]),
        ("ann 10 2 100, ann 10 1 101", ["ann 10 2"]),
        ("ann 10 1 900, ann 20 1 200", ["ann 20 1"]),
        ("ann 50 1 100, bob 10 1 200", ["bob 10 1"]),
        ("ann 10 1 100, ann 10 1 160, bob 10 1 130", ["ann 10 1"]),
        ("ann 10 1 100, bob 50 1 103", ["ann 10 1", "bob 50 1"]),
    ],
    ids=["none", "later", "one second", "a host's clock", "an operator's clock", "a long run", "too close"],
)
def test_which_deploy_is_the_latest(deploys, latest):
    """Each has its operator, the time and the run by their clock, and the time by the host's age."""
    words = [each.split() for each in deploys.split(", ") if each]
    found = latest_deploys(LastDeploy(Signature("deploy", *each[:3]), int(each[3]), True) for each in words)

    assert [f"{each.by} {each.at} {each.run}" for each in found] == latest


def test_all_undoes_one_deploy_with_one_login_and_only_once(lab, hosts, servers):
    before = [snapshot(host.home, times=True) for host in hosts]
    tried = lab.fleet("rollback", "--all", "--dry-run")
    assert (tried.code, [snapshot(host.home, times=True) for host in hosts]) == (3, before)
    assert tried.out.startswith("warning: would take the badge NEW off stage-1, stage-2\n")
    assert f"stage-1  outdated  rollback would update ~/{SCRIPT}\n" in tried.out
    logins = [host.logins for host in hosts]

    run = lab.fleet("rollback", "--all")

    assert [host.logins - earlier for host, earlier in zip(hosts, logins, strict=True)] == [1, 1, 1]
    assert (run.code, badges(hosts)) == (0, ["PROD", "OLD", "OLD"])
    assert "to undo that one, run fleet rollback prod -i " in run.out
    assert statuses(servers.run("rollback", servers.hosts())) == ["ok"] * 3
    assert snapshot(hosts[0].home, times=True) == before[0]
    named = lab.fleet("rollback", "prod", "staging", "-q")
    assert named.out == "warning: took the badge PROD and the rule Bash(*migrate*) off prod\n"


def test_undoing_a_first_deploy_does_not_uncover_the_one_before(lab, hosts):
    servers = Fleet(lab.inventory(INVENTORY.format("OLD")), lab.ssh_config, parallel=2)
    servers.deploy("prod")
    servers.deploy("staging")

    assert [statuses(servers.rollback("*")) for _ in range(2)] == [["ok", "changed", "changed"], ["ok"] * 3]
    assert badges(hosts) == ["PROD", None, None]


def test_a_remove_does_not_uncover_an_older_deploy_of_other_hosts(lab, hosts, servers):
    servers.remove("staging")

    result = servers.rollback("*")

    assert (result.exit_code, badges(hosts)[0]) == (1, "PROD")
    assert "fleet is not on stage-1, stage-2" in result.findings[0].message


def test_a_host_that_was_never_deployed_stops_no_rollback(lab, hosts, servers):
    lab.host("new")
    lab.inventory(INVENTORY.format("NEW") + "[hosts.new]")

    assert (servers.rollback("*").exit_code, badges(hosts)) == (0, ["PROD", "OLD", "OLD"])


def test_a_host_that_does_not_answer_may_have_the_latest_deploy(lab, hosts, servers):
    lab.inventory(INVENTORY.format("NEW") + "optional = true")
    for host in hosts[1:]:
        host.stop()

    result = servers.rollback("*")

    assert (result.exit_code, statuses(result)) == (1, ["skipped", "unreachable", "unreachable"])
    assert "may be on stage-1, stage-2" in result.findings[0].message
    assert badges(hosts[:1]) == ["PROD"]


def test_a_rollback_that_was_cut_off_is_finished(hosts, servers):
    Tripwire(hosts[2].bin, ["mv"]).arm(2, KILL_THE_SESSION)

    assert statuses(servers.rollback("*")) == ["ok", "changed", "unreachable"]
    assert statuses(servers.rollback("*")) == ["ok", "ok", "changed"]
    assert badges(hosts) == ["PROD", "OLD", "OLD"]


def test_a_deploy_that_was_cut_off_before_any_file_leaves_nothing_to_undo_there(lab, hosts, servers):
    lab.inventory(INVENTORY.format("NEXT"))
    Tripwire(hosts[2].bin, ["mv"]).arm(2, KILL_THE_SESSION)
    servers.deploy()
    assert badges(hosts) == ["PROD", "NEXT", "NEW"]

    servers.rollback("*")

    assert badges(hosts) == ["PROD", "NEW", "NEW"]


def test_a_host_that_is_deployed_between_the_look_and_the_undo_stays(lab, hosts, servers):
    def deploy_meanwhile(outcome):
        if outcome.name == "prod":  # which is done as soon as the deploy is chosen
            lab.inventory(INVENTORY.format("NEXT"))
            servers.deploy("stage-2")

    result = Fleet(lab.inventory_path, lab.ssh_config, on_done=deploy_meanwhile).rollback("*")

    assert (statuses(result), badges(hosts)) == (["ok", "changed", "failed"], ["PROD", "OLD", "NEXT"])


def test_an_operators_clock_that_is_ahead_does_not_make_their_deploy_the_latest(lab, hosts, monkeypatch):
    servers = Fleet(lab.inventory(INVENTORY.format("OLD")), lab.ssh_config)
    with monkeypatch.context() as theirs:
        theirs.setenv("LOGNAME", "ahead")
        theirs.setattr("fleet.rollout.signature.time.time_ns", lambda: int(time.time() + 3600) * 10**9)
        hosts[0].stand_in("date", 'exec /bin/date -d "-10 minutes" "$@"')
        servers.deploy("prod")
        hosts[0].stand_in("date", 'exec /bin/date "$@"')
    servers.deploy("staging")

    assert statuses(servers.rollback("*")) == ["ok", "changed", "changed"]


def test_the_deploys_of_the_last_release_are_told_apart(lab, hosts, release):
    for badge in "OLD", "NEW":
        lab.inventory(INVENTORY.format(badge))
        second = int(time.time())
        wait_until(lambda second=second: time.time() >= second + 1, "the next second")
        assert run_fleet(*lab.arguments("deploy"), program=release("0.3.0")).code == 0

    assert (lab.fleet("rollback", "--all").code, badges(hosts)) == (0, ["PROD", "OLD", "OLD"])


def test_a_dry_run_of_remove_writes_nothing_and_gone_connects_to_nothing(lab, hosts, servers):
    def everything():
        return lab.inventory_path.read_text(), snapshot(hosts[0].home, times=True)

    before = everything()
    tried = lab.fleet("remove", "prod", "--forget", "--dry-run", "--json")
    assert (tried.code, tried.json["dry_run"], "would delete [hosts.prod]" in tried.out) == (3, True, True)
    assert "delete" in {change["action"] for change in tried.json["hosts"][0]["changes"]}
    logins = hosts[0].logins
    servers.remove("prod", forget=True, gone=True, dry_run=True)
    with pytest.raises(InputError, match="only goes with --forget"):
        servers.remove("prod", gone=True)
    assert everything() == before

    assert lab.fleet("remove", "prod", "--forget", "--gone").code == 0
    assert ([host.name for host in servers.hosts()], hosts[0].logins) == (["stage-1", "stage-2"], logins)


def test_many_rules_are_counted_and_hosts_that_lose_the_same_share_a_line(capsys):
    lost = ["the badge PROD", *(f"the rule Bash({number})" for number in range(4))]
    outcomes = [Outcome(name, taken_off=lost) for name in "ab"] + [Outcome("c", taken_off=lost[1:2])]

    show_result(Result("deploy", outcomes), quiet=True)

    assert capsys.readouterr().out.splitlines() == [
        "warning: took the badge PROD and 4 rules of confirm off a, b",
        "warning: took the rule Bash(0) off c",
    ]


def test_ctrl_c_locks_the_colour_of_a_host_that_may_finish_its_deploy_alone(lab, web):
    Tripwire(web.bin, ["mv"]).arm(2, "touch ~/../reached; until [ -e ~/../go ]; do sleep 0.05; done")
    with subprocess.Popen([FLEET, *lab.arguments("deploy")], stdout=subprocess.DEVNULL) as fleet:
        wait_until((web.folder / "reached").exists, "the rename")
        fleet.send_signal(signal.SIGINT)
    (web.folder / "go").touch()

    assert fleet.returncode == 130
    assert "web-01 cyan" in (lab.directory / "inventory.lock").read_text()


def test_what_comes_off_a_shared_home_is_said_of_that_home(lab):
    lab.host("n1", env={"FLEET_HOSTNAME": "n1"})
    lab.inventory('[hosts."n[1:2]"]\nshared_home = "nfs"\nconfirm = "Write"')
    lab.fleet("deploy", "n1")

    assert lab.fleet("remove", "-q", "n1").out == "warning: took the rule Write off the shared home nfs\n"


def test_only_commands_that_sign_or_order_deploys_read_the_clock():
    with_clock = {name for name, command in COMMANDS.items() if command.observes.clock}

    assert with_clock == {name for name, command in COMMANDS.items() if command.signs_as} | {
        "find_last_deploy"
    }
