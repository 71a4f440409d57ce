"""A time limit for one host, which ends blocked calls by closing what they wait on."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager


class Deadline:
    """Runs from entering its `with` block; leaving the block closes everything that was registered."""

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        self.expired = False
        self.closed = False
        self._lock = threading.Lock()
        self._closers: list[Callable[[], object]] = []
        self._ends_at = 0.0
        self._timer: threading.Timer | None = None

    def __enter__(self) -> "Deadline":
        self._start(self.seconds)
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def remaining(self) -> float:
        return max(0.0, self._ends_at - time.monotonic())

    def closes(self, closer: Callable[[], object]) -> None:
        """Call `closer` when the time is up or the work is over; at once, if it already is."""
        with self._lock:
            if not self.closed:
                self._closers.append(closer)
                return
        closer()

    @contextmanager
    def own_time(self, seconds: float) -> Iterator[None]:
        """Give a prompt or an install a limit of its own, while the host's clock stands still."""
        saved = self.remaining
        self._start(seconds)
        try:
            yield
        finally:
            self._start(saved)

    def stop_clock(self) -> None:
        """Keep what was registered open until `close`, however long that takes."""
        with self._lock:
            if self._timer:
                self._timer.cancel()

    def close(self) -> None:
        with self._lock:
            self.closed = True
            closers, self._closers = self._closers, []
        self.stop_clock()
        for closer in reversed(closers):
            closer()

    def _start(self, seconds: float) -> None:
        with self._lock:
            if self.closed:
                return
            if self._timer:
                self._timer.cancel()
            self._ends_at = time.monotonic() + seconds
            self._timer = threading.Timer(seconds, self._expire)
            self._timer.daemon = True
            self._timer.start()

    def _expire(self) -> None:
        self.expired = True
        self.close()
