"""The git checkout that holds the inventory."""

import os
import subprocess
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache, cached_property
from hashlib import sha256
from pathlib import Path
from threading import RLock

from fleet.errors import InputError
from fleet.inventory.git.history import Commit, History, Revision
from fleet.inventory.load import parse
from fleet.inventory.model import Host

_REMEMBERED_COMMITS = 20


class Checkout:
    """Safe to share between threads. git is asked only when an answer is needed, and once."""

    def __init__(self, inventory: Path, wrapped_file: str = "") -> None:
        self._inventory = inventory
        folder = inventory.absolute().parent
        self._named = [inventory, *([folder / Path(wrapped_file).expanduser()] if wrapped_file else [])]
        self._templates = folder / "templates"
        self._lock = RLock()
        self._git = cache(self._run_git)
        self._hosts_at = cache(self._read_hosts)

    @property
    def revision(self) -> Revision | None:
        """None for an inventory that git does not track, or refuses to read."""
        with self._lock:
            return self._revision

    @property
    def refusal(self) -> str | None:
        """git's message, if there is a checkout that it will not read, such as another account's."""
        with self._lock:
            complaint = self._git("rev-parse", "--show-toplevel").stderr.strip()
        return (
            " ".join(complaint.split()) if complaint and "not a git repository (or" not in complaint else None
        )

    def has_seen(self, theirs: Revision) -> bool:
        with self._lock:
            return self._history.has_seen(theirs)

    def later_versions_of(self, name: str, theirs: Revision) -> Iterator[Host]:
        """The host as each commit newer than theirs has it. A squash or a rebase puts their work in one."""
        with self._lock:
            commits = self._history.newer_than(theirs)
        for commit in commits:
            with self._lock:
                host = self._hosts_at(commit.id).get(name)
            if host:
                yield host

    @cached_property
    def _top(self) -> Path | None:
        top = self._git("rev-parse", "--show-toplevel").stdout.removesuffix("\n")
        return Path(top) if top else None

    @cached_property
    def _revision(self) -> Revision | None:
        if not (self._top and (committed := self._blobs_at("HEAD")).get(self._inside(self._inventory) or "")):
            return None
        working, latest = self._working_blobs(committed), self._log(f"-{_REMEMBERED_COMMITS}")
        at = latest[0].at if working == committed else int(time.time())
        author = self._git("config", "user.email").stdout.strip()
        head_at = int(self._git("log", "-1", "--no-show-signature", "--format=%ct").stdout or 0)
        return Revision(
            author, _digest(working), working == committed, at, [each.id for each in latest], head_at
        )

    @cached_property
    def _history(self) -> History:
        assert self._revision
        is_shallow = self._git("rev-parse", "--is-shallow-repository").stdout == "true\n"
        return History(
            self._revision.digest,
            self._log(),
            is_shallow,
            self._contains,
            lambda id: _digest(self._blobs_at(id)),
        )

    def _contains(self, commit: str) -> bool:
        # It comes from a host's state, so it must not be able to pass for an option.
        return commit.isalnum() and self._git("merge-base", "--is-ancestor", commit, "HEAD").returncode == 0

    def _log(self, *limit: str) -> list[Commit]:
        lines = self._on_the_files("log", "--format=%H %ct", "--no-show-signature", "--no-follow", *limit)
        return [Commit(id, int(at)) for id, at in map(str.split, lines.splitlines())]

    def _blobs_at(self, commit: str) -> dict[str, str]:
        """By path."""
        entries = (
            each.partition("\t") for each in self._on_the_files("ls-tree", "-r", "-z", commit).split("\0")
        )
        return {path: about.split()[-1] for about, _, path in entries if path}

    def _working_blobs(self, committed: Mapping[str, str]) -> dict[str, str]:
        blobs, named = dict(committed), list(map(self._inside, self._named))
        status = self._on_the_files("status", "--porcelain", "-z", "--untracked-files=all", "--no-renames")
        for code, path in ((each[:2], each[3:]) for each in status.split("\0") if each):
            # What an editor leaves in templates/ is no part of the inventory.
            if code != "??" or path.endswith(".j2") or path in named:
                blobs[path] = self._git("hash-object", "--", f"{self._top}/{path}").stdout.strip()
        return {path: blob for path, blob in blobs.items() if blob}

    def _read_hosts(self, commit: str) -> dict[str, Host]:
        text = self._git("cat-file", "blob", f"{commit}:{self._inside(self._inventory)}").stdout
        with suppress(InputError):
            return {host.name: host for host in parse(text.removeprefix("\ufeff"), self._inventory).hosts}
        return {}

    def _inside(self, path: Path) -> str | None:
        real = path.resolve()
        return str(real.relative_to(self._top)) if self._top and real.is_relative_to(self._top) else None

    def _on_the_files(self, *arguments: str) -> str:
        paths = filter(None, map(self._inside, (*self._named, self._templates)))
        return self._git("-C", str(self._top), "--literal-pathspecs", *arguments, "--", *paths).stdout

    def _run_git(self, *arguments: str) -> subprocess.CompletedProcess[str]:
        try:
            return subprocess.run(
                ["git", "--no-optional-locks", "-C", self._inventory.resolve().parent, *arguments],
                env=os.environ | {"LC_ALL": "C"},
                stdin=subprocess.DEVNULL,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
            )
        except OSError:  # there is no git here
            return subprocess.CompletedProcess(arguments, 1, "", "")


def _digest(blobs: Mapping[str, str]) -> str:
    """git's own name serves for a single file."""
    return (
        next(iter(blobs.values()))
        if len(blobs) == 1
        else sha256(repr(sorted(blobs.items())).encode()).hexdigest()
    )
