import os
import signal
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from tests.support.command import FLEET, run_fleet
from tests.support.machines import run_without_account
from tests.support.needs import REPOSITORY
from tests.support.results import SCRIPT
from tests.support.servers import descendants, wait_until

EXAMPLE = REPOSITORY / "inventory.example.toml"


@pytest.mark.parametrize(
    ("arguments", "words"),
    [("deplyo", "did you mean `fleet deploy`?"), ("-v hosts", "options go after the command")],
)
def test_a_slip_is_explained(arguments, words):
    run = run_fleet(*arguments.split())

    assert run.code == 2
    assert words in run.err


def test_hosts_counts_the_whole_inventory():
    assert "\n1 of 8 hosts in " in run_fleet("hosts", "web-01", "-i", EXAMPLE).out


def test_a_full_disk_behind_stdout_is_one_line():
    with Path("/dev/full").open("w") as full:
        done = subprocess.run([FLEET, "hosts", "-i", EXAMPLE], stdout=full, stderr=subprocess.PIPE, text=True)

    assert (done.returncode, done.stderr) == (1, "error: No space left on device\n")


@pytest.mark.parametrize("closed", [">&-", "2>&-", "<&- >&- 2>&-"])
def test_a_closed_stream_changes_no_result(lab, closed):
    host = lab.host("web")

    def code(*arguments):
        return run_fleet("-c", f'"$@" {closed}', "sh", FLEET, *arguments, program="sh").code

    assert [code("--help"), code("deplyo"), code("preview", "web-01", "-i", EXAMPLE)] == [0, 2, 0]
    assert code(*lab.arguments("deploy")) == 0
    assert (host.home / SCRIPT).exists()


def has_ended(pid):
    with suppress(OSError):
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2].startswith("Z")
    return True


@contextmanager
def stuck_behind_a_bastion(lab, folder, *launcher):
    """A deploy through the ssh program, whose host never answers. All that it started must end with it."""
    lab.host("bastion")
    relay = lab.relay(lab.host("web"))
    relay.freeze()
    lab.inventory('[hosts.web]\ntransport = "openssh"\njump = "bastion"')
    command, environment = [*launcher, FLEET, *lab.arguments("deploy")], os.environ | {"TMPDIR": str(folder)}
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, env=environment, text=True, **pipes) as fleet:
        wait_until(lambda: relay.connections, "the tunnel")
        started = descendants(fleet.pid)
        assert len(started) >= 2
        yield fleet
    wait_until(lambda: all(map(has_ended, started)), "each ssh to end")


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP])
def test_a_signal_cleans_up_and_reports_as_ctrl_c_does(lab, tmp_path_factory, number):
    folder = tmp_path_factory.mktemp("t")
    with stuck_behind_a_bastion(lab, folder) as fleet:
        fleet.send_signal(number)
        out, err = fleet.communicate()

    assert (fleet.returncode, err) == (-number, "")
    assert "web  unreachable  interrupted\n" in out
    assert list(folder.iterdir()) == []


def test_under_nohup_a_hang_up_is_ignored(lab, tmp_path_factory):
    with stuck_behind_a_bastion(lab, tmp_path_factory.mktemp("t"), "nohup") as fleet:
        fleet.send_signal(signal.SIGHUP)
        fleet.terminate()
        fleet.communicate()

    assert fleet.returncode == -signal.SIGTERM


def test_even_sigkill_leaves_no_login_to_a_bastion_open(lab, tmp_path_factory):
    with stuck_behind_a_bastion(lab, tmp_path_factory.mktemp("t")) as fleet:
        fleet.kill()


@pytest.mark.root
def test_a_user_id_without_an_account_is_told_that_ssh_needs_one(lab):
    lab.host("web")

    run = run_without_account(*lab.arguments("deploy"))

    assert run.code == 1
    assert "ssh does not run under the user id 54321, which has no account" in run.out
