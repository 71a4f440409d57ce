"""The hosts that an SSH configuration names. Only names are taken: `ssh` keeps resolving them."""

import glob
import os
import re
import shlex
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path

from fleet.errors import InputError, Mistake
from fleet.importers.starter import Found
from fleet.local_files import in_home, read_text

_DEEPEST_INCLUDE = 16  # as in OpenSSH
_LINE = re.compile(r"\s*([A-Za-z0-9]+)\s*=?\s*(.*)")
_CODE_HOSTS = re.compile(
    r"(.*\.)?(github\.com|gitlab\.com|bitbucket\.org|codeberg\.org|sr\.ht|dev\.azure\.com|visualstudio\.com"
    r"|hf\.co|huggingface\.co|heroku\.com|gitee\.com|launchpad\.net|sourceforge\.net|aur\.archlinux\.org)"
    r"|git-codecommit\..*",
    re.IGNORECASE,
)

Patterns = tuple[str, ...]


def from_ssh_config(path: Path | None) -> Found:
    found = Found(path or in_home("~/.ssh/config"))
    if path is None and not found.source.exists():
        return found
    settings: dict[str, dict[str, str]] = {}
    first_on_its_line: dict[str, str] = {}
    current: list[str] = []
    for keyword, arguments, enclosing in _directives(found.source, (), set()):
        if keyword == "host":
            names = [name for name in arguments if not re.search(r"[*?!]", name)]
            current = [name for name in names if all(_matches(name, each) for each in enclosing)]
            for name in names:
                if name in current:
                    settings.setdefault(name, {})
                    first_on_its_line.setdefault(name, current[0])
                else:
                    found.leave_out(name, "ssh ignores it, as its Include stands under another Host")
        elif keyword == "match":
            current = []
        else:
            for name in current:
                settings[name].setdefault(keyword, " ".join(arguments))
    for name, own in settings.items():
        first = first_on_its_line[name]
        if _CODE_HOSTS.fullmatch(own.get("hostname", name)) or own.get("user") == "git":
            found.leave_out(name, "a code host")
        elif name != first and own == settings[first] and _names_one_machine(own):
            found.leave_out(name, f"another name for {first}")
        else:
            found.add(name, {})
    return found


def _directives(
    path: Path, enclosing: tuple[Patterns, ...], files_read: set[Path]
) -> Iterator[tuple[str, Patterns, tuple[Patterns, ...]]]:
    """Each keyword with its arguments, and the patterns of the Host blocks that include its file."""
    if path.resolve() in files_read or len(enclosing) > _DEEPEST_INCLUDE:
        return
    files_read.add(path.resolve())
    block: Patterns = ("*",)
    for number, line in enumerate(read_text(path).split("\n"), start=1):
        if not (parts := _LINE.match(line.rstrip())):
            continue
        keyword, arguments = parts[1].lower(), (parts[2],)
        if keyword not in ("host", "include", "hostname", "user"):
            block = ("*",) if keyword == "match" else block
            yield keyword, arguments, enclosing
            continue
        try:
            words = tuple(shlex.split(parts[2], comments=True))
        except ValueError:
            raise InputError(Mistake(f"{path}:{number}", "has an unclosed quote", "close it")) from None
        if keyword == "include":
            for included in _included(words):
                yield from _directives(included, (*enclosing, block), files_read)
        else:
            block = words if keyword == "host" else block
            yield keyword, words, enclosing


def _included(patterns: Patterns) -> Iterator[Path]:
    folder = in_home("~/.ssh")
    for pattern in patterns:
        # pathlib's own glob takes no absolute pattern.
        expanded = str(in_home(os.path.expandvars(pattern.replace("\0", ""))))
        paths = (folder / name for name in sorted(glob.glob(expanded, root_dir=folder)))  # noqa: PTH207
        yield from filter(Path.is_file, paths)


def _matches(name: str, patterns: Patterns) -> bool:
    hits = [pattern for pattern in patterns if fnmatchcase(name, pattern.removeprefix("!"))]
    return bool(hits) and not any(pattern.startswith("!") for pattern in hits)


def _names_one_machine(settings: dict[str, str]) -> bool:
    """Whether every name on a Host line leads to the same place; %h and %n stand for the name."""
    return "%" not in settings.get("hostname", "%h") and not any("%n" in each for each in settings.values())
