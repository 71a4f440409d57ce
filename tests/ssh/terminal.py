"""Run the real command on a terminal, and type into it."""

import os
import subprocess
import termios
import threading
from contextlib import contextmanager, suppress

from tests.support.command import FLEET
from tests.support.needs import need_program
from tests.support.servers import wait_until


class Terminal:
    def __init__(self, process, keyboard):
        self._process, self._keyboard = process, keyboard
        self._shown = b""
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    @property
    def shown(self):
        return self._shown.decode(errors="replace")

    @property
    def echoes(self):
        return bool(termios.tcgetattr(self._keyboard)[3] & termios.ECHO)

    def answer(self, prompt, keys):
        wait_until(lambda: prompt in self.shown or not self._reader.is_alive(), prompt)
        assert prompt in self.shown
        os.write(self._keyboard, keys.encode())

    def exit_code(self):
        code = self._process.wait(60)
        self._reader.join()
        assert "Traceback" not in self.shown
        return code

    def _read(self):
        with suppress(OSError):
            while piece := os.read(self._keyboard, 65536):
                self._shown += piece


@contextmanager
def on_terminal(lab, *arguments):
    keyboard, screen = os.openpty()
    process = subprocess.Popen(
        [need_program("setsid"), "--ctty", FLEET, *lab.arguments(*arguments)],
        stdin=screen,
        stdout=screen,
        stderr=screen,
        cwd=os.environ["HOME"],
        env=os.environ | {"TERM": "xterm", "COLUMNS": "200"},
    )
    os.close(screen)
    try:
        yield Terminal(process, keyboard)
    finally:
        process.kill()
        process.wait()
        os.close(keyboard)
