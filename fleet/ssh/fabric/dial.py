"""The TCP connection to a host. It is made, and greetings are exchanged on it, while Paramiko is imported."""

import socket
from contextlib import suppress
from typing import TYPE_CHECKING

from fleet.ssh import failures
from fleet.ssh.config import HostConfig
from fleet.ssh.deadline import Deadline
from fleet.ssh.process import hang_up

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer

CLIENT_VERSION = "SSH-2.0-fleet"
_GREETING = f"{CLIENT_VERSION}\r\n".encode()


class _Greeted(socket.socket):
    """It has carried our greeting already, so it drops Paramiko's."""

    def send(self, data: "ReadableBuffer", flags: int = 0, /) -> int:
        return len(_GREETING) if data == _GREETING else super().send(data, flags)


def dial(config: HostConfig, deadline: Deadline) -> socket.socket:
    """Only for a login that will follow: sshd blocks an address that connects and leaves."""
    try:
        plain = socket.create_connection((config["HostName"], config.port), config.connect_seconds)
    except (socket.gaierror, UnicodeError):
        raise failures.unknown_name(config["HostName"]) from None
    except TimeoutError:
        raise failures.no_answer(config.place, config.connect_seconds) from None
    except OSError as error:
        raise failures.no_connection(config.place, error.strerror or str(error)) from None
    link = _Greeted(fileno=plain.detach())
    deadline.closes(lambda: hang_up(link))
    with suppress(OSError):  # the login finds a dropped connection, and explains it
        link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        link.sendall(_GREETING)
    return link
