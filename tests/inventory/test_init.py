import json
import os
import re
import subprocess
from pathlib import Path

import pytest

from fleet.importers.from_ansible import from_ansible
from fleet.importers.from_ssh import from_ssh_config
from fleet.importers.starter import Found, starter_text, write_starter
from fleet.inventory.load import load
from fleet.inventory.model import Endpoint
from tests.inventory.reading import inventory, mistakes_of
from tests.support.command import FLEET, run_fleet
from tests.support.needs import need, need_program

ANSIBLE_HOSTS = """
loose.example.com
me ansible_connection=local
[web]
web-[01:02].example.com
[db]
db ansible_host=203.0.113.5 ansible_port=2222 ansible_password=hunter2 ansible_become_pass=hunter3
[inner]
deep ansible_ssh_common_args='-o ProxyJump=me@bastion:22' ansible_ssh_private_key_file=~/.ssh/deep
odd ansible_host="{{ lookup('env', 'X') }}" ansible_ssh_common_args='-o ProxyCommand="nc %h %p"'
[windows]
desk ansible_connection=winrm
[prod:children]
web
db
[prod:vars]
ansible_user=deploy
api_token=hunter4
"""


@pytest.fixture
def home():
    return Path(os.environ["HOME"])


@pytest.fixture
def config(home):
    (home / ".ssh").mkdir()
    return home / ".ssh/config"


def ansible_listing(folder, *options):
    program = FLEET.with_name("ansible-inventory")
    need(program.exists(), "ansible-core")
    (folder / "hosts.ini").write_text(ANSIBLE_HOSTS)
    command = [program, "-i", "hosts.ini", "--list", *options]
    environment = os.environ | {"LC_ALL": "C.UTF-8", "ANSIBLE_HOME": str(folder / "ansible")}
    done = subprocess.run(command, cwd=folder, env=environment, input=b"", capture_output=True, check=True)
    (folder / "hosts.json").write_bytes(done.stdout)
    return folder / "hosts.json"


def test_init_takes_the_real_hosts_of_the_ssh_configuration(home, config):
    (home / ".ssh/conf.d").mkdir()
    (home / ".ssh/conf.d/work").write_text("Host web.eu.example.com web.us.example.com\r\nInclude config\r\n")
    config.write_text("""
        Include conf.d/* ~/absent
        Host *.internal !old gpu-?
        host=web-01 w1   # the main one, isn't it
            HostName 203.0.113.10
        Host "db-1" db-2
            HostName %h.example.com
            ProxyCommand sh -c "nc %h %p"
        Host github.com
        Host work-code
            HostName gitlab.com
        Host forge
            User git
        Host odd;name
        Match host web-01
            User git
    """)
    run = run_fleet("init", "--ssh-config", config, "--json")
    hosts = load(home / "inventory.toml").hosts
    assert [host.label for host in hosts] == [
        "web.eu.example.com",
        "web.us.example.com",
        "web-01",
        "db-1",
        "db-2",
    ]
    assert [host.endpoint for host in hosts] == [Endpoint(name) for name in run.json["hosts"]]
    assert len({host.color for host in hosts}) == 5
    left_out = [re.search(r'"(.*?)"', note)[1] for note in run.json["notes"]]
    assert left_out == ["w1", "github.com", "work-code", "forge", "odd;name"]


@pytest.mark.parametrize("above", ["", "Host *", "Host other", "Host * !inner", "Match all"])
def test_an_included_host_counts_exactly_where_ssh_applies_it(home, config, above):
    (home / "more").write_text("Host inner\n  HostName 203.0.113.1\n")
    (home / "more").chmod(0o600)
    config.write_text(f"{above}\nInclude {home}/more\n")
    command = [need_program("ssh"), "-F", config, "-G", "inner"]
    resolved = subprocess.run(command, input="", capture_output=True, text=True, check=True).stdout
    assert ("inner" in from_ssh_config(config).hosts) == ("hostname 203.0.113.1" in resolved)


def test_the_users_own_configuration_is_the_default_and_may_be_absent(config):
    assert from_ssh_config(None).hosts == {}
    assert "No such file" in mistakes_of(from_ssh_config, config)[0]
    config.write_text("Host web-01")
    assert list(from_ssh_config(None).hosts) == ["web-01"]


def test_every_commented_line_of_the_starter_works_when_switched_on():
    text = re.sub(r"(?m)^# (?=\[|\w+ = )", "", starter_text(Found(Path("config"))))
    (host,) = inventory(text).hosts
    assert (host.name, host.look.layout.name, host.endpoint.user) == ("web-01", "dashboard", "deploy")


