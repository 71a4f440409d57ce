"""Members of a shared home would all make the same change, so one goes first and the others find it made."""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import Lock

from fleet.inventory.model import Host
from fleet.ssh.deadline import Deadline

_LONGEST_WAIT_SECONDS = 3600


class Turns:
    def __init__(self) -> None:
        self._locks: dict[str, Lock] = {}
        self._done: set[str] = set()

    @contextmanager
    def first_alone(self, host: Host, deadline: Deadline) -> Iterator[None]:
        """Taken after the login, so that a member which is off keeps nobody waiting."""
        if host.shared_home:
            name = host.shared_home.name
            lock = self._locks.setdefault(name, Lock())
            with deadline.own_time(_LONGEST_WAIT_SECONDS):
                lock.acquire()
            try:
                if name not in self._done:
                    yield
                    self._done.add(name)
                    return
            finally:
                lock.release()
        yield
