"""The git checkout that holds the inventory."""

import os
import re
import subprocess
import time
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cache, cached_property
from hashlib import sha256
from pathlib import Path
from threading import RLock
from typing import TypeVar

from fleet.catalogue.colors import Color
from fleet.errors import InputError
from fleet.inventory.coloring.lock import lock_path, parse_lock
from fleet.inventory.git.history import Commit, History, Revision, in_force_since
from fleet.inventory.load import parse
from fleet.inventory.model import Host

_REMEMBERED_COMMITS = 20
# In a hook, GIT_DIR and its kin would point git at another repository. These others only configure it.
_NOT_INHERITED = re.compile("GIT_(?!CONFIG_|CEILING_|DISCOVERY_|EXEC_PATH)")

Answer = TypeVar("Answer")


class Checkout:
    """git is asked only when an answer is needed, and only once for all threads."""

    def __init__(self, inventory: Path, wrapped_file: str = "") -> None:
        self._inventory, self._folder = inventory, inventory.absolute().parent
        self._named = [inventory, *([self._beside(wrapped_file)] if wrapped_file else [])]
        self._files = [*self._named, self._beside("templates")]
        self._git, self._hosts_at = _once(self._run_git), _once(self._read_hosts)

    @cached_property
    def revision(self) -> Revision | None:
        """None for an inventory that git does not track, or refuses to read."""
        if not (self._top and self._inside(self._inventory) in (committed := self._blobs_at("HEAD"))):
            return None
        working, latest = self._working_blobs(committed), self._log(self._files, f"-{_REMEMBERED_COMMITS}")
        at = latest[0].at if working == committed else int(time.time())
        author = self._git("config", "user.email").stdout.strip()
        head_at = int(self._git("log", "-1", "--no-show-signature", "--format=%ct").stdout or 0)
        commits, templates = [each.id for each in latest], self._digest_of_templates(working)
        return Revision(author, _digest(working), working == committed, at, commits, head_at, templates)

    @property
    def refusal(self) -> str:
        """git's message, if there is a checkout that it will not read, such as another account's."""
        answer = self._git("rev-parse", "--show-toplevel")
        is_refused = answer.returncode and "not a git repository (or" not in answer.stderr
        return " ".join(answer.stderr.split()) if is_refused else ""

    @cached_property
    def history(self) -> History:
        assert self.revision
        is_shallow = self._git("rev-parse", "--is-shallow-repository").stdout == "true\n"
        log = self._log(self._files)
        return History(self.revision.digest, log, is_shallow, self._contains, self._digest_at)

    def later_versions_of(self, name: str, deployed: Revision) -> Iterator[Host]:
        """The host as it is in each commit that is newer than the deployed one and has the same templates."""
        for commit, _ in self.history.newer_than(deployed):
            has_templates = deployed.templates in (None, self._digest_of_templates(self._blobs_at(commit)))
            if has_templates and (host := self._hosts_at(commit).get(name)):
                # Parsing has read the wrapped file from the working tree, and not from the commit.
                if (
                    host.wrap
                    and host.wrap.file
                    and (text := self._text_at(commit, self._beside(host.wrap.file)))
                ):
                    host = replace(host, wrap=replace(host.wrap, file_text=text))
                yield host

    def has_seen_color(self, names: Collection[str], color: Color, deployed: Revision) -> bool:
        """Whether a commit since the deployed one locks or pins this colour for one of these listed names.

        The lock is no part of a revision: a deploy writes it, so it is committed later than the inventory.
        """
        lock = lock_path(self._inventory)
        for commit, _ in in_force_since(self._log([lock]), deployed):
            with suppress(InputError):
                if color in map(parse_lock(self._text_at(commit, lock), commit).get, names):
                    return True
        commits = [*filter(self._contains, deployed.commits[:1])]
        commits += (each.id for each in self.history.newer_than(deployed))
        return self.history.begins_after(deployed) or any(
            host.listed_name in names and host.color == color and not host.has_distinct_color
            for commit in commits
            for host in self._hosts_at(commit).values()
        )

    @cached_property
    def _top(self) -> Path | None:
        top = self._git("rev-parse", "--show-toplevel").stdout.removesuffix("\n")
        return Path(top) if top else None

    def _contains(self, commit: str) -> bool:
        # It comes from a host's state, so it must not be able to pass for an option.
        return commit.isalnum() and self._git("merge-base", "--is-ancestor", commit, "HEAD").returncode == 0

    def _log(self, files: list[Path], *limit: str) -> list[Commit]:
        lines = self._on(files, "log", "--format=%H %ct", "--no-show-signature", "--no-follow", *limit)
        return [Commit(id, int(at)) for id, at in map(str.split, lines.splitlines())]

    def _blobs_at(self, commit: str) -> dict[str, str]:
        """By path."""
        entries = (
            each.partition("\t") for each in self._on(self._files, "ls-tree", "-rz", commit).split("\0")
        )
        return {path: about.split()[-1] for about, _, path in entries if path}

    def _working_blobs(self, committed: Mapping[str, str]) -> dict[str, str]:
        blobs, named = dict(committed), list(map(self._inside, self._named))
        status = self._on(self._files, "status", "--porcelain", "-z", "--untracked-files=all", "--no-renames")
        for code, path in ((each[:2], each[3:]) for each in status.split("\0") if each):
            # What an editor leaves in templates/ is no part of the inventory.
            if code != "??" or path.endswith(".j2") or path in named:
                blobs[path] = self._git("hash-object", "--", f"{self._top}/{path}").stdout.strip()
        return {path: blob for path, blob in blobs.items() if blob}

    def _digest_at(self, commit: str) -> str:
        return _digest(self._blobs_at(commit))

    def _digest_of_templates(self, blobs: Mapping[str, str]) -> str:
        folder = f"{self._inside(self._beside('templates'))}/"
        return _digest({path: blob for path, blob in blobs.items() if path.startswith(folder)})

    def _read_hosts(self, commit: str) -> dict[str, Host]:
        with suppress(InputError):
            hosts = parse(self._text_at(commit, self._inventory), self._inventory).hosts
            return {host.name: host for host in hosts}
        return {}

    def _text_at(self, commit: str, file: Path) -> str:
        return self._git("cat-file", "blob", f"{commit}:{self._inside(file)}").stdout.removeprefix("\ufeff")

    def _beside(self, name: str) -> Path:
        return self._folder / Path(name).expanduser()

    def _inside(self, path: Path) -> str | None:
        real = path.resolve()
        return str(real.relative_to(self._top)) if self._top and real.is_relative_to(self._top) else None

    def _on(self, files: list[Path], *arguments: str) -> str:
        paths = filter(None, map(self._inside, files))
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


def _once(work: Callable[..., Answer]) -> Callable[..., Answer]:
    """As `cache`, but a thread waits for the answer that another is working out."""
    mutex, cached = RLock(), cache(work)

    def locked(*arguments: str) -> Answer:
        with mutex:
            return cached(*arguments)

    return locked


def _digest(blobs: Mapping[str, str]) -> str:
    """git's own name serves for a single file."""
    if len(blobs) == 1:
        return next(iter(blobs.values()))
    return sha256(repr(sorted(blobs.items())).encode()).hexdigest()
