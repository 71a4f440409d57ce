"""The `statusLine` that runs a script: how fleet writes it, and what the words of any command tell."""

import posixpath
import re
import shlex
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import dropwhile
from typing import Any

from fleet.inventory.model import Wrap
from fleet.rendering.spec import ScriptSpec

KEY = "statusLine"
WRAPPED_STEM = "fleet-wrapped"

_WRAP = " --wrap "
# Around a `wrap.command`. Arguments go to its end, as they would after the command in the settings.
_BEFORE_COMMAND = "#!/bin/sh\n# The wrap.command of fleet's inventory.\neval "
_AFTER_COMMAND = """ ${1+'"$@"'}\n"""
_LONGEST_PLAIN_COMMAND = 4096  # shlex is quadratic
_INTERPRETER = re.compile(r"(ba|da|z|k|fi)?sh|python[\d.]*|node|bun|ruby|perl|php|lua")
# A piece of a shell word that expands to nothing but itself; a `~` means the same when the word is run.
# A wrapped command may be too long for shlex.
_LITERAL = re.compile(r"""'([^']*)'|"([^"$`\\]*)"|\\(.)|([\w@%+=:,./~-]+)""")
_ASSIGNMENT = re.compile(r"""(?<![\w./?-])([A-Za-z_]\w*=)(?:'[^']*'|"(?:[^"\\]|\\.)*+"|\\.|[^\s'";|&\\])++""")


@dataclass(frozen=True)
class Invocation:
    program: str  # with `~/` for $HOME
    interpreter: str | None  # as in `bash ~/line.sh`, whose program is the script
    is_whole_command: bool  # no variables, further commands or arguments go with it, but for --wrap
    before_wrap: str  # the command as it is spelled, less any --wrap
    wrapped: str | None

    @property
    def is_path(self) -> bool:
        return self.program.startswith(("/", "~/"))


def command_for(path: str, wrapped: str | None = None) -> str:
    """The path becomes a word for `sh`, which expands `~` only outside quotes."""
    word = f"~/{shlex.quote(path[2:])}" if path.startswith("~/") else shlex.quote(path)
    return word if wrapped is None else f"{word}{_WRAP}{shlex.quote(wrapped)}"


def wrapped_file(wrap: Wrap | None) -> dict[str, str]:
    """Its text by its name; empty unless the inventory gives the line. A file keeps its ending."""
    if wrap and wrap.command:
        return {f"{WRAPPED_STEM}.sh": _BEFORE_COMMAND + shlex.quote(wrap.command) + _AFTER_COMMAND}
    return {WRAPPED_STEM + posixpath.splitext(wrap.file)[1]: wrap.file_text} if wrap and wrap.file else {}


def command_run_by(wrapped_text: str) -> str | None:
    """The `wrap.command` in a wrapped file."""
    word = wrapped_text.removeprefix(_BEFORE_COMMAND).removesuffix(_AFTER_COMMAND)
    return _unquoted(word) if wrapped_text.startswith(_BEFORE_COMMAND) else None


def runs_wrapped_file(command: str) -> bool:
    invocation = plain_invocation(command)
    return invocation is not None and posixpath.basename(invocation.program).partition(".")[0] == WRAPPED_STEM


def without_values(command: str) -> str:
    """For a report: the value of a `NAME=value` may be a key."""
    return _ASSIGNMENT.sub(r"\1…", command)


def status_line_members(
    spec: ScriptSpec, refresh_interval: int | None, command: str, wrapped: Mapping[str, Any] | None
) -> dict[str, object]:
    """`wrapped` is the statusLine of the line that is wrapped: empty if it has none, None if no line is."""
    # A layout that is only the fallback of a wrapped line changes nothing in how the client runs that line.
    shown = [look for look in spec.looks if wrapped is None or not look.wraps]
    kinds = [segment.kind for look in shown for segment in look.layout.segments]
    wrapped = wrapped or {}
    timer = min(filter(None, (kind.redraw_seconds for kind in kinds)), default=None)
    shows_vim = any(kind.name == "vim" for kind in kinds) or wrapped.get("hideVimModeIndicator") is True
    members = {
        "type": "command",
        "command": command,
        "padding": spec.padding,
        "refreshInterval": refresh_interval or whole_number(wrapped.get("refreshInterval"), least=1) or timer,
        "hideVimModeIndicator": shows_vim or None,
    }
    return {key: members[key] for key in spec.agent.status_line_keys if members[key] is not None}


def whole_number(value: object, *, least: int) -> int | None:
    return int(value) if isinstance(value, float) and least <= value < 2**31 else None


def invocation_in(command: object) -> Invocation | None:
    """None where only a shell could tell."""
    if not isinstance(command, str):
        return None
    head, _, argument = command.strip().partition(_WRAP)
    if (wrapped := _unquoted(argument)) is not None:
        command = head
    if len(command) > _LONGEST_PLAIN_COMMAND:
        return None
    try:
        every_word = [re.sub(r"^\$(HOME|\{HOME\})/", "~/", word) for word in shlex.split(command)]
    except ValueError:
        return None
    words = list(dropwhile(re.compile(r"\w+=").match, every_word))
    if re.search(r"\$\(|[`;|&]", " ".join(every_word[: len(every_word) - len(words)])):
        return None  # the assignments are commands of their own
    interpreter = None
    if len(words) > 1 and _INTERPRETER.fullmatch(posixpath.basename(words[0])) and words[1][:1] in ("/", "~"):
        interpreter = words.pop(0)
    if not words or (re.search(r"[$`;|&(){}<>*]", words[0]) and command_for(words[0]) not in command):
        return None
    return Invocation(words[0], interpreter, len(every_word) == (2 if interpreter else 1), command, wrapped)


def plain_invocation(command: object) -> Invocation | None:
    """Of a command that runs one program and nothing else."""
    invocation = invocation_in(command)
    return invocation if invocation and invocation.is_whole_command else None


def _unquoted(word: str) -> str | None:
    """None unless it is one literal word."""
    is_literal = word and not _LITERAL.sub("", word)
    return _LITERAL.sub(lambda piece: "".join(piece.groups("")), word) if is_literal else None


def mentions(code: str, path: str, absolute: str) -> bool:
    """Whether shell code names that file anywhere, in whatever quotes; or its folder and then its name."""
    folder, name = posixpath.split(path)
    in_home = rf"(~[\w-]*|\$HOME|\$\{{HOME\}}){re.escape(folder[1:])}|" if path.startswith("~/") else ""
    folders = rf"({in_home}{re.escape(posixpath.dirname(absolute))}|CONFIG_DIR\b)"
    bare = re.sub(r"/(\.?/)+", "/", re.sub(r"""['"\\]""", "", code))
    file = rf"{re.escape(name)}(?![\w.-])"
    if re.search(rf"{folders}\}}?/{file}|CONFIG_DIR:?-[^\s}}]*\}}/{file}", bare):
        return True
    alone = re.search(rf"{folders}/?(?![\w./-])", bare)  # as after cd, or in a variable
    return bool(alone and re.search(rf"(\s|\./|\$\{{?\w+\}}?/){file}", bare[alone.end() :]))
