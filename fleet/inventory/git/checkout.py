"""The git checkout that holds the inventory."""

import os
import re
import subprocess
import time
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, cached_property
from hashlib import sha256
from itertools import chain
from pathlib import Path
from threading import RLock

from fleet.catalogue.colors import Color
from fleet.errors import InputError
from fleet.inventory.coloring.lock import lock_path, parse_lock
from fleet.inventory.git.history import Commit, History, Revision, in_force_since
from fleet.inventory.load import parse
from fleet.inventory.model import Host

_REMEMBERED_COMMITS = 20
# In a hook, GIT_DIR and its kin would point git at another repository. These others only configure it.
_NOT_INHERITED = re.compile("GIT_(?!CONFIG_|CEILING_|DISCOVERY_|EXEC_PATH)")


class Checkout:
    """Safe to share between threads. git is asked only when an answer is needed, and once."""

    def __init__(self, inventory: Path, wrapped_file: str = "") -> None:
        self._inventory = inventory
        self._folder = folder = inventory.absolute().parent
        self._named = [inventory, *([folder / Path(wrapped_file).expanduser()] if wrapped_file else [])]
        self._templates = folder / "templates"
        self._mutex = RLock()
        self._git = cache(self._run_git)
        self._hosts_at = cache(self._read_hosts)
        self._lock_at = cache(self._read_lock)
        self._fixed_colors_at = cache(self._read_fixed_colors)

    @property
    def revision(self) -> Revision | None:
        """None for an inventory that git does not track, or refuses to read."""
        with self._mutex:
            return self._revision

    @property
    def refusal(self) -> str:
        """git's message, if there is a checkout that it will not read, such as another account's."""
        with self._mutex:
            answer = self._git("rev-parse", "--show-toplevel")
        is_refused = answer.returncode and "not a git repository (or" not in answer.stderr
        return " ".join(answer.stderr.split()) if is_refused else ""

    def has_seen(self, theirs: Revision) -> bool:
        with self._mutex:
            return self._history.has_seen(theirs)

    def later_versions_of(self, name: str, theirs: Revision) -> Iterator[Host]:
        """The host as each commit newer than theirs has it, of those commits that have their templates."""
        with self._mutex:
            commits = [each.id for each in self._history.newer_than(theirs)]
        for commit in commits:
            with self._mutex:
                has_templates = theirs.templates in (None, self._of_templates(self._blobs_at(commit)))
                host = self._host_at(commit, name) if has_templates else None
            if host:
                yield host

    def has_seen_color(self, names: Collection[str], color: Color, theirs: Revision) -> bool:
        """Whether a commit since theirs gives this colour to a host with one of these listed names.

        The lock is no part of a revision: a deploy writes it, so it is committed later than the inventory.
        """
        with self._mutex:
            lock_log = self._log(files=[lock_path(self._inventory)])
            commits = [*filter(self._contains, theirs.commits[:1])]
            commits += (each.id for each in self._history.newer_than(theirs))
            colors = chain(
                (self._lock_at(each.id) for each in in_force_since(lock_log, theirs)),
                map(self._fixed_colors_at, commits),
            )
            is_given = (each.get(name) == color for each in colors for name in names)
            return self._history.begins_after(theirs) or any(is_given)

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
        commits, templates = [each.id for each in latest], self._of_templates(working)
        return Revision(author, _digest(working), working == committed, at, commits, head_at, templates)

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

    def _log(self, *limit: str, files: Sequence[Path] = ()) -> list[Commit]:
        options = "--format=%H %ct", "--no-show-signature", "--no-follow", *limit
        lines = self._on_the_files("log", *options, files=files)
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

    def _of_templates(self, blobs: Mapping[str, str]) -> str:
        folder = f"{self._inside(self._templates)}/"
        return _digest({path: blob for path, blob in blobs.items() if path.startswith(folder)})

    def _host_at(self, commit: str, name: str) -> Host | None:
        """Parsing reads a wrapped file from the working tree, so the commit's own text takes its place."""
        host = self._hosts_at(commit).get(name)
        if host and host.wrap and host.wrap.file:
            text = self._text_at(commit, self._folder / Path(host.wrap.file).expanduser())
            return replace(host, wrap=replace(host.wrap, file_text=text or host.wrap.file_text))
        return host

    def _read_hosts(self, commit: str) -> dict[str, Host]:
        with suppress(InputError):
            hosts = parse(self._text_at(commit, self._inventory), self._inventory).hosts
            return {host.name: host for host in hosts}
        return {}

    def _read_lock(self, commit: str) -> Mapping[str, Color]:
        with suppress(InputError):
            return parse_lock(self._text_at(commit, lock_path(self._inventory)), commit)
        return {}

    def _read_fixed_colors(self, commit: str) -> dict[str, Color]:
        """By listed name, those that the inventory decides without the lock."""
        hosts = self._hosts_at(commit).values()
        return {host.listed_name: host.color for host in hosts if not host.has_distinct_color}

    def _text_at(self, commit: str, file: Path) -> str:
        return self._git("cat-file", "blob", f"{commit}:{self._inside(file)}").stdout.removeprefix("\ufeff")

    def _inside(self, path: Path) -> str | None:
        real = path.resolve()
        return str(real.relative_to(self._top)) if self._top and real.is_relative_to(self._top) else None

    def _on_the_files(self, *arguments: str, files: Sequence[Path] = ()) -> str:
        """By default on those of a revision."""
        paths = filter(None, map(self._inside, files or (*self._named, self._templates)))
        return self._git("-C", str(self._top), "--literal-pathspecs", *arguments, "--", *paths).stdout

    def _run_git(self, *arguments: str) -> subprocess.CompletedProcess[str]:
        environment = {name: value for name, value in os.environ.items() if not _NOT_INHERITED.match(name)}
        try:
            return subprocess.run(
                ["git", "--no-optional-locks", "-C", self._inventory.resolve().parent, *arguments],
                env=environment | {"LC_ALL": "C"},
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
