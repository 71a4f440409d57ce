"""Choose a host's transport, and open a shell through it. Each is imported when a host needs it."""

import threading
from collections.abc import Collection
from contextlib import ExitStack
from typing import TYPE_CHECKING

from fleet.inventory.model import Endpoint
from fleet.ssh.background import await_result, give_up_if_over, in_background
from fleet.ssh.config import HostConfig, NeedsOpenSSH, resolve
from fleet.ssh.deadline import Deadline
from fleet.ssh.fabric.keywords import Keywords
from fleet.ssh.options import ConnectOptions
from fleet.ssh.process import open_local
from fleet.ssh.prompts import Prompts
from fleet.ssh.shell import Unreachable
from fleet.ssh.streams import Shell

if TYPE_CHECKING:
    from fleet.ssh.fabric.transport import FabricTransport
    from fleet.ssh.openssh.transport import OpenSSHTransport


class Connector:
    """Shared by all threads of a run. Leaving its `with` block ends the logins that hosts share."""

    def __init__(self, options: ConnectOptions, shared: Collection[Endpoint] = ()) -> None:
        """The login to a `shared` endpoint, or its failure, holds for further shells until `log_out`."""
        self._shared = shared
        self._options = options
        self._prompts = Prompts(options)
        self._keywords = Keywords()
        self._lock = threading.Lock()
        self._started = ExitStack()
        self._fabric: FabricTransport | None = None
        self._openssh: OpenSSHTransport | None = None
        self._loop_free_jumps: set[Endpoint] = set()
        self._checking_jumps = threading.Lock()
        self._logging_in = threading.Event()

    def __enter__(self) -> "Connector":
        return self

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._started.close()

    def open(self, endpoint: Endpoint, deadline: Deadline) -> Shell:
        """Start `REMOTE_COMMAND`; `deadline` closes it. The ssh program's failures show at `receive`."""
        # In the background, because nothing can wake a name lookup or an agent that waits for a touch.
        opening = in_background(lambda: self._open(endpoint, deadline))
        try:
            return await_result(opening, deadline)
        except Unreachable:
            raise
        except Exception as error:
            # Paramiko lets errors of every type through, and one host's must not end the run.
            hint = "the ssh program may get further: fleet set HOST transport=openssh"
            raise Unreachable(f"cannot connect: {error}", hint) from error

    def log_out(self, endpoint: Endpoint) -> None:
        for transport in self._fabric, self._openssh:
            if transport:
                transport.logins.log_out(endpoint)

    def await_first_login(self, seconds: float) -> None:
        """Wait until one is past its key exchange, which other work in this process would delay."""
        self._logging_in.wait(seconds)

    def _open(self, endpoint: Endpoint, deadline: Deadline) -> Shell:
        if endpoint.transport == "local":
            self._logging_in.set()
            return open_local(deadline)
        resolving = in_background(lambda: resolve(endpoint, self._options.config_file, deadline))
        if endpoint.transport != "openssh" and not self._fabric:
            # Get ready while `ssh -G` runs.
            in_background(lambda: self._keywords.defaults(deadline))
            self._started_fabric(deadline)
        config = resolving.result()
        if config["ProxyJump"]:
            with self._checking_jumps:
                self._refuse_jump_loop(config, deadline)
        reason, shares_login = "the inventory asks for it", endpoint in self._shared
        if endpoint.transport != "openssh":
            try:
                self._keywords.require_supported(config, deadline)
                return self._started_fabric(deadline).open(config, deadline, shares_login=shares_login)
            except NeedsOpenSSH as need:
                if endpoint.transport == "fabric":
                    hint = "let the ssh program take over: fleet set HOST transport=auto"
                    raise Unreachable(f"Fabric cannot connect: {need}", hint) from need
                reason = str(need)
        return self._started_openssh(deadline).open(config, reason, deadline, shares_login=shares_login)

    def _refuse_jump_loop(self, config: HostConfig, deadline: Deadline) -> None:
        """Each login in a loop would wait for the next."""
        chain: list[Endpoint] = []
        while (jump := config.jump) and jump not in self._loop_free_jumps:
            if jump in chain:
                raise Unreachable(
                    f"the jump host {jump.address} is reached through itself",
                    "give it `ProxyJump none` in your SSH configuration",
                )
            chain.append(jump)
            config = resolve(jump, self._options.config_file, deadline)
        self._loop_free_jumps.update(chain)

    def _started_fabric(self, deadline: Deadline) -> "FabricTransport":
        with self._lock:
            give_up_if_over(deadline)
            if not self._fabric:
                from fleet.ssh.fabric.transport import FabricTransport

                self._fabric = FabricTransport(
                    self._options, self._prompts, self._keywords, self._logging_in.set
                )
                self._started.callback(self._fabric.close)
            return self._fabric

    def _started_openssh(self, deadline: Deadline) -> "OpenSSHTransport":
        with self._lock:
            give_up_if_over(deadline)
            if not self._openssh:
                from fleet.ssh.openssh.transport import OpenSSHTransport

                self._openssh = OpenSSHTransport(self._options, self._prompts)
                self._started.callback(self._openssh.close)
            self._logging_in.set()
            return self._openssh
