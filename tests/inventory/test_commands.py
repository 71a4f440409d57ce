"""`fleet hosts`, `fleet render` and shell completion, through the installed command."""

import os
import re
import subprocess
from pathlib import Path

import pytest

from tests.support.command import FLEET, run_fleet
from tests.support.needs import need_program

INVENTORY = """
[defaults]
user = "deploy"
[groups.prod]
badge = "本番"
confirm = "Bash(*migrate*)"
[hosts.web-01]
address = "203.0.113.10"
port = 2222
confirm = "Bash(rm *)"
groups = ["prod"]
projects."/srv/api".layout = "ops"
[hosts.web-02]
agents = ["verboo", "claude"]
"""


@pytest.fixture(autouse=True)
def inventory_file(scratch_environment):
    path = Path(os.environ["HOME"], "inventory.toml")
    path.write_text(INVENTORY, encoding="utf-8")
    return path


def test_hosts_lists_them_in_aligned_columns():
    assert run_fleet("hosts", "--ssh-config", os.devnull).out.splitlines() == [
        "HOST    SHOWS AS     COLOR  GROUPS  APPROVALS       LAYOUT               AGENTS         CONNECTS TO",
        "web-01  web-01 本番  cyan   prod    remind,confirm  standard +1 project  claude         "
        "deploy@203.0.113.10:2222",
        "web-02  web-02       red    -       -               standard             verboo,claude  "
        "deploy@web-02",
        "",
        "2 hosts in inventory.toml",
    ]


def test_for_one_host_it_says_where_each_value_came_from():
    rows = [re.split(r" {2,}", line.strip()) for line in run_fleet("hosts", "web-01").out.splitlines()]
    for row in (
        ["port", "2222", "[hosts.web-01]"],
        ["badge", "本番", "[groups.prod]"],
        ["confirm", "Bash(*migrate*)", "[groups.prod]"],
        ["confirm", "Bash(rm *)", "[hosts.web-01]"],
        ["user", "deploy", "[defaults]"],
        ["jump", "-", "the SSH configuration"],
        ["color", "cyan", "default, picked by distinct"],
        ['projects."/srv/api".layout', "ops", "[hosts.web-01]"],
    ):
        assert row in rows


def test_hosts_as_json(inventory_file, tmp_path):
    run = run_fleet(
        "hosts", "--json", "--exclude", "web-02", cwd=tmp_path, env={"FLEET_INVENTORY": inventory_file}
    )
    (host,) = run.json["hosts"]
    assert (run.json["format"], run.json["command"], run.json["clashes"]) == (1, "hosts", [])
    assert (host["name"], host["port"], host["color"], host["sgr"]) == ("web-01", 2222, "cyan", "36")
    assert host["projects"]["/srv/api"] == {
        "badge_color": "",
        "badge": "本番",
        "layout": "ops",
        "theme": "default",
        "style": "plain",
    }
    assert host["origins"]["badge"] == "[groups.prod]"


def paste(warning):
    in_shell("bash", "-ec", re.search("run (fleet set .*)", warning)[1])


def test_many_hosts_get_one_short_warning_with_a_colour_for_each_group(inventory_file):
    run_fleet("add", "db-[1:5]", "--prod")
    run_fleet("add", "ci-[01:20]", "--group", "ci")
    warning = run_fleet("hosts", "-q").out
    assert len(warning.splitlines()) == 2
    paste(warning)
    colors = {
        (*host["groups"], host["color"]) for host in run_fleet("hosts", "ci", "prod", "--json").json["hosts"]
    }
    assert (len(colors), len({color for _, color in colors})) == (2, 2)


def test_a_clash_is_pointed_out_with_a_cure_that_works(inventory_file):
    inventory_file.write_text('[hosts.web-02]\ncolor = "cksum"\n[hosts.old]\ncolor = "red"\n')
    run = run_fleet("hosts", "-q", "web-02")
    assert (run.code, run.out.splitlines()[0]) == (0, "warning: web-02, old share the colour red")
    paste(run.out)
    assert run_fleet("hosts", "-q").out == ""


def test_colours_that_look_alike_are_pointed_out_with_pins_that_work(inventory_file):
    names = ["ci-02", "ci-03", "ci-05"]
    start = 'hosts.a.color = "red"\nhosts.b.color = "yellow"\n'
    inventory_file.write_text(start + "".join(f'hosts.{name}.color = "distinct"\n' for name in names))
    inventory_file.with_suffix(".lock").write_text("format = 1\nci-02 138\nci-03 169\nci-05 132")
    out, record = run_fleet("hosts", "-q").out, run_fleet("hosts", "--json").json
    assert out.startswith("warning: ci-02, ci-03, ci-05 have colours that look alike\n")
    pins = dict(re.findall(r"fleet set (\S+) color=(\d+)", out))
    assert (record["look_alikes"], record["pins"]) == ([names], pins)
    tables = (f'hosts.{name}.color = "{pins.get(name, "distinct")}"\n' for name in names)
    inventory_file.write_text(start + "".join(tables))
    assert run_fleet("hosts", "-q").out == ""


