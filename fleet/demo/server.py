"""A small SSH server on loopback that takes one key, and runs its commands in a temporary home."""

import io
import os
import socket
import subprocess
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress

import paramiko
from paramiko.common import (
    AUTH_FAILED,
    AUTH_SUCCESSFUL,
    OPEN_FAILED_ADMINISTRATIVELY_PROHIBITED,
    OPEN_SUCCEEDED,
)


class Server(paramiko.ServerInterface):
    def __init__(self, client_key: paramiko.PKey, environment: Mapping[str, str]) -> None:
        self.host_key = paramiko.ECDSAKey.generate()
        self._client_key = client_key
        self._environment = environment
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._transports: list[paramiko.Transport] = []
        self.port: int = self._listener.getsockname()[1]
        _in_background(self._accept)

    def close(self) -> None:
        with suppress(OSError):
            self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()
        for transport in self._transports:
            transport.close()

    def get_allowed_auths(self, username: str) -> str:
        return "publickey"

    def check_auth_publickey(self, username: str, key: paramiko.PKey) -> int:
        return AUTH_SUCCESSFUL if key == self._client_key else AUTH_FAILED

    def check_channel_request(self, kind: str, chanid: int) -> int:
        return OPEN_SUCCEEDED if kind == "session" else OPEN_FAILED_ADMINISTRATIVELY_PROHIBITED

    def check_channel_exec_request(self, channel: paramiko.Channel, command: bytes) -> bool:
        _in_background(lambda: self._run(channel, command))
        return True

    def _accept(self) -> None:
        while True:
            connection, _ = self._listener.accept()
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            transport = paramiko.Transport(connection)
            self._transports.append(transport)
            transport.add_server_key(self.host_key)
            transport.start_server(threading.Event(), self)

    def _run(self, channel: paramiko.Channel, command: bytes) -> None:
        reading, writing = os.pipe()
        with (
            io.FileIO(reading) as stdin,
            subprocess.Popen(
                ["/bin/sh", "-c", command],
                stdin=stdin,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                env=self._environment,
                cwd=self._environment["HOME"],
                bufsize=0,
                start_new_session=True,
            ) as process,
        ):
            _in_background(lambda: _feed(channel, writing))
            while process.stdout and (data := process.stdout.read(65536)):
                channel.sendall(data)
        channel.close()


def _feed(channel: paramiko.Channel, descriptor: int) -> None:
    with io.BufferedWriter(io.FileIO(descriptor, "w")) as stdin:
        while data := channel.recv(65536):
            stdin.write(data)
            stdin.flush()


def _in_background(work: Callable[[], None]) -> None:
    def run() -> None:
        with suppress(OSError, EOFError):  # the other side has gone, which is how all of this ends
            work()

    threading.Thread(target=run, daemon=True).start()
