"""fleet.tasks through the real `fab`."""

import pytest

from tests.support.command import FLEET, run_fleet
from tests.support.results import SCRIPT


@pytest.fixture
def fab(lab):
    (lab.directory / "fabfile.py").write_text("from fleet.tasks import deploy, diff, verify\n")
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
