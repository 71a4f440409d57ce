"""One command on one host, from the login to an outcome, however it ends."""

from contextlib import ExitStack, nullcontext
from dataclasses import dataclass, field, replace
from pathlib import Path

from fleet.host.commands import Command
from fleet.host.operations.privilege import enter_account
from fleet.host.operations.renaming import in_color_of_old_name
from fleet.host.outcome import Failed, Finding, Outcome
from fleet.host.remote.dialogue import Dialogue
from fleet.host.remote.unreachable import nothing_answered, why_unreachable
from fleet.host.semaphores import Semaphores
from fleet.host.visit import Job, Visit
from fleet.inventory.git.checkout import Checkout
from fleet.inventory.model import Endpoint, Host
from fleet.rendering.cache import Scripts
from fleet.ssh.connector import Connector
from fleet.ssh.deadline import Deadline
from fleet.ssh.shell import Unreachable


@dataclass(frozen=True)
class Run:
    """What the hosts of one run share."""

    command: Command
    job: Job
    connector: Connector
    scripts: Scripts
    _semaphores: Semaphores = field(default_factory=Semaphores)
    _new_names: dict[str, str] = field(default_factory=dict)
    _checkouts: dict[tuple[Path, str], Checkout] = field(default_factory=dict)
    _wrong_password_at: set[Endpoint] = field(default_factory=set)

    def on_host(self, host: Host, deadline: Deadline) -> Outcome:
        command, outcome, visit = self.command, Outcome(host.name), None
        signature = replace(self.job.signature, command=command.signs_as or command.name)
        outcome.shared_home = host.shared_home.name if host.shared_home else None
        with deadline, ExitStack() as held:
            try:
                shell = self.connector.open(host.endpoint, deadline)
                outcome.route = shell.route
                dialogue = Dialogue(
                    shell, lambda: held.enter_context(self._semaphores.with_large_files(deadline))
                )
                visit = Visit(
                    self.job,
                    host,
                    self.scripts,
                    dialogue,
                    deadline,
                    command.observes,
                    signature,
                    self._checkout_of(host),
                    self._wrong_password_at,
                )
                enter_account(visit)
                visit = in_color_of_old_name(visit, outcome, self._new_names)
                with self._semaphores.first_alone(host, deadline) if command.signs_as else nullcontext():
                    command.load_operation()(visit, outcome)
            except Failed as failure:
                outcome.add(*failure.findings)
            except Unreachable as error:
                outcome.marks.add("unreachable")
                finding = why_unreachable(error, deadline, has_shell=visit is not None)
                may_be_off = host.optional and not command.fetches
                outcome.switched_off = may_be_off and not visit and nothing_answered(error, deadline)
                outcome.add(replace(finding, level="note", hint="") if outcome.switched_off else finding)
            except Exception as error:  # one host, whatever it replies, must not end the work on the others
                message = (
                    f"fleet could not make sense of this host: {type(error).__name__}: {str(error)[:200]}"
                )
                outcome.add(Finding("ssh", "error", message, "this is a fault in fleet; please report it"))
        outcome.weigh_warnings(host.accept, strict=self.job.strict)
        return outcome

    def _checkout_of(self, host: Host) -> Checkout | None:
        if not (host.origin and self.command.renders):
            return None
        files = host.origin.path, host.wrap.file if host.wrap else ""
        return self._checkouts.setdefault(files, Checkout(*files))
