"""Where the hosts of a run wait for one another. A host's clock stands still while it waits."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from threading import Semaphore

from fleet.inventory.model import Host, SharedHome
from fleet.ssh.deadline import Deadline

_HOSTS_WITH_LARGE_FILES = 2
_LONGEST_WAIT_SECONDS = 3600


class Semaphores:
    def __init__(self) -> None:
        self._large_files = Semaphore(_HOSTS_WITH_LARGE_FILES)
        self._homes: dict[SharedHome, Semaphore] = {}
        self._homes_done: set[SharedHome] = set()

    def with_large_files(self, deadline: Deadline) -> AbstractContextManager[None]:
        """Merging takes many times a file's size in memory, so few hosts do that at a time."""
        return _holding(self._large_files, deadline)

    @contextmanager
    def first_alone(self, host: Host, deadline: Deadline) -> Iterator[None]:
        """Members of a shared home would all make one change, so one goes first and the others find it made.

        It waits only after the login, so that a member which is off keeps nobody waiting.
        """
        if home := host.shared_home:
            with _holding(self._homes.setdefault(home, Semaphore()), deadline):
                if home not in self._homes_done:
                    yield
                    self._homes_done.add(home)
                    return
        yield


@contextmanager
def _holding(semaphore: Semaphore, deadline: Deadline) -> Iterator[None]:
    with deadline.own_time(_LONGEST_WAIT_SECONDS):
        semaphore.acquire()
    try:
        yield
    finally:
        semaphore.release()
