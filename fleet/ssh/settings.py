"""What the user's SSH configuration says about one host, as `ssh -G` resolves it."""

import os
import pwd
import re
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from fleet.inventory.model import Endpoint
from fleet.ssh.deadline import Deadline
from fleet.ssh.failures import last_words
from fleet.ssh.programs import run_program
from fleet.ssh.shell import Unreachable

CONNECT_SECONDS = 10

# Any other value than these takes the ssh program. An empty one stands for a keyword that is not set.
ORDINARY = {
    "ProxyCommand": "",
    "CertificateFile": "",
    "PKCS11Provider": "",
    "KnownHostsCommand": "",
    "RevokedHostKeys": "",
    "BindAddress": "",
    "BindInterface": "",
    "SetEnv": "",
    "AddressFamily": "any",
    "CheckHostIP": "no",
    "ConnectionAttempts": "1",
    "GSSAPIKeyExchange": "no",
    "HostbasedAuthentication": "no",
    "NoHostAuthenticationForLocalhost": "no",
    "RequiredRSASize": "1024",
    "VerifyHostKeyDNS": "false",
}

HOP = re.compile(r"(?:ssh://)?(?:(?P<user>.+)@)?(?:\[(?P<ip>.+)\]|(?P<name>[^:]+))(?::(?P<port>\d+))?")


class NeedsOpenSSH(Exception):
    """Only the ssh program can go on from here; the text says why."""


@dataclass(frozen=True)
class Settings:
    endpoint: Endpoint
    arguments: Sequence[str]  # what names this host to ssh
    values: Mapping[str, Sequence[str]]

    def __getitem__(self, keyword: str) -> str:
        return self.values.get(keyword.lower(), [""])[0]

    @property
    def port(self) -> int:
        return int(self["Port"])

    @property
    def place(self) -> str:
        name = self["HostName"]
        return f"[{name}]:{self.port}" if ":" in name else f"{name}:{self.port}"

    @property
    def connect_seconds(self) -> int:
        seconds = self["ConnectTimeout"]
        return (int(seconds) if seconds.isdigit() else 0) or CONNECT_SECONDS

    @property
    def proxied(self) -> bool:
        return bool(self["ProxyJump"] or self["ProxyCommand"])

    @property
    def jump(self) -> Endpoint | None:
        """The last jump host, itself reached through those before it."""
        if not self["ProxyJump"]:
            return None
        earlier, _, last = self["ProxyJump"].rpartition(",")
        hop = HOP.fullmatch(last)
        if not hop or "%" in last:
            raise NeedsOpenSSH("ProxyJump has tokens")
        port = int(hop["port"]) if hop["port"] else None
        return Endpoint(hop["ip"] or hop["name"], hop["user"], port, jump=earlier or None)

    def paths(self, keyword: str) -> list[Path]:
        """The files of a keyword that lists several on one line."""
        if self[keyword] in ("", "none"):
            return []
        # ssh -G prints them without their quotes.
        paths = [expand_home(name) for name in re.split(r" (?=[/~])", self[keyword])]
        if any(" " in str(path) and not path.exists() for path in paths):
            raise NeedsOpenSSH(f"{keyword} has a space in it")
        return paths

    def allows(self, method: str) -> bool:
        switch = {
            "publickey": "PubkeyAuthentication",
            "password": "PasswordAuthentication",
            "keyboard-interactive": "KbdInteractiveAuthentication",
            "gssapi-with-mic": "GSSAPIAuthentication",
        }.get(method)
        preferred = (self["PreferredAuthentications"] or method).split(",")
        return switch is not None and self[switch] not in ("no", "false") and method in preferred

    def require_ordinary(self) -> None:
        for keyword, ordinary in ORDINARY.items():
            if self[keyword] not in ("", ordinary):
                raise NeedsOpenSSH(f"{keyword} is set")
        if self.endpoint.transport == "fabric":
            return
        if self["ControlPath"] and Path(self["ControlPath"]).exists():
            raise NeedsOpenSSH("a ControlMaster connection is open")
        if self["StrictHostKeyChecking"] == "false":
            raise NeedsOpenSSH("StrictHostKeyChecking is off")


def resolve(endpoint: Endpoint, config_file: Path | None, deadline: Deadline) -> Settings:
    flags = {
        "-F": config_file,
        "-l": endpoint.user,
        "-p": endpoint.port,
        "-i": endpoint.identity_file,
        "-J": endpoint.jump,
    }
    arguments = [str(word) for flag, value in flags.items() if value is not None for word in (flag, value)]
    arguments += ["--", endpoint.address]
    done = run_program(["ssh", "-G", "-T", *arguments], deadline)
    if done.returncode:
        raise Unreachable(
            f"ssh cannot use its configuration: {last_words(done.stderr)}",
            f"mend it until `ssh -G {shlex.join(arguments)}` works",
        )
    values: dict[str, list[str]] = {}
    for line in done.stdout.splitlines():
        keyword, _, value = line.partition(" ")
        values.setdefault(keyword, []).append(value)
    return Settings(endpoint, arguments, values)


def expand_home(name: str) -> Path:
    # To ssh, `~` is the account's home, whatever HOME says.
    if name.startswith("~/"):
        return Path(pwd.getpwuid(os.getuid()).pw_dir, name[2:])
    return Path(name).expanduser()
