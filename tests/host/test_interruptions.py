"""Whenever the work is cut off, every file is whole, a deploy converges and `remove` finds the originals."""

import itertools
import os
import shutil
import signal
import subprocess

import pytest

from fleet.rendering.plugin import MANIFEST, PLUGIN_FILES, THEME, THEME_FILE
from tests.script.harness import HOSTNAME
from tests.support.command import FLEET
from tests.support.in_process import run_command
from tests.support.results import (
    OWN_SETTINGS,
    SCRIPT,
    SETTINGS,
    STATE_DIR,
    give_own_files,
    report,
    snapshot,
    status_line,
    write,
)
from tests.support.servers import wait_until
from tests.support.tripwire import KILL_THE_SESSION, Tripwire


def files(host):
    return {name: about for name, about in snapshot(host.home).items() if name in (SCRIPT, SETTINGS)}


def start_afresh(host):
    shutil.rmtree(host.home)
    give_own_files(host.home)
    return files(host)


def assert_recovers(lab, host, originals):
    assert run_command(lab, "deploy").exit_code == 0
    assert run_command(lab, "diff").status == "ok"
    assert run_command(lab, "remove").status == "changed"
    left = snapshot(host.home)
    assert {name: left[name] for name in left if not name.startswith(f"{STATE_DIR}/backups/2")} == originals


@pytest.mark.parametrize("command", ["deploy", "rollback", "remove"])
def test_killed_before_each_write(lab, web, command):
    tripwire = Tripwire(web.bin)
    originals = start_afresh(web)
    run_command(lab, "deploy")
    ours, seen = files(web), set()

    for call_number in itertools.count(1):
        start_afresh(web)
        if command != "deploy":
            run_command(lab, "deploy")
        tripwire.arm(call_number, KILL_THE_SESSION)
        outcome = run_command(lab, command)
        if not tripwire.tripped:
            break

        assert outcome.status == "unreachable"
        assert any("may be half done" in finding.message for finding in outcome.findings)
        now = files(web)
        assert all(now[name] in (originals[name], ours[name]) for name in (SCRIPT, SETTINGS))
        seen.add((now[SCRIPT] == ours[SCRIPT], now[SETTINGS] == ours[SETTINGS]))
        assert_recovers(lab, web, originals)

    # Never our settings without our script.
    assert seen == {(False, False), (True, False), (True, True)}


@pytest.mark.parametrize(("command", "program"), [("deploy", "mv"), ("remove", "rm"), ("remove", "rmdir")])
def test_killed_among_the_plugin_the_theme_and_the_rules(lab, web, command, program):
    lab.inventory("[hosts.web-01]\nconfirm = ['Bash(a)', 'Bash(b)']\nframe = true\nreaches = '*'")
    tripwire, folder = Tripwire(web.bin, [program]), web.home / ".claude"

    for call_number in itertools.count(1):
        originals = start_afresh(web)
        if command != "deploy":
            run_command(lab, "deploy")
        tripwire.arm(call_number, KILL_THE_SESSION)
        run_command(lab, command)
        if not tripwire.tripped:
            break

        assert not (folder / MANIFEST).exists() or all((folder / name).exists() for name in PLUGIN_FILES)
        assert THEME not in (web.home / SETTINGS).read_text() or (folder / THEME_FILE).exists()
        if call_number % 2:
            assert run_command(lab, "remove").exit_code == 0
        else:
            assert_recovers(lab, web, originals)
        assert files(web) == originals
        assert {path.name for path in folder.iterdir()} == {"settings.json", "statusline.sh"}

    assert call_number > 1


def test_a_deploy_that_finishes_one_that_was_cut_off_is_rolled_back_as_one(lab, web):
    tripwire = Tripwire(web.bin, ["mv"])
    run_command(lab, "deploy")
    first = files(web)
    lab.inventory('[hosts.web-01]\nbadge = "NEW"\npadding = 1')
    tripwire.arm(3, KILL_THE_SESSION)
    run_command(lab, "deploy")
    assert files(web)[SCRIPT] != first[SCRIPT]
    assert "was cut off" in report(lab, "diff").said("drift")
    tripwire.arm(2, KILL_THE_SESSION)
    run_command(lab, "deploy")

    assert run_command(lab, "deploy").status == "changed"
    assert run_command(lab, "rollback").status == "changed"

    assert files(web) == first


