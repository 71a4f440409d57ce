"""Text on its way to a terminal: nothing in it may act on the terminal but colours."""

import json
import os
import re
import sys
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from typing import TextIO

from fleet.errors import Mistake

JSON_FORMAT = 1

_COLOR = re.compile(r"\x1b\[[0-9;]*m")
_ESCAPE = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\))")
# Controls, the marks that reorder text, and bytes that were not UTF-8.
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def inert(text: str) -> str:
    """One line that shows every control character as an escape sequence."""
    return _UNPRINTABLE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def colors_only(line: str) -> str:
    """A line that a host printed, with its colours and no other escape code."""
    line = _ESCAPE.sub(lambda found: found[0] if _COLOR.fullmatch(found[0]) else "", line)
    parts = re.split(f"({_COLOR.pattern})", line)
    return "".join(part if index % 2 else inert(part) for index, part in enumerate(parts)) + "\x1b[0m"


def without_colors(text: str) -> str:
    return _COLOR.sub("", text)


def plain(line: str) -> str:
    """A line that a host printed, with no escape code at all."""
    return without_colors(colors_only(line))


def paint(text: str, sgr: str) -> str:
    return f"\x1b[{sgr}m{text}\x1b[0m" if sgr else text


WARNING = paint("warning:", "1;33")


def warning_lines(message: str, hint: str = "") -> list[str]:
    return [f"{WARNING} {inert(message)}", *[f"         {paint('hint:', '2')} {inert(hint)}"] * bool(hint)]


def note_line(note: str) -> str:
    return f"{paint('note:', '2')} {inert(note)}"


def show(lines: Iterable[str], stream: TextIO | None = None) -> None:
    """Print lines, in colour only on a terminal and without NO_COLOR."""
    stream = stream or sys.stdout
    text = "".join(f"{line}\n" for line in lines)
    stream.write(text if stream.isatty() and not os.environ.get("NO_COLOR") else without_colors(text))
    stream.flush()


def show_json(command: str, body: Mapping[str, object]) -> None:
    print(json.dumps({"format": JSON_FORMAT, "command": command, **body}, indent=2))


def show_mistakes(command: str, mistakes: Iterable[Mistake], *, as_json: bool) -> None:
    if as_json:
        show_json(command, {"errors": [asdict(mistake) for mistake in mistakes]})
        return
    for mistake in mistakes:
        place = f"{mistake.place}: " if mistake.place else ""
        lines = [f"{paint('error:', '1;31')} {inert(place + mistake.message)}"]
        if mistake.hint:
            lines.append(f"       {paint('hint:', '2')} {inert(mistake.hint)}")
        show(lines, sys.stderr)
