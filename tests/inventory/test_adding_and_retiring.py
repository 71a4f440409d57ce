"""`fleet add` and `fleet remove --forget`. tests/test_package.py goes the whole way with them."""

import os
import re
import shlex
import socket
import tomllib
from functools import partial
from pathlib import Path

import pytest

from fleet.api import Fleet
from fleet.importers.adding import add_hosts
from fleet.importers.starter import OPENING
from fleet.inventory.load import load
from fleet.inventory.model import Endpoint
from tests.inventory.reading import mistakes_of
from tests.support.command import run_fleet
from tests.support.results import SCRIPT, write

INVENTORY = """\
# ours
[groups.prod]
badge = "PROD"  # loud

[hosts.web]
address = "203.0.113.9"

[hosts."ci-[1:3]"]
user = "ci"
"""


@pytest.fixture
def path(tmp_path):
    return write(tmp_path / "inventory.toml", INVENTORY)


@pytest.mark.parametrize(
    ("spellings", "tables"),
    [
        ("app app", {"app": {}}),
        ("ops@db.example.com:2222", {"db.example.com": {"user": "ops", "port": 2222}}),
        ("ssh://me@corp@db", {"db": {"user": "me@corp"}}),
        ("2001:db8::1 [2001:db8::2]:22", {"2001:db8::1": {}, "2001:db8::2": {"port": 22}}),
        ("gpu-[1:4]:2222", {"gpu-[1:4]": {"port": 2222}}),
        ("web.eu a.eu a.us", {name: {"label": name} for name in ("web.eu", "a.eu", "a.us")}),
        ("ann@ci-2", {"ci-2-ann": {"address": "ci-2", "user": "ann", "label": "ci-2"}}),
        ("box ann@box", {"box": {}, "box-ann": {"address": "box", "user": "ann", "label": "box"}}),
        ("box box:2222", {"box": {}, "box-2222": {"address": "box", "port": 2222, "label": "box-2222"}}),
        ("ci-[2:5]", {"ci-[4:5]": {}}),
        ("nat:1 nat:2", {"nat": {"port": 1}, "nat-2": {"address": "nat", "port": 2, "label": "nat-2"}}),
    ],
)
def test_each_spelling_gives_its_table_and_adding_it_again_changes_nothing(path, spellings, tables):
    add_hosts(path, spellings.split(), (), None)
    text = path.read_text()

    assert text.startswith(INVENTORY)
    assert tomllib.loads(text.removeprefix(INVENTORY))["hosts"] == tables
    assert not add_hosts(path, spellings.split(), (), None).new
    assert path.read_text() == text


def test_a_host_that_is_there_gets_the_options_and_the_rest_of_its_range_does_not(path):
    done = add_hosts(path, ["203.0.113.9", "ci-2"], ["prod"], "NEW")

    assert ([host.name for host in done.present], done.new) == (["web", "ci-2"], [])
    assert [(host.name, host.groups, host.look.badge) for host in load(path).hosts] == [
        ("web", ("prod",), "NEW"),
        ("ci-1", (), ""),
        ("ci-2", ("prod",), "NEW"),
        ("ci-3", (), ""),
    ]


def test_a_badge_goes_on_a_new_group_so_that_the_next_member_has_it(path):
    add_hosts(path, ["eu-[01:03]"], ["eu"], "EU")

    assert add_hosts(path, ["db-01"], ["eu"]).new[0].look.badge == "EU"


def test_a_host_that_lacks_the_badge_of_its_group_or_its_machine_is_pointed_out(path):
    write(path, '[groups.eu]\n[hosts.db]\ngroups = "eu"\nbadge = "EU"\n')
    add_hosts(path, ["box", "ann@box"])

    [in_group] = add_hosts(path, ["app"], ["eu"]).caveats
    [on_machine] = add_hosts(path, ["box"], prod=True).caveats

    assert in_group.hint.endswith(f"fleet set eu badge=EU -i {path}")
    assert on_machine.hint == f"to change them too, run fleet add box-ann --prod -i {path}"


