"""Work that hosts' threads hand to the main thread, since only there can Ctrl-C end a prompt."""

from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from queue import SimpleQueue
from typing import Any

from fleet.ssh.shell import Unreachable


class Inbox:
    def __init__(self) -> None:
        self._queue: SimpleQueue[tuple[Future[Any], Callable[[str], Any], str]] = SimpleQueue()
        self._closed: Future[Any] = Future()

    def post(self, work: Callable[[str], Any], text: str) -> Future[Any]:
        answer: Future[Any] = Future()
        self._queue.put((answer, work, text))
        return answer

    def relay(self, prompt: Callable[[str], Any] | None) -> Callable[[str], Any] | None:
        if prompt is None:
            return None

        def ask(question: str) -> Any:
            answer = self.post(prompt, question)
            if answer not in wait([answer, self._closed], return_when=FIRST_COMPLETED).done:
                raise Unreachable("interrupted")
            return answer.result()

        return ask

    def serve_one(self) -> None:
        answer, work, text = self._queue.get()
        answer.set_result(work(text))

    def close(self) -> None:
        self._closed.set_result(None)
