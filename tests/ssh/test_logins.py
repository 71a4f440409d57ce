"""Keys, agents, certificates and passwords."""

import os
import subprocess
from pathlib import Path

import pytest

from fleet.inventory.model import Endpoint
from tests.ssh.talk import (
    ask,
    both_transports,
    failure,
    keygen,
    make_key,
    reach,
    reach_all,
    shell_on,
    ssh_works,
)
from tests.support.needs import need_program
from tests.support.servers import new_key, wait_until

PASSWORD = "it's a pässword $HOME"


@pytest.fixture
def agent(tmp_path_factory):
    class Agent:
        socket = tmp_path_factory.mktemp("a") / "s"

        def add(self, *keys):
            environment = os.environ | {"SSH_AUTH_SOCK": str(self.socket)}
            subprocess.run(["ssh-add", "-q", *keys], env=environment, check=True)

    command = [need_program("ssh-agent"), "-D", "-a", Agent.socket]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        process.stdout.readline()
        yield Agent()
        process.terminate()


def spare_keys(lab, count):
    paths = [lab.directory / f"spare-{number}" for number in range(count)]
    for path in paths:
        new_key(path)
    return paths


def encrypt(key, passphrase):
    keygen("-p", "-a", 1, "-P", "", "-N", passphrase, "-f", key)


@pytest.mark.parametrize(
    ("kind", "more"),
    [("rsa", "-b 2048"), ("rsa", "-b 2048 -m PEM"), ("ecdsa", ""), ("ecdsa", "-b 384 -m PKCS8")],
)
def test_each_kind_of_key_file_works_after_a_missing_one(lab, kind, more):
    host = lab.host("web")
    host.authorized_keys.write_text(make_key(lab.directory / "key", kind, "", *more.split()))
    lab.configure(f"IdentityFile {lab.directory}/missing\nIdentityFile {lab.directory}/key")
    assert ssh_works(lab, "web")
    assert reach(lab, host) == "fabric"


def test_a_key_named_with_tokens_goes_to_ssh(lab):
    host = lab.host("web")
    host.authorized_keys.write_text(new_key(lab.directory / "key-web"))
    lab.configure(f"IdentityFile {lab.directory}/key-%n")
    assert ssh_works(lab, "web")
    assert reach(lab, host) == "openssh: IdentityFile has tokens"


def test_a_host_that_wants_two_keys_gets_both(lab):
    host = lab.host("web", sshd_config="AuthenticationMethods publickey,publickey")
    host.authorized_keys.write_text(f"{lab.public_key}\n{new_key(lab.directory / 'second')}\n")
    lab.configure(f"IdentityFile {lab.directory}/second")
    assert ssh_works(lab, "web")
    assert reach(lab, host) == "fabric"


@pytest.mark.parametrize("transport", ["auto", "openssh"])
def test_a_refused_key_costs_one_connection(lab, transport):
    host = lab.host("web")
    host.authorized_keys.write_text("")
    relay = lab.relay(host)
    expected = f"127.0.0.1:{relay.port} refused the login as {host.user} (it takes publickey)"
    assert failure(lab, "web", transport).message == expected
    assert relay.connections == 1


def test_a_mistyped_identity_file_is_named(lab):
    lab.host("web").authorized_keys.write_text("")
    endpoint = Endpoint("web", identity_file=f"{lab.directory}/typo")
    assert f"{lab.directory}/typo cannot be read" in failure(lab, endpoint).message


def test_the_configured_key_goes_before_a_full_agent(lab, agent):
    hosts = [lab.host(f"web-{number}") for number in range(4)]
    agent.add(*spare_keys(lab, 12), lab.key)
    encrypt(lab.key, "only the agent can sign")
    lab.configure(f"IdentityAgent {agent.socket}")
    assert ssh_works(lab, "web-0")
    assert reach_all(lab, hosts) == ["fabric"] * 4


@both_transports
def test_the_usual_agent_is_used_and_never_forwarded(lab, agent, monkeypatch, transport):
    host = lab.host("web")
    keys = spare_keys(lab, 3)
    agent.add(*keys)
    host.authorized_keys.write_text(Path(f"{keys[-1]}.pub").read_text())
    monkeypatch.setenv("SSH_AUTH_SOCK", str(agent.socket))
    assert "refused the login" in failure(lab, "web", transport).message
    lab.configure("IdentityAgent SSH_AUTH_SOCK\nForwardAgent yes")
    with shell_on(lab, "web", transport) as shell:
        assert ask(shell, "echo ${SSH_AUTH_SOCK-none}") == "none"


def test_identities_only_keeps_to_the_named_agent_keys(lab, agent):
    host = lab.host("web")
    (key,) = spare_keys(lab, 1)
    host.authorized_keys.write_text(Path(f"{key}.pub").read_text())
    agent.add(key)
    key.unlink()
    lab.configure(f"IdentityAgent {agent.socket}\nIdentitiesOnly yes")
    assert not ssh_works(lab, "web")
    assert "refused the login" in failure(lab, "web").message
    lab.configure(f"IdentityFile {key}.pub")
    assert ssh_works(lab, "web")
    assert reach(lab, host) == "fabric"


def test_an_agent_with_too_many_wrong_keys_is_explained(lab, agent):
    lab.host("web").authorized_keys.write_text("")
    agent.add(*spare_keys(lab, 8))
    lab.configure(f"IdentityAgent {agent.socket}")
    assert "IdentitiesOnly" in failure(lab, "web").hint


