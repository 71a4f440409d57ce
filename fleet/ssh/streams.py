"""A running `sh` on a host, over any transport's streams. It can neither deadlock nor fill the memory."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import suppress
from typing import Protocol

from fleet.ssh.background import in_background
from fleet.ssh.deadline import Deadline
from fleet.ssh.shell import GREETING, Unreachable

PIECE = 64 * 1024
KEPT_COMPLAINT = 8 * 1024
READ_AHEAD = 256 * 1024
READ_AHEAD_WHILE_SENDING = 32 * 1024 * 1024
LAST_WORDS_SECONDS = 2


class Streams(Protocol):
    def write(self, data: bytes) -> None: ...

    def read(self) -> bytes:
        """The next piece of stdout; empty at its end."""

    def read_errors(self) -> bytes: ...

    def explain_end(self, said: str) -> Unreachable: ...

    def close(self) -> None:
        """Must not block, whatever the far side does."""


class Shell:
    def __init__(self, route: str, streams: Streams, deadline: Deadline, login_sign: bytes = b"") -> None:
        """Where the login is still under way, `login_sign` is what stderr says once it is done."""
        self.route = route  # which transport carries it and why, for -v
        self._login_sign = login_sign
        self._streams = streams
        self._changed = threading.Condition()
        self._output = bytearray()
        self.complaint = b""  # the end of its stderr so far
        self._sending = False
        self._closed = False
        self._end: Unreachable | None = None
        self._errors_drained = in_background(self._drain_errors)
        in_background(self._collect_output)
        deadline.closes(self.close)

    @property
    def logged_in(self) -> bool:
        return self._login_sign in self.complaint

    def send(self, data: bytes) -> None:
        with self._changed:
            if self._end:
                raise self._end
            self._sending = True
            self._changed.notify_all()
            sent = in_background(lambda: self._streams.write(data))
            sent.add_done_callback(self._wake)
            # After a failed write, the end of the output tells why.
            self._changed.wait_for(lambda: self._end or succeeded(sent))
            self._sending = False
            if self._end and not succeeded(sent):
                raise self._end

    def receive(self) -> bytes:
        """Wait for the next piece of its stdout. At its end, raise `Unreachable` with the cause."""
        with self._changed:
            self._changed.wait_for(lambda: self._output or self._end)
            if self._end and (self._closed or not self._output):
                raise self._end
            piece, self._output = bytes(self._output), bytearray()
            self._changed.notify_all()
            return piece

    def close(self) -> None:
        """End it and wake whoever waits in `send` or `receive`. Safe from any thread, and twice."""
        with self._changed:
            if self._closed:
                return
            self._closed = True
        self._finish(Unreachable("the connection was closed"))
        self._streams.close()

    def _collect_output(self) -> None:
        piece = read_or_end(self._streams.read)
        opening = b""
        while piece and self._keep(piece):
            opening += piece[: KEPT_COMPLAINT - len(opening)]
            piece = read_or_end(self._streams.read)
        if self._end:
            return
        wait([self._errors_drained], LAST_WORDS_SECONDS)
        # nologin and forced commands explain themselves on stdout.
        said = (b"" if GREETING.encode() in opening else opening + b"\n") + self.complaint
        try:
            self._finish(self._streams.explain_end(said.decode(errors="replace")))
        except OSError as error:
            self._finish(Unreachable(f"the connection ended: {error}"))

    def _keep(self, piece: bytes) -> bool:
        with self._changed:
            self._output += piece
            self._changed.notify_all()
            self._changed.wait_for(lambda: len(self._output) < READ_AHEAD or self._sending or self._end)
            if len(self._output) > READ_AHEAD_WHILE_SENDING:
                self._finish(Unreachable("the host floods its output", "check the account's login scripts"))
            return not self._end

    def _drain_errors(self) -> None:
        while piece := read_or_end(self._streams.read_errors):
            self.complaint = (self.complaint + piece)[-KEPT_COMPLAINT:]

    def _finish(self, cause: Unreachable) -> None:
        with self._changed:
            self._end = self._end or cause
            self._changed.notify_all()

    def _wake(self, _: object) -> None:
        with self._changed:
            self._changed.notify_all()


def succeeded(future: Future[None]) -> bool:
    return future.done() and not future.exception()


def read_or_end(read: Callable[[], bytes]) -> bytes:
    with suppress(OSError, EOFError):
        return read()
    return b""
