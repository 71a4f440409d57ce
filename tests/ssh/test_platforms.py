"""Other clients, servers and networks than Debian's OpenSSH on IPv4, and the newest Python."""

import os
import socket
from contextlib import suppress
from dataclasses import replace

import pytest

from fleet.inventory.model import Endpoint
from tests.ssh.talk import both_transports, failure, make_key, reach, reach_all, ssh_works
from tests.support.command import run_fleet
from tests.support.needs import REPOSITORY, need, need_tool
from tests.support.results import report
from tests.support.servers import wait_until

# In the manner of Fedora's crypto policy and 50-redhat.conf, which apply to every user.
FEDORA = """\
RequiredRSASize 2048
GSSAPIAuthentication yes
ForwardX11Trusted yes
Ciphers aes256-gcm@openssh.com,chacha20-poly1305@openssh.com,aes256-ctr
PubkeyAcceptedAlgorithms ecdsa-sha2-nistp256,ssh-ed25519,rsa-sha2-256,rsa-sha2-512
HostbasedAcceptedAlgorithms ecdsa-sha2-nistp256,ssh-ed25519,rsa-sha2-256
CASignatureAlgorithms ecdsa-sha2-nistp256,ssh-ed25519,rsa-sha2-256
"""


@pytest.fixture
def client_10(tmp_path, monkeypatch):
    (tmp_path / "ssh").symlink_to(need_tool("openssh-10/bin/ssh"))
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")


def assert_full_round(lab, route, *options):
    """The inventory's one host takes a deploy by that route, and then has nothing to change."""
    deployed = report(lab, "deploy", *options)
    assert deployed.verdict == ("changed", 0), deployed.text
    assert route in lab.fleet("diff", "-v").out
    assert report(lab, "verify").verdict == ("ok", 0)


@pytest.mark.root
@pytest.mark.parametrize(("transport", "route"), [("auto", "fabric, through"), ("openssh", "openssh: ")])
def test_openssh_10_as_client_jump_host_and_server(lab, client_10, transport, route):
    for name in "bastion", "web":
        lab.machine(name, openssh=need_tool("openssh-10"))
    assert "remote software version OpenSSH_1" in lab.ssh("-v", "web", "true").stderr
    lab.configure(f"{FEDORA}Host web\n  ProxyJump bastion")
    lab.inventory(f'[hosts.web]\ntransport = "{transport}"')
    assert_full_round(lab, route)


@pytest.mark.root
def test_twenty_hosts_behind_a_refusing_openssh_10_do_not_get_the_operator_blocked(lab, client_10):
    bastion = lab.machine("bastion", openssh=need_tool("openssh-10"))
    bastion.authorized_keys.write_text("")
    hosts = [lab.host(f"web-{number}") for number in range(20)]
    lab.configure("Host web-*\n  ProxyJump bastion")
    for error in reach_all(lab, hosts, "openssh"):
        assert error.message.startswith(f"jump host bastion: 127.0.0.1:{bastion.port} refused the login")
    bastion.authorized_keys.write_text(lab.public_key)
    assert ssh_works(lab, "bastion")


@pytest.mark.root
def test_an_address_that_openssh_10_has_blocked_is_told_to_wait(lab, client_10):
    penalty = "PerSourcePenalties authfail:60 min:1"
    host = lab.machine("web", openssh=need_tool("openssh-10"), sshd_config=penalty)
    host.authorized_keys.write_text("")
    assert not ssh_works(lab, "web")
    wait_until(lambda: "penalty" in host.log, "the penalty")
    for transport in "auto", "openssh":
        assert "(PerSourcePenalties), so wait" in failure(lab, "web", transport).hint


def test_the_questions_and_complaints_of_openssh_10_are_understood(lab, client_10):
    host, bastion = lab.host("web"), lab.host("bastion")
    lab.known_hosts.write_text(f"[127.0.0.1]:{host.port} {bastion.host_key}\n")
    assert f":{host.port} has changed" in failure(lab, "web", "openssh").message
    lab.known_hosts.write_text("")
    assert "is not trusted yet: ED25519 SHA256:" in failure(lab, "web", "openssh").message
    reach(lab, host, "openssh", confirm=lambda _: True)
    host.stop()
    lab.configure("Host web\n  ProxyJump bastion")
    message = failure(lab, "web", "openssh", accept_new=True).message
    assert message == f"the jump host bastion cannot connect to 127.0.0.1:{host.port}: connection refused"


