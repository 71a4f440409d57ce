"""Open shells through Fabric, with one shared login per jump host."""

import socket
from typing import Any

import paramiko

from fleet.inventory.model import Endpoint
from fleet.ssh import failures
from fleet.ssh.background import in_background
from fleet.ssh.config import HostConfig, resolve
from fleet.ssh.deadline import Deadline
from fleet.ssh.fabric.identities import Identities
from fleet.ssh.fabric.keywords import Keywords
from fleet.ssh.fabric.login import Link, Login
from fleet.ssh.jump_logins import JumpLogins
from fleet.ssh.options import ConnectOptions
from fleet.ssh.process import hang_up
from fleet.ssh.prompts import Prompts
from fleet.ssh.shell import REMOTE_COMMAND, Shell, Unreachable
from fleet.ssh.streams import LAST_WORDS_SECONDS, PIECE, StreamShell


class FabricTransport:
    def __init__(self, options: ConnectOptions, prompts: Prompts, keywords: Keywords) -> None:
        self._keywords = keywords
        self._options = options
        self._prompts = prompts
        self._identities = Identities()
        self._jump_logins = JumpLogins(self._log_in_to_jump_host, paramiko.Transport.is_active)

    def open(self, config: HostConfig, deadline: Deadline) -> Shell:
        connection, link = self._log_in(config, deadline)
        try:
            channel = connection.create_session()
            channel.exec_command(REMOTE_COMMAND)
        except (paramiko.SSHException, EOFError, OSError) as error:
            if not connection.is_connected:
                raise failures.lost_connection(config.place) from error
            raise failures.no_session(config.place) from error
        route = f"fabric, through {config['ProxyJump']}" if config["ProxyJump"] else "fabric"
        shell = StreamShell(route, ChannelStreams(channel, link, config.place))
        deadline.closes(shell.close)
        return shell

    def close(self) -> None:
        self._jump_logins.close()
        self._identities.close()

    def _log_in(self, config: HostConfig, deadline: Deadline) -> tuple[Any, Link]:
        login = Login(config, self._identities.offer(config), self._options, self._prompts, deadline)
        link = self._tunnel(jump, config, deadline) if (jump := config.jump) else dial(config)
        deadline.closes(lambda: drop(link))
        try:
            return login.connect(link), link
        except Exception:
            drop(link)
            raise

    def _tunnel(self, jump: Endpoint, config: HostConfig, deadline: Deadline) -> paramiko.Channel:
        transport = self._jump_logins.connection_to(jump, deadline)
        target = config["HostName"], config.port
        try:
            return transport.open_channel("direct-tcpip", target, ("", 0), timeout=config.connect_seconds)
        except (paramiko.SSHException, EOFError, OSError) as error:
            if not transport.is_active():
                raise failures.lost_connection(f"the jump host {jump.address}") from error
            cause = error.text if isinstance(error, paramiko.ChannelException) else str(error)
            raise failures.no_tunnel(jump.address, config.place, cause) from error

    def _log_in_to_jump_host(self, jump: Endpoint, lifetime: Deadline) -> paramiko.Transport:
        config = resolve(jump, self._options.config_file, lifetime)
        self._keywords.require_supported(config, lifetime)
        transport: paramiko.Transport = self._log_in(config, lifetime)[0].transport
        return transport


class ChannelStreams:
    def __init__(self, channel: paramiko.Channel, link: Link, place: str) -> None:
        self._channel = channel
        self._link = link
        self._place = place

    def write(self, data: bytes) -> None:
        # `sendall` copies all that is left after each packet.
        for start in range(0, len(data), PIECE):
            self._channel.sendall(data[start : start + PIECE])

    def read(self) -> bytes:
        return self._channel.recv(PIECE)

    def read_errors(self) -> bytes:
        return self._channel.recv_stderr(PIECE)

    def logged_in(self, said: str) -> bool:
        return True

    def explain_end(self, said: str) -> Unreachable:
        self._channel.status_event.wait(LAST_WORDS_SECONDS)
        if self._channel.eof_received:
            return failures.shell_ended(self._channel.exit_status, said)
        return failures.lost_connection(self._place)

    def close(self) -> None:
        drop(self._link)


def dial(config: HostConfig) -> socket.socket:
    try:
        link = socket.create_connection((config["HostName"], config.port), config.connect_seconds)
    except (socket.gaierror, UnicodeError):
        raise failures.unknown_name(config["HostName"]) from None
    except TimeoutError:
        raise failures.no_answer(config.place, config.connect_seconds) from None
    except OSError as error:
        raise failures.no_connection(config.place, error.strerror or str(error)) from None
    link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return link


def drop(link: Link) -> None:
    """Paramiko's thread then meets the end of its input, and closes all that it carried."""
    if isinstance(link, socket.socket):
        hang_up(link)
    else:
        in_background(link.close)  # it writes to the jump host, which may be frozen
