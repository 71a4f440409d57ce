"""A small SSH server on loopback that takes one key, and runs its commands in a temporary home."""

import socket
import subprocess
import threading
from collections.abc import Mapping
from contextlib import suppress

import paramiko
from paramiko.common import (
    AUTH_FAILED,
    AUTH_SUCCESSFUL,
    OPEN_FAILED_ADMINISTRATIVELY_PROHIBITED,
    OPEN_SUCCEEDED,
)

from fleet.ssh.background import in_background


class Server(paramiko.ServerInterface):
    """Its threads end with an error that nobody reads, when the other side has gone."""

    def __init__(self, client_key: paramiko.PKey, environment: Mapping[str, str]) -> None:
        self.host_key = paramiko.ECDSAKey.generate()
        self._client_key = client_key
        self._environment = environment
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._transports: list[paramiko.Transport] = []
        self.port: int = self._listener.getsockname()[1]
        in_background(self._accept)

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
        in_background(lambda: self._run(channel, command))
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
        ours, its = socket.socketpair()
        with its:
            process = subprocess.Popen(
                ["/bin/sh", "-c", command],
                stdin=its.fileno(),
                stdout=its.fileno(),
                stderr=subprocess.DEVNULL,
                env=self._environment,
                cwd=self._environment["HOME"],
                start_new_session=True,
            )
        with process, ours, channel:
            in_background(lambda: _carry(channel, ours))
            _carry(ours, channel)


def _carry(source: socket.socket | paramiko.Channel, target: socket.socket | paramiko.Channel) -> None:
    while data := source.recv(65536):
        target.sendall(data)
    target.shutdown(socket.SHUT_WR)
