"""One command on many hosts: a bounded pool, a deadline for each host, and the brakes."""

import getpass
import os
import socket
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from queue import SimpleQueue
from typing import Any

from fleet.errors import InputError, Mistake
from fleet.host.dialogue import Dialogue
from fleet.host.operations import OPERATIONS
from fleet.host.outcome import Failed, Finding, Outcome, Signature
from fleet.host.privilege import enter_account
from fleet.host.visit import Job, Visit
from fleet.inventory.model import Host
from fleet.render import render
from fleet.ssh.connector import Connector
from fleet.ssh.deadline import Deadline
from fleet.ssh.options import ConnectOptions
from fleet.ssh.shell import Unreachable


@dataclass(frozen=True)
class Pace:
    parallel: int = 64
    timeout: float = 60
    canary: int = 0
    max_fail: int | None = None


@dataclass(frozen=True)
class Result:
    command: str
    outcomes: Sequence[Outcome]  # in inventory order
    interrupted: bool = False

    @property
    def exit_code(self) -> int:
        codes = {outcome.exit_code for outcome in self.outcomes}
        return 130 if self.interrupted else 1 if 1 in codes else max(codes, default=0)


class _Inbox:
    """Work that hosts' threads hand to the main thread. Only there can Ctrl-C end a prompt."""

    def __init__(self) -> None:
        self._queue: SimpleQueue[tuple[Future[Any], Callable[[str], Any], str]] = SimpleQueue()
        self._closed: Future[Any] = Future()

    def post(self, work: Callable[[str], Any], text: str) -> Future[Any]:
        answer: Future[Any] = Future()
        self._queue.put((answer, work, text))
        return answer

    def relay(self, prompt: Callable[[str], Any] | None) -> Callable[[str], Any] | None:
        if prompt is None:
            return None

        def ask(question: str) -> Any:
            answer = self.post(prompt, question)
            if answer not in wait([answer, self._closed], return_when=FIRST_COMPLETED).done:
                raise Unreachable("interrupted")
            return answer.result()

        return ask

    def serve_one(self) -> None:
        answer, work, text = self._queue.get()
        answer.set_result(work(text))

    def close(self) -> None:
        self._closed.set_result(None)


def sign(command: str) -> Signature:
    operator = f"{getpass.getuser()}@{socket.gethostname().partition('.')[0]}"
    return Signature(command, operator, datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ"))


def roll_out(
    job: Job,
    hosts: Sequence[Host],
    connect: ConnectOptions,
    pace: Pace,
    on_done: Callable[[Outcome], None] = lambda _: None,
) -> Result:
    _require_readable(connect.config_file)
    # Rendered first, so that a mistake in a template stops the command before any connection.
    renders = job.signature.command in ("deploy", "diff", "verify")
    scripts = {
        host.name: {each.agent.name: render(host, each.agent) for each in host.agents if renders}
        for host in hosts
    }
    outcomes = {host.name: Outcome(host.name) for host in hosts}
    waiting = deque(hosts)
    running: dict[str, Deadline] = {}
    finished: list[bool] = []  # whether each failed
    visited: set[str] = set()
    interrupted = False
    inbox = _Inbox()

    def visit(host: Host, deadline: Deadline) -> None:
        _visit(job, host, scripts.pop(host.name), connector, deadline, outcomes[host.name])
        visited.add(host.name)
        inbox.post(finish, host.name)

    def finish(name: str) -> None:
        del running[name]
        finished.append(outcomes[name].exit_code == 1)
        on_done(outcomes[name])

    connect = replace(
        connect, confirm=inbox.relay(connect.confirm), ask_secret=inbox.relay(connect.ask_secret)
    )
    with Connector(connect) as connector, ThreadPoolExecutor(pace.parallel) as pool:
        try:
            while running or (waiting and _room(pace, finished)):
                while waiting and len(running) < _room(pace, finished):
                    running[waiting[0].name] = deadline = Deadline(pace.timeout)
                    pool.submit(visit, waiting.popleft(), deadline)
                inbox.serve_one()
        except (KeyboardInterrupt, EOFError):
            interrupted = True
        finally:
            inbox.close()
            for deadline in running.values():
                deadline.close()
    for name in outcomes.keys() - visited:
        _skip(outcomes[name], pace, finished, interrupted=interrupted)
    return Result(job.signature.command, list(outcomes.values()), interrupted)


def _require_readable(ssh_config: Path | None) -> None:
    if (
        ssh_config
        and str(ssh_config) != "none"
        and (ssh_config.is_dir() or not os.access(ssh_config, os.R_OK))
    ):
        raise InputError(Mistake(str(ssh_config), "is not a file that can be read", "check --ssh-config"))


def _room(pace: Pace, finished: Sequence[bool]) -> int:
    """How many hosts may be under way now."""
    room = pace.parallel
    if pace.canary:
        if any(finished[: pace.canary]):
            return 0
        if len(finished) < pace.canary:
            room = min(room, pace.canary - len(finished))
    if pace.max_fail is not None:
        # Every host under way may fail too, and the limit is a promise.
        room = min(room, pace.max_fail - sum(finished))
    return room


def _skip(outcome: Outcome, pace: Pace, finished: Sequence[bool], *, interrupted: bool) -> None:
    if interrupted:
        cause = "interrupted before its turn"
    elif any(finished[: pace.canary]):
        cause = "held back, since a canary failed"
    else:
        cause = f"held back by --max-fail {pace.max_fail}"
    outcome.marks.add("skipped")
    outcome.add(Finding("ssh", "note", cause))


def _visit(
    job: Job,
    host: Host,
    scripts: Mapping[str, str],
    connector: Connector,
    deadline: Deadline,
    outcome: Outcome,
) -> None:
    visit = None
    with deadline:
        try:
            shell = connector.open(host.endpoint, deadline)
            outcome.route = shell.route
            visit = Visit(job, host, scripts, Dialogue(shell), deadline, outcome)
            enter_account(visit)
            OPERATIONS[job.signature.command](visit)
        except Failed as failure:
            outcome.add(*failure.findings)
        except Unreachable as error:
            outcome.marks.add("unreachable")
            outcome.add(_why_unreachable(error, deadline, has_shell=visit is not None))
        except Exception as error:  # one host, whatever it replies, must not end the work on the others
            message = f"fleet could not make sense of this host: {type(error).__name__}: {str(error)[:200]}"
            outcome.add(Finding("ssh", "error", message, "this is a fault in fleet; please report it"))


def _why_unreachable(error: Unreachable, deadline: Deadline, *, has_shell: bool) -> Finding:
    if deadline.passed:
        stage = "the host did not finish its work" if has_shell else "no shell on the host"
        hint = "see whether plain ssh gets through; for a slow host, raise --timeout"
        return Finding("ssh", "error", f"{stage} within {deadline.seconds:g} s", hint)
    if deadline.closed:
        return Finding("ssh", "error", "interrupted")
    return Finding("ssh", "error", error.message, error.hint)
