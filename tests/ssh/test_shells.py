"""The shell that each transport opens: its streams, its end and its deadline."""

import os
import socket
import threading
from pathlib import Path

import pytest

from fleet.inventory.model import Endpoint
from fleet.ssh.deadline import Deadline
from fleet.ssh.shell import Unreachable
from tests.ssh.talk import ask, both_transports, connector_for, failure, greet, reach, read_until, shell_on
from tests.support.servers import wait_until

every_transport = pytest.mark.parametrize("transport", ["fabric", "openssh", "local"])
MEGABYTE = 1024 * 1024


@pytest.fixture
def host(lab):
    lab.configure("KexAlgorithms curve25519-sha256@libssh.org")
    return lab.host("web")


def test_the_local_shell_is_this_users_in_a_session_of_its_own(lab):
    with shell_on(lab, "here", "local") as shell:
        assert shell.route == "local"
        home, pid = ask(shell, 'echo "$HOME"; echo $$').splitlines()
        assert home == os.environ["HOME"]
        assert os.getsid(int(pid)) != os.getsid(0)


@every_transport
def test_megabytes_pass_both_ways_at_once_beside_a_flood_of_errors(lab, host, transport):
    data = os.urandom(6 * MEGABYTE)
    with shell_on(lab, "web", transport) as shell:
        shell.send(
            f"echo go; head -c {len(data)} /dev/zero >&2; head -c {len(data)}; echo the-end\n".encode()
        )
        read_until(shell, "go\n")
        shell.send(data)
        assert read_until(shell, "the-end\n") == data


@every_transport
def test_a_host_that_floods_and_does_not_read_is_dropped(lab, host, transport):
    with shell_on(lab, "web", transport) as shell:
        shell.send(b"exec yes\n")
        with pytest.raises(Unreachable, match="floods"):
            shell.send(b"\n" * 8 * MEGABYTE)


@every_transport
def test_an_early_end_is_explained_by_the_last_errors(lab, host, transport):
    with shell_on(lab, "web", transport) as shell:
        shell.send(b"echo last; seq 100000 >&2; echo out of luck >&2; exit 7\n")
        assert read_until(shell, "\n") == b"last"
        expected = "the host's shell ended early with status 7: 99999; 100000; out of luck"
        with pytest.raises(Unreachable, match=expected):
            shell.receive()
        with pytest.raises(Unreachable, match=expected):
            shell.send(b"more\n")


@both_transports
def test_an_account_that_may_not_run_commands_is_quoted(lab, transport):
    lab.host("web", sshd_config="ForceCommand echo Please log in as ubuntu")
    assert failure(lab, "web", transport).message.endswith("Please log in as ubuntu")


@both_transports
def test_a_host_that_allows_no_session_is_explained(lab, transport):
    lab.host("web", sshd_config="MaxSessions 0")
    assert "MaxSessions" in failure(lab, "web", transport).hint


@every_transport
def test_closing_lets_the_shell_clean_up(lab, host, transport):
    mark = lab.directory / "cleaned"
    with shell_on(lab, "web", transport) as shell:
        ask(shell, f"trap 'touch {mark}' EXIT")
        assert not mark.exists()
        shell.close()
        shell.close()
        wait_until(mark.exists, "the trap")
        with pytest.raises(Unreachable, match="closed"):
            shell.receive()


@both_transports
def test_a_cut_connection_is_named(lab, host, transport):
    relay = lab.relay(host)
    with shell_on(lab, "web", transport) as shell:
        relay.cut()
        with pytest.raises(Unreachable, match=f"the connection to 127.0.0.1:{relay.port} was lost"):
            shell.receive()


@both_transports
@pytest.mark.parametrize("frozen", ["web", "bastion"])
@pytest.mark.parametrize("call", ["send", "receive"])
def test_a_frozen_link_ends_at_the_deadline(lab, host, transport, frozen, call):
    lab.host("bastion")
    relay = lab.relay(lab.hosts[frozen])
    endpoint = Endpoint("web", jump="bastion" if frozen == "bastion" else None, transport=transport)
    with connector_for(lab) as connector, Deadline(60) as deadline:
        shell = greet(connector.open(endpoint, deadline))
        relay.freeze()
        with deadline.own_time(0.3), pytest.raises(Unreachable):
            shell.send(b"\n" * 32 * MEGABYTE) if call == "send" else shell.receive()
        assert deadline.expired


@both_transports
def test_a_host_that_accepts_and_never_speaks_ends_at_its_deadline(lab, transport):
    with socket.create_server(("127.0.0.1", 0)) as silent, connector_for(lab) as connector:
        endpoint = Endpoint("127.0.0.1", port=silent.getsockname()[1], transport=transport)
        with Deadline(1) as deadline, pytest.raises(Unreachable):
            greet(connector.open(endpoint, deadline))
        assert deadline.expired


