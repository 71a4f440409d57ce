"""Judge a host's key by the known_hosts files, and record a new one."""

import threading
from contextlib import suppress

from fleet.ssh import failures
from fleet.ssh.config import HostConfig, NeedsOpenSSH
from fleet.ssh.deadline import Deadline
from fleet.ssh.known_hosts import Entry, HostKey, hashed, lines_for, parse_entry
from fleet.ssh.prompts import Prompts

_appending = threading.Lock()


class KnownHost:
    """What the files say about one host, read before connecting to it."""

    def __init__(self, config: HostConfig, deadline: Deadline) -> None:
        self._config = config
        self._deadline = deadline
        self._own_files = config.paths("UserKnownHostsFile")
        self._files = self._own_files + config.paths("GlobalKnownHostsFile")
        self._bare_name = config["HostKeyAlias"] or config["HostName"]
        plain = config["HostKeyAlias"] or config.port == 22
        self.name = self._bare_name if plain else f"[{self._bare_name}]:{config.port}"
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
        policy = self._config["StrictHostKeyChecking"]
        may_ask = policy == "ask" and self._config["BatchMode"] != "yes"
        if policy not in ("accept-new", "false"):
            address = self._config.endpoint.address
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
        name = hashed(self.name) if self._config["HashKnownHosts"] == "yes" else self.name
        self._own_files[0].parent.mkdir(mode=0o700, exist_ok=True)
        with _appending, self._own_files[0].open("a+b") as file:
            file.seek(max(0, file.tell() - 1))
            unfinished_line = file.read() not in (b"", b"\n")
            file.write(b"\n" * unfinished_line + f"{name} {key.algorithm} {key.encoded}\n".encode())
