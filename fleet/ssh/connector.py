"""Choose a host's transport, and open a shell through it."""

import threading
from contextlib import ExitStack, suppress
from typing import TYPE_CHECKING

from fleet.inventory.model import Endpoint
from fleet.ssh.background import await_result, give_up_if_over, in_background
from fleet.ssh.deadline import Deadline
from fleet.ssh.openssh import OpenSSH
from fleet.ssh.options import ConnectOptions
from fleet.ssh.process import open_local
from fleet.ssh.prompts import Prompts
from fleet.ssh.settings import NeedsOpenSSH, Settings, resolve
from fleet.ssh.shell import Shell, Unreachable

if TYPE_CHECKING:
    from fleet.ssh.ordinary import Fabric


class Connector:
    """Shared by all threads of a run. Leaving its `with` block ends the logins to jump hosts."""

    def __init__(self, options: ConnectOptions) -> None:
        self._options = options
        self._prompts = Prompts(options)
        self._lock = threading.Lock()
        self._started = ExitStack()
        self._fabric: Fabric | None = None
        self._openssh: OpenSSH | None = None
        self._sound_jumps: set[Endpoint] = set()
        self._checking_jumps = threading.Lock()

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
            raise Unreachable(f"cannot connect: {error}", 'transport = "openssh" may get further') from error

    def _open(self, endpoint: Endpoint, deadline: Deadline) -> Shell:
        if endpoint.transport == "local":
            return open_local(deadline)
        settings = resolve(endpoint, self._options.config_file, deadline)
        if settings["ProxyJump"]:
            with self._checking_jumps:
                self._refuse_jump_loop(settings, deadline)
        if endpoint.transport == "openssh":
            return self._started_openssh(deadline).open(settings, "the inventory asks for it", deadline)
        try:
            settings.require_ordinary()
            return self._started_fabric(deadline).open(settings, deadline)
        except NeedsOpenSSH as reason:
            if endpoint.transport == "fabric":
                raise Unreachable(f"Fabric cannot connect: {reason}", 'set transport = "auto"') from reason
            return self._started_openssh(deadline).open(settings, str(reason), deadline)

    def _refuse_jump_loop(self, settings: Settings, deadline: Deadline) -> None:
        """ssh would start copies of itself without end."""
        chain: list[Endpoint] = []
        with suppress(NeedsOpenSSH):
            while (jump := settings.jump) and jump not in self._sound_jumps:
                if jump in chain:
                    raise Unreachable(
                        f"the jump host {jump.address} is reached through itself",
                        "give it `ProxyJump none` in your SSH configuration",
                    )
                chain.append(jump)
                settings = resolve(jump, self._options.config_file, deadline)
        self._sound_jumps.update(chain)

    def _started_fabric(self, deadline: Deadline) -> "Fabric":
        with self._lock:
            give_up_if_over(deadline)
            if not self._fabric:
                from fleet.ssh.ordinary import Fabric  # slow to import, and not every run needs it

                self._fabric = Fabric(self._options, self._prompts)
                self._started.callback(self._fabric.close)
            return self._fabric

    def _started_openssh(self, deadline: Deadline) -> OpenSSH:
        with self._lock:
            give_up_if_over(deadline)
            if not self._openssh:
                self._openssh = OpenSSH(self._options, self._prompts)
                self._started.callback(self._openssh.close)
            return self._openssh