def test_init_never_overwrites(home, config):
    config.write_text("Host web-01")
    first = run_fleet("init", "--ssh-config", config, "-i", "new/i.toml")
    assert first.out.startswith(f"wrote new/i.toml with 1 host from {config}: web-01\nnext: ")
    assert f"`fleet deploy -i new/i.toml --ssh-config {config}`" in first.out
    (home / "new/i.toml").write_text("mine")
    second = run_fleet("init", "--ssh-config", config, "-i", "new/i.toml")
    assert (second.code, (home / "new/i.toml").read_text()) == (2, "mine")
    assert "never overwrites" in second.err


def test_nothing_is_written_that_would_not_load(home):
    found = Found(Path("config"), {f"h{number}": {} for number in range(10_001)})
    assert "10,000 hosts" in mistakes_of(write_starter, home / "i.toml", found)[0]
    assert not (home / "i.toml").exists()


def test_init_from_ansible_copies_connections_and_groups_and_no_secret(home):
    listing = ansible_listing(home)
    assert "hunter2" in listing.read_text()
    run = run_fleet("init", "--from-ansible", listing)
    hosts = load(home / "inventory.toml").hosts
    assert {host.name: (host.endpoint, host.groups) for host in hosts} == {
        "loose.example.com": (Endpoint("loose.example.com"), ()),
        "me": (Endpoint("me", transport="local"), ()),
        "web-01.example.com": (Endpoint("web-01.example.com", "deploy"), ("prod", "web")),
        "web-02.example.com": (Endpoint("web-02.example.com", "deploy"), ("prod", "web")),
        "db": (Endpoint("203.0.113.5", "deploy", 2222), ("prod", "db_group")),
        "deep": (Endpoint("deep", identity_file="~/.ssh/deep", jump="me@bastion:22"), ("inner",)),
        "odd": (Endpoint("odd"), ("inner",)),
    }
    assert "hunter" not in (home / "inventory.toml").read_text() + run.out + run.err
    for words in ('"desk": left out', '"odd": ansible_host', "ProxyCommand", "passwords were not copied"):
        assert words in run.out


def test_an_exported_listing_is_refused_since_its_hosts_lack_their_groups_variables(home):
    assert "--export" in mistakes_of(from_ansible, ansible_listing(home, "--export"))[0]


@pytest.mark.parametrize(
    "text",
    [ANSIBLE_HOSTS, "", "[]", "{}", "[" * 5000, json.dumps({"_meta": {}, "web": {"hosts": [1]}})],
    ids=len,
)
def test_another_file_is_refused_with_the_command_that_makes_the_right_one(home, text):
    (home / "hosts").write_text(text)
    assert "ansible-inventory -i INVENTORY --list" in mistakes_of(from_ansible, home / "hosts")[0]


@pytest.mark.parametrize("variable", [f"ansible_ssh_{kind}args" for kind in ("", "common_", "extra_")])
@pytest.mark.parametrize(
    ("arguments", "keys", "note"),
    [
        ("-C -o ControlMaster=auto -o ControlPersist=60s", {}, None),
        ("-o Port=2222 -oUser=me -i ~/k", {"port": 2222, "user": "me", "identity_file": "~/k"}, None),
        ("-qp22 -o 'proxyjump a,b' -p 23", {"port": 22, "jump": "a,b"}, None),
        ("-F ssh.cfg", {}, 'run fleet with --ssh-config "ssh.cfg"'),
        ("-o ProxyCommand='ssh -J x -p 1 -W %h:%p y' -4", {}, "put the ProxyCommand, -4 of ansible_ssh_"),
        ("-J {{ lookup('env', 'JUMP') }}", {}, "fleet set HOST jump=VALUE"),
        ("-o 'unclosed", {}, "arguments that fleet cannot read"),
    ],
)
def test_ssh_arguments_from_ansible_are_copied_or_named(home, variable, arguments, keys, note):
    variables = {"ansible_connection": "ansible.netcommon.libssh", variable: arguments}
    (home / "hosts").write_text(json.dumps({"_meta": {"hostvars": {"web": variables, "db": variables}}}))
    found = from_ansible(home / "hosts")
    assert found.hosts == {"web": keys, "db": keys}
    assert [each.split(": ")[0] for each in found.notes] == (['"web", "db"'] if note else [])
    assert all(note in each for each in found.notes)
