"""The private keys that Fabric can offer to a host. Each file and agent is read once."""

import os
import socket
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from cryptography.exceptions import UnsupportedAlgorithm
from paramiko import Message, PKey, SSHException
from paramiko.agent import AgentSSH
from paramiko.pkey import UnknownKeyType

from fleet.ssh.config import HostConfig, NeedsOpenSSH, expand_home
from fleet.ssh.process import hang_up


@dataclass
class Offer:
    keys: list[PKey] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)  # why ssh could offer more


class SharedAgent(AgentSSH):
    """One connection for all hosts. Paramiko's own knows no IdentityAgent and no threads."""

    def __init__(self, path: str) -> None:
        super().__init__()
        self._turn = threading.Lock()
        self._socket = socket.socket(socket.AF_UNIX)
        # Like ssh, do without an agent that is gone.
        with suppress(OSError, SSHException):
            self._socket.connect(path)
            self._connect(self._socket)  # type: ignore[attr-defined]

    def _send_message(self, request: Message) -> object:
        with self._turn:
            return super()._send_message(request)  # type: ignore[misc]

    def close(self) -> None:
        hang_up(self._socket)


class Identities:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._files: dict[Path, PKey | None] = {}
        self._agents: dict[str, SharedAgent] = {}

    def offer(self, config: HostConfig) -> Offer:
        """The configured keys first, so that a full agent does not use up the host's attempts."""
        offer = Offer()
        if not config.allows("publickey"):
            return offer
        in_agent = {key.get_base64(): key for key in self._agent_keys(config)}
        for name in config.values.get("identityfile", []):
            if "%" in name or "${" in name:
                raise NeedsOpenSSH("IdentityFile has tokens")
            path = expand_home(name)
            if os.access(f"{path}-cert.pub", os.R_OK):
                raise NeedsOpenSSH(f"{name} has a certificate")
            if key := self._load(path) or in_agent.get(public_half(path)):
                offer.keys.append(key)
                in_agent.pop(key.get_base64(), None)
            elif os.access(path, os.R_OK):
                offer.left_out.append(f"{name} is encrypted, or of a kind that only ssh reads")
        if config["IdentitiesOnly"] != "yes":
            offer.keys += in_agent.values()
        # Paramiko signs without asking whether the host wants the key, which would waste a touch.
        if any(key.get_name().startswith("sk-") for key in offer.keys):
            offer.keys = [key for key in offer.keys if not key.get_name().startswith("sk-")]
            offer.left_out.append("the agent holds a hardware key")
        offer.keys = [key for key in offer.keys if not is_too_short(key, config)]
        if "ssh-rsa" in config["PubkeyAcceptedAlgorithms"].split(","):
            offer.left_out.append("PubkeyAcceptedAlgorithms allows SHA-1")
        return offer

    def close(self) -> None:
        for agent in list(self._agents.values()):
            agent.close()

    def _agent_keys(self, config: HostConfig) -> tuple[PKey, ...]:
        path = config["IdentityAgent"] or "SSH_AUTH_SOCK"
        if path == "SSH_AUTH_SOCK" or path.startswith("$"):
            path = os.environ.get(path.removeprefix("$"), "none")
        if path in ("", "none"):
            return ()
        with self._lock:
            if path not in self._agents:
                self._agents[path] = SharedAgent(path)
        keys = self._agents[path].get_keys()
        if any("-cert-" in key.get_name() for key in keys):
            raise NeedsOpenSSH("the agent holds a certificate")
        return keys

    def _load(self, path: Path) -> PKey | None:
        with self._lock:
            if path not in self._files:
                try:
                    self._files[path] = PKey.from_path(path)
                except (OSError, ValueError, TypeError, SSHException, UnknownKeyType, UnsupportedAlgorithm):
                    self._files[path] = None
            return self._files[path]


def is_too_short(key: PKey, config: HostConfig) -> bool:
    return key.get_name() == "ssh-rsa" and key.get_bits() < config.required_rsa_bits


def public_half(path: Path) -> str:
    """The encoded public key of an IdentityFile, which may name either half."""
    with suppress(OSError, ValueError, IndexError):
        return Path(f"{str(path).removesuffix('.pub')}.pub").read_text(encoding="utf-8").split()[1]
    return ""
