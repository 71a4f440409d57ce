"""Odd hosts and prompts, through the real `fleet deploy`."""

import json
import os
import subprocess

import pytest

from tests.ssh.talk import both_transports, fingerprint, keygen, ssh_works
from tests.support.needs import need_program
from tests.support.servers import real_programs
from tests.support.terminal import Terminal

PASSWORD = "it's a pässword $HOME"


def list_hosts(lab, transport):
    tables = "".join(f"[hosts.{name}]\n" for name in lab.hosts)
    lab.inventory(f'[defaults]\ntransport = "{transport}"\n{tables}')


def assert_deployed(host):
    settings = json.loads((host.home / ".claude/settings.json").read_text())
    assert settings["statusLine"]["command"] == "~/.claude/statusline.sh"
    assert os.access(host.home / ".claude/statusline.sh", os.X_OK)


def deploy_everywhere(lab, transport):
    list_hosts(lab, transport)
    for command, status in ("deploy", "changed"), ("diff", "ok"):
        run = lab.fleet(command, "--json")
        statuses = {host["name"]: host["status"] for host in run.json["hosts"]}
        assert statuses == dict.fromkeys(lab.hosts, status), run.out
    for host in lab.hosts.values():
        assert_deployed(host)


@pytest.mark.root
@both_transports
def test_any_login_shell_will_do(lab, transport):
    for shell in "fish", "tcsh", "zsh":
        lab.machine(shell, login="deploy").add_account("deploy", shell=need_program(shell))
        assert ssh_works(lab, shell)
    deploy_everywhere(lab, transport)


@pytest.mark.root
@both_transports
def test_login_scripts_may_print_and_read(lab, transport):
    scripts = {
        "noisy": r"echo Welcome; printf 'no newline \377'; head -c 300000 /dev/zero >&2",
        "reading": "read -r answer; read -r another",
    }
    for name, script in scripts.items():
        (lab.machine(name).home / ".bashrc").write_text(f"{script}; : >~/ran\n")
    deploy_everywhere(lab, transport)
    assert all((host.home / "ran").exists() for host in lab.hosts.values())


@both_transports
def test_one_session_and_no_sftp_are_enough(lab, transport):
    host = lab.host("strict", sftp=False, sshd_config="MaxSessions 1\nDisableForwarding yes\nPermitTTY no")
    deploy_everywhere(lab, transport)
    assert host.logins == 2


def test_busybox_utilities_are_enough(lab):
    busybox = need_program("busybox")
    applets = set(subprocess.check_output([busybox, "--list"], text=True).split())
    host = lab.host("small", without=real_programs().keys() - {"bash", "jq"})
    for applet in applets & real_programs().keys():
        host.add_program(applet, busybox)
    assert "BusyBox" in host.run("sh --help; ls --help").stderr
    deploy_everywhere(lab, "auto")


def test_the_local_transport_deploys_to_this_home(lab):
    host = lab.host("here")
    host.stop()
    list_hosts(lab, "local")
    run = lab.fleet("deploy", env=host.environment)
    assert run.code == 0, run.out
    assert_deployed(host)


def test_verbose_says_which_transport_and_why(lab):
    lab.host("plain")
    lab.host("modern", sshd_config="Ciphers chacha20-poly1305@openssh.com")
    run = lab.fleet("deploy", "-v")
    assert run.code == 0, run.out
    plain, modern = run.out.split("\nmodern", 1)
    assert "fabric" in plain
    assert "openssh: the host and Paramiko share no algorithms" in modern


@both_transports
def test_a_new_host_is_asked_about_on_the_terminal(lab, transport):
    host = lab.host("web")
    lab.known_hosts.write_text("")
    list_hosts(lab, transport)
    refused = lab.fleet("deploy")
    assert (refused.code, host.logins) == (1, 0)
    assert "--accept-new" in refused.out
    with Terminal.running_fleet(lab.arguments("deploy")) as terminal:
        terminal.answer("Trust its key? [y/N]", "y\n")
        assert terminal.finish() == 0, terminal.transcript
    assert fingerprint(host.folder / "host_key") in terminal.transcript
    assert ssh_works(lab, "web")
    assert_deployed(host)


@both_transports
def test_ctrl_c_at_the_question_trusts_nothing(lab, transport):
    host = lab.host("web")
    lab.known_hosts.write_text("")
    list_hosts(lab, transport)
    with Terminal.running_fleet(lab.arguments("deploy")) as terminal:
        terminal.answer("[y/N]", "\x03")
        assert terminal.finish() == 130, terminal.transcript
    assert (lab.known_hosts.read_text(), host.logins) == ("", 0)


@pytest.mark.parametrize(("keys", "code"), [(f"{PASSWORD}\n", 0), ("\x03", 130)])
def test_a_passphrase_is_asked_unseen(lab, keys, code):
    lab.host("web-1"), lab.host("web-2")
    keygen("-p", "-a", 1, "-P", "", "-N", PASSWORD, "-f", lab.key)
    with Terminal.running_fleet(lab.arguments("deploy")) as terminal:
        terminal.answer("Enter passphrase for key", keys)
        assert terminal.finish() == code, terminal.transcript
        assert terminal.echoes
    assert PASSWORD not in terminal.transcript


@pytest.mark.root
@both_transports
def test_ask_pass_asks_once_for_all_hosts(lab, transport):
    for name in "web-1", "web-2":
        machine = lab.machine(name, login="deploy")
        machine.add_account("deploy", password=PASSWORD)
        machine.authorized_keys.write_text("")
    list_hosts(lab, transport)
    with Terminal.running_fleet(lab.arguments("deploy", "--ask-pass", "-v")) as terminal:
        terminal.answer("SSH password:", f"{PASSWORD}\n")
        assert terminal.finish() == 0, terminal.transcript
    assert PASSWORD not in terminal.transcript
    for machine in lab.hosts.values():
        assert_deployed(machine)