def test_hosts_pinned_to_one_colour_are_no_clash(inventory_file):
    inventory_file.write_text('hosts."db-[1:3]".color = "red"')
    assert run_fleet("hosts", "--json").json["clashes"] == []


def test_mistakes_exit_2_and_send_no_escape_code_to_the_terminal(inventory_file):
    inventory_file.write_text('[hosts."a\\u009b2J"]\n"\\u001b[2J" = 1')
    run = run_fleet("hosts")
    assert (run.code, run.out, run.err.count("error:")) == (2, "", 2)
    assert run.err.isascii()
    assert "\x1b" not in run.err
    assert len(run_fleet("hosts", "--json").json["errors"]) == 2


def test_render_prints_a_script_that_runs_whatever_the_locale_here():
    script = run_fleet("render", "web-01", env={"PYTHONIOENCODING": "ascii"}).out
    line = subprocess.run(["bash", "-c", script], input="{}\n", capture_output=True, encoding="utf-8").stdout
    assert re.sub(r"\x1b\[[0-9;]*m", "", line).split()[:2] == ["web-01", "本番"]
    assert run_fleet("render", "web-01", "--json").json["script"] == script


def test_render_takes_the_first_agent_or_another_that_the_host_has():
    assert run_fleet("render", "web-02", "--json").json["agent"] == "verboo"
    assert run_fleet("render", "web-02", "--json", "--agent", "claude").json["agent"] == "claude"
    run = run_fleet("render", "web-01", "--agent", "verboo")
    assert (run.code, run.out) == (2, "")
    assert "web-01 has only claude" in run.err


@pytest.mark.parametrize(
    "command", ["--help", "hosts", "render web-01", "add db", "init -i new.toml --ssh-config /dev/null"]
)
def test_offline_commands_import_no_ssh_library(command):
    run = run_fleet(*command.split(), env={"PYTHONPROFILEIMPORTTIME": "1"})
    imported = set(re.findall(r"\| +(\w+)", run.err))
    assert run.code == 0
    assert "click" in imported
    assert not imported & {"paramiko", "fabric", "invoke"}


def in_shell(shell, *arguments):
    environment = os.environ | {"PATH": f"{FLEET.parent}:{os.environ['PATH']}"}
    done = subprocess.run(
        [need_program(shell), *arguments],
        cwd=os.environ["HOME"],
        env=environment,
        capture_output=True,
        text=True,
    )
    assert done.stderr == ""
    return done.stdout


def complete_in_bash(line):
    script = """
        eval "$(_FLEET_COMPLETE=bash_source fleet)"
        COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
        _fleet_completion fleet
        echo "${COMPREPLY[@]}"
    """
    return in_shell("bash", "-c", script, "bash", *line.split(" ")).split()


@pytest.mark.parametrize(
    ("line", "offers"),
    [
        ("fleet deploy ", ["prod", "web-01", "web-02"]),
        ("fleet hosts web-01 --exclude p", ["prod"]),
        ("fleet render ", ["web-01", "web-02"]),
        ("fleet hosts -i ~/other.toml ", ["other", "other/ann"]),
        ("fleet pull -i ~/other.toml ", ["other/ann"]),
        ("fleet hosts -i broken.toml ", []),
        ("fleet hosts -i absent.toml ", []),
        ("fleet add --ssh-config ~/ssh_config ", ["app", "db"]),
        ("fleet add --ssh-config absent ", []),
        ("fleet add --group ", ["prod"]),
        ("fleet set ", ["prod", "web-01", "web-02"]),
        ("fleet set prod bad", ["badge", "badge_color"]),
        ("fleet set --defaults --unset wrap.", ["wrap.command", "wrap.file"]),
        ("fleet set prod remind =", ["true", "false"]),
        ("fleet set prod layout = o", ["ops"]),
        ("fleet set prod layout = ops them", ["theme"]),
        ("fleet set web-01 groups+ = p", ["prod"]),
    ],
)
def test_bash_completes_hosts_and_groups(inventory_file, line, offers):
    inventory_file.with_name("other.toml").write_text('hosts.other.run_as = ["ann"]')
    inventory_file.with_name("broken.toml").write_text("[hosts.")
    inventory_file.with_name("ssh_config").write_text("Host app db *.example.com")
    assert complete_in_bash(line) == offers


def test_fish_completes_them_too():
    script = "_FLEET_COMPLETE=fish_source fleet | source; complete -C 'fleet hosts web'"
    assert in_shell("fish", "--no-config", "-c", script).splitlines() == ["web-01\thost", "web-02\thost"]
    script = script.replace("hosts web", "set prod accept+=shad")
    assert in_shell("fish", "--no-config", "-c", script).split() == ["accept+=shadowed"]


def test_zsh_is_answered_in_its_own_format():
    run = run_fleet(env={"_FLEET_COMPLETE": "zsh_complete", "COMP_WORDS": "fleet hosts p", "COMP_CWORD": "2"})
    assert run.out.split() == ["plain", "prod", "group"]