def test_another_account_has_the_marks_and_the_route_of_its_machine_and_another_port_only_the_route(path):
    own = 'groups = "prod"\njump = "bastion"\nconfirm = "Bash(rm *)"\nrun_as = "app"\n'
    write(path, INVENTORY.replace("[hosts.web]\n", f"[hosts.web]\n{own}"))

    ann, other = add_hosts(path, ["ann@web", "web:2222"]).new

    assert (ann.label, ann.look.badge, ann.confirm, ann.run_as) == ("web", "PROD", ("Bash(rm *)",), None)
    assert ann.endpoint == Endpoint("203.0.113.9", "ann", jump="bastion")
    assert (other.endpoint, other.groups) == (Endpoint("203.0.113.9", port=2222, jump="bastion"), ())


def test_this_machine_is_added_once_under_its_short_hostname(path):
    [host] = add_hosts(path, [], local=True).new

    assert host.name == socket.gethostname().partition(".")[0]
    assert (host.endpoint.transport, host.remind, host.reaches) == ("local", True, ("*",))
    assert add_hosts(path, [], local=True).present == [host]


def test_this_machine_takes_a_name_and_is_deployed_under_it(path, lab):
    [host] = add_hosts(write(path, ""), ["laptop"], local=True).after.hosts

    assert (host.name, host.endpoint.transport) == ("laptop", "local")
    assert (
        add_hosts(path, [], local=True).present == add_hosts(path, ["laptop"], local=True).present == [host]
    )
    for names, words in (["desk"], "already, as laptop"), (["a", "b"], "takes one name"):
        assert words in mistakes_of(partial(add_hosts, local=True), path, names)[0]
    scratch = lab.host("scratch")  # for its home, and a PATH without a client
    for command in "deploy", "verify":
        run = run_fleet(command, "-i", path, "--ssh-config", lab.ssh_config, env=scratch.environment)
        assert (run.code, "laptop" in (scratch.home / SCRIPT).read_text()) == (0, True)


def test_a_badge_that_a_new_group_replaces_is_pointed_out(path):
    add_hosts(path, ["web"], ["prod"])

    [caveat] = add_hosts(path, ["web"], ["eu"], "EU").caveats

    assert caveat.message == "the next deploy will take the badge PROD off web"


@pytest.mark.parametrize("group", ["prd", "production", "Prod"])
def test_a_new_group_is_announced_and_one_that_is_like_another_comes_with_its_cure(path, group):
    out = run_fleet("add", "w", "--group", group, "-i", path).out

    assert f"made 1 new group: {group}" in out
    assert run_fleet(*shlex.split(re.search("if you meant prod, run fleet (.*)", out)[1])).code == 0
    assert load(path).hosts[-1].groups == ("prod",)


def test_a_group_is_made_if_it_is_new_and_kept_if_not(path):
    [app] = add_hosts(path, ["app"], ["prod", "eu"], None).new
    [db] = add_hosts(path, ["db"], ["prod"], 'it\'s "ours"').new

    assert (app.groups, app.look.badge, db.look.badge) == (("prod", "eu"), "PROD", 'it\'s "ours"')


@pytest.mark.parametrize(
    ("spellings", "groups", "words"),
    [
        (["ok", "me@"], [], '"me@" is not a host'),
        (["db:65536"], [], "a port from 1 to 65535"),
        (["-oProxyCommand=x"], [], "starts with a dash"),
        (["$(id)@db"], [], "not allowed here"),
        (["web-ann", "ann@web"], [], 'another host has the name "web-ann"'),
        (["a[1:999999999]"], [], "past the limit"),
        (["prod"], [], "both a host and a group"),
        (["db"], ["web"], "both a host and a group"),
        (["db"], ["a b"], "white space"),
    ],
)
def test_after_a_mistake_nothing_is_added(path, spellings, groups, words):
    [mistake] = mistakes_of(add_hosts, path, spellings, groups, None)

    assert words in mistake
    assert path.read_text() == INVENTORY


