"""What an open Fabric connection carries: a shell, or tunnels to the hosts behind it."""

import socket
import threading
from typing import Any

import paramiko

from fleet.ssh import failures
from fleet.ssh.background import in_background
from fleet.ssh.config import HostConfig
from fleet.ssh.process import hang_up
from fleet.ssh.shell import REMOTE_COMMAND, Unreachable
from fleet.ssh.streams import LAST_WORDS_SECONDS, PIECE


class Tunnel:
    """A jump host's channel, as the socket of a host behind it.

    Paramiko lets a close overtake data that another thread is sending. sshd then ends the whole connection,
    with the tunnels of all other hosts, so here the two take turns.
    """

    def __init__(self, channel: paramiko.Channel) -> None:
        self._channel = channel
        self._turn = threading.Lock()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._channel, name)

    def send(self, data: bytes) -> int:
        with self._turn:
            return self._channel.send(data)

    def close(self) -> None:
        with self._turn:
            self._channel.close()


Link = socket.socket | Tunnel


def tunnel(transport: paramiko.Transport, jump: str, config: HostConfig) -> Tunnel:
    target = config["HostName"], config.port
    try:
        return Tunnel(transport.open_channel("direct-tcpip", target, ("", 0), timeout=config.connect_seconds))
    except (paramiko.SSHException, EOFError, OSError) as error:
        if not transport.is_active():
            raise failures.lost_connection(f"the jump host {jump}") from error
        cause = error.text if isinstance(error, paramiko.ChannelException) else str(error)
        raise failures.no_tunnel(jump, config.place, cause) from error


class ChannelStreams:
    def __init__(self, connection: Any, place: str) -> None:
        """Start `REMOTE_COMMAND` on an open `fabric.Connection`."""
        self._place = place
        try:
            self._channel: paramiko.Channel = connection.create_session()
            self._channel.exec_command(REMOTE_COMMAND)
        except (paramiko.SSHException, EOFError, OSError) as error:
            if not connection.is_connected:
                raise failures.lost_connection(place) from error
            raise failures.no_session(place) from error

    def write(self, data: bytes) -> None:
        # `sendall` copies all that is left after each packet.
        for start in range(0, len(data), PIECE):
            self._channel.sendall(data[start : start + PIECE])

    def read(self) -> bytes:
        return self._channel.recv(PIECE)

    def read_errors(self) -> bytes:
        return self._channel.recv_stderr(PIECE)

    def explain_end(self, said: str) -> Unreachable:
        self._channel.status_event.wait(LAST_WORDS_SECONDS)
        if self._channel.eof_received:
            return failures.shell_ended(self._channel.exit_status, said)
        return failures.lost_connection(self._place)

    def close(self) -> None:
        in_background(self._channel.close)  # it writes to the host, which may be frozen


def drop(link: Link) -> None:
    """Paramiko's thread then meets the end of its input, and closes all that it carried."""
    if isinstance(link, socket.socket):
        hang_up(link)
    else:
        in_background(link.close)  # it writes to the jump host, which may be frozen
