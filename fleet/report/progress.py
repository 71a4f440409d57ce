"""A progress bar on stderr, where that is a terminal."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from fleet.host.outcome import Outcome
from fleet.report.text import inert

if TYPE_CHECKING:
    import rich.progress


class Progress:
    def __init__(self, command: str, names: list[str], *, wanted: bool) -> None:
        self._command = command
        self._left = dict.fromkeys(names)
        self._lock = threading.Lock()
        self._active = False
        self._bar = _bar() if wanted and sys.stderr.isatty() else None
        if self._bar:
            self._task = self._bar.add_task(self._description(), total=len(names))

    def __enter__(self) -> "Progress":
        self._set_active(True)
        return self

    def __exit__(self, *_: object) -> None:
        self._set_active(False)

    def host_done(self, outcome: Outcome) -> None:
        del self._left[outcome.name]
        if self._bar:
            self._bar.update(self._task, advance=1, description=self._description())

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Leave the terminal to a prompt."""
        if self._bar:
            self._bar.stop()
        try:
            yield
        finally:
            with self._lock:
                if self._bar and self._active:
                    self._bar.start()

    def _set_active(self, active: bool) -> None:
        with self._lock:
            self._active = active
            if self._bar:
                (self._bar.start if active else self._bar.stop)()

    def _description(self) -> str:
        waiting_for = f": waiting for {', '.join(self._left)}" if 0 < len(self._left) <= 3 else ""
        return inert(self._command + waiting_for)


def _bar() -> "rich.progress.Progress":
    # Only a terminal pays for this import.
    from rich import console, progress

    return progress.Progress(
        progress.SpinnerColumn(),
        progress.BarColumn(bar_width=20),
        progress.MofNCompleteColumn(),
        progress.TextColumn("{task.description}", markup=False),
        console=console.Console(stderr=True),
        transient=True,
        redirect_stdout=False,
        redirect_stderr=False,
    )