def test_a_silent_jump_host_is_blamed(lab, host):
    lab.relay(lab.host("bastion")).freeze()
    with connector_for(lab) as connector, Deadline(60) as deadline:
        deadline.seconds = 1  # what the jump host's own deadline is made from
        with pytest.raises(Unreachable, match="jump host bastion: no login in 1 s"):
            connector.open(Endpoint("web", jump="bastion"), deadline)


@both_transports
def test_a_connect_has_a_shorter_limit_of_its_own(lab, transport):
    lab.configure("ConnectTimeout 1")
    # With its backlog full, the kernel ignores further connects.
    with (
        socket.create_server(("127.0.0.1", 0), backlog=0) as full,
        socket.create_connection(full.getsockname()),
    ):
        port = full.getsockname()[1]
        error = failure(lab, Endpoint("127.0.0.1", port=port, transport=transport))
    assert error.message == f"no answer from 127.0.0.1:{port} in 1 s"


@both_transports
@pytest.mark.parametrize("jump", [None, "bastion"])
def test_that_limit_covers_the_greeting(lab, host, transport, jump):
    lab.host("bastion")
    relay = lab.relay(host)
    relay.freeze()
    lab.configure("Host web\n  ConnectTimeout 1")
    error = failure(lab, Endpoint("web", jump=jump, transport=transport))
    assert (error.message, relay.connections) == (f"no answer from 127.0.0.1:{relay.port} in 1 s", 1)


@pytest.mark.parametrize(
    ("preamble", "pause", "route"),
    [
        (b"Welcome\r\n", 0, "fabric"),
        (b"Welcome\r\n", 3, "openssh: Paramiko cannot read"),
        (b"Caf\xe9\r\n", 0, "openssh: Paramiko cannot read"),
        (b"Welcome\r\n" * 120, 0, "openssh: Paramiko cannot read"),
    ],
    ids=["a line", "a pause", "not UTF-8", "many lines"],
)
def test_a_server_may_send_lines_before_its_greeting(lab, host, preamble, pause, route):
    relay = lab.relay(host)
    relay.preamble, relay.pause = preamble, pause
    assert reach(lab, host).startswith(route)


@both_transports
def test_a_port_that_hangs_up_is_explained(lab, host, transport):
    relay = lab.relay(host)
    host.stop()
    expected = f"127.0.0.1:{relay.port} closed the connection without an SSH greeting"
    assert failure(lab, "web", transport).message == expected
    assert relay.connections == 1


@both_transports
def test_the_clock_stands_still_during_a_question(lab, host, transport):
    lab.known_hosts.write_text("")
    remaining = []

    def confirm(_):
        remaining.append(deadline.remaining)
        return True

    with connector_for(lab, confirm=confirm) as connector, Deadline(60) as deadline:
        greet(connector.open(Endpoint("web", transport=transport), deadline))
        assert deadline.remaining < 60 < remaining[0]


@both_transports
def test_an_interrupt_does_not_wait_for_an_answer(lab, host, transport):
    lab.known_hosts.write_text("")
    answered = threading.Event()

    def confirm(_):
        deadline.close()
        return answered.wait()

    with connector_for(lab, confirm=confirm) as connector, Deadline(60) as deadline:
        with pytest.raises(Unreachable):
            greet(connector.open(Endpoint("web", transport=transport), deadline))
        answered.set()
    assert host.logins == 0
    assert lab.known_hosts.read_text() == ""


def test_a_hanging_match_command_is_ended_with_the_deadline(lab):
    pid_file = lab.directory / "pid"
    lab.configure(f'Match exec "echo $$ >{pid_file}.new; mv {pid_file}.new {pid_file}; exec sleep 600"')
    with connector_for(lab) as connector, Deadline(60) as deadline:
        threading.Thread(target=lambda: (wait_until(pid_file.exists, "ssh -G"), deadline.close())).start()
        with pytest.raises(Unreachable, match="interrupted"):
            connector.open(Endpoint("web"), deadline)
    wait_until(lambda: not Path(f"/proc/{pid_file.read_text().strip()}/cwd").exists(), "its end")


@every_transport
def test_no_descriptor_or_thread_outlives_a_connection(lab, host, transport):
    lab.host("refusing").authorized_keys.write_text("")
    descriptors, threads = set(Path("/proc/self/fd").iterdir()), set(threading.enumerate())
    with shell_on(lab, "web", transport):
        assert set(threading.enumerate()) - threads
    failure(lab, "refusing", transport.replace("local", "auto"))
    wait_until(lambda: set(threading.enumerate()) <= threads, "the threads to end")
    assert len(set(Path("/proc/self/fd").iterdir())) <= len(descriptors)


def test_fabrics_own_configuration_files_are_not_run(lab, host):
    mark = lab.directory / "ran"
    for name in ".fabric.py", ".invoke.py":
        Path.home().joinpath(name).write_text(f"open({str(mark)!r}, 'w').close()")
    assert reach(lab, host) == "fabric"
    assert not mark.exists()
