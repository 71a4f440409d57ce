import shutil

import pytest

from tests.host.sudo import PASSWORD, WANTS_PASSWORD, sudoers
from tests.support.results import SCRIPT, SETTINGS, report, write
from tests.support.terminal import Terminal


@pytest.fixture
def bare(lab):
    """No jq, and a sudo that lets anyone through."""
    host = lab.host("web-01", without="jq")
    host.stand_in("sudo", 'case $* in *" true") exit ;; esac; shift; exec "$@"')
    return host


def fake_manager(host, name, before=""):
    install = f"ln -sf {shutil.which('jq')} {host.bin}/jq"
    host.stand_in(name, f'echo "$*" >>~/calls\n{before}\ncase "$*" in *jq*) {install} ;; esac')


def calls(host):
    return (host.home / "calls").read_text().splitlines()


@pytest.mark.root
def test_a_new_server_without_package_lists_gets_jq_from_apt_once_its_lock_is_free(lab):
    machine = lab.machine("web-01", login="ann")
    machine.as_root("apt-get remove -y jq && rm -rf /var/lib/apt/lists/* /var/cache/apt/archives/*.deb")
    write(machine.path("/etc/sudoers.d/ann"), "ann ALL=(ALL) NOPASSWD: ALL\n", 0o440)
    # As unattended-upgrades does, hold the lock, until fleet has begun to wait for it.
    holder = (
        "import fcntl, os, time\nfcntl.lockf(lock := open('/var/lib/apt/lists/lock', 'w'), fcntl.LOCK_EX)\n"
    )
    holder += "open('/held', 'w')\nwhile not os.path.exists('/waited'): time.sleep(0.05)\n"
    write(machine.path("/holder.py"), holder)
    write(machine.path("/usr/local/bin/sleep"), '#!/bin/sh\ntouch /waited; exec /bin/sleep "$@"\n', 0o755)
    machine.as_root(
        "/usr/bin/python3 /holder.py >/dev/null 2>&1 & until [ -e /held ]; do /bin/sleep 0.05; done"
    )
    assert machine.run("command -v jq").returncode == 1

    result = report(lab, "deploy")

    assert (result.verdict, result.actions[0]) == (("changed", 0), ("install", "jq")), result.findings
    assert result.lines == {"claude": "web-01 ~ Opus"}
    assert machine.path("/waited").exists()
    assert "install ok installed" in machine.as_root("dpkg -s jq").stdout


@pytest.mark.parametrize(
    ("manager", "call"),
    [
        ("dnf", "install -y jq"),
        ("yum", "install -y jq"),
        ("apk", "add --no-cache jq"),
        ("pacman", "-S --needed --noconfirm jq"),
        ("zypper", "--non-interactive install jq"),
        ("brew", "install jq"),
        ("pkg", "install -y jq"),
    ],
)
def test_the_other_package_managers_are_called_once_and_only_while_jq_is_missing(lab, bare, manager, call):
    fake_manager(bare, manager)

    assert report(lab, "deploy").actions[0] == ("install", "jq")
    assert report(lab, "deploy").status == "ok"

    assert [each for each in calls(bare) if "jq" in each] == [call]


def test_bash_is_installed_with_it(lab, bare):
    bare.remove_program("bash")
    fake_manager(bare, "apk", before=f"ln -s {shutil.which('bash')} {bare.bin}/bash")

    assert report(lab, "deploy").actions[:2] == [("install", "bash"), ("install", "jq")]
    assert calls(bare) == ["add --no-cache bash jq"]


def test_without_bash_nothing_is_deployed(lab, bare):
    bare.remove_program("bash")

    assert report(lab, "deploy").checks("error") == {"bash", "jq"}
    assert not (bare.home / ".claude").exists()


@pytest.mark.parametrize(
    ("inventory", "script", "words"),
    [
        ("install_jq = false", "", "install_jq is false | run on the host, as root: dnf install jq"),
        ("", "echo 'No match for jq' >&2; exit 1", "dnf said: No match for jq"),
        ("", "exit 0", "dnf said: nothing"),
    ],
    ids=["forbidden", "fails", "lies"],
)
def test_where_jq_cannot_be_had_the_script_goes_in_and_the_host_fails(lab, bare, inventory, script, words):
    lab.inventory(f"[hosts.web-01]\n{inventory}")
    fake_manager(bare, "dnf", before=script)

    result = report(lab, "deploy")

    assert (result.verdict, result.checks("error")) == (("failed", 1), {"jq"})
    assert words in result.said("jq")
    assert result.lines == {"claude": "web-01 ~ claude"}
    assert result.actions == [("create", f"~/{SCRIPT}"), ("create", f"~/{SETTINGS}")]


def test_nothing_is_installed_on_a_host_whose_settings_are_invalid(lab, bare):
    fake_manager(bare, "dnf")
    write(bare.home / SETTINGS, "{,}")

    assert report(lab, "deploy").checks("error") == {"settings"}
    assert not (bare.home / "calls").exists()


