"""`fleet export`, and the script for many machines that it shares with a shared home."""

import json
import shutil
import subprocess

import pytest

from fleet.inventory.coloring.palette import cksum_color
from tests.script.harness import BASH, HOSTNAME, plain
from tests.support.command import FLEET, run_fleet
from tests.support.results import report, snapshot, without_backups, write

INVENTORY = """
[defaults]
layout = "minimal"
[groups.prod]
badge = "PROD"
color = "red"
style = "block"
[groups.prod.projects."/srv"]
badge = "SRV"
[hosts.web-01]
[hosts.db-01]
groups = ["prod"]
layout = "standard"
"""


@pytest.fixture
def export(tmp_path):
    def run(*arguments, inventory=INVENTORY):
        if inventory is not None:
            write(tmp_path / "inventory.toml", inventory)
        return run_fleet("export", "--to", "out", *arguments, cwd=tmp_path)

    return run


def line(folder, directory="/tmp"):
    script = [BASH, folder / "out/statusline.sh"]
    return subprocess.check_output(script, input=json.dumps({"cwd": directory}), text=True).strip()


def test_with_no_inventory_a_machine_shows_its_own_name_in_its_cksum_colour(export, tmp_path):
    assert export(inventory=None).code == 0

    assert line(tmp_path).startswith(f"\x1b[1;{cksum_color(HOSTNAME).foreground}m{HOSTNAME}\x1b[0m /tmp")
    expected = {"statusLine": {"type": "command", "command": "~/.claude/statusline.sh"}}
    assert json.loads((tmp_path / "out/settings.json").read_text()) == expected


@pytest.mark.parametrize(
    ("arguments", "more", "in_tmp", "in_srv"),
    [
        ([], "", f"{HOSTNAME} tmp", f"{HOSTNAME} srv"),
        (["--as", "prod"], "", f"{HOSTNAME} PROD tmp", f"{HOSTNAME} SRV srv"),
        ([], f'hostname = "{HOSTNAME}"', "db-01 PROD /tmp claude", "db-01 SRV /srv claude"),
        (["web-01"], f'hostname = "{HOSTNAME}"', f"{HOSTNAME} tmp", f"{HOSTNAME} srv"),
    ],
    ids=["unknown", "as a group", "known", "not a target"],
)
def test_the_script_picks_the_look_by_the_hostname(export, tmp_path, arguments, more, in_tmp, in_srv):
    export(*arguments, inventory=INVENTORY + more)

    assert [plain(line(tmp_path, each)).split() for each in ("/tmp", "/srv")] == [
        in_tmp.split(),
        in_srv.split(),
    ]
    assert ("\x1b[41;" in line(tmp_path)) == ("PROD" in in_tmp)
    subprocess.run(
        [shutil.which("shellcheck", path=FLEET.parent), tmp_path / "out/statusline.sh"], check=True
    )


def test_it_is_the_script_of_a_shared_home(export, tmp_path):
    export(inventory=INVENTORY.replace("[defaults]", '[defaults]\nshared_home = "nfs"'))

    assert (
        (tmp_path / "out/statusline.sh")
        .read_text()
        .startswith(run_fleet("render", "db-01", cwd=tmp_path).out)
    )


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("statusline.sh", lambda text: f"{text}# mine\n"),
        ("settings.json", lambda text: text.replace('"type"', '"padding": 3, "type"')),
    ],
)
def test_it_replaces_only_its_own_earlier_output(export, tmp_path, name, change):
    assert (export().code, export("--as", "prod").code) == (0, 0)
    path = tmp_path / "out" / name
    path.write_text(change(path.read_text()))
    before = snapshot(tmp_path / "out")

    run = export()

    assert (run.code, name in run.err, snapshot(tmp_path / "out")) == (2, True, before)


@pytest.mark.parametrize(
    ("arguments", "words"), [(["--as", "prdo"], '"prod"'), (["--to", "inventory.toml/x"], "--to")]
)
def test_a_mistake_is_named(export, arguments, words):
    run = export(*arguments)

    assert (run.code, words in run.err) == (2, True)


@pytest.mark.parametrize("more", ["", "padding = 1", 'wrap = "existing"'])
def test_a_later_deploy_takes_the_machine_over_without_a_fuss(lab, more):
    host = lab.host("web-01")
    run_fleet("export", "--to", host.home / ".claude")
    exported = snapshot(host.home)
    lab.inventory(f"[hosts.web-01]\n{more}")

    result = report(lab, "deploy")

    assert (result.status, result.checks("warning")) == ("changed", set())
    assert (
        plain(host.run('sh -c "$(jq -r .statusLine.command .claude/settings.json)"', input="{}").stdout)
        == "web-01 ~ claude\n"
    )
    report(lab, "remove", "web-01")
    assert without_backups(host.home) == exported


def test_an_export_that_stow_has_linked_is_taken_over_too(lab):
    host = lab.host("web-01")
    run_fleet("export", "--to", host.home / "dotfiles")
    host.run("git init -q dotfiles; mkdir .claude; cd .claude; ln -s ../dotfiles/* .")
    exported = snapshot(host.home / "dotfiles")

    assert report(lab, "deploy").checks("warning") == set()
    assert snapshot(host.home / "dotfiles") == exported
    report(lab, "remove", "web-01")
    lab.inventory("[hosts.web-01]\npadding = 1")
    assert "settings.json leads into the git repository ~/dotfiles" in report(lab, "diff").said("drift")
