"""The git checkout that holds the inventory, and which versions of the inventory it has seen."""

import subprocess
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from pathlib import Path
from threading import RLock
from typing import NamedTuple

from fleet.errors import InputError
from fleet.inventory.load import parse
from fleet.inventory.model import Host

_REMEMBERED_COMMITS = 20
_MOST_VERSIONS_READ = 50


@dataclass(frozen=True)
class Revision:
    """The version of the inventory that a deploy was made from."""

    author: str  # git's user.email, which tells apart people who share an account
    blob: str  # git's name for the text
    committed: bool
    at: int  # when it was committed; if it was not, when it was deployed
    commits: list[str]  # the latest that changed the file, newest first
    head_at: int = 0  # when the checkout's last commit of any kind was made


class _Commit(NamedTuple):
    id: str
    at: int
    blob: str


class Checkout:
    """Safe to share between threads. git is asked only when an answer is needed, and once."""

    def __init__(self, inventory: Path) -> None:
        self._path = inventory
        self._real = inventory.resolve()
        self._lock = RLock()
        self._hosts_by_blob: dict[str, dict[str, Host]] = {}

    @property
    def revision(self) -> Revision | None:
        """None for an inventory that git does not track."""
        with self._lock:
            return self._revision

    def has_seen(self, theirs: Revision) -> bool:
        """Whether this checkout's history includes the version that they deployed."""
        with self._lock:
            assert self._revision
            texts = {
                self._revision.blob,
                *(each.blob for each in (self._log[0], *self._commits_since(theirs))),
            }
            ids = {each.id for each in self._log}
            if theirs.blob in texts or (theirs.committed and any(map(self._contains, theirs.commits[:1]))):
                return True
            # A shallow clone has forgotten its past, so only the date can tell that it begins after theirs.
            is_shallow = self._git("rev-parse", "--is-shallow-repository") == "true\n"
            return (
                is_shallow
                and ids.isdisjoint(theirs.commits)
                and self._log[-1].at >= max(theirs.at, theirs.head_at)
            )

    def later_versions_of(self, name: str, theirs: Revision) -> Iterator[Host]:
        """That host in the commits which they had not seen: a squash or a rebase puts their work there."""
        with self._lock:
            blobs = [each.blob for each in self._commits_since(theirs)[::-1][:_MOST_VERSIONS_READ]]
        for blob in blobs:
            if host := self._hosts_in(blob).get(name):
                yield host

    @cached_property
    def _revision(self) -> Revision | None:
        latest = self._read_log(f"-{_REMEMBERED_COMMITS}") if self._real.is_file() else []
        if not latest:
            return None
        blob = (self._git("hash-object", "--", self._real.name) or "").strip()
        committed = blob == latest[0].blob
        at = latest[0].at if committed else int(time.time())
        author = (self._git("config", "user.email") or "").strip()
        head_at = int(self._git("log", "-1", "--no-show-signature", "--format=%ct") or 0)
        return Revision(author, blob, committed, at, [each.id for each in latest], head_at)

    @cached_property
    def _log(self) -> list[_Commit]:
        return self._read_log()

    def _commits_since(self, theirs: Revision) -> list[_Commit]:
        """An older commit with the same text does not count: their version may be a revert to it."""
        new = list(takewhile(lambda each: each.id not in theirs.commits, self._log))
        return new if len(new) < len(self._log) else [each for each in new if each.at >= theirs.at]

    def _contains(self, commit: str) -> bool:
        # It comes from a host's state, so it must not be able to pass for an option.
        return commit.isalnum() and self._git("merge-base", "--is-ancestor", commit, "HEAD") is not None

    def _hosts_in(self, blob: str) -> dict[str, Host]:
        with self._lock:
            if blob not in self._hosts_by_blob:
                self._hosts_by_blob[blob] = {}
                with suppress(InputError):
                    text = (self._git("cat-file", "blob", blob) or "").removeprefix("\ufeff")
                    self._hosts_by_blob[blob] = {host.name: host for host in parse(text, self._path).hosts}
            return self._hosts_by_blob[blob]

    def _read_log(self, *limit: str) -> list[_Commit]:
        options = (
            "--format=%H %ct",
            "--raw",
            "--no-abbrev",
            "--root",
            "-c",
            "--no-show-signature",
            "--no-follow",
        )
        commits, heading = [], None
        for line in (
            self._git("log", *options, *limit, "--", f":(literal){self._real.name}") or ""
        ).splitlines():
            if heading and line.startswith(":"):  # modes, blobs and a status; the last blob is the new one
                commits.append(_Commit(heading[0], int(heading[1]), line.partition("\t")[0].split()[-2]))
            elif line:
                heading = line.split()
        return commits

    def _git(self, *arguments: str) -> str | None:
        try:
            done = subprocess.run(
                ["git", "-C", self._real.parent, *arguments],
                stdin=subprocess.DEVNULL,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
            )
        except OSError:  # there is no git here
            return None
        return done.stdout if done.returncode == 0 else None
