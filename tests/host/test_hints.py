"""A command that is pasted from a hint acts on the machine that the hint was about."""

import re
import shlex

import pytest

from tests.support.command import run_fleet
from tests.support.results import OWN_SCRIPT, SCRIPT, write


@pytest.mark.parametrize("command", ["diff", "verify", "capture"])
def test_a_pasted_hint_does_not_reach_the_host_of_that_name_in_the_usual_inventory(lab, command):
    production, staging = lab.host("production"), lab.host("staging")
    lab.inventory('[hosts.web-01]\naddress = "production"')
    named = write(lab.directory / "ann's staging.toml", '[hosts.web-01]\naddress = "staging"')
    run = run_fleet(command, "web-01", "--json", "-i", named, "--ssh-config", lab.ssh_config)
    [pasted] = set(re.findall(r"(?m)^run fleet (.*)$", hints(run)))

    assert run_fleet(*shlex.split(pasted), cwd=lab.directory).code == 0

    assert (staging.home / SCRIPT).exists()
    assert production.logins == 0


@pytest.mark.parametrize("command", [["rollback"], ["capture", "--wait", "1"]])
def test_a_pasted_verify_looks_at_the_one_host_that_the_hint_was_about(lab, command):
    host, other = lab.host("web-01"), lab.host("web-02")
    lab.fleet("deploy", "web-01")
    write(host.home / SCRIPT, OWN_SCRIPT, 0o755)
    lab.fleet("deploy", "web-01")
    [pasted] = re.findall(r"(?m)run fleet (verify .*)$", hints(lab.fleet(*command, "web-01", "--json")))

    verified = run_fleet(*shlex.split(pasted), "--json")

    assert [each["name"] for each in verified.json["hosts"]] == ["web-01"]
    assert verified.json["hosts"][0]["deployed"]
    assert other.logins == 0


def hints(run):
    return "\n".join(finding["hint"] for finding in run.json["hosts"][0]["findings"])
