"""A bounded pool of threads that works through the hosts, each with a deadline of its own."""

import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace

from fleet.errors import InputError, Mistake
from fleet.host.commands import command_named
from fleet.host.outcome import Finding, Outcome
from fleet.host.run import Run
from fleet.host.visit import Job
from fleet.inventory.model import Host
from fleet.rendering.cache import Scripts
from fleet.rollout.inbox import Inbox
from fleet.rollout.logins import by_login
from fleet.rollout.pace import Pace
from fleet.ssh.connector import Connector
from fleet.ssh.deadline import Deadline
from fleet.ssh.options import ConnectOptions

_PREPARING_SECONDS = 0.5

OnDone = Callable[[Outcome], None]


@dataclass(frozen=True)
class Result:
    command: str
    outcomes: Sequence[Outcome]  # in inventory order
    interrupted: bool = False
    findings: Sequence[Finding] = ()  # about the fleet as a whole
    dry_run: bool = False

    @property
    def exit_code(self) -> int:
        codes = {outcome.exit_code for outcome in self.outcomes}
        return 130 if self.interrupted else 1 if 1 in codes else max(codes, default=0)


@contextmanager
def open_pool(
    hosts: Sequence[Host], connect: ConnectOptions, pace: Pace, *, comes_back: bool = False
) -> Iterator["Pool"]:
    """For a command that `comes_back` to its hosts, the logins stay open, if --parallel allows them all."""
    file = connect.config_file
    if file and str(file) != "none" and (file.is_dir() or not os.access(file, os.R_OK)):
        raise InputError(Mistake(str(file), "is not a file that can be read", "check --ssh-config"))
    inbox, logins = Inbox(), by_login(hosts)
    keeps_logins = comes_back and len(logins) <= pace.parallel
    shared = {login[0].endpoint for login in logins if keeps_logins or len(login) > 1}
    relayed = replace(
        connect, confirm=inbox.relay(connect.confirm), ask_secret=inbox.relay(connect.ask_secret)
    )
    with Connector(relayed, shared) as connector:
        yield Pool(connector, inbox, pace, keeps_logins)


@dataclass(frozen=True)
class Pool:
    connector: Connector
    inbox: Inbox
    pace: Pace
    keeps_logins: bool

    def without_brakes(self) -> "Pool":
        return replace(self, pace=replace(self.pace, canary=0, max_fail=None))

    def roll_out(self, job: Job, hosts: Sequence[Host], on_done: OnDone = lambda _: None) -> Result:
        """After a result that is `interrupted`, the pool takes no more work."""
        command, scripts, pace = command_named(job.signature.command), Scripts(), self.pace
        # An override can hold a mistake, which must stop the command before any connection.
        for host in (each for each in hosts if command.renders and each.templates):
            scripts.of(host)
        run, threads = Run(command, job, self.connector, scripts), ThreadPoolExecutor(pace.parallel)
        outcomes: dict[str, Outcome] = {}
        waiting = deque(by_login(hosts))
        running: dict[str, Deadline] = {}
        failures: list[bool] = []
        work: list[Future[None]] = []

        def start(login: deque[Host]) -> None:
            host = login.popleft()
            running[host.name] = Deadline(pace.timeout)
            work.append(threads.submit(work_on, host, running[host.name], login))

        def work_on(host: Host, deadline: Deadline, later: deque[Host]) -> None:
            outcomes[host.name] = run.on_host(host, deadline)
            # After a time-out, the connection itself may be dead.
            if deadline.expired or not (later or self.keeps_logins):
                self.connector.log_out(host.endpoint)
            self.inbox.post(lambda name: finish(name, later), host.name)

        def finish(name: str, later: deque[Host]) -> None:
            del running[name]
            if later:  # ahead of the other machines, so that no more than --parallel logins are open
                waiting.appendleft(later)
            if not outcomes[name].switched_off:  # it proved nothing, so another host must be the canary
                failures.append(outcomes[name].exit_code == 1)
            on_done(outcomes[name])

        interrupted = True
        try:
            with suppress(KeyboardInterrupt, EOFError):
                while running or (waiting and pace.room(failures)):
                    while waiting and len(running) < pace.room(failures):
                        start(waiting.popleft())
                    if not outcomes:
                        # These take a round trip's time or two, so do them while the first logins wait.
                        self.connector.await_first_login(_PREPARING_SECONDS)
                        command.load_operation()
                        if command.renders:
                            scripts.of(hosts[0])
                    self.inbox.serve_one()
                interrupted = False
        finally:
            if interrupted:
                self.inbox.close()
                for deadline in running.values():
                    deadline.close()
            _await_all(work)
            threads.shutdown()
        why_skipped = "interrupted before its turn" if interrupted else pace.why_held_back(failures)
        in_order = [outcomes.get(host.name) or skipped(host.name, why_skipped) for host in hosts]
        return Result(command.name, in_order, interrupted, dry_run=job.dry_run)


def skipped(name: str, cause: str) -> Outcome:
    return Outcome(name, marks={"skipped"}, findings=[Finding("ssh", "note", cause)])


def _await_all(work: Sequence[Future[None]]) -> None:
    """A second Ctrl-C must not lose the outcomes, which the report and the lock of colours need."""
    while not all(each.done() for each in work):
        with suppress(KeyboardInterrupt):
            wait(work)
