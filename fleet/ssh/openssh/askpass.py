"""Receive the questions of the ssh program."""

import os
import secrets
import socket
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from fleet.ssh.background import in_background


class Askpass:
    """Listens on a socket, so that no secret passes through a file, argument or variable."""

    def __init__(self, address: Path) -> None:
        self._address = str(address)
        self._listener = socket.create_server(self._address, family=socket.AF_UNIX)
        self._answerers: dict[str, Callable[[str], str]] = {}
        self._closed = False
        in_background(self._accept)

    def environment(self, answer: Callable[[str], str]) -> dict[str, str]:
        """For an ssh whose questions go to `answer`."""
        login = secrets.token_hex(16)
        self._answerers[login] = answer
        return os.environ | {
            "SSH_ASKPASS": str(Path(__file__).with_name("askpass.sh")),
            "SSH_ASKPASS_REQUIRE": "force",
            "FLEET_ASKPASS_PYTHON": sys.executable,
            "FLEET_ASKPASS_SOCKET": self._address,
            "FLEET_ASKPASS_LOGIN": login,
        }

    def close(self) -> None:
        self._closed = True
        with suppress(OSError), socket.socket(socket.AF_UNIX) as knock:
            knock.connect(self._address)  # the portable way to wake `accept`

    def _accept(self) -> None:
        with self._listener:
            while not self._closed:
                in_background(partial(self._answer, self._listener.accept()[0]))

    def _answer(self, client: socket.socket) -> None:
        with client, client.makefile("rb") as request:
            login, _, question = request.read().decode(errors="replace").partition("\n")
            if answer := self._answerers.get(login):
                client.sendall(os.fsencode(answer(question) + "\n"))
