"""A container, which is told its server's hostname."""

import subprocess

import pytest

from tests.script.harness import BASH, HOSTNAME, plain
from tests.support.command import run_fleet
from tests.support.results import write

INVENTORY = """
[hosts.db]
hostname = "db-prod-02"
badge = "PROD"
color = "red"
[hosts."web-[01:30]"]
"""


def test_a_hosts_own_script_takes_the_hostname_that_it_is_told(make):
    script = make('badge = "PROD"', hostname="server")
    assert script.raw(FLEET_HOSTNAME="server.example.com") == make('badge = "PROD"').raw()

    script = make('badge = "PROD"', hostname="server")
    assert script(FLEET_HOSTNAME="") == f"{HOSTNAME}? ~/api Opus"
    assert script(FLEET_HOSTNAME="other\x1b$(id)") == "other$(id)? ~/api Opus"


def test_an_exported_script_takes_it_too(tmp_path):
    run_fleet("export", "--to", tmp_path / "out", "-i", write(tmp_path / "inventory.toml", INVENTORY))

    def line(hostname):
        script = [BASH, tmp_path / "out/statusline.sh"]
        return subprocess.check_output(script, input="", cwd="/", env={"FLEET_HOSTNAME": hostname}, text=True)

    assert line("db-prod-02").startswith("\x1b[1;31mdb\x1b[0m \x1b[1;7;31mPROD\x1b[0m ")
    assert plain(line("unlisted")) == "unlisted / claude\n"


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["db", "web-01"], "the names of db (hostname db-prod-02), web-01; "),
        ([], "web-19 and 11 more (-v lists all); "),
        (["-v"], "web-29, web-30; "),
    ],
)
def test_export_says_which_names_the_script_holds(tmp_path, arguments, said):
    inventory = write(tmp_path / "inventory.toml", INVENTORY)

    run = run_fleet("export", "--to", tmp_path / "out", "-i", inventory, *arguments)

    assert said in run.out
    assert ("web-30" in (tmp_path / "out/statusline.sh").read_text()) == ("db" not in arguments)
