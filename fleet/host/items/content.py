"""What an item holds at one time, and its history."""

import hashlib
from dataclasses import dataclass, field, replace

from fleet.host.items.recipe import Recipe
from fleet.host.outcome import Signature
from fleet.host.remote.dialogue import to_bytes
from fleet.inventory.git.history import Revision


@dataclass(frozen=True)
class Fingerprint:
    """Enough to recognise a content."""

    sha256: str | None = None
    mode: str | None = None


@dataclass(frozen=True)
class Provenance:
    """The deploy that asked for a content, and the version of the inventory that it came from."""

    deployed: Signature
    revision: Revision


@dataclass(frozen=True)
class Content:
    sha256: str | None = None  # None where there was nothing
    text: str | None = None  # None where only a backup or the host's file holds it
    mode: str | None = None  # of a whole file that is no link
    backup: str | None = None  # the path of a copy, when fleet did not write it
    # Where a member was absent: whether its file was too, or else its text if that was only white space.
    no_file: bool = False
    blank_file: str | None = None
    no_parents: int = 0  # where a rule was absent: 1 if its list was too, and 2 if `permissions` was as well
    # Only a content that fleet wrote has these.
    private: bool = False  # it may hold a secret, so it is never shown, and comes back for its owner alone
    recipe: Recipe | None = None
    provenance: Provenance | None = None  # None for an inventory outside git

    @property
    def exists(self) -> bool:
        return self.sha256 is not None

    @property
    def fingerprint(self) -> Fingerprint:
        return Fingerprint(self.sha256, self.mode)

    def same_as(self, other: "Content | None") -> bool:
        return other is not None and self.fingerprint == other.fingerprint


@dataclass(frozen=True)
class Record:
    """The history of one item."""

    kind: str
    agent: str
    original: Content  # before fleet, or the last of the user's that fleet built on; `remove` brings it back
    intended: Content | None = None  # what fleet last wrote; None once a deploy has given the item back
    previous: Content | None = None  # what the last changing deploy replaced; `rollback` brings it back
    previously_intended: Content | None = None
    users_own: list[Content] = field(default_factory=list)  # those that deploys met, latest first

    @property
    def contents(self) -> list[Content]:
        return [
            *filter(None, (self.original, self.intended, self.previous, self.previously_intended)),
            *self.users_own,
        ]

    def without_previous(self) -> "Record":
        return replace(self, previous=None, previously_intended=None)


def digest(text: str) -> str:
    return hashlib.sha256(to_bytes(text)).hexdigest()
