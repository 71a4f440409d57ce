"""The shell functions of templates/remote. A host is sent only those that a request can reach."""

import re
import shlex
from collections.abc import Iterable, Mapping
from functools import cache

from fleet.catalogue.resources import TEMPLATES

_REMOTE = TEMPLATES / "remote"
_PROGRAMS = ("packages.sh", "relay.sh")
_FUNCTION = re.compile(r"^(\w+)\(\) \{\n.*?^\}[^\n]*", re.MULTILINE | re.DOTALL)


def remote_program(name: str) -> str:
    return _without_comments(_read(name))


def definitions_for(words: Iterable[str]) -> dict[str, str]:
    """By name, the sh code of each function among the words, and of all that those call."""
    return {name: _definition(name) for word in words for name in _needed_by(word)}


@cache
def _needed_by(word: str) -> tuple[str, ...]:
    in_sh = _reachable([word], _IN_SH)
    mentioned = [word, *(each for name in in_sh for each in _words(_IN_SH[name]))]
    return (*in_sh, *(name for name in mentioned if name in _IN_BASH))


@cache
def _definition(name: str) -> str:
    if name in _IN_SH:
        return _IN_SH[name]
    # in_bash hands this variable to a bash of its own, which speaks the same reply format.
    functions = _functions("reply.sh") | _IN_BASH
    code = "\n".join(functions[each] for each in _reachable([name, "flush"], functions))
    return f"bash_{name}={shlex.quote(code)}"


def _reachable(words: Iterable[str], functions: Mapping[str, str]) -> list[str]:
    found = [word for word in words if word in functions]
    for name in found:  # it grows on the way
        found += [word for word in _words(functions[name]) if word in functions and word not in found]
    return found


def _words(code: str) -> Iterable[str]:
    return dict.fromkeys(re.findall(r"\w+", code))


def _functions(pattern: str) -> dict[str, str]:
    names = sorted(path.name for path in _REMOTE.glob(pattern) if path.name not in _PROGRAMS)
    return {
        found[1]: _without_comments(found[0]) for name in names for found in _FUNCTION.finditer(_read(name))
    }


def _read(name: str) -> str:
    return (_REMOTE / name).read_text(encoding="utf-8")


def _without_comments(code: str) -> str:
    """Some shells read stdin a byte at a time, so comments and indents stay here."""
    lines = (line.strip() for line in code.splitlines())
    return "\n".join(line for line in lines if line and not line.startswith("#"))


# Read at import, and not by each of the many threads that ask at once.
_IN_SH, _IN_BASH = _functions("*.sh"), _functions("*.bash")
