"""Whether a checkout has seen a version of the inventory. Nothing here runs git."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import NamedTuple

_MOST_VERSIONS_READ = 50


@dataclass(frozen=True)
class Revision:
    """A version of the inventory, with the templates and the wrapped file that go with it."""

    author: str  # git's user.email, which tells apart people who share an account
    digest: str  # of those files
    committed: bool
    at: int  # when it was committed; if it was not, when it was deployed
    commits: list[str]  # the latest that changed those files, newest first
    head_at: int = 0  # when the checkout's last commit of any kind was made
    templates: str | None = None  # a digest of those alone; None where it was not recorded


class Commit(NamedTuple):
    id: str
    at: int


@dataclass(frozen=True)
class History:
    digest: str  # of the working tree
    log: Sequence[Commit]  # those that changed the files, newest first
    is_shallow: bool
    contains: Callable[[str], bool]  # whether HEAD descends from a commit
    digest_at: Callable[[str], str]

    def has_seen(self, deployed: Revision) -> bool:
        if deployed.digest == self.digest or (
            deployed.committed and any(map(self.contains, deployed.commits[:1]))
        ):
            return True
        if any(
            self.digest_at(each.id) == deployed.digest for each in (self.log[0], *self.newer_than(deployed))
        ):
            return True
        return self.begins_after(deployed)

    def begins_after(self, deployed: Revision) -> bool:
        """A shallow clone has forgotten its past, so only the date can tell."""
        return (
            self.is_shallow
            and {each.id for each in self.log}.isdisjoint(deployed.commits)
            and self.log[-1].at >= max(deployed.at, deployed.head_at)
        )

    def newer_than(self, deployed: Revision) -> list[Commit]:
        """Oldest first. An older commit never counts, since the deployed one may be a revert to it."""
        new = list(takewhile(lambda each: each.id not in deployed.commits, self.log))
        if len(new) == len(self.log):
            new = [each for each in new if each.at >= deployed.at]
        return new[::-1][:_MOST_VERSIONS_READ]


def in_force_since(log: Sequence[Commit], deployed: Revision) -> list[Commit]:
    """Of the commits that changed a file, the one that the deploy's checkout had, and those after it."""
    later = len(list(takewhile(lambda each: each.at > deployed.head_at, log)))
    return list(log[: later + 1][-_MOST_VERSIONS_READ:])