def test_add_starts_the_personal_inventory_unless_the_folder_has_one(path):
    personal = Path(os.environ["HOME"], ".config/fleet/inventory.toml")

    assert run_fleet("add", "db", "--badge", "DB").out.splitlines()[1:] == [
        "db    db DB     magenta  -       -          standard  claude  db",
        "",
        f"added 1 host to {personal}",
        "next: fleet deploy",
    ]
    record = run_fleet("add", "db", "web", "--json", cwd=path.parent).json

    assert personal.read_text() == f'{OPENING}\n[hosts.db]\nbadge = "DB"\n'
    assert (record["inventory"], record["already_there"]) == ("inventory.toml", ["web"])
    assert [host["name"] for host in record["hosts"]] == ["db"]


@pytest.mark.parametrize("command", ["remove", "rollback"])
def test_undoing_an_unknown_host_suggests_no_other(lab, command):
    servers = Fleet(lab.inventory("[hosts.vps-db]"), lab.ssh_config)

    for said in lab.fleet(command, "vps-blog").err, *mistakes_of(getattr(servers, command), "vps-blog"):
        assert f"put it back, as from git or with `fleet add vps-blog -i {lab.inventory_path}`" in said
        assert "vps-db" not in said


def test_forget_deletes_only_the_hosts_that_came_off(lab):
    old = lab.host("old")
    lab.host("ci-1")
    lab.host("ci-2")
    lab.host("off").stop()
    kept = '# ours\n[hosts.off]\noptional = true\n\n[hosts."ci-[1:2]"]\n'
    servers = Fleet(
        lab.inventory(f'{kept}\n[hosts.old]\n[hosts.old.projects."/srv"]\nbadge = "X"\n'), lab.ssh_config
    )
    servers.deploy("old")

    result = servers.remove("old", "off", "ci-1", forget=True)

    assert (lab.inventory_path.read_text(), (old.home / SCRIPT).exists()) == (
        kept.replace('"ci-[1:2]"', "ci-2"),
        False,
    )
    assert [each.findings[-1].message for each in result.outcomes] == [
        "it stays in the inventory",
        f"deleted [hosts.ci-1] from {lab.inventory_path}",
        f"deleted [hosts.old] from {lab.inventory_path}",
    ]
    servers.remove("ci-*", forget=True)
    assert [host.name for host in servers.hosts()] == ["off"]


def test_a_dead_member_of_a_range_goes_by_the_command_in_the_hint_and_out_of_reaches(lab):
    lab.host("ci-2").stop()
    lab.inventory('[hosts."ci-[1:4]"]\n[hosts.app]\nreaches = ["ci-2", "ci-[1:3]", "c*"]\n')

    hint = re.search("run fleet (remove --forget --gone .*)", lab.fleet("remove", "--forget", "ci-2").out)[1]

    assert run_fleet(*hint.split(), "--json").json["hosts"][0]["status"] == "changed"
    assert tomllib.loads(lab.inventory_path.read_text())["hosts"] == {
        "ci-1": {},
        "ci-[3:4]": {},
        "app": {"reaches": ["ci-1", "ci-3", "c*"]},
    }


def test_forget_keeps_a_host_whose_address_leads_to_another_machine(lab):
    lab.host("old")
    servers = Fleet(lab.inventory(text := '[hosts.old]\nhostname = "elsewhere"'), lab.ssh_config)

    [outcome] = servers.remove("old", forget=True).outcomes

    assert (outcome.status, outcome.findings[0].check) == ("failed", "identity")
    assert lab.inventory_path.read_text() == text


def test_forget_fails_where_the_inventory_cannot_be_edited_any_more(lab):
    lab.host("old")
    servers = Fleet(
        lab.inventory("[hosts.old]"), lab.ssh_config, on_done=lambda _: lab.inventory("[hosts.old")
    )

    result = servers.remove("old", forget=True)

    assert (result.exit_code, lab.inventory_path.read_text()) == (1, "[hosts.old")
    assert "it stays in the inventory" in result.outcomes[0].findings[-1].message


def test_help_groups_the_commands_and_starts_with_the_short_way():
    listing = run_fleet("--help").out.partition("Show this message and exit.")[2]

    assert re.findall(r"(?m)^(\w.*):$", listing) == ["Start", "Every day", "Looks", "Advanced"]
    assert re.findall(r"(?m)^  (\w+)", listing)[:4] == ["add", "deploy", "verify", "diff"]
