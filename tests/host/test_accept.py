"""`accept` in the inventory, and `verify --strict`."""

import re

import pytest

from fleet.catalogue.checks import CHECKS
from fleet.host.outcome import Change, Finding, Outcome
from fleet.host.visit import Job
from fleet.inventory.load import load
from fleet.rollout import sign
from fleet.rollout.colors import keep_colors
from tests.inventory.reading import hosts, mistakes
from tests.support.needs import REPOSITORY
from tests.support.results import report, write


@pytest.mark.parametrize(
    ("check", "level", "accepted", "becomes", "status", "strictly"),
    [
        ("client", "note", [], "note", "ok", "ok"),
        ("client", "warning", [], "warning", "ok", "failed"),
        ("client", "warning", ["trust"], "warning", "ok", "failed"),
        ("client", "warning", ["trust", "client"], "note", "ok", "ok"),
        ("settings", "error", ["settings"], "error", "failed", "failed"),
        ("shadowed", "error", ["client"], "error", "failed", "failed"),
        ("shadowed", "error", ["shadowed"], "note", "ok", "ok"),
    ],
)
def test_what_a_finding_weighs(check, level, accepted, becomes, status, strictly):
    for strict, wanted in (False, status), (True, strictly):
        outcome = Outcome("a", findings=[Finding(check, level, "")])
        outcome.weigh_warnings(accepted, strict=strict)
        assert (outcome.findings[0].level, outcome.status) == (becomes, wanted)


def test_accepted_drift_keeps_its_status():
    outcome = Outcome("a", marks={"drifted"}, findings=[Finding("drift", "warning", "")])
    outcome.weigh_warnings(["drift"], strict=True)
    assert outcome.exit_code == 3


def test_a_host_inherits_the_list_or_replaces_it():
    found = hosts('defaults.accept = "client"\nhosts = {a = {}, b.accept = [], c.accept = ["live", "trust"]}')
    assert [host.accept for host in found.values()] == [("client",), (), ("live", "trust")]


def test_a_misspelt_check_gets_the_nearest():
    assert 'did you mean "client"' in mistakes('hosts.a.accept = ["clients"]')[0]


def test_each_check_is_a_heading_of_the_manual():
    manual = (REPOSITORY / "docs/troubleshooting.md").read_text()
    assert sorted(re.findall(r"(?m)^### (\w+)$", manual)) == sorted(CHECKS)


def test_the_nightly_check_is_silent_once_its_warnings_are_accepted(lab, deployed):
    deployed.remove_program("claude")
    lab.inventory('[hosts.web-01]\naccept = "speed"')
    nightly = ("verify", "-q", "--live", "--strict")
    failed = lab.fleet(*nightly)
    assert failed.code == 1
    assert re.search(r"web-01 +failed +Claude Code is not on the PATH.*\[client\]", failed.out)

    write(deployed.home / ".claude/settings.local.json", '{"statusLine": {"command": "echo theirs"}}')
    lab.inventory('[hosts.web-01]\naccept = ["client", "shadowed", "speed"]')
    quiet = lab.fleet(*nightly)
    assert (quiet.code, quiet.out) == (0, "")
    result = report(lab, *nightly)
    assert result.checks("note") == {"client", "shadowed", "live"}
    assert "it is not installed" in result.said("live")


@pytest.mark.parametrize(("accepted", "level"), [("[]", "warning"), ('"color"', "note")])
def test_a_clash_of_colours_can_be_accepted(tmp_path, accepted, level):
    toml = f'defaults = {{color = "cksum", accept = {accepted}}}\n[hosts.app]\n[hosts.db]\n[hosts.staging]'
    deployed = load(write(tmp_path / "inventory.toml", toml)).hosts
    outcomes = [Outcome(host.name, changes=[Change("claude", "script", "create")]) for host in deployed]
    [clash] = keep_colors(Job(signature=sign("deploy")), deployed, outcomes)
    assert (clash.check, clash.level) == ("color", level)
