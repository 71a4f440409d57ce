"""Look a host up in the known_hosts files, and add a new one."""

import base64
import hashlib
import threading
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives.serialization import load_ssh_public_key

from fleet.ssh import failures
from fleet.ssh.deadline import Deadline
from fleet.ssh.host_lines import hashed, lines_for
from fleet.ssh.prompts import Prompts
from fleet.ssh.settings import NeedsOpenSSH, Settings

_appending = threading.Lock()


@dataclass(frozen=True)
class HostKey:
    algorithm: str
    encoded: str

    @property
    def fingerprint(self) -> str:
        """As ssh shows it."""
        digest = base64.b64encode(hashlib.sha256(base64.b64decode(self.encoded)).digest())
        kind = self.algorithm.removeprefix("ssh-").partition("-")[0].upper()
        return f"{kind} SHA256:{digest.decode().rstrip('=')}"


@dataclass(frozen=True)
class Entry:
    marker: str
    key: HostKey
    file: Path
    line: int


class KnownHost:
    """What the files say about one host, read before connecting to it."""

    def __init__(self, settings: Settings, deadline: Deadline) -> None:
        self._settings = settings
        self._deadline = deadline
        self._own_files = settings.paths("UserKnownHostsFile")
        self._files = self._own_files + settings.paths("GlobalKnownHostsFile")
        self._bare_name = settings["HostKeyAlias"] or settings["HostName"]
        plain = settings["HostKeyAlias"] or settings.port == 22
        self.name = self._bare_name if plain else f"[{self._bare_name}]:{settings.port}"
        self._entries = self._look_up(self.name)
        self._listed = [entry for entry in self._entries if not entry.marker]
        # For a port of which nothing is known, ssh also accepts the keys of the bare name.
        self._without_port = [] if plain or self._listed else self._look_up(self._bare_name)

    @property
    def algorithms(self) -> set[str]:
        return {entry.key.algorithm for entry in self._listed}

    def check(self, key: HostKey, prompts: Prompts) -> None:
        """Return only if the key is trusted."""
        markers = {entry.marker for entry in self._entries + self._without_port if entry.key == key}
        if "@revoked" in markers:
            raise failures.revoked_key(self.name)
        if "" in markers:
            return
        if self._listed:
            old = max(self._listed, key=lambda entry: entry.key.algorithm == key.algorithm)
            raise failures.changed_key(
                self.name, key.fingerprint, old.key.fingerprint, str(old.file), old.line
            )
        policy = self._settings["StrictHostKeyChecking"]
        may_ask = policy == "ask" and self._settings["BatchMode"] != "yes"
        if policy not in ("accept-new", "false"):
            address = self._settings.endpoint.address
            prompts.require_trust(address, self.name, key.fingerprint, self._deadline, may_ask=may_ask)
        # Like ssh, go on where the file cannot be written.
        with suppress(OSError):
            self._append(key)

    def _look_up(self, name: str) -> list[Entry]:
        entries: list[Entry] = []
        for file in self._files:
            with suppress(OSError):  # like ssh, do without a file that cannot be read
                for line, text in lines_for(name, file):
                    entry = parse_entry(text, file, line)
                    # ssh may read more in it, such as a revocation.
                    if entry is None or "-cert-" in entry.key.algorithm:
                        raise NeedsOpenSSH(f"{file}:{line} is damaged, or of a kind that only ssh reads")
                    entries.append(entry)
        if any(entry.marker == "@cert-authority" for entry in entries):
            raise NeedsOpenSSH("a certificate authority vouches for the host")
        return entries

    def _append(self, key: HostKey) -> None:
        if not self._own_files:
            return
        name = hashed(self.name) if self._settings["HashKnownHosts"] == "yes" else self.name
        self._own_files[0].parent.mkdir(mode=0o700, exist_ok=True)
        with _appending, self._own_files[0].open("a+b") as file:
            file.seek(max(0, file.tell() - 1))
            unfinished_line = file.read() not in (b"", b"\n")
            file.write(b"\n" * unfinished_line + f"{name} {key.algorithm} {key.encoded}\n".encode())


def parse_entry(text: str, file: Path, line: int) -> Entry | None:
    """None for a line that cannot be read."""
    words = text.split()
    marker = words.pop(0) if words and words[0].startswith("@") else ""
    try:
        _names, algorithm, encoded = words[:3]
        load_ssh_public_key(f"{algorithm} {encoded}".encode())
    except (ValueError, UnsupportedAlgorithm):
        return None
    return Entry(marker, HostKey(algorithm, encoded), file, line)
