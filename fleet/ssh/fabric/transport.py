"""Open shells through Fabric, with one shared login per jump host.

Paramiko takes a round trip or two to import, so the modules that need it are imported after the first dial.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from fleet.inventory.model import Endpoint
from fleet.ssh.background import in_background
from fleet.ssh.config import HostConfig, NeedsOpenSSH, resolve
from fleet.ssh.deadline import Deadline
from fleet.ssh.fabric.dial import dial
from fleet.ssh.fabric.host_keys import KnownHost
from fleet.ssh.fabric.identities import Identities
from fleet.ssh.fabric.keywords import Keywords
from fleet.ssh.jump_logins import JumpLogins
from fleet.ssh.options import ConnectOptions
from fleet.ssh.prompts import Prompts
from fleet.ssh.shell import Shell
from fleet.ssh.streams import StreamShell

if TYPE_CHECKING:
    import paramiko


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
        self._jump_logins = JumpLogins(self._log_in_to_jump_host, lambda transport: transport.is_active())

    def open(self, config: HostConfig, deadline: Deadline) -> Shell:
        connection = self._log_in(config, deadline)
        from fleet.ssh.fabric.channels import ChannelStreams

        route = f"fabric, through {config['ProxyJump']}" if config["ProxyJump"] else "fabric"
        shell = StreamShell(route, ChannelStreams(connection, config.place))
        deadline.closes(shell.close)
        return shell

    def close(self) -> None:
        self._jump_logins.close()
        self._identities.close()

    def _log_in(self, config: HostConfig, deadline: Deadline) -> Any:
        # All that can hand the host to ssh untried comes before the dial.
        offer = self._identities.offer(config)
        has_password = self._options.password is not None and config.allows("password")
        if offer.left_out and not offer.keys and not has_password:
            raise NeedsOpenSSH(offer.left_out[0])
        known = KnownHost(config, deadline)
        if jump := config.jump:
            through = self._jump_logins.connection_to(jump, deadline)
        else:
            dialling = in_background(lambda: dial(config, deadline))
        from fleet.ssh.fabric.channels import drop, tunnel
        from fleet.ssh.fabric.login import Login

        self._on_login()
        link = tunnel(through, jump.address, config) if jump else dialling.result()
        deadline.closes(lambda: drop(link))
        try:
            return Login(config, offer, known, self._options, self._prompts).connect(link)
        except Exception:
            drop(link)
            raise

    def _log_in_to_jump_host(self, jump: Endpoint, lifetime: Deadline) -> "paramiko.Transport":
        config = resolve(jump, self._options.config_file, lifetime)
        self._keywords.require_supported(config, lifetime)
        transport: paramiko.Transport = self._log_in(config, lifetime).transport
        return transport
