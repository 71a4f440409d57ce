"""Run a command without the cost of starting Python, for tests that run hundreds."""

from fleet.host.visit import Job
from fleet.inventory.load import load
from fleet.rollout import Pace, roll_out, sign
from fleet.ssh.options import ConnectOptions


def run_command(lab, command):
    """The outcome of the inventory's one host."""
    lab.arguments(command)  # writes the default inventory
    return run_on(load(lab.inventory_path).hosts, command, lab.ssh_config)


def run_on(hosts, command, ssh_config=None):
    [outcome] = roll_out(Job(sign(command)), hosts, ConnectOptions(ssh_config), Pace()).outcomes
    assert not any("fault in fleet" in finding.hint for finding in outcome.findings), outcome.findings
    return outcome
