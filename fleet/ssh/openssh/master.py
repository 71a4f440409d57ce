"""A ControlMaster connection, which carries a jump host's tunnels or the sessions of a machine's accounts."""

import os
import re
import shlex
from pathlib import Path

from fleet.ssh import failures
from fleet.ssh.config import HostConfig, ssh_arguments
from fleet.ssh.deadline import Deadline
from fleet.ssh.programs import run_program
from fleet.ssh.shell import GREETING, Unreachable
from fleet.ssh.streams import Shell

# ssh runs this here once it has logged in. `ssh -N` never reads its stdin, so it would outlive a fleet
# that was killed; this reads it, and at its end stops the process group that was made for that ssh.
_AFTER_LOGIN = f"sh -c 'echo {GREETING}; exec 3<&0; (read -r _ <&3; kill 0) &'"


class Master:
    """Either the user's own, which is open already, or one that fleet starts with `flags`."""

    def __init__(self, name: str, socket: Path) -> None:
        self._name = name
        self._socket = socket
        self._ssh: Shell | None = None

    @property
    def socket_flags(self) -> list[str]:
        return ["-S", _without_tokens(str(self._socket))]

    @property
    def flags(self) -> list[str]:
        return [
            *("-N", *self.socket_flags, "-oControlMaster=yes", "-oControlPersist=no"),
            *("-oPermitLocalCommand=yes", f"-oLocalCommand={_AFTER_LOGIN}"),
        ]

    @property
    def proxy_flag(self) -> str:
        """For the ssh of a host behind it."""
        # Without `false`, an ssh that finds the master gone would connect by itself.
        through = ["ssh", "-F", os.devnull, "-oProxyCommand=false", *self.socket_flags]
        return f"-oProxyCommand={_without_tokens(shlex.join(through))} -W '[%h]:%p' jump"

    def await_login(self, ssh: Shell) -> None:
        self._ssh = ssh
        said = b""
        while GREETING.encode() not in said:
            said += ssh.receive()

    def is_open(self) -> bool:
        return self._socket.exists()  # ssh removes it when it ends

    def explain(self, said: str, place: str) -> Unreachable | None:
        """Why the ssh of a host behind it gave up, if the cause lies with the jump host."""
        if not self.is_open():
            return failures.lost_connection(f"the jump host {self._name}")
        if "Stdio forwarding request failed" not in said:
            return None
        # Only the master hears the cause, and it does not tell for which host.
        heard = self._ssh.complaint.decode(errors="replace") if self._ssh else ""
        causes = sorted(set(re.findall(r"open failed: (?:connect failed: )?([^\r\n]+)", heard)))
        return failures.no_tunnel(self._name, place, " or ".join(causes) or "it refused the tunnel")


def has_open_master(config: HostConfig, deadline: Deadline) -> bool:
    if not (config["ControlPath"] and Path(config["ControlPath"]).exists()):
        return False
    check = ["ssh", "-O", "check", *ssh_arguments(config.endpoint, config.config_file)]
    return run_program(check, deadline).returncode == 0


def _without_tokens(text: str) -> str:
    return text.replace("%", "%%")
