"""One login for all hosts behind a jump host, and one for all accounts of a machine.

Servers block an address that tries often, and a login may cost the user a touch or a code.
"""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Generic, Literal, TypeVar

from fleet.inventory.model import Endpoint
from fleet.ssh.background import PATIENT_SECONDS, await_result, give_up_if_over, in_background
from fleet.ssh.config import NeedsOpenSSH
from fleet.ssh.deadline import Deadline
from fleet.ssh.shell import Unreachable

Connection = TypeVar("Connection")
Role = Literal["jump host", "machine"]


@dataclass
class _Login(Generic[Connection]):
    lifetime: Deadline
    connection: Future[Connection]


class SharedLogins(Generic[Connection]):
    def __init__(
        self, log_in: Callable[[Endpoint, Deadline], Connection], is_open: Callable[[Connection], bool]
    ) -> None:
        self._log_in = log_in
        self._is_open = is_open
        self._lock = threading.Lock()
        self._logins: dict[tuple[Role, Endpoint], _Login[Connection]] = {}

    def to_jump_host(self, jump: Endpoint, deadline: Deadline) -> Connection:
        try:
            return self._connection("jump host", jump, deadline)
        except Unreachable as error:
            raise Unreachable(f"jump host {jump.address}: {error.message}", error.hint) from error
        except NeedsOpenSSH as reason:
            raise NeedsOpenSSH(f"jump host {jump.address}: {reason}") from reason

    def to_machine(self, endpoint: Endpoint, deadline: Deadline) -> Connection:
        return self._connection("machine", endpoint, deadline)

    def log_out(self, machine: Endpoint) -> None:
        with self._lock:
            if login := self._logins.pop(("machine", machine), None):
                login.lifetime.close()

    def close(self) -> None:
        with self._lock:
            for login in self._logins.values():
                login.lifetime.close()

    def _connection(self, role: Role, endpoint: Endpoint, deadline: Deadline) -> Connection:
        """A login that failed is not tried again; one that worked and was lost is."""
        with self._lock:
            give_up_if_over(deadline)
            login = self._logins.get((role, endpoint))
            if login and self._was_lost(login.connection):
                login.lifetime.close()
                login = None
            if not login:
                login = self._logins[role, endpoint] = self._start(endpoint, deadline.seconds)
        with deadline.own_time(PATIENT_SECONDS):
            return await_result(login.connection, deadline)

    def _was_lost(self, connection: Future[Connection]) -> bool:
        return connection.done() and not connection.exception() and not self._is_open(connection.result())

    def _start(self, endpoint: Endpoint, seconds: float) -> _Login[Connection]:
        # The login outlives the host that needed it first, so it has a deadline of its own.
        lifetime = Deadline(seconds).__enter__()

        def log_in() -> Connection:
            try:
                return await_result(in_background(lambda: self._log_in(endpoint, lifetime)), lifetime)
            finally:
                lifetime.stop_clock()

        return _Login(lifetime, in_background(log_in))