def test_an_agent_that_is_gone_does_no_harm(lab):
    host = lab.host("web")
    lab.configure(f"IdentityAgent {lab.directory}/gone")
    assert reach(lab, host) == "fabric"


def test_a_passphrase_is_asked_once_for_all_hosts_and_again_if_wrong(lab):
    hosts = [lab.host(f"web-{number}") for number in range(3)]
    encrypt(lab.key, PASSWORD)
    answers, questions = ["wrong", PASSWORD], []

    def ask_secret(question):
        questions.append(question)
        return answers.pop(0)

    route = f"openssh: {lab.key} is encrypted, or of a kind that only ssh reads"
    assert reach_all(lab, hosts, ask_secret=ask_secret) == [route] * 3
    assert questions == [f"Enter passphrase for key '{lab.key}': "] * 2


def test_an_encrypted_key_without_a_terminal_is_explained(lab):
    lab.host("web")
    encrypt(lab.key, PASSWORD)
    assert f"{lab.key} needs its passphrase" in failure(lab, "web").message


def test_an_encrypted_key_is_tried_after_a_plain_one_fails(lab):
    host = lab.host("web")
    host.authorized_keys.write_text(make_key(lab.directory / "locked", "ed25519", PASSWORD))
    lab.configure(f"IdentityFile {lab.directory}/locked")
    assert reach(lab, host, ask_secret=lambda _: PASSWORD).startswith("openssh")


@pytest.mark.parametrize("kept", ["beside the key", "in CertificateFile", "in the agent"])
def test_a_user_certificate_goes_to_ssh(lab, agent, kept):
    authority, certificate = lab.directory / "authority", Path(f"{lab.key}-cert.pub")
    new_key(authority)
    host = lab.host("web", sshd_config=f"TrustedUserCAKeys {authority}.pub")
    host.authorized_keys.write_text("")
    keygen("-s", authority, "-I", "me", "-n", host.user, f"{lab.key}.pub")
    if kept == "in CertificateFile":
        lab.configure(f"CertificateFile {certificate.rename(lab.directory / 'moved')}")
    elif kept == "in the agent":
        agent.add(lab.key)
        certificate.unlink()
        lab.configure(f"IdentityAgent {agent.socket}")
    relay = lab.relay(host)
    assert "certificate" in reach(lab, host).lower()
    assert relay.connections == 1
    assert ssh_works(lab, "web")


@pytest.mark.root
def test_a_host_that_asks_for_nothing_lets_fleet_in(lab):
    machine = lab.machine("web", login="guest", sshd_config="PermitEmptyPasswords yes")
    machine.authorized_keys.write_text("")
    machine.as_root("passwd -d guest")
    assert ssh_works(lab, "web")
    assert reach(lab, machine) == "fabric"
    assert machine.log.count("Accepted none") == 2


def password_machine(lab, sshd_config=""):
    machine = lab.machine("web", login="deploy", sshd_config=sshd_config)
    machine.add_account("deploy", password=PASSWORD)
    machine.authorized_keys.write_text("")
    return machine


@pytest.mark.root
@pytest.mark.parametrize("transport", ["auto", "openssh"])
def test_a_password_is_tried_once_and_only_if_given(lab, transport):
    machine = password_machine(lab)
    assert "--ask-pass" in failure(lab, "web", transport, ask_secret=lambda _: PASSWORD).hint
    assert "refused the password for deploy" in failure(lab, "web", transport, password="wrong").message
    assert reach(lab, machine, transport, password=PASSWORD).startswith(transport.replace("auto", "fabric"))
    wait_until(lambda: machine.logins == 1, "the log")
    assert machine.log.count("Failed password") == 1


@pytest.mark.root
def test_a_password_goes_only_where_the_configuration_lets_it(lab):
    password_machine(lab)
    lab.configure("PasswordAuthentication no")
    assert "refused the login" in failure(lab, "web", password=PASSWORD).message


@pytest.mark.root
def test_a_key_and_then_a_password(lab):
    machine = password_machine(lab, "AuthenticationMethods publickey,password")
    machine.authorized_keys.write_text(lab.public_key)
    assert reach(lab, machine, password=PASSWORD) == "fabric"


def pam_machine(lab, module):
    machine = password_machine(lab, "UsePAM yes\nPasswordAuthentication no\nKbdInteractiveAuthentication yes")
    rules = f"auth required {module}\naccount required pam_permit.so\nsession required pam_permit.so\n"
    machine.path("/etc/pam.d/sshd").write_text(rules)
    return machine


@pytest.mark.root
def test_a_password_asked_through_pam_goes_to_ssh(lab):
    route = reach(lab, pam_machine(lab, "pam_unix.so"), password=PASSWORD)
    assert route == "openssh: the host asks for keyboard-interactive authentication"


@pytest.mark.root
def test_a_servers_own_question_reaches_the_user_or_nobody(lab):
    machine = pam_machine(lab, "pam_stress.so")  # it words its own prompt, as one-time code modules do
    questions = []
    reach(lab, machine, ask_secret=lambda question: questions.append(question) or "123456")
    assert questions == ["(deploy@127.0.0.1) STRESS Password: "]
    assert "no terminal" in failure(lab, "web", password=PASSWORD).message