# A stand-in that takes no password, and refuses in the words of sudo-rs.
SUDO_RS = """#!/bin/sh
[ "$1" = -S ] || { echo 'sudo: interactive authentication is required' >&2; exit 1; }
while printf %s "${3:+[sudo: $3] Password: }" >&2 && read -r _; do
  echo 'sudo: Authentication failed, try again.' >&2
done
echo 'sudo: Authentication required but not attempted' >&2
exit 1
"""
RUN_AS = '[hosts.web-01]\nrun_as = "agent"'


@pytest.mark.root
@pytest.mark.parametrize("inventory", ["[hosts.web-01]", RUN_AS], ids=["install", "run_as"])
@pytest.mark.parametrize(
    ("rules", "words"),
    [
        (WANTS_PASSWORD, "sudo wants a password | add --ask-sudo-pass"),
        ("Defaults requiretty\nann ALL=(ALL) NOPASSWD: ALL", "sudo wants a terminal"),
        (None, "the host has neither sudo nor doas"),
    ],
    ids=["password", "terminal", "absent"],
)
def test_a_sudo_that_refuses_is_explained_and_costs_no_attempt(lab, guarded, inventory, rules, words):
    lab.inventory(inventory)
    sudoers(guarded, rules or "")
    if rules is None:
        guarded.as_root("rm /usr/bin/sudo /usr/bin/doas")

    result = report(lab, "deploy")

    assert result.code == 1
    assert words in result.said("jq") + result.said("ssh")
    assert "incorrect password" not in guarded.as_root("cat /sudo.log", check=False).stdout


@pytest.mark.root
@pytest.mark.parametrize("way", ["sudo", "doas"])
def test_run_as_deploys_into_the_other_account_and_the_login_user_installs(lab, guarded, way):
    lab.inventory(RUN_AS)
    if way == "sudo":
        sudoers(guarded, "ann ALL=(ALL) NOPASSWD: ALL")
    else:
        write(guarded.path("/etc/doas.conf"), "permit nopass ann\n", 0o600)

    assert report(lab, "deploy").actions[0] == ("install", "jq")
    assert report(lab, "verify").status == "ok"

    assert set(guarded.as_root("find /home/agent -printf '%u\\n'").stdout.split()) == {"agent"}
    assert guarded.path(f"/home/agent/{SCRIPT}").exists()
    assert not (guarded.home / ".claude").exists()
    assert report(lab, "remove", "web-01").status == "changed"


@pytest.mark.root
def test_root_needs_no_sudo_for_run_as(lab):
    machine = lab.machine("web-01")
    machine.add_account("agent")
    machine.as_root("rm /usr/bin/sudo /usr/bin/doas")
    lab.inventory(RUN_AS)

    assert report(lab, "deploy").status == "changed"
    assert machine.as_root(f"stat -c %U /home/agent/{SCRIPT}").stdout == "agent\n"


@pytest.mark.root
@pytest.mark.parametrize("inventory", ["[hosts.web-01]", RUN_AS], ids=["install", "run_as"])
@pytest.mark.parametrize("typed", [PASSWORD, "wrong"], ids=["right", "wrong"])
def test_a_sudo_password_is_tried_once_and_never_shown(lab, guarded, inventory, typed):
    lab.inventory(inventory)
    sudoers(guarded, WANTS_PASSWORD)

    with Terminal.running_fleet(lab.arguments("deploy", "--ask-sudo-pass", "-v")) as terminal:
        terminal.answer("sudo password:", f"{typed}\n")
        code = terminal.finish()

    assert typed not in terminal.transcript
    if typed == PASSWORD:
        assert (code, PASSWORD in guarded.path("/sudo.log").read_text()) == (0, False)
    else:
        assert code == 1
        assert "sudo refused the password" in terminal.transcript
        guarded.as_root("until grep -q incorrect /sudo.log; do sleep 0.05; done")
        assert guarded.path("/sudo.log").read_text().count("1 incorrect password attempt") == 1


def test_without_a_terminal_no_password_is_asked_for(lab, web):
    run = lab.fleet("deploy", "--ask-sudo-pass")

    assert (run.code, web.logins) == (2, 0)
    assert "no terminal" in run.err


@pytest.mark.root
@pytest.mark.parametrize("inventory", ["[hosts.web-01]", RUN_AS], ids=["install", "run_as"])
def test_a_wrong_password_is_named_under_sudo_rs_too(lab, guarded, inventory):
    lab.inventory(inventory)
    write(guarded.path("/usr/local/bin/sudo"), SUDO_RS, 0o755)

    with Terminal.running_fleet(lab.arguments("deploy", "--ask-sudo-pass")) as terminal:
        terminal.answer("sudo password:", "wrong\n")
        assert terminal.finish() == 1

    assert "sudo refused the password" in terminal.transcript


@pytest.mark.parametrize("command", ["verify", "diff"])
def test_an_install_is_promised_only_where_there_is_a_package_manager(lab, deployed, command):
    deployed.remove_program("jq")
    assert "no package manager that fleet knows | install jq on the host" in report(lab, command).said("jq")

    fake_manager(deployed, "apk")
    assert report(lab, command).said("jq").endswith(" installs it")
