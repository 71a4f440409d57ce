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

HOP = re.compile(r"(?:ssh://)?(?:(?P<user>.+)@)?(?:\[(?P<ip>.+)\]|(?P<name>[^:]+))(?::(?P<port>\d+))?")


class NeedsOpenSSH(Exception):
    """Only the ssh program can go on from here; the text says why."""


@dataclass(frozen=True)
class HostConfig:
    endpoint: Endpoint
    config_file: Path | None
    values: Mapping[str, Sequence[str]]

    def __getitem__(self, keyword: str) -> str:
        return self.values.get(keyword.lower(), [""])[0]

    @property
    def port(self) -> int:
        return int(self["Port"])

    @property
    def place(self) -> str:
        return place_of(self["HostName"], self.port)

    @property
    def connect_timeout(self) -> int:
        """0 unless the user has set one."""
        return int(self["ConnectTimeout"]) if self["ConnectTimeout"].isdigit() else 0

    @property
    def connect_seconds(self) -> int:
        return self.connect_timeout or CONNECT_SECONDS

    @property
    def required_rsa_bits(self) -> int:
        return int(self["RequiredRSASize"] or 1024)  # before OpenSSH 9.1, the size was fixed

    @property
    def proxied(self) -> bool:
        return bool(self["ProxyJump"] or self["ProxyCommand"])

    @property
    def jump(self) -> Endpoint | None:
        """The last jump host, itself reached through those before it."""
        if not self["ProxyJump"]:
            return None
        tokens = {"%%": "%", "%h": self["HostName"], "%n": self.endpoint.address}
        tokens |= {"%p": self["Port"], "%r": self["User"]}
        hops = re.sub("%.", lambda token: tokens.get(token[0], token[0]), self["ProxyJump"])
        earlier, _, last = hops.rpartition(",")
        if not (hop := HOP.fullmatch(last)):
            return Endpoint(last, jump=earlier or None)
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


def resolve(endpoint: Endpoint, config_file: Path | None, deadline: Deadline) -> HostConfig:
    return HostConfig(endpoint, config_file, read_keywords(ssh_arguments(endpoint, config_file), deadline))


def ssh_arguments(endpoint: Endpoint, config_file: Path | None) -> list[str]:
    """What names this host to ssh."""
    flags = {
        "-F": config_file,
        "-l": endpoint.user,
        "-p": endpoint.port,
        "-i": endpoint.identity_file,
        "-J": endpoint.jump,
    }
    words = [str(word) for flag, value in flags.items() if value is not None for word in (flag, value)]
    return [*words, "--", endpoint.address]


def read_keywords(arguments: Sequence[str], deadline: Deadline) -> dict[str, list[str]]:
    """The values that `ssh -G` prints, by keyword in lower case."""
    done = run_program(["ssh", "-G", "-T", *arguments], deadline)
    if done.returncode and "No user exists for uid" in done.stderr:
        raise Unreachable(
            f"ssh does not run under the user id {os.getuid()}, which has no account on this machine",
            "add it to /etc/passwd; in a container, mount the host's /etc/passwd read-only",
        )
    if done.returncode:
        raise Unreachable(
            f"ssh cannot use its configuration: {last_words(done.stderr)}",
            f"mend it until `ssh -G {shlex.join(arguments)}` works",
        )
    values: dict[str, list[str]] = {}
    for line in done.stdout.splitlines():
        keyword, _, value = line.partition(" ")
        values.setdefault(keyword.lower(), []).append(value)
    return values


def place_of(name: str, port: int) -> str:
    return f"[{name}]:{port}" if ":" in name else f"{name}:{port}"


def expand_home(name: str) -> Path:
    # To ssh, `~` is the account's home, whatever HOME says.
    if name.startswith("~/"):
        return Path(pwd.getpwuid(os.getuid()).pw_dir, name[2:])
    return Path(name).expanduser()
