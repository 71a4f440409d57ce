"""The `run_as` accounts of a machine: one login, one install, and one try of a password."""

import pytest

from fleet.inventory.load import load
from fleet.rollout.logins import by_login
from tests.host.sudo import PASSWORD, WANTS_PASSWORD, sudoers
from tests.ssh.talk import both_transports
from tests.support.results import SCRIPT
from tests.support.terminal import Terminal

ACCOUNTS = ["agent", "bob", "cyd"]


def tables(transport="auto"):
    return f'[defaults]\naddress = "web-01"\nlabel = "web-01"\ntransport = "{transport}"\n' + "".join(
        f'[hosts.{account}]\nrun_as = "{account}"\n' for account in ACCOUNTS
    )


@pytest.fixture
def machine(guarded):
    for account in ACCOUNTS:
        guarded.add_account(account)
    return guarded


@pytest.mark.parametrize(
    ("b", "logins"),
    [
        ('address = "m"\nrun_as = "bob"', ["a b"]),
        ('address = "m"', ["a b"]),
        ('address = "m"\nrun_as = "bob"\nuser = "ops"', ["a", "b"]),
        ('address = "n"\nrun_as = "bob"', ["a", "b"]),
    ],
)
def test_hosts_share_a_login_where_it_is_the_same(lab, b, logins):
    path = lab.inventory(f'[hosts.a]\naddress = "m"\nrun_as = "ann"\n[hosts.b]\n{b}')

    found = by_login(list(load(path).hosts))

    assert [" ".join(host.name for host in login) for login in found] == logins


@pytest.mark.root
@both_transports
def test_all_accounts_are_deployed_in_one_login(lab, machine, transport):
    lab.inventory(tables(transport))
    sudoers(machine, "ann ALL=(ALL) NOPASSWD: ALL")

    hosts = lab.fleet("deploy", "--json").json["hosts"]

    assert [host["status"] for host in hosts] == ["changed"] * 3
    assert [change["path"] for host in hosts for change in host["changes"]].count("jq") == 1
    assert machine.logins == 1
    owners = machine.as_root("stat -c %U " + " ".join(f"/home/{each}/{SCRIPT}" for each in ACCOUNTS))
    assert owners.stdout.split() == ACCOUNTS


@pytest.mark.root
@both_transports
def test_one_session_at_a_time_is_enough_and_a_missing_account_fails_alone(lab, transport):
    machine = lab.machine("web-01", sshd_config="MaxSessions 1")
    machine.add_account("agent")
    machine.add_account("cyd")
    lab.inventory(tables(transport))

    hosts = lab.fleet("deploy", "--json").json["hosts"]

    assert [host["status"] for host in hosts] == ["changed", "unreachable", "changed"]


@both_transports
def test_a_refused_login_is_tried_once(lab, transport):
    host = lab.host("web-01")
    host.authorized_keys.write_text("")
    relay = lab.relay(host)
    lab.inventory(tables(transport))

    hosts = lab.fleet("diff", "--json").json["hosts"]

    assert [host["status"] for host in hosts] == ["unreachable"] * 3
    assert relay.connections == 1


@pytest.mark.root
@pytest.mark.parametrize(("typed", "refused"), [(PASSWORD, 0), ("wrong", 3)], ids=["right", "wrong"])
def test_a_wrong_sudo_password_costs_one_attempt(lab, machine, typed, refused):
    lab.inventory(tables())
    sudoers(machine, WANTS_PASSWORD)

    with Terminal.running_fleet(lab.arguments("deploy", "--ask-sudo-pass", "--json")) as terminal:
        terminal.answer("sudo password:", f"{typed}\n")
        assert terminal.finish() == min(refused, 1)

    assert terminal.transcript.count("sudo refused the password") == refused
    if refused:
        machine.as_root("until grep -q incorrect /sudo.log; do sleep 0.05; done")
    assert machine.path("/sudo.log").read_text().count("incorrect password attempt") == min(refused, 1)
