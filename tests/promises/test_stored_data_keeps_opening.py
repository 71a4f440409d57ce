"""The released commit and this one take turns on a host, as two operators would."""

import pytest

from tests.script.harness import git
from tests.support.results import (
    SCRIPT,
    STATE,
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


def test_this_commit_carries_on_from_the_released_one_down_to_the_original_bytes(lab, host, release):
    originals = snapshot(host.home)
    report(lab, "deploy", program=release("0.1.0"))
    first = files(host)
    lab.inventory('[hosts.web-01]\nbadge = "PROD"\npadding = 1')
    assert report(lab, "deploy", program=release("0.1.0")).lines == {"claude": "web-01 PROD ~ Opus"}

    assert report(lab, "diff").status in ("ok", "outdated")
    assert report(lab, "verify").checks("error") == set()
    assert report(lab, "rollback", "web-01").status == "changed"
    assert files(host) == first
    assert report(lab, "deploy").lines == {"claude": "web-01 PROD ~ Opus"}
    assert report(lab, "diff").status == "ok"
    assert report(lab, "remove", "web-01").status == "changed"

    assert without_backups(host.home) == originals


@pytest.mark.parametrize("renames", [4, 5, 6])
def test_this_commit_finishes_a_released_deploy_that_was_cut_off(lab, host, release, renames):
    originals = snapshot(host.home)
    Tripwire(host.bin, ["mv"]).arm(renames, KILL_THE_SESSION)
    assert report(lab, "deploy", program=release("0.1.0")).status == "unreachable"

    assert report(lab, "deploy").status == "changed"
    assert report(lab, "remove", "web-01").status == "changed"

    assert without_backups(host.home) == originals


def test_the_released_commit_undoes_what_this_one_deployed(lab, host, release):
    originals = snapshot(host.home)
    report(lab, "deploy")
    first = files(host)
    lab.inventory('[hosts.web-01]\nbadge = "PROD"')
    report(lab, "deploy")

    assert report(lab, "rollback", "web-01", program=release("0.1.0")).status == "changed"
    assert files(host) == first
    assert report(lab, "remove", "web-01", program=release("0.1.0")).status == "changed"

    assert without_backups(host.home) == originals


@pytest.mark.parametrize("wrap", ['"existing"', '{ file = "line.sh" }'])
def test_the_released_commit_reads_the_newer_members_of_the_state(lab, host, release, wrap):
    originals = snapshot(host.home)
    write(lab.directory / "line.sh", "#!/bin/sh\necho spread")
    report(lab, "deploy")
    edit_settings(host.home, statusLine={"type": "command", "command": "echo later"})
    lab.inventory(f"[hosts.web-01]\nwrap = {wrap}")
    for arguments in ["init"], ["add", "inventory.toml"], ["commit", "-m", "Wrap"]:
        git(lab.directory, *arguments)
    report(lab, "deploy")
    assert all(f'"{member}"' in (host.home / STATE).read_text() for member in ("theirs", "revision"))
    lab.inventory("[hosts.web-01]")

    assert report(lab, "remove", "web-01", program=release("0.1.0")).status == "changed"

    assert without_backups(host.home).keys() == originals.keys()
    assert (status_line(host.home)["command"], files(host)["statusline.sh"]) == (
        "echo mine",
        originals[SCRIPT],
    )
