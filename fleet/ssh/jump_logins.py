"""One login to each jump host, shared by all hosts behind it: servers block an address that tries often."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Generic, TypeVar

from fleet.inventory.model import Endpoint
from fleet.ssh.background import PATIENT_SECONDS, await_result, give_up_if_over, in_background
from fleet.ssh.config import NeedsOpenSSH
from fleet.ssh.deadline import Deadline
from fleet.ssh.shell import Unreachable

Connection = TypeVar("Connection")


@dataclass
class _Login(Generic[Connection]):
    lifetime: Deadline
    connection: Future[Connection]


class JumpLogins(Generic[Connection]):
    def __init__(
        self, log_in: Callable[[Endpoint, Deadline], Connection], is_open: Callable[[Connection], bool]
    ) -> None:
        self._log_in = log_in
        self._is_open = is_open
        self._lock = threading.Lock()
        self._logins: dict[Endpoint, _Login[Connection]] = {}

    def connection_to(self, jump: Endpoint, deadline: Deadline) -> Connection:
        """A login that failed is not tried again; one that worked and was lost is."""
        with self._lock:
            give_up_if_over(deadline)
            login = self._logins.get(jump)
            if login and self._was_lost(login.connection):
                login.lifetime.close()
                login = None
            if not login:
                login = self._logins[jump] = self._start(jump, deadline.seconds)
        try:
            with deadline.own_time(PATIENT_SECONDS):
                return await_result(login.connection, deadline)
        except Unreachable as error:
            raise Unreachable(f"jump host {jump.address}: {error.message}", error.hint) from error
        except NeedsOpenSSH as reason:
            raise NeedsOpenSSH(f"jump host {jump.address}: {reason}") from reason

    def close(self) -> None:
        with self._lock:
            for login in self._logins.values():
                login.lifetime.close()

    def _was_lost(self, connection: Future[Connection]) -> bool:
        return connection.done() and not connection.exception() and not self._is_open(connection.result())

    def _start(self, jump: Endpoint, seconds: float) -> _Login[Connection]:
        # The login outlives the host that needed it first, so it has a deadline of its own.
        lifetime = Deadline(seconds).__enter__()

        def log_in() -> Connection:
            try:
                return await_result(in_background(lambda: self._log_in(jump, lifetime)), lifetime)
            finally:
                lifetime.stop_clock()

        return _Login(lifetime, in_background(log_in))
