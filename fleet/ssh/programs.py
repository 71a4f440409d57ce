"""Start programs on this machine, a few at a time."""

import os
import signal
import subprocess
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from fleet.ssh.background import give_up_if_over
from fleet.ssh.deadline import Deadline
from fleet.ssh.shell import Unreachable

# Starting one takes seven descriptors, and macOS allows 256 in all.
_slots = threading.Semaphore(8)


@contextmanager
def starting(program: str) -> Iterator[None]:
    with _slots:
        try:
            yield
        except FileNotFoundError:
            hint = "install the OpenSSH client" if program.startswith("ssh") else ""
            raise Unreachable(f"{program} is not on this machine's PATH", hint) from None


def run_program(command: Sequence[str], deadline: Deadline) -> subprocess.CompletedProcess[str]:
    with starting(command[0]):
        give_up_if_over(deadline)
        with subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="surrogateescape",
            start_new_session=True,
        ) as process:
            deadline.closes(lambda: terminate(process))
            output, complaint = process.communicate()
    give_up_if_over(deadline)
    return subprocess.CompletedProcess(command, process.returncode, output, complaint)


def terminate(process: subprocess.Popen[str] | subprocess.Popen[bytes]) -> None:
    """End it with whatever it started, such as a ProxyCommand."""
    if process.returncode is None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGTERM)
