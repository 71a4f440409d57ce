"""An SSH agent. Paramiko's own client knows no IdentityAgent and no threads, and needs its slow import."""

import socket
import threading
from collections.abc import Iterator
from contextlib import suppress

from fleet.ssh.process import hang_up

_LIST_KEYS, _KEYS = b"\x0b", b"\x0c"


class Agent:
    """One connection for all hosts."""

    def __init__(self, path: str) -> None:
        self._turn = threading.Lock()
        self._socket = socket.socket(socket.AF_UNIX)
        self.public_keys: list[bytes] = []
        # Like ssh, do without an agent that is gone.
        with suppress(OSError):
            self._socket.connect(path)
            if (reply := self.ask(_LIST_KEYS)).startswith(_KEYS):
                self.public_keys = list(strings_in(reply[5:]))[::2]  # after their number, each with a comment

    def ask(self, request: bytes) -> bytes:
        with self._turn:
            self._socket.sendall(len(request).to_bytes(4) + request)
            return self._read(int.from_bytes(self._read(4)))

    def close(self) -> None:
        hang_up(self._socket)

    def _read(self, length: int) -> bytes:
        if len(data := self._socket.recv(length, socket.MSG_WAITALL)) < length:
            raise ConnectionError("the SSH agent hung up")
        return data


def strings_in(data: bytes) -> Iterator[bytes]:
    """In SSH's encoding, each has its length in front."""
    end = 0
    while end < len(data):
        start = end + 4
        end = start + int.from_bytes(data[end:start])
        yield data[start:end]
