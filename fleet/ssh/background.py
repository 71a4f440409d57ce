"""Blocking calls that a deadline or Ctrl-C can walk away from."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

from fleet.ssh.deadline import Deadline
from fleet.ssh.shell import NoAnswer, Unreachable

T = TypeVar("T")

# For waiting on a person, or on work that has a deadline of its own.
PATIENT_SECONDS = 3600.0


def in_background(work: Callable[[], T]) -> Future[T]:
    """Run it in a daemon thread: unlike an executor's, it cannot keep the program from ending."""
    future: Future[T] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future


def await_result(future: Future[T], deadline: Deadline) -> T:
    woken = threading.Event()
    future.add_done_callback(lambda _: woken.set())
    deadline.closes(woken.set)
    woken.wait()
    give_up_if_over(deadline)
    return future.result()


def give_up_if_over(deadline: Deadline) -> None:
    if deadline.expired:
        raise NoAnswer(f"no login in {deadline.seconds:g} s", "a slow host needs a longer --timeout")
    if deadline.closed:
        raise Unreachable("interrupted")
