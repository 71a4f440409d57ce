"""Open shells through Fabric, in logins of their own or in shared ones.

Paramiko takes a round trip or two to import, so the modules that need it are imported after the first dial.
"""

import time
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from fleet.inventory.model import Endpoint
from fleet.ssh.background import in_background
from fleet.ssh.config import HostConfig, NeedsOpenSSH, resolve
from fleet.ssh.deadline import Deadline
from fleet.ssh.fabric.dial import dial
from fleet.ssh.fabric.host_keys import KnownHost
from fleet.ssh.fabric.identities import Identities
from fleet.ssh.fabric.keywords import Keywords
from fleet.ssh.options import ConnectOptions
from fleet.ssh.prompts import Prompts
from fleet.ssh.shared_logins import SharedLogins
from fleet.ssh.shell import Unreachable
from fleet.ssh.streams import Shell

if TYPE_CHECKING:
    from fleet.ssh.fabric.channels import ChannelStreams

# Under `MaxSessions 1`, sshd refuses a session until it has seen the one before it end.
_PAUSES_AFTER_REFUSAL = (0.05, 0.2, 1, 0)


class FabricTransport:
    def __init__(
        self, options: ConnectOptions, prompts: Prompts, keywords: Keywords, on_login: Callable[[], None]
    ) -> None:
        """`on_login` is called whenever a login has only the network left to wait for."""
        self._keywords = keywords
        self._options = options
        self._prompts = prompts
        self._on_login = on_login
        self._identities = Identities()
        self.logins = SharedLogins(self._log_in_to_share, lambda connection: connection.is_connected)

    def open(self, config: HostConfig, deadline: Deadline, *, shares_login: bool) -> Shell:
        streams = self._session_in_shared_login(config, deadline) if shares_login else None
        streams = streams or _session(self._log_in(config, deadline), config)
        route = f"fabric, through {config['ProxyJump']}" if config.jump else "fabric"
        return Shell(route, streams, deadline)

    def close(self) -> None:
        self.logins.close()
        self._identities.close()

    def _session_in_shared_login(self, config: HostConfig, deadline: Deadline) -> "ChannelStreams | None":
        """None if sshd has no room for one. The host then logs in by itself, as it would with ssh."""
        for pause in _PAUSES_AFTER_REFUSAL:
            connection = self.logins.to_machine(config.endpoint, deadline)
            with suppress(Unreachable):
                return _session(connection, config)
            time.sleep(pause)
        return None

    def _log_in(self, config: HostConfig, deadline: Deadline) -> Any:
        # All that can hand the host to ssh untried comes before the dial.
        offer = self._identities.offer(config)
        has_password = self._options.password is not None and config.allows("password")
        if offer.left_out and not offer.keys and not has_password:
            raise NeedsOpenSSH(offer.left_out[0])
        known = KnownHost(config, deadline)
        if jump := config.jump:
            through = self.logins.to_jump_host(jump, deadline).transport
        else:
            dialling = in_background(lambda: dial(config, deadline))
        from fleet.ssh.fabric.channels import drop, tunnel
        from fleet.ssh.fabric.login import Login

        link = tunnel(through, jump.address, config) if jump else dialling.result()
        deadline.closes(lambda: drop(link))
        try:
            return Login(config, offer, known, self._options, self._prompts, self._on_login).connect(link)
        except Exception:
            drop(link)
            raise

    def _log_in_to_share(self, endpoint: Endpoint, lifetime: Deadline) -> Any:
        config = resolve(endpoint, self._options.config_file, lifetime)
        self._keywords.require_supported(config, lifetime)
        return self._log_in(config, lifetime)


def _session(connection: Any, config: HostConfig) -> "ChannelStreams":
    from fleet.ssh.fabric.channels import ChannelStreams

    return ChannelStreams(connection, config.place)
