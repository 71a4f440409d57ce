"""The streams of a program on this machine; with `sh` as the program, the local transport."""

import shlex
import socket
import subprocess
from collections.abc import Mapping, Sequence
from concurrent.futures import wait
from contextlib import ExitStack, suppress

from fleet.ssh import failures
from fleet.ssh.background import in_background
from fleet.ssh.deadline import Deadline
from fleet.ssh.programs import starting
from fleet.ssh.shell import REMOTE_COMMAND, Unreachable
from fleet.ssh.streams import LAST_WORDS_SECONDS, PIECE, Shell


class ProcessStreams:
    def __init__(self, command: Sequence[str], environment: Mapping[str, str] | None = None) -> None:
        # Sockets, not pipes: shutting one down wakes the threads that wait on it, and two do for three.
        with starting(command[0]), ExitStack() as unless_started:
            self._talk, far_talk = map(unless_started.enter_context, socket.socketpair())
            self._errors, far_errors = map(unless_started.enter_context, socket.socketpair())
            with far_talk, far_errors:
                self.process = subprocess.Popen(
                    command,
                    stdin=far_talk.fileno(),
                    stdout=far_talk.fileno(),
                    stderr=far_errors.fileno(),
                    env=environment,
                    start_new_session=True,  # no terminal to prompt on, and Ctrl-C reaches only fleet
                )
            unless_started.pop_all()
        self._exited = in_background(self.process.wait)

    def write(self, data: bytes) -> None:
        self._talk.sendall(data)

    def read(self) -> bytes:
        return self._talk.recv(PIECE)

    def read_errors(self) -> bytes:
        return self._errors.recv(PIECE)

    def exit_status(self) -> int | None:
        wait([self._exited], LAST_WORDS_SECONDS)
        return self.process.returncode

    def explain_end(self, said: str) -> Unreachable:
        return failures.shell_ended(self.exit_status(), said)

    def close(self) -> None:
        hang_up(self._talk)
        hang_up(self._errors)


def hang_up(connection: socket.socket) -> None:
    with connection, suppress(OSError):
        connection.shutdown(socket.SHUT_RDWR)


def open_local(deadline: Deadline) -> Shell:
    """Like sshd, it ends the shell by closing its streams: a signal would also hit a package manager."""
    return Shell("local", ProcessStreams(shlex.split(REMOTE_COMMAND)), deadline)
