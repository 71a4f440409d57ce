"""Each release deploys to a host, and this commit carries on there."""

import os

import pytest

from tests.script.harness import git, plain
from tests.support.command import FLEET, run_fleet
from tests.support.results import (
    SCRIPT,
    SETTINGS,
    STATE,
    STATE_DIR,
    edit_settings,
    give_own_files,
    report,
    snapshot,
    status_line,
    without_backups,
    write,
)
from tests.support.tripwire import KILL_THE_SESSION, Tripwire


@pytest.fixture
def host(lab):
    host = lab.host("web-01")
    give_own_files(host.home)
    return host


def files(host):
    return snapshot(host.home / ".claude")


def test_this_commit_carries_on_from_the_released_one_down_to_the_original_bytes(lab, host, released):
    originals = snapshot(host.home)
    report(lab, "deploy", program=released)
    first = files(host)
    lab.inventory('[hosts.web-01]\nbadge = "PROD"\npadding = 1')
    assert report(lab, "deploy", program=released).lines == {"claude": "web-01 PROD ~ Opus"}

    state = (host.home / STATE).read_bytes()
    assert report(lab, "diff").status in ("ok", "outdated")
    assert report(lab, "verify").checks("error") == set()
    assert (host.home / STATE).read_bytes() == state
    assert report(lab, "rollback", "web-01").status == "changed"
    assert files(host) == first
    assert report(lab, "deploy").lines == {"claude": "web-01 PROD ~ Opus"}
    assert report(lab, "diff").status == "ok"
    assert report(lab, "remove", "web-01").status == "changed"

    assert without_backups(host.home) == originals


@pytest.mark.parametrize("renames", [4, 5, 6])
def test_this_commit_finishes_a_released_deploy_that_was_cut_off(lab, host, released, renames):
    originals = snapshot(host.home)
    Tripwire(host.bin, ["mv"]).arm(renames, KILL_THE_SESSION)
    assert report(lab, "deploy", program=released).status == "unreachable"
    for lock in host.home.glob(f"{STATE_DIR}/lock.*"):
        os.utime(lock, (0, 0))  # one that names no machine would first be watched for 15 seconds

    assert report(lab, "deploy").status == "changed"
    assert report(lab, "remove", "web-01").status == "changed"

    assert without_backups(host.home) == originals


def test_a_release_refuses_what_this_commit_deployed_and_touches_nothing(lab, host, released):
    report(lab, "deploy")
    before = snapshot(host.home, times=True)

    assert "upgrade fleet" in report(lab, "remove", "web-01", program=released).said("state")

    assert snapshot(host.home, times=True) == before


def drawn(host):
    return plain(host.run(status_line(host.home)["command"], input="{}\n").stdout)


@pytest.mark.parametrize("place", ["in fleet's script", "in the settings"])
def test_a_later_line_that_a_release_replaced_is_the_one_to_wrap(lab, host, released, place):
    report(lab, "deploy", program=released)
    if place == "in the settings":
        edit_settings(host.home, statusLine={"type": "command", "command": "echo later"})
    else:
        write(host.home / SCRIPT, "#!/bin/sh\necho later", 0o755)
    report(lab, "deploy", program=released)
    lab.inventory('[hosts.web-01]\nwrap = "existing"')

    report(lab, "deploy")

    assert drawn(host) == "web-01 later\n"


@pytest.mark.parametrize("wrap", ['"existing"', '{ file = "line.sh" }', '{ command = "T=dummy; echo mine" }'])
def test_a_host_that_0_2_wrapped_moves_in_one_deploy_and_shows_others_no_secret(lab, host, release, wrap):
    edit_settings(host.home, statusLine={"type": "command", "command": "T=dummy; echo mine"})
    (host.home / SETTINGS).chmod(0o600)
    originals = snapshot(host.home)
    write(lab.directory / "line.sh", "#!/bin/sh\nT=dummy; echo mine", 0o600)
    lab.inventory(f"[hosts.web-01]\nwrap = {wrap}")
    write(lab.directory / ".gitignore", "/*/")  # the host's home lies in this folder too
    for arguments in ["init"], ["add", "inventory.toml"], ["commit", "-m", "Wrap"]:
        git(lab.directory, *arguments)
    report(lab, "deploy", program=release("0.2.0"))

    def exposed():
        return [name for name, (text, mode) in files(host).items() if b"dummy" in text and mode & 0o077]

    assert exposed()
    assert report(lab, "deploy").checks("warning") == set()

    assert (drawn(host), exposed(), report(lab, "diff").status) == ("web-01 mine\n", [], "ok")
    assert " --wrap " in status_line(host.home)["command"]
    report(lab, "remove", "web-01")
    assert without_backups(host.home) == originals


@pytest.mark.parametrize(
    ("version", "wrap"),
    [
        ("0.2.0", '{ command = "T=dummy; echo mine" }'),
        ("0.2.0", '{ file = "line.sh" }'),
        ("0.3.0", '{ command = "T=dummy; echo mine" }'),
    ],
)
def test_a_secret_that_a_release_left_readable_is_private_after_a_deploy_and_its_rollback(
    lab, host, release, version, wrap
):
    (host.home / SETTINGS).chmod(0o644)
    write(lab.directory / "line.sh", "#!/bin/sh\nT=dummy; echo mine")
    lab.inventory(f"[hosts.web-01]\nwrap = {wrap}")
    report(lab, "deploy", program=release(version))

    for command in "deploy", "rollback":
        result = report(lab, command, "web-01")

        assert {mode & 0o077 for text, mode in files(host).values() if b"dummy" in text} == {0}
        assert (result.status, result.checks("warning")) == ("changed", set())
        assert "file" in wrap or "dummy" not in result.text
        assert drawn(host) == "web-01 mine\n"


def test_the_colours_that_0_3_locked_stay_even_beside_a_red_badge(lab, release):
    hosts = "".join(f"[hosts.{name}]\n" for name in ("app", "web-01", "web-02", "db"))
    inventory = lab.inventory(f'{hosts}badge = "PROD"\nbadge_color = "red"')
    run_fleet("export", "-i", inventory, "--to", "out", program=release("0.3.0"))  # it locks them

    def colors(program):
        hosts = run_fleet("hosts", "--json", "-i", inventory, program=program).json["hosts"]
        return [each["color"] for each in hosts]

    assert "red" in colors(FLEET) == colors(release("0.3.0"))
