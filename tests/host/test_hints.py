"""A command that is pasted from a hint acts on the machine that the hint was about."""

import re
import shlex

import pytest

from tests.support.command import run_fleet
from tests.support.results import SCRIPT, write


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


def hints(run):
    return "\n".join(finding["hint"] for finding in run.json["hosts"][0]["findings"])