def test_the_connection_cut_anywhere_in_a_request_runs_no_part_of_it(lab, web):
    relay = lab.relay(web)
    lab.inventory('[hosts.web-01]\ntransport = "fabric"')  # auto would try ssh after a cut in the login
    originals = start_afresh(web)
    run_command(lab, "deploy")
    total = relay.sent

    for count in range(500, total - 500, total // 12):
        start_afresh(web)
        relay.cut_after(count)
        assert run_command(lab, "deploy").status == "unreachable"
        assert snapshot(web.home) == originals

    assert_recovers(lab, web, originals)


def test_ctrl_c_reports_what_it_knows_and_exits_130(lab, web):
    lab.host("web-02")
    originals = start_afresh(web)
    Tripwire(web.bin, ["mv"]).arm(5, "touch ~/../reached; until [ -e ~/../go ]; do sleep 0.05; done")
    arguments = lab.arguments("deploy", "--parallel", "1")
    with subprocess.Popen(
        [FLEET, *arguments], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as fleet:
        wait_until((web.folder / "reached").exists, "the rename")

        fleet.send_signal(signal.SIGINT)

        out, err = fleet.communicate()
    assert (fleet.returncode, err) == (130, "")
    assert "web-01  unreachable  interrupted\n" in out
    assert "web-02  skipped      interrupted before its turn\n" in out
    (web.folder / "go").touch()
    wait_until(lambda: not list((web.home / STATE_DIR).glob("lock.*")), "the host to tidy up")
    lab.inventory("[hosts.web-01]")
    assert_recovers(lab, web, originals)


def test_several_deploys_at_once_take_turns(lab, web):
    originals = start_afresh(web)
    arguments = lab.arguments("deploy")

    deploys = [subprocess.Popen([FLEET, *arguments], stdout=subprocess.PIPE, text=True) for _ in range(4)]

    statuses = sorted(deploy.communicate()[0].split()[1] for deploy in deploys)
    assert statuses == ["changed", "ok", "ok", "ok"]
    assert_recovers(lab, web, originals)


def test_a_deploy_waits_for_the_lock_and_then_plans_again(lab, web):
    originals = start_afresh(web)
    Tripwire(web.bin, ["sync"]).arm(1, "touch ~/../reached; until [ -e ~/../go ]; do sleep 0.05; done")
    web.stand_in("sleep", 'case $1 in 0.1?*) touch ~/../go ;; esac; exec /bin/sleep "$@"')  # the lock's nap
    lab.inventory('[hosts.web-01]\nbadge = "FIRST"')
    with subprocess.Popen([FLEET, *lab.arguments("deploy")], stdout=subprocess.DEVNULL) as first:
        wait_until((web.folder / "reached").exists, "the first deploy to hold the lock")
        lab.inventory('[hosts.web-01]\nbadge = "SECOND"')

        second = report(lab, "deploy")

    assert (first.returncode, second.actions) == (0, [("update", f"~/{SCRIPT}")])
    assert_recovers(lab, web, originals)


def test_a_deploy_with_nothing_to_change_plans_again_if_another_gets_in_during_its_test(lab, deployed):
    lab.inventory('[hosts.web-01]\nlabel = "other"')
    report(lab, "deploy")
    shutil.copytree(deployed.home, deployed.folder / "other")
    lab.inventory("[hosts.web-01]")
    report(lab, "deploy")
    Tripwire(deployed.bin, ["jq"]).arm(1, "cp -R ~/../other/. ~")

    result = report(lab, "deploy")

    assert (result.status, result.lines) == ("changed", {"claude": "web-01 ~ Opus"})


def client_saves(number):
    return f"sed 's/rm:/rm{number}:/' ~/{SETTINGS} >~/../saved; /bin/mv ~/../saved ~/{SETTINGS}"


@pytest.mark.parametrize("call_number", [1, 5], ids=["before the comparison", "after the script went live"])
def test_what_the_client_saves_in_the_middle_of_a_deploy_is_kept(lab, web, call_number):
    start_afresh(web)
    Tripwire(web.bin, ["sync", "mv"]).arm(call_number, client_saves(1))

    result = report(lab, "deploy")

    assert result.verdict == ("changed", 0)
    assert result.actions == [("update", f"~/{SCRIPT}"), ("update", f"~/{SETTINGS}")]
    assert "rm1:" in (web.home / SETTINGS).read_text()
    assert status_line(web.home)["command"] == f"~/{SCRIPT}"
    report(lab, "remove", "web-01")
    assert (web.home / SETTINGS).read_text() == OWN_SETTINGS.replace("rm:", "rm1:")


def test_a_client_that_never_stops_saving_gets_its_way(lab, web):
    originals = start_afresh(web)
    web.stand_in("sync", f"echo >>~/{SETTINGS}")

    result = report(lab, "deploy")

    assert "~/.claude/settings.json kept changing" in result.said("write")
    assert (web.home / SETTINGS).read_text() == OWN_SETTINGS + "\n" * 4
    assert files(web)[SCRIPT] == originals[SCRIPT]


@pytest.mark.parametrize(
    ("login_script", "words"),
    [("sleep 600", "no shell on the host within 10 s"), ("yes", "sent more than 1 MB")],
    ids=["freezes", "floods"],
)
def test_a_host_that_freezes_or_floods_is_given_up_and_stops_no_other(lab, web, login_script, words):
    lab.host("web-02")
    originals = start_afresh(web)
    web.stand_in("sh", login_script)

    run = lab.fleet("deploy", "--json", "--timeout", 10)

    assert [host["status"] for host in run.json["hosts"]] == ["unreachable", "changed"]
    assert words in run.out
    (web.bin / "sh").unlink()
    lab.inventory("[hosts.web-01]")
    assert_recovers(lab, web, originals)


def test_remove_clears_away_what_a_killed_deploy_had_staged(lab, web):
    originals = start_afresh(web)
    Tripwire(web.bin, ["sync"]).arm(1, KILL_THE_SESSION)
    run_command(lab, "deploy")
    assert ".claude/.settings.json.fleet-new" in snapshot(web.home)

    assert run_command(lab, "remove").status == "changed"

    assert snapshot(web.home) == originals


def test_a_reply_without_end_is_capped(lab, web):
    start_afresh(web)
    web.stand_in("cat", "exec yes")

    assert "sent more than 32 MB" in report(lab, "deploy").said("ssh")


def test_a_host_that_never_speaks_is_given_up(lab, web):
    lab.relay(web).freeze()

    result = report(lab, "deploy", "--timeout", 1)

    assert result.verdict == ("unreachable", 1)
    assert "within 1 s" in result.said("ssh")


@pytest.mark.parametrize(
    ("own_files", "program"),
    [(True, "mv"), (True, "cp"), (False, "mv")],
    ids=["by rename", "in place", "new"],
)
def test_a_save_while_the_rename_is_starting_is_kept(lab, web, own_files, program):
    if own_files:
        give_own_files(web.home)
    save = (
        f"""echo '{{"model": "saved"}}' >~/../saved; /bin/{program} ~/../saved ~/{SETTINGS}; : >~/../once"""
    )
    web.stand_in(
        "mv",
        f'case $* in */{SETTINGS}) [ -e ~/../once ] || {{ sleep 0.2; {save}; }} ;; esac; exec /bin/mv "$@"',
    )

    assert run_command(lab, "deploy").status == "changed"

    assert "saved" in (web.home / SETTINGS).read_text()
    assert status_line(web.home)["command"] == f"~/{SCRIPT}"


def test_a_save_while_remove_deletes_the_file_is_kept(lab, deployed):
    save = f"""jq '.model = "saved"' ~/{SETTINGS} >~/../saved; /bin/mv ~/../saved ~/{SETTINGS}"""
    deployed.stand_in("rm", f'case $* in */{SETTINGS}) sleep 0.2; {save} ;; esac; exec /bin/rm "$@"')

    assert run_command(lab, "remove").status == "changed"

    assert ("saved" in (deployed.home / SETTINGS).read_text(), status_line(deployed.home)) == (True, None)


def test_a_lock_whose_process_number_now_belongs_to_another_process_is_dead(lab, web):
    write(web.home / STATE_DIR / f"lock.{HOSTNAME}.{os.getpid()}", "1")  # born in the machine's first instant

    assert run_command(lab, "deploy").status == "changed"
