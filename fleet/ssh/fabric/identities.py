"""The private keys that Fabric can offer to a host. Each file and agent is read once."""

import base64
import os
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ec import EllipticCurvePrivateKey
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from cryptography.hazmat.primitives.asymmetric.rsa import RSAPrivateKey

from fleet.ssh.config import HostConfig, NeedsOpenSSH, expand_home
from fleet.ssh.fabric.agent import Agent, strings_in


@dataclass(frozen=True)
class Identity:
    public: bytes  # in SSH's encoding
    # An Ed25519 key is its file's text, which is the only form that Paramiko takes.
    private: Agent | RSAPrivateKey | EllipticCurvePrivateKey | str = field(repr=False)

    @property
    def algorithm(self) -> str:
        return next(strings_in(self.public), b"").decode(errors="replace")


@dataclass
class Offer:
    keys: list[Identity] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)  # why ssh could offer more


class Identities:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._files: dict[Path, Identity | None] = {}
        self._agents: dict[str, Agent] = {}

    def offer(self, config: HostConfig) -> Offer:
        """The configured keys first, so that a full agent does not use up the host's attempts."""
        offer = Offer()
        if not config.allows("publickey"):
            return offer
        in_agent = {key.public: key for key in self._agent_keys(config)}
        for name in config.values.get("identityfile", []):
            if "%" in name or "${" in name:
                raise NeedsOpenSSH("IdentityFile has tokens")
            path = expand_home(name)
            if os.access(f"{path}-cert.pub", os.R_OK):
                raise NeedsOpenSSH(f"{name} has a certificate")
            if key := self._load(path) or in_agent.get(public_half(path)):
                offer.keys.append(key)
                in_agent.pop(key.public, None)
            elif os.access(path, os.R_OK):
                offer.left_out.append(f"{name} is encrypted, or of a kind that only ssh reads")
        if config["IdentitiesOnly"] != "yes":
            offer.keys += in_agent.values()
        # Paramiko signs without asking whether the host wants the key, which would waste a touch.
        if any(key.algorithm.startswith("sk-") for key in offer.keys):
            offer.keys = [key for key in offer.keys if not key.algorithm.startswith("sk-")]
            offer.left_out.append("the agent holds a hardware key")
        offer.keys = [key for key in offer.keys if not is_too_short(key.public, config)]
        if "ssh-rsa" in config["PubkeyAcceptedAlgorithms"].split(","):
            offer.left_out.append("PubkeyAcceptedAlgorithms allows SHA-1")
        return offer

    def close(self) -> None:
        for agent in list(self._agents.values()):
            agent.close()

    def _agent_keys(self, config: HostConfig) -> list[Identity]:
        path = config["IdentityAgent"] or "SSH_AUTH_SOCK"
        if path == "SSH_AUTH_SOCK" or path.startswith("$"):
            path = os.environ.get(path.removeprefix("$"), "none")
        if path in ("", "none"):
            return []
        with self._lock:
            if path not in self._agents:
                self._agents[path] = Agent(path)
        keys = [Identity(public, self._agents[path]) for public in self._agents[path].public_keys]
        if any("-cert-" in key.algorithm for key in keys):
            raise NeedsOpenSSH("the agent holds a certificate")
        return keys

    def _load(self, path: Path) -> Identity | None:
        with self._lock:
            if path not in self._files:
                try:
                    self._files[path] = _read_key(path)
                except (OSError, ValueError, TypeError, UnsupportedAlgorithm):
                    self._files[path] = None
            return self._files[path]


def is_too_short(public_key: bytes, config: HostConfig) -> bool:
    match list(strings_in(public_key)):
        case [b"ssh-rsa", _, modulus]:
            return int.from_bytes(modulus).bit_length() < config.required_rsa_bits
    return False


def public_half(path: Path) -> bytes:
    """The public key of an IdentityFile, which may name either half."""
    with suppress(OSError, ValueError, IndexError):
        return base64.b64decode(Path(f"{str(path).removesuffix('.pub')}.pub").read_bytes().split()[1])
    return b""


def _read_key(path: Path) -> Identity | None:
    data = path.read_bytes()
    is_openssh = b"BEGIN OPENSSH" in data
    load = serialization.load_ssh_private_key if is_openssh else serialization.load_pem_private_key
    # Testing an RSA key's primes takes longer than a login. ssh does not test the user's own key either.
    key = load(data, None, unsafe_skip_rsa_key_validation=True)
    line = key.public_key().public_bytes(serialization.Encoding.OpenSSH, serialization.PublicFormat.OpenSSH)
    public = base64.b64decode(line.split()[1])
    if isinstance(key, RSAPrivateKey | EllipticCurvePrivateKey):
        return Identity(public, key)
    return Identity(public, data.decode()) if isinstance(key, Ed25519PrivateKey) and is_openssh else None
