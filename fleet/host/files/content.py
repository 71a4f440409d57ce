"""What fleet owns of a file, at one time: a whole script, or the `statusLine` of a settings file."""

import hashlib
import json
from dataclasses import dataclass
from typing import Any

from fleet.host.files.settings import parse_value
from fleet.host.remote.dialogue import to_bytes


@dataclass(frozen=True)
class Fingerprint:
    """Enough to recognise a content."""

    sha256: str | None = None
    mode: str | None = None


@dataclass(frozen=True)
class Content:
    sha256: str | None = None  # None where there was nothing
    text: str | None = None  # None for a script that only its backup holds, and for 0.1.0's current one
    backup: str | None = None  # the path of a copy, when fleet did not write it

    @property
    def exists(self) -> bool:
        return self.sha256 is not None

    @property
    def fingerprint(self) -> Fingerprint:
        return Fingerprint(self.sha256)

    def same_as(self, other: "Content") -> bool:
        return self.fingerprint == other.fingerprint


@dataclass(frozen=True)
class Script(Content):
    mode: str | None = None  # None for a link
    # Of a script that fleet wrote: the name that it prints, and the inventory's other choices.
    label: str | None = None
    look: dict[str, str] | None = None

    @property
    def fingerprint(self) -> Fingerprint:
        return Fingerprint(self.sha256, self.mode)


@dataclass(frozen=True)
class StatusLine(Content):
    # Where there was no statusLine: whether there was a file, and its text if that was only white space.
    had_file: bool = True
    blank_file: str | None = None

    @classmethod
    def spelled(cls, text: str) -> "StatusLine":
        """The hash is of the value, since the client lays the file out anew whenever it saves."""
        return cls(digest(json.dumps(parse_value(text), sort_keys=True)), text)


def members_of(status_line: Content) -> dict[str, Any]:
    value = parse_value(status_line.text or "null")
    return value if isinstance(value, dict) else {}


def command_in(status_line: Content) -> object:
    return members_of(status_line).get("command")


def digest(text: str) -> str:
    return hashlib.sha256(to_bytes(text)).hexdigest()