@both_transports
def test_required_rsa_size_refuses_a_short_host_key(lab, transport):
    key = lab.directory / "short"
    public = make_key(key, "rsa", "", "-b", 1024)
    host = lab.host("web", sshd_config=f"HostKey {key}\nHostKeyAlgorithms rsa-sha2-256")
    lab.known_hosts.write_text(f"[127.0.0.1]:{host.port} {public}\n")
    assert reach(lab, host, transport).startswith(transport)
    lab.configure("RequiredRSASize 2048")
    assert not ssh_works(lab, "web")
    assert "fewer than the 2048 bits of RequiredRSASize" in failure(lab, "web", transport).message
    assert host.logins == 1


@pytest.mark.parametrize(("bits", "works"), [(1024, False), (2048, True)])
def test_required_rsa_size_keeps_a_short_key_from_being_offered(lab, bits, works):
    host = lab.host("web")
    host.authorized_keys.write_text(make_key(lab.directory / "rsa", "rsa", "", "-b", bits))
    lab.configure(f"{FEDORA}IdentityFile {lab.directory}/rsa")
    assert ssh_works(lab, "web") == works
    assert (reach_all(lab, [host]) == ["fabric"]) == works


@pytest.mark.root
@pytest.mark.parametrize(("transport", "route"), [("auto", "fabric"), ("openssh", "openssh: ")])
def test_dropbear_as_the_server(lab, transport, route):
    machine = lab.machine("web")
    machine.add_other_systems_programs()
    # Another loopback address, so that it can share the port that is reserved for this machine.
    machine.as_root(
        "mkdir -p /etc/dropbear /root/.ssh && cp /etc/lab/authorized_keys /root/.ssh && "
        f"dropbear -R -p 127.0.0.2:{machine.port} -P /run/dropbear.pid >/dev/null 2>&1"
    )
    wait_until(machine.path("/run/dropbear.pid").exists, "Dropbear")
    lab.configure("HostName 127.0.0.2")
    lab.inventory(f'[hosts.web]\ntransport = "{transport}"')
    assert_full_round(lab, route, "--accept-new")
    assert "remote software version dropbear" in lab.ssh("-v", "web", "true").stderr


def has_ipv6():
    with suppress(OSError), socket.create_server(("::1", 0), family=socket.AF_INET6):
        return True
    return False


@both_transports
def test_ipv6_for_a_host_and_its_jump_host(lab, transport):
    need(has_ipv6(), "IPv6 on loopback")
    host, bastion = (lab.host(name, sshd_config="ListenAddress [::1]:{port}") for name in ("web", "bastion"))
    endpoint = Endpoint("::1", port=host.port, jump=f"[::1]:{bastion.port}", transport=transport)
    assert f"[::1]:{bastion.port} is not trusted yet" in failure(lab, endpoint).message
    assert reach(lab, host, endpoint=endpoint, accept_new=True).startswith(transport)
    assert "from ::1 " in host.log
    assert ssh_works(lab, "::1", "-p", host.port, "-J", endpoint.jump)
    host.stop()
    assert f"cannot connect to [::1]:{host.port}: " in failure(lab, endpoint).message
    assert f"cannot connect to [::1]:{host.port}: " in failure(lab, replace(endpoint, jump=None)).message


def test_the_newest_python_deploys_verifies_and_diffs_without_a_warning(lab):
    lab.host("web-1"), lab.host("web-2")
    lab.inventory('[hosts.web-1]\n[hosts.web-2]\ntransport = "openssh"\njump = "web-1"')
    python = need_tool("python-newest/bin/python3")
    variables = {"PYTHONPATH": str(REPOSITORY), "PYTHONWARNINGS": "default::DeprecationWarning"}

    for command, status in ("deploy", "changed"), ("verify", "ok"), ("diff", "ok"):
        run = run_fleet("-m", "fleet", *lab.arguments(command, "--json"), program=python, env=variables)

        assert (run.code, run.err) == (0, ""), run.out
        assert [host["status"] for host in run.json["hosts"]] == [status, status]
