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
from fleet.host.run import run_on_host
from fleet.host.visit import Job
from fleet.inventory.model import Host
from fleet.render import render
from fleet.rollout.inbox import Inbox
from fleet.rollout.pace import Pace
from fleet.ssh.connector import Connector
from fleet.ssh.deadline import Deadline
from fleet.ssh.options import ConnectOptions


@dataclass(frozen=True)
class Result:
    command: str
    outcomes: Sequence[Outcome]  # in inventory order
    interrupted: bool = False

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
    # Rendered first, so that a mistake in a template stops the command before any connection.
    scripts = {
        host.name: {each.agent.name: render(host, each.agent) for each in host.agents if command.renders}
        for host in hosts
    }
    outcomes: dict[str, Outcome] = {}
    waiting = deque(hosts)
    running: dict[str, Deadline] = {}
    failures: list[bool] = []
    interrupted = False
    inbox = Inbox()

    def work_on(host: Host, deadline: Deadline) -> None:
        outcomes[host.name] = run_on_host(command, job, host, scripts.pop(host.name), connector, deadline)
        inbox.post(finish, host.name)

    def finish(name: str) -> None:
        del running[name]
        failures.append(outcomes[name].exit_code == 1)
        on_done(outcomes[name])

    connect = replace(
        connect, confirm=inbox.relay(connect.confirm), ask_secret=inbox.relay(connect.ask_secret)
    )
    with Connector(connect) as connector, ThreadPoolExecutor(pace.parallel) as pool:
        try:
            while running or (waiting and pace.room(failures)):
                while waiting and len(running) < pace.room(failures):
                    running[waiting[0].name] = deadline = Deadline(pace.timeout)
                    pool.submit(work_on, waiting.popleft(), deadline)
                inbox.serve_one()
        except (KeyboardInterrupt, EOFError):
            interrupted = True
        finally:
            inbox.close()
            for deadline in running.values():
                deadline.close()
    why_skipped = "interrupted before its turn" if interrupted else pace.why_held_back(failures)
    in_order = [outcomes.get(host.name) or _skipped(host, why_skipped) for host in hosts]
    return Result(command.name, in_order, interrupted)


def _skipped(host: Host, cause: str) -> Outcome:
    return Outcome(host.name, marks={"skipped"}, findings=[Finding("ssh", "note", cause)])


def _require_readable(ssh_config: Path | None) -> None:
    if (
        ssh_config
        and str(ssh_config) != "none"
        and (ssh_config.is_dir() or not os.access(ssh_config, os.R_OK))
    ):
        raise InputError(Mistake(str(ssh_config), "is not a file that can be read", "check --ssh-config"))
