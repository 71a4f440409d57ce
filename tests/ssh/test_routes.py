"""Names, jump hosts and proxies: where plain ssh gets through, so does fleet."""

import subprocess
import sys

import pytest

from fleet.inventory.model import Endpoint
from fleet.ssh.deadline import Deadline
from fleet.ssh.shell import Unreachable
from tests.ssh.talk import (
    ask,
    both_transports,
    connector_for,
    failure,
    greet,
    reach,
    reach_all,
    shell_on,
    ssh_works,
)
from tests.support.needs import need_program
from tests.support.servers import new_key, wait_until

CHACHA_ONLY = "Ciphers chacha20-poly1305@openssh.com"


def test_include_and_match_are_followed(lab):
    host = lab.host("web")
    included = lab.directory / "included"
    included.write_text(
        'Match originalhost nick exec "false"\n  Port 1\n'
        f'Match originalhost nick exec "true"\n  HostName 127.0.0.1\n  Port {host.port}\n'
    )
    lab.configure(f"Include {included}")
    assert ssh_works(lab, "nick")
    assert reach(lab, host, endpoint=Endpoint("nick")) == "fabric"


@both_transports
def test_the_inventory_beats_the_configuration(lab, transport):
    host, bastion = lab.host("web"), lab.host("bastion")
    key = lab.directory / "a key"
    host.authorized_keys.write_text(new_key(key))
    lab.configure("Host 127.0.0.1\n  Port 1\n  User nobody-at-all")
    jump = f"{bastion.user}@127.0.0.1:{bastion.port}"
    endpoint = Endpoint("127.0.0.1", host.user, host.port, str(key), jump, transport)
    assert reach(lab, host, endpoint=endpoint).startswith(transport)
    assert bastion.logins == 1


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
    lab.host("bastion", sshd_config=CHACHA_ONLY)
    hosts = [lab.host(f"web-{number}") for number in range(25)]
    lab.configure("KexAlgorithms curve25519-sha256@libssh.org\nHost web-*\n  ProxyJump bastion")
    route = "openssh: jump host bastion: the host and Paramiko share no algorithms"
    assert reach_all(lab, hosts) == [route] * 25


def test_a_bastion_that_refuses_is_tried_once(lab):
    bastion = lab.host("bastion")
    bastion.authorized_keys.write_text("")
    relay = lab.relay(bastion)
    hosts = [lab.host(f"web-{number}") for number in range(3)]
    lab.configure("Host web-*\n  ProxyJump bastion")
    for error in reach_all(lab, hosts):
        assert error.message.startswith(f"jump host bastion: 127.0.0.1:{relay.port} refused the login")
    assert relay.connections == 1


def test_a_bastion_outlasts_its_first_host_and_is_reopened_when_lost(lab):
    bastion = lab.host("bastion")
    relay = lab.relay(bastion)
    lab.host("web")
    endpoint = Endpoint("web", jump="bastion")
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


def test_a_jump_loop_is_refused(lab):
    lab.host("web"), lab.host("a"), lab.host("b")
    lab.configure("Host web b\n  ProxyJump a\nHost a\n  ProxyJump b")
    assert failure(lab, "web", "fabric").message == "the jump host a is reached through itself"


def test_a_proxy_command_goes_to_ssh(lab):
    host = lab.host("web")
    lab.configure(f"ProxyCommand sh -c 'true && exec {need_program('nc')} %h %p'")
    assert ssh_works(lab, "web")
    assert reach(lab, host) == "openssh: ProxyCommand is set"
    assert failure(lab, "web", "fabric").message == "Fabric cannot connect: ProxyCommand is set"


def test_a_failing_proxy_command_is_quoted_without_its_escape_codes(lab):
    lab.host("web")
    lab.configure("ProxyCommand sh -c 'printf \"token \\033[2Jexpired\\n\" >&2'")
    message = failure(lab, "web").message
    assert "expired" in message
    assert "\x1b" not in message


@pytest.mark.parametrize("setting", [CHACHA_ONLY, "KexAlgorithms sntrup761x25519-sha512@openssh.com"])
def test_algorithms_that_paramiko_lacks_go_to_ssh(lab, setting):
    host = lab.host("web", sshd_config=setting)
    assert lab.ssh("web", "true").returncode == 0
    assert reach(lab, host) == "openssh: the host and Paramiko share no algorithms"


def test_a_cipher_that_the_user_rules_out_is_not_used(lab):
    lab.host("web", sshd_config="Ciphers aes128-ctr")
    lab.configure("Ciphers aes256-ctr")
    assert not ssh_works(lab, "web")
    assert "no matching cipher" in failure(lab, "web").message


@both_transports
def test_settings_for_a_persons_session_are_left_out(lab, transport):
    host = lab.host("web")
    lab.configure(
        "RemoteCommand tmux attach\nRequestTTY force\nSessionType none\nStdinNull yes\n"
        f"LocalForward {host.port} 127.0.0.1:{host.port}\nExitOnForwardFailure yes\n"
        f"PermitLocalCommand yes\nLocalCommand touch {lab.directory}/ran"
    )
    with shell_on(lab, "web", transport) as shell:
        assert ask(shell, "tty") == "not a tty"
    assert not (lab.directory / "ran").exists()


def test_an_open_control_master_is_used(lab, tmp_path_factory):
    host = lab.host("web")
    control = tmp_path_factory.mktemp("c") / "s"
    lab.configure(f"ControlPath {control}")
    assert reach(lab, host) == "fabric"
    with subprocess.Popen(["ssh", "-F", lab.ssh_config, "-MN", "web"], stdin=subprocess.DEVNULL) as master:
        try:
            wait_until(control.exists, "the master")
            host.authorized_keys.write_text("")
            assert reach(lab, host) == "openssh: a ControlMaster connection is open"
        finally:
            master.terminate()


@both_transports
def test_a_closed_port_is_named(lab, transport):
    host = lab.host("web")
    host.stop()
    expected = f"cannot connect to 127.0.0.1:{host.port}: connection refused"
    assert failure(lab, "web", transport).message == expected


@both_transports
def test_a_name_that_does_not_resolve_is_named(lab, transport):
    # An empty label fails before any name server is asked.
    assert failure(lab, "no..such", transport).message == "the name no..such does not resolve"


def test_a_broken_configuration_is_quoted(lab):
    lab.configure("HostNmae typo")
    assert "line 1: Bad configuration option: hostnmae" in failure(lab, "web").message


def test_a_missing_ssh_program_is_named(lab, monkeypatch):
    monkeypatch.setenv("PATH", str(lab.directory))
    assert failure(lab, "web").message == "ssh is not on this machine's PATH"


def test_the_connector_loads_paramiko_only_when_it_needs_it():
    check = "import sys, fleet.ssh.connector; print('paramiko' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", check], text=True) == "False\n"
