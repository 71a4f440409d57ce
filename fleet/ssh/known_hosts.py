"""Read known_hosts files: find a host's lines as `ssh-keygen -F` does, without a process per host."""

import hashlib
import hmac
import os
import re
import threading
from base64 import b64decode, b64encode
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import lru_cache
from pathlib import Path

from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives.serialization import load_ssh_public_key

_NAMES = re.compile(r"[ \t]*(?:@(?:revoked|cert-authority)[ \t]+)?([^#@ \t][^ \t]*)")
_HASHED = "|1|"
_turn = threading.Lock()


@dataclass(frozen=True)
class HostKey:
    algorithm: str
    encoded: str

    @property
    def fingerprint(self) -> str:
        """As ssh shows it."""
        digest = b64encode(hashlib.sha256(b64decode(self.encoded)).digest())
        kind = self.algorithm.removeprefix("ssh-").partition("-")[0].upper()
        return f"{kind} SHA256:{digest.decode().rstrip('=')}"


@dataclass(frozen=True)
class Entry:
    marker: str
    key: HostKey
    file: Path
    line: int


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


def lines_for(name: str, file: Path) -> list[tuple[int, str]]:
    """The lines that speak of the host, each with its number."""
    about = file.stat()
    # In turn, or all hosts would miss the cache together, and each would hold an index of its own.
    with _turn:
        return _read(file, about.st_mtime_ns, about.st_size).find(name)


def hashed(name: str) -> str:
    salt = os.urandom(20)
    return _HASHED + "|".join(b64encode(part).decode() for part in (salt, _hash(name, salt)))


class _Index:
    def __init__(self, text: str) -> None:
        self._lines = text.split("\n")
        self._plain: dict[str, list[int]] = {}
        self._patterns: list[tuple[int, list[str]]] = []
        self._hashes: list[tuple[int, bytes, bytes]] = []
        for index, line in enumerate(self._lines):
            if found := _NAMES.match(line):
                self._add(index, found[1])

    def find(self, name: str) -> list[tuple[int, str]]:
        indexes = {*self._plain.get(name.lower(), ()), *self._matching(name.lower())}
        indexes |= {index for index, salt, digest in self._hashes if _hash(name, salt) == digest}
        return [(index + 1, self._lines[index]) for index in sorted(indexes)]

    def _add(self, index: int, names: str) -> None:
        if names.startswith("|"):
            with suppress(ValueError):  # ssh passes over a damaged line
                salt, digest = (b64decode(part, validate=True) for part in names[len(_HASHED) :].split("|"))
                if names.startswith(_HASHED) and len(salt) == 20:
                    self._hashes.append((index, salt, digest))
        elif re.search(r"[*?!]", names):
            # Brackets enclose a name that has a port; they are no character class.
            self._patterns.append((index, names.lower().replace("[", "[[]").split(",")))
        else:
            for name in names.lower().split(","):
                self._plain.setdefault(name, []).append(index)

    def _matching(self, name: str) -> Iterator[int]:
        for index, patterns in self._patterns:
            negated = [each[:1] == "!" for each in patterns if fnmatchcase(name, each.removeprefix("!"))]
            if negated and not any(negated):
                yield index


@lru_cache(maxsize=16)
def _read(file: Path, *_stamp: int) -> _Index:
    return _Index(file.read_bytes().decode(errors="replace"))


def _hash(name: str, salt: bytes) -> bytes:
    return hmac.digest(salt, name.encode(), "sha1")
