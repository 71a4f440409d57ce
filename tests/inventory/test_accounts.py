"""A list in `run_as`: one host for each account."""

import tomllib

import pytest

from fleet.host.outcome import Outcome
from fleet.host.visit import Job
from fleet.importers.adding import add_hosts
from fleet.inventory.coloring.lock import lock_colors, read_lock
from fleet.inventory.load import load
from fleet.inventory.select import select
from fleet.report.clashes import color_records, color_warnings
from fleet.rollout import sign
from fleet.rollout.forgetting import forget_hosts
from tests.host.sudo import sudoers
from tests.inventory.reading import hosts, inventory, mistakes, mistakes_of
from tests.support.results import SCRIPT, write

INVENTORY = """\
[groups.team]
run_as = ["ann", "bob"]

[hosts."ci-[1:2]"]
run_as = ["ann", "prod"]

[hosts."db.example.com"]
groups = ["team"]

[hosts.prod-web]
groups = ["team"]
run_as = "www"
"""


def test_each_account_is_a_host_with_the_machines_address_label_and_colour():
    found = hosts('[hosts."db.example.com"]\nrun_as = ["ann", "bob", "ann"]\n[hosts.app]\nrun_as = ["ann"]')

    assert {
        name: (each.endpoint.address, each.run_as, each.label, each.color.name)
        for name, each in found.items()
    } == {
        "db.example.com/ann": ("db.example.com", "ann", "db", "magenta"),
        "db.example.com/bob": ("db.example.com", "bob", "db", "magenta"),
        "app/ann": ("app", "ann", "app", "red"),
    }


@pytest.mark.parametrize(
    ("targets", "exclude", "names"),
    [
        ("ci-1", "", "ci-1/ann ci-1/prod"),
        ("ci-1/ann", "", "ci-1/ann"),
        ("ci-?", "ci-1 ci-2/ann", "ci-2/prod"),
        ("ci-[2:2]", "", "ci-2/ann ci-2/prod"),
        ("ci-[1:2]/ann", "", "ci-1/ann ci-2/ann"),
        ("team", "*/ann", "db.example.com/bob prod-web"),
        ("*prod*", "", "prod-web"),
    ],
)
def test_targets(targets, exclude, names):
    chosen = select(inventory(INVENTORY), targets.split(), exclude.split())
    assert [host.name for host in chosen] == names.split()


def test_an_unknown_account_is_told_where_to_go():
    [mistake] = mistakes_of(select, inventory(INVENTORY), ["ci-1/eve"])
    assert "has ci-1/ann, ci-1/prod; for another account, run `fleet set ci-1 run_as+=eve" in mistake


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("hosts.a.run_as = []", "is an empty list"),
        ('hosts.a.run_as = ["ann", "-x"]', "starts with a dash"),
        ('hosts.a.run_as = ["a/b"]', "not allowed"),
        ('hosts.a.run_as = [["ann"]]', "must be text"),
        ('hosts."a[1:5001]".run_as = ["ann", "bob"]', "past its limit of 10,000 hosts"),
        ('defaults.shared_home = "nfs"\nhosts.a.run_as = ["ann"]\nhosts.b = {}', "b names no account"),
    ],
)
def test_mistakes(text, words):
    [mistake] = mistakes(text)
    assert words in mistake


def test_each_account_has_a_shared_home_of_its_own():
    found = hosts(
        'defaults.shared_home = "nfs"\nhosts."n[1:2]".run_as = ["ann", "bob"]\nhosts.n3.user = "bob"'
    )

    assert [[each.name for each in found[name].shared_home.members] for name in ("n2/ann", "n3")] == [
        ["n1/ann", "n2/ann"],
        ["n1/bob", "n2/bob", "n3"],
    ]


def test_the_lock_has_one_line_for_all_accounts_so_a_change_of_them_moves_nothing(tmp_path):
    path = write(tmp_path / "inventory.toml", '[hosts.db]\nrun_as = ["ann", "bob"]')
    ann, _ = load(path).hosts
    lock_colors(ann.origin, [ann])
    path.write_text('[hosts.staging]\n[hosts.db]\nrun_as = "eve"')

    assert read_lock(path) == {"db": ann.color} == {"db": load(path).hosts[1].color}


def test_a_clash_and_its_pin_name_the_table():
    both = inventory('defaults = { color = "cksum", run_as = ["ann", "bob"] }\n[hosts.db]\n[hosts.staging]')

    assert color_records(both, both.hosts[:1])["clashes"][0]["hosts"] == ["db", "staging"]
    assert list(color_warnings(both, both.hosts, None))[-1].count("fleet set staging color=") == 1


def test_add_knows_a_machine_with_accounts_and_gives_a_new_one_those_of_its_group(tmp_path):
    done = add_hosts(write(tmp_path / "inventory.toml", INVENTORY), ["ci-1", "new"], ["team"], None)

    assert [host.name for host in (*done.present, *done.new)] == [
        "ci-1/ann",
        "ci-1/prod",
        "new/ann",
        "new/bob",
    ]


@pytest.mark.parametrize(
    ("targets", "changed", "words"),
    [
        ("db.example.com", {"db.example.com": None}, "deleted [hosts."),
        ("ci-*/ann", {"ci-[1:2]": {"run_as": ["prod"]}}, "took ann out of run_as"),
        (
            "ci-1/ann",
            {"ci-[1:2]": None, "ci-1": {"run_as": ["prod"]}, "ci-2": {"run_as": ["ann", "prod"]}},
            "took ann",
        ),
        ("db.example.com/ann", {"db.example.com": {"groups": ["team"], "run_as": ["bob"]}}, "took ann"),
    ],
)
def test_forget_takes_an_account_off_its_own_machine_only(tmp_path, targets, changed, words):
    path = write(tmp_path / "inventory.toml", INVENTORY)
    removed = select(load(path), [targets])
    outcomes = [Outcome(host.name) for host in removed]

    forget_hosts(Job(signature=sign("remove")), removed, outcomes)

    expected = {name: table for name, table in (tomllib.loads(INVENTORY)["hosts"] | changed).items() if table}
    assert tomllib.loads(path.read_text())["hosts"] == expected
    assert all(words in each.findings[0].message for each in outcomes)


@pytest.mark.root
def test_one_account_becomes_several_over_one_login_and_one_is_retired(lab):
    machine = lab.machine("box", login="ops")
    homes = [machine.add_account("ann"), machine.add_account("bob"), machine.home]
    sudoers(machine, "ops ALL=(ALL) NOPASSWD: ALL")
    lab.inventory('[hosts.box]\nrun_as = "ann"')
    lab.fleet("deploy")
    lab.inventory('[hosts.box]\nrun_as = ["ann", "bob", "ops"]')
    logins = machine.logins

    hosts = lab.fleet("deploy", "box", "--json").json["hosts"]

    assert [(each["name"], each["status"], each["lines"]["claude"]) for each in hosts] == [
        ("box/ann", "ok", "box ~ Opus"),
        ("box/bob", "changed", "box ~ Opus"),
        ("box/ops", "changed", "box ~ Opus"),
    ]
    assert machine.logins == logins + 1
    assert lab.fleet("remove", "--forget", "box/bob").code == 0
    assert [(home / SCRIPT).exists() for home in homes] == [True, False, True]
    assert lab.inventory_path.read_text() == '[hosts.box]\nrun_as = ["ann", "ops"]'
    lab.inventory('[hosts.box]\nrun_as = ["eve"]')
    assert "cannot act as eve: the host has no such account" in lab.fleet("deploy").out
