"""Run a command without the cost of starting Python, for tests that run hundreds."""

from fleet.api import Fleet


def run_command(lab, command):
    """The outcome of the inventory's one host."""
    lab.arguments(command)  # writes the default inventory
    return run_on(Fleet(lab.inventory_path).hosts(), command, lab.ssh_config)


def run_on(hosts, command, ssh_config=None):
    [outcome] = Fleet(ssh_config=ssh_config).run(command, hosts).outcomes
    assert not any("fault in fleet" in finding.hint for finding in outcome.findings), outcome.findings
    return outcome
