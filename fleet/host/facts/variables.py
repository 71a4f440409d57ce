"""The variables that matter to a client: in an SSH command's environment, and in shells' start-up files."""

import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from fleet.catalogue.agents import AGENTS
from fleet.host.remote.dialogue import Answer, Call

SAFE_MODE = "CLAUDE_CODE_SAFE_MODE"
RESTRICTED = "CLAUDE_CODE_RESTRICTED"
SIMPLE = "CLAUDE_CODE_SIMPLE"
SHELL_PREFIX = "CLAUDE_CODE_SHELL_PREFIX"
NO_COLOR = "NO_COLOR"

_CONFIG_VARIABLES = [each.config_variable for each in AGENTS.values()]
_NAMES = (SAFE_MODE, RESTRICTED, SIMPLE, SHELL_PREFIX, NO_COLOR, *_CONFIG_VARIABLES)
_LONGEST_LINE = 4096  # shlex is quadratic
_CASE_LABEL = re.compile(r"^\s*(case .* in )?[^\s=#]+\)\s")
_LEADING_KEYWORDS = {"then", "else", "do", "and", "or", "{"}


@dataclass(frozen=True)
class Export:
    path: str  # of the start-up file
    name: str
    value: str  # with `~` for $HOME, and any other expansion as it was written


@dataclass(frozen=True)
class Variables:
    inherited: Mapping[str, str] = field(default_factory=dict)
    in_start_up_files: Sequence[Export] = ()

    def exports(self, name: str) -> list[Export]:
        """The last one in each file."""
        return list({each.path: each for each in self.in_start_up_files if each.name == name}.values())


def ask_for_variables() -> Call:
    return Call("observe_variables", *_NAMES)


def read_variables(answer: Answer) -> Variables:
    exports = [
        Export(path, name, _plainly(name, value))
        for path, _, line in (found.partition(":") for found in answer["start_up_lines"].split("\n"))
        for name, value in assignments_in(line)
    ]
    return Variables({name: answer[name] for name in _NAMES if name in answer}, exports)


def assignments_in(line: str) -> Iterator[tuple[str, str]]:
    """What a line of sh, fish or csh sets for later commands; not for one command, or in an alias."""
    words = shlex.shlex(_CASE_LABEL.sub("", line[:_LONGEST_LINE]), posix=True, punctuation_chars=";&|")
    words.whitespace_split = True
    try:
        commands = [list(group) for _, group in groupby(words, key=lambda word: not word.strip(";&|"))]
    except ValueError:  # a quote that ends on another line
        return
    for command in commands:
        match [word for word in command if word not in _LEADING_KEYWORDS and not word.startswith("-")]:
            case ["set" | "setenv", name, value]:
                yield name, value
            case ["export" | "declare" | "typeset", *pairs]:
                yield from _split(pairs)
            case pairs if all("=" in pair for pair in pairs):
                yield from _split(pairs)


def _plainly(name: str, value: str) -> str:
    if default := re.fullmatch(rf"\$\{{{re.escape(name)}:?[-=](.*)\}}", value):
        value = default[1]
    return re.sub(r"^\$(HOME\b|\{HOME\})", "~", re.sub(r"\$\([^)]*$", "$(...)", value))


def _split(pairs: Sequence[str]) -> Iterator[tuple[str, str]]:
    return ((name, value) for name, equals, value in (pair.partition("=") for pair in pairs) if equals)
