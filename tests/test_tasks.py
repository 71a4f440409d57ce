"""fleet.tasks through the real `fab`."""

import pytest

from tests.support.command import FLEET, run_fleet
from tests.support.results import (
    OWN_SCRIPT,
    SCRIPT,
    SETTINGS,
    give_own_files,
    report,
    snapshot,
    status_line,
    without_backups,
    write,
)
from tests.support.servers import real_programs

STEPS = ["install-jq", "push-script", "chmod-script", "merge-settings", "degradation-test"]


@pytest.fixture
def fab(lab):
    (lab.directory / "fabfile.py").write_text("from fleet.tasks import *\n")
    lab.inventory('[groups.web]\n[hosts."web-[01:02]"]\ngroups = ["web"]')

    def run(*arguments):
        return run_fleet("-S", lab.ssh_config, *arguments, cwd=lab.directory, program=FLEET.with_name("fab"))

    return run


def test_the_three_tasks_work_on_a_host_a_group_or_all(lab, fab):
    first, second = lab.host("web-01"), lab.host("web-02")

    run = fab("-H", "web-01", "deploy", "verify", "diff")

    assert (run.code, run.out.count("web-01 ~ Opus")) == (0, 2)
    assert (first.logins, second.logins) == (3, 0)
    rest = fab("diff")
    assert (rest.code, f"fleet deploy web-02 --ssh-config {lab.ssh_config}\n" in rest.out) == (3, True)
    assert "2 hosts: 1 ok, 1 changed" in fab("-H", "web", "deploy").out


def test_a_changed_host_key_stops_a_task_before_login(lab, fab):
    host, other = lab.host("web-01"), lab.host("web-02")
    lab.known_hosts.write_text(f"[127.0.0.1]:{host.port} {other.host_key}\n")

    run = fab("-H", "web-01", "deploy")

    assert (run.code, host.logins) == (1, 0)
    assert "ssh-keygen" in run.out
    assert not (host.home / SCRIPT).exists()


def test_a_port_on_fabs_command_line_is_refused(lab, fab):
    host, other = lab.host("web-01"), lab.host("web-02")

    run = fab("-H", f"web-01:{other.port}", "deploy")

    assert (run.code, host.logins, other.logins) == (2, 0, 0)
    assert "set user and port there" in run.err


def test_a_host_that_the_inventory_lacks_is_a_mistake(fab):
    run = fab("-H", "web-1", "deploy")

    assert run.code == 2
    assert "web-01" in run.err


def test_the_five_steps_in_order_are_a_deploy_even_under_a_new_script_name(lab, fab):
    host = lab.host("web-01")
    give_own_files(host.home)
    originals = snapshot(host.home)

    for inventory in "[hosts.web-01]", '[hosts.web-01]\nscript = "other.sh"':
        lab.inventory(inventory)
        assert fab(*STEPS).code == 0
        assert report(lab, "diff").status == "ok"

    assert (host.home / SCRIPT).read_text() == OWN_SCRIPT
    report(lab, "remove", "web-01")
    assert without_backups(host.home) == originals


def test_install_jq_writes_no_file_and_minds_none(lab, fab):
    host = lab.host("web-01", without=["jq", "apt-get"])
    host.stand_in("brew", f"ln -s {real_programs()['jq']} {host.bin}/jq")
    write(host.home / SETTINGS, "not json")
    before = snapshot(host.home, times=True)

    run = fab("-H", "web-01", "install-jq")

    assert (run.code, "installed jq" in run.out) == (0, True)
    assert snapshot(host.home, times=True) == before


def test_push_script_leaves_settings_that_cannot_be_written_and_remove_undoes_it(lab, fab):
    host = lab.host("web-01")
    (host.home / "store.json").hardlink_to(write(host.home / SETTINGS, "{}"))
    originals = snapshot(host.home)

    run = fab("-H", "web-01", "push-script", "degradation-test")

    assert (run.code, run.out.count("web-01 ~ Opus"), status_line(host.home)) == (0, 2, None)
    assert "has hard links" in fab("-H", "web-01", "merge-settings").out
    report(lab, "remove", "web-01")
    assert snapshot(host.home) == originals


def test_chmod_script_mends_the_mode_and_leaves_an_outdated_text(lab, fab):
    host = lab.host("web-01")
    fab("-H", "web-01", "deploy")
    deployed = snapshot(host.home / ".claude")
    (host.home / SCRIPT).chmod(0o644)
    lab.inventory('[hosts.web-01]\nbadge = "NEW"')

    assert fab("chmod-script").code == 0

    assert snapshot(host.home / ".claude") == deployed
    assert report(lab, "diff").status == "outdated"


@pytest.mark.parametrize("step", STEPS[2:])
def test_a_step_that_needs_fleets_script_neither_changes_nor_runs_anyone_elses(lab, fab, step):
    host = lab.host("web-01")
    write(host.home / SCRIPT, "#!/bin/sh\ntouch ~/ran; echo web-01", 0o700)
    before = snapshot(host.home, times=True)

    run = fab("-H", "web-01", step)

    assert (run.code, "fab push-script" in run.out) == (1, True)
    assert snapshot(host.home, times=True) == before


@pytest.mark.parametrize("key", ["frame = true", "remind = true", 'wrap.command = "echo a"'])
def test_merge_settings_switches_on_nothing_that_is_not_there(lab, fab, key):
    host = lab.host("web-01")
    lab.inventory('[hosts.web-01]\nscript = "line.sh"')
    report(lab, "deploy")
    before = snapshot(host.home)
    lab.inventory(f'[hosts.web-01]\nscript = "line.sh"\n{key}')

    run = fab("merge-settings")

    assert (run.code, "fab push-script" in run.out, snapshot(host.home)) == (1, True, before)


def test_merge_settings_is_refused_for_a_script_that_fails_its_test(lab, fab):
    host = lab.host("web-01")
    fab("-H", "web-01", "push-script")
    write(host.home / SCRIPT, "#!/bin/sh\nexit 1", 0o755)

    run = fab("-H", "web-01", "merge-settings")

    assert (run.code, "exits with code 1" in run.out) == (1, True)
    assert not (host.home / SETTINGS).exists()
