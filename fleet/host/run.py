"""One command on one host, from the login to an outcome, however it ends."""

from collections.abc import Mapping
from dataclasses import replace

from fleet.host.commands import Command
from fleet.host.dialogue import Dialogue
from fleet.host.outcome import Failed, Finding, Outcome
from fleet.host.privilege import enter_account
from fleet.host.unreachable import why_unreachable
from fleet.host.visit import Job, Visit
from fleet.inventory.model import Host
from fleet.ssh.connector import Connector
from fleet.ssh.deadline import Deadline
from fleet.ssh.shell import Unreachable


def run_on_host(
    command: Command,
    job: Job,
    host: Host,
    scripts: Mapping[str, str],
    connector: Connector,
    deadline: Deadline,
) -> Outcome:
    outcome, visit = Outcome(host.name), None
    signature = replace(job.signature, command=command.signs_as)
    with deadline:
        try:
            shell = connector.open(host.endpoint, deadline)
            outcome.route = shell.route
            visit = Visit(job, host, scripts, Dialogue(shell), deadline, command.observes, signature)
            enter_account(visit)
            command.runs(visit, outcome)
        except Failed as failure:
            outcome.add(*failure.findings)
        except Unreachable as error:
            outcome.marks.add("unreachable")
            outcome.add(why_unreachable(error, deadline, has_shell=visit is not None))
        except Exception as error:  # one host, whatever it replies, must not end the work on the others
            message = f"fleet could not make sense of this host: {type(error).__name__}: {str(error)[:200]}"
            outcome.add(Finding("ssh", "error", message, "this is a fault in fleet; please report it"))
    return outcome
