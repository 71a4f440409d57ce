"""Names, keywords and proxies: where plain ssh gets through, so does fleet."""

import subprocess
import sys

import pytest

from fleet.inventory.model import Endpoint
from tests.ssh.talk import (
    CHACHA_ONLY,
    ask,
    both_transports,
    failure,
    keygen,
    reach,
    shell_on,
    ssh_works,
)
from tests.support.needs import need_program
from tests.support.servers import new_key, wait_until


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


# Holds Paramiko's import back until stdin ends. An import finder would hold back every thread's imports.
SLOW_IMPORT = """
import sys
from fleet.cli.main import main

sys.addaudithook(lambda event, about: event == "import" and about[0] == "paramiko" and sys.stdin.readline())
main()
"""


def test_greetings_are_exchanged_while_paramiko_is_imported(lab):
    host = lab.host("web", sshd_config="LogLevel DEBUG1")
    command = [sys.executable, "-c", SLOW_IMPORT, *lab.arguments("diff")]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL) as fleet:
        wait_until(lambda: "SSH2_MSG_KEXINIT sent" in host.log, "sshd to go on from the greetings")
    assert (fleet.returncode, host.log.count("Accepted publickey")) == (3, 1)


@pytest.mark.parametrize("obstacle", ["encrypted key", "certificate authority", "keyword"])
def test_a_host_that_goes_to_ssh_is_not_dialled_first_and_needs_no_paramiko(lab, obstacle):
    relay = lab.relay(lab.host("web"))
    if obstacle == "encrypted key":
        keygen("-p", "-a", 1, "-P", "", "-N", "secret", "-f", lab.key)
    elif obstacle == "certificate authority":
        lab.known_hosts.write_text(f"{lab.known_hosts.read_text()}@cert-authority * {lab.public_key}\n")
    else:
        lab.configure("RekeyLimit 1G")
    run = lab.fleet("diff", "-v", env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert "fleet.ssh.openssh.transport" in run.err
    assert (relay.connections, "paramiko" in run.err) == (1, False)


def test_a_keyword_that_fleet_does_not_know_goes_to_ssh_once_it_is_changed(lab):
    host = lab.host("web")
    lab.configure("RekeyLimit default none\nServerAliveInterval 30\nCompression yes")
    assert reach(lab, host) == "fabric"
    lab.configure("RekeyLimit 1G")
    assert reach(lab, host) == "openssh: rekeylimit is set"
    assert reach(lab, host, "fabric") == "fabric"
