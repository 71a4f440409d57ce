"""Jump hosts: one login or one attempt, however many hosts are behind them."""

import subprocess
import tempfile
from pathlib import Path

import pytest

from fleet.inventory.model import Endpoint
from fleet.ssh.deadline import Deadline
from fleet.ssh.shell import Unreachable
from tests.ssh.talk import (
    CHACHA_ONLY,
    both_transports,
    connector_for,
    failure,
    greet,
    reach,
    reach_all,
    ssh_works,
)
from tests.support.servers import wait_until


@both_transports
@pytest.mark.parametrize(
    "jumps",
    ["Host web\n  ProxyJump outer,inner", "Host web\n  ProxyJump inner\nHost inner\n  ProxyJump outer"],
    ids=["listed", "nested"],
)
def test_two_jumps_are_taken_in_order(lab, transport, jumps):
    host = lab.host("web")
    inner = lab.host("inner", sshd_config=f"PermitOpen 127.0.0.1:{host.port}")
    outer = lab.host("outer", sshd_config=f"PermitOpen 127.0.0.1:{inner.port}")
    lab.configure(jumps)
    assert ssh_works(lab, "web")
    assert reach(lab, host, transport).startswith(transport)
    assert (outer.logins, inner.logins) == (2, 2)


def test_twenty_five_hosts_share_one_login_to_a_default_bastion(lab):
    bastion = lab.host("bastion")
    hosts = [lab.host(f"web-{number}") for number in range(25)]
    lab.configure("Host web-*\n  ProxyJump bastion")
    assert reach_all(lab, hosts) == ["fabric, through bastion"] * 25
    assert bastion.logins == 1


def test_a_bastion_that_needs_ssh_is_not_overrun(lab):
    bastion = lab.host("bastion", sshd_config=CHACHA_ONLY)
    hosts = [lab.host(f"web-{number}") for number in range(25)]
    lab.configure("KexAlgorithms curve25519-sha256@libssh.org\nHost web-*\n  ProxyJump bastion")
    route = "openssh: jump host bastion: the host and Paramiko share no algorithms"
    assert reach_all(lab, hosts) == [route] * 25
    assert bastion.logins == 1


@both_transports
def test_a_bastion_that_refuses_is_tried_once(lab, transport):
    bastion = lab.host("bastion")
    bastion.authorized_keys.write_text("")
    relay = lab.relay(bastion)
    hosts = [lab.host(f"web-{number}") for number in range(20)]
    lab.configure("Host web-*\n  ProxyJump bastion")
    for error in reach_all(lab, hosts, transport):
        assert error.message.startswith(f"jump host bastion: 127.0.0.1:{relay.port} refused the login")
    assert relay.connections == 1


@both_transports
def test_an_unknown_bastion_is_tried_once(lab, transport):
    relay = lab.relay(lab.host("bastion"))
    lab.known_hosts.write_text("")
    hosts = [lab.host(f"web-{number}") for number in range(20)]
    lab.configure("Host web-*\n  ProxyJump bastion")
    for error in reach_all(lab, hosts, transport):
        assert error.message.startswith(f"jump host bastion: the host key of [127.0.0.1]:{relay.port} is not")
    assert relay.connections == 1


@both_transports
def test_a_host_that_refuses_is_not_blamed_on_its_bastion(lab, transport):
    lab.host("bastion")
    closed, good = lab.host("web-1"), lab.host("web-2")
    closed.authorized_keys.write_text("")
    lab.configure("Host web-*\n  ProxyJump bastion")
    error, route = reach_all(lab, [closed, good], transport)
    assert error.message.startswith(f"127.0.0.1:{closed.port} refused the login")
    assert route.startswith(transport)


@both_transports
def test_tokens_name_the_bastion_as_they_do_for_ssh(lab, transport):
    host, bastion = lab.host("web"), lab.host("web-gate")
    lab.configure("Host web\n  ProxyJump %r@%n-gate")
    assert ssh_works(lab, "web")
    assert reach(lab, host, transport).startswith(transport)
    assert bastion.logins == 2


@pytest.mark.parametrize("open_to", ["bastion", "web"])
def test_the_users_own_control_master_spares_the_login_to_the_bastion(lab, tmp_path_factory, open_to):
    host, bastion = lab.host("web"), lab.host("bastion")
    control = tmp_path_factory.mktemp("c") / "s"
    lab.configure(f"Host web\n  ProxyJump bastion\nHost {open_to}\n  ControlPath {control}")
    with subprocess.Popen(["ssh", "-F", lab.ssh_config, "-MN", open_to], stdin=subprocess.DEVNULL) as master:
        try:
            wait_until(control.exists, "the master")
            assert reach(lab, host).startswith("openssh")
            assert (bastion.logins, master.poll()) == (1, None)
        finally:
            master.terminate()


@both_transports
def test_a_bastion_outlasts_its_first_host_and_is_reopened_when_lost(lab, transport):
    bastion = lab.host("bastion")
    relay = lab.relay(bastion)
    lab.host("web")
    endpoint = Endpoint("web", jump="bastion", transport=transport)
    with connector_for(lab) as connector:
        with Deadline(60) as deadline:
            greet(connector.open(endpoint, deadline))
        with Deadline(60) as deadline:
            shell = greet(connector.open(endpoint, deadline))
            assert bastion.logins == 1
            relay.cut()
            with pytest.raises(Unreachable, match="was lost"):
                shell.receive()
        with Deadline(60) as deadline:
            greet(connector.open(endpoint, deadline))
    assert bastion.logins == 2


@both_transports
def test_a_bastions_key_is_checked_too(lab, transport):
    host, bastion = lab.host("web"), lab.host("bastion")
    lab.configure("Host web\n  ProxyJump bastion")
    target_line = f"[127.0.0.1]:{host.port} {host.host_key}\n"
    lab.known_hosts.write_text(f"{target_line}[127.0.0.1]:{bastion.port} {host.host_key}\n")
    assert f":{bastion.port} has changed" in failure(lab, "web", transport).message
    lab.known_hosts.write_text(target_line)
    assert f":{bastion.port} is not trusted yet" in failure(lab, "web", transport).message
    assert bastion.logins == 0
    reach(lab, host, transport, accept_new=True)
    assert ssh_works(lab, "web")


@both_transports
def test_a_bastion_that_cannot_reach_the_host_says_so(lab, transport):
    lab.host("bastion")
    lab.host("web").stop()
    lab.configure("Host web\n  ProxyJump bastion")
    assert "the jump host bastion cannot connect to 127.0.0.1:" in failure(lab, "web", transport).message


@pytest.mark.parametrize("name", ["é" * 30, "x" * 200, "${a} %h"], ids=["long", "very-long", "tokens"])
def test_any_tmpdir_does_for_the_sockets_of_the_master_and_of_questions(lab, monkeypatch, name):
    host, bastion = lab.host("web"), lab.host("bastion")
    lab.configure("Host web\n  ProxyJump bastion")
    lab.known_hosts.write_text("")
    with tempfile.TemporaryDirectory(dir="/tmp") as short:
        Path(short, name).mkdir()
        monkeypatch.setattr(tempfile, "tempdir", f"{short}/{name}")
        reach(lab, host, "openssh", confirm=lambda question: True)
    assert bastion.logins == 1


def test_a_jump_loop_is_refused(lab):
    lab.host("web"), lab.host("a"), lab.host("b")
    lab.configure("Host web b\n  ProxyJump a\nHost a\n  ProxyJump b")
    assert failure(lab, "web", "fabric").message == "the jump host a is reached through itself"
