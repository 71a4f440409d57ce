"""Run a program on a terminal of its own, type at it, and read its screen."""

import codecs
import fcntl
import os
import select
import signal
import struct
import subprocess
import termios
import time
from contextlib import suppress

import pyte

from tests.support.command import FLEET
from tests.support.needs import need_program


class Terminal:
    def __init__(self, command, columns=240, rows=50, **popen_options):
        self.transcript = ""
        self.screen = pyte.Screen(columns, rows)
        self._stream = pyte.Stream(self.screen)
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")
        self._master, slave = os.openpty()
        fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("HHHH", rows, columns, 0, 0))
        self._process = subprocess.Popen(
            [need_program("setsid"), "--ctty", *map(str, command)],
            stdin=slave,
            stdout=slave,
            stderr=slave,
            **popen_options,
        )
        os.close(slave)

    @classmethod
    def running_fleet(cls, arguments, **variables):
        return cls([FLEET, *arguments], env=os.environ | {"TERM": "xterm-256color"} | variables)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if self._process.poll() is None:
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()
        os.close(self._master)

    @property
    def rows(self):
        lines = (self.screen.buffer[y] for y in range(self.screen.lines))
        return ["".join(line[x].data for x in range(self.screen.columns)).rstrip() for line in lines]

    @property
    def echoes(self):
        return bool(termios.tcgetattr(self._master)[3] & termios.ECHO)

    def answer(self, prompt, keys):
        self.wait_for(prompt)
        os.write(self._master, keys.encode())

    def wait_for(self, text):
        """The number of the first row that shows it."""
        self.wait_until(lambda: any(text in row for row in self.rows), repr(text))
        return next(number for number, row in enumerate(self.rows) if text in row)

    def wait_until(self, condition, what):
        assert self.comes_true(condition, 120), f"no {what} on this screen:\n" + "\n".join(self.rows).rstrip()
        return condition()

    def shows(self, text, within=120):
        return self.comes_true(lambda: any(text in row for row in self.rows), within)

    def comes_true(self, condition, seconds):
        give_up = time.monotonic() + seconds
        while not condition():
            if time.monotonic() > give_up or not self._read():
                return False
        return True

    def finish(self):
        while self._read():
            pass
        assert "Traceback" not in self.transcript, self.transcript
        return self._process.wait()

    def _read(self):
        if not select.select([self._master], [], [], 0.2)[0]:
            return self._process.poll() is None
        with suppress(OSError):  # how Linux says that the other side has closed
            data = os.read(self._master, 65536)
            text = self._decoder.decode(data)
            self.transcript += text
            self._stream.feed(text)
            return bool(data)
        return False
