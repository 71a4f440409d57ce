"""A bounded pool of threads that works through the hosts, each with a deadline of its own."""

import os
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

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


@dataclass(frozen=True)
class Result:
    command: str
    outcomes: Sequence[Outcome]  # in inventory order
    interrupted: bool = False
    findings: Sequence[Finding] = ()  # about the fleet as a whole

    @property
    def exit_code(self) -> int:
        codes = {outcome.exit_code for outcome in self.outcomes}
        return 130 if self.interrupted else 1 if 1 in codes else max(codes, default=0)


def roll_out(
    job: Job,
    hosts: Sequence[Host],
    connect: ConnectOptions,
    pace: Pace,
    on_done: Callable[[Outcome], None] = lambda _: None,
) -> Result:
    command = command_named(job.signature.command)
    _require_readable(connect.config_file)
    scripts = Scripts()
    # An override can hold a mistake, which must stop the command before any connection.
    for host in (each for each in hosts if command.renders and each.templates):
        scripts.of(host)
    outcomes: dict[str, Outcome] = {}
    waiting = deque(by_login(hosts))
    shared = {login[0].endpoint for login in waiting if len(login) > 1}
    running: dict[str, Deadline] = {}
    failures: list[bool] = []
    interrupted = False
    inbox = Inbox()

    def start(login: deque[Host]) -> None:
        host = login.popleft()
        running[host.name] = Deadline(pace.timeout)
        pool.submit(work_on, host, running[host.name], login)

    def work_on(host: Host, deadline: Deadline, later: deque[Host]) -> None:
        outcomes[host.name] = run.on_host(host, deadline)
        if deadline.expired or not later:  # after a time-out, the connection itself may be dead
            connector.log_out(host.endpoint)
        inbox.post(lambda name: finish(name, later), host.name)

    def finish(name: str, later: deque[Host]) -> None:
        del running[name]
        if later:  # ahead of the other machines, so that no more than --parallel logins are open
            waiting.appendleft(later)
        if not outcomes[name].switched_off:  # it proved nothing, so another host must be the canary
            failures.append(outcomes[name].exit_code == 1)
        on_done(outcomes[name])

    relayed = replace(
        connect, confirm=inbox.relay(connect.confirm), ask_secret=inbox.relay(connect.ask_secret)
    )
    with Connector(relayed, shared) as connector, ThreadPoolExecutor(pace.parallel) as pool:
        run = Run(command, job, connector, scripts)
        try:
            while running or (waiting and pace.room(failures)):
                while waiting and len(running) < pace.room(failures):
                    start(waiting.popleft())
                if not outcomes:
                    # These take a round trip's time or two, so do them while the first logins wait.
                    connector.await_first_login(_PREPARING_SECONDS)
                    command.load_operation()
                    if command.renders:
                        scripts.of(hosts[0])
                inbox.serve_one()
        except (KeyboardInterrupt, EOFError):
            interrupted = True
        finally:
            inbox.close()
            for deadline in running.values():
                deadline.close()
    why_skipped = "interrupted before its turn" if interrupted else pace.why_held_back(failures)
    in_order = [outcomes.get(host.name) or _skipped(host, why_skipped) for host in hosts]
    if not interrupted:
        _check_hosts_that_were_adopted_from(in_order, job, hosts, connect, pace)
    return Result(command.name, in_order, interrupted)


def _check_hosts_that_were_adopted_from(
    outcomes: Sequence[Outcome], job: Job, hosts: Sequence[Host], connect: ConnectOptions, pace: Pace
) -> None:
    """Ask each host again whose files another has adopted: if the two share a home, its line is now wrong."""
    from fleet.host.checks.identity import name_in_state  # not at the top, which is imported before any login

    taken = {each.taken_from for each in outcomes}
    names = {host.name for host in hosts if name_in_state(host) in taken}
    doubtful = {
        each.name: each for each in outcomes if each.name in names and each.status in ("ok", "changed")
    }
    if doubtful:
        again = replace(job, signature=replace(job.signature, command="identify"), adopt=False)
        without_stops = Pace(pace.parallel, pace.timeout)
        for found in roll_out(
            again, [each for each in hosts if each.name in doubtful], connect, without_stops
        ).outcomes:
            if found.findings:
                doubtful[found.name].add(*found.findings)
                doubtful[found.name].lines.clear()


def _skipped(host: Host, cause: str) -> Outcome:
    return Outcome(host.name, marks={"skipped"}, findings=[Finding("ssh", "note", cause)])


def _require_readable(ssh_config: Path | None) -> None:
    if (
        ssh_config
        and str(ssh_config) != "none"
        and (ssh_config.is_dir() or not os.access(ssh_config, os.R_OK))
    ):
        raise InputError(Mistake(str(ssh_config), "is not a file that can be read", "check --ssh-config"))
