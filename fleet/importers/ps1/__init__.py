"""A bash or zsh prompt as a layout. It is translated: nothing in it is run or sourced."""

import re
from collections.abc import Collection
from pathlib import Path

from fleet.errors import InputError, Mistake
from fleet.importers.imported import MOST_SEGMENTS, Imported, PartRow, imported
from fleet.importers.ps1.conditions import Value
from fleet.importers.ps1.escapes import EscapeReader, has_escapes, looks_like_zsh
from fleet.importers.ps1.expansions import Expander, TooLong
from fleet.importers.ps1.rows import rows_of
from fleet.importers.ps1.shell import Unclosed
from fleet.importers.ps1.startup import LONGEST_VALUE, Startup, read_startup
from fleet.inventory.wording import listed
from fleet.local_files import in_home, read_text

STARTUP_FILES = ("~/.zshrc", "~/.bashrc", "~/.bash_profile", "~/.profile")

_SHELL_CODE = re.compile(
    r"^[ \t]*+(#|\w+=|(alias|autoload|bindkey|echo|eval|export|if|set|setopt|shopt|source|zstyle|\.) )",
    re.MULTILINE,
)
_MOST_BARE_LINES = 4
_GIVE_THE_PROMPT = 'give the prompt itself: fleet import ps1 --text "$PS1"'


def from_ps1(
    text: str, name: str = "ps1", taken: Collection[str] = (), *, source: str = "", is_prompt: bool = False
) -> Imported:
    """`text` is a startup file, or a bare prompt; with `is_prompt`, it need not look like one.

    No new segment gets a name in `taken`. `source` names the text in mistakes.
    """
    startup = read_startup(text)
    if _is_bare(startup, is_prompt=is_prompt):
        startup = Startup("", {"PS1": Value(startup.text)})
    if not _sets_prompt(startup):
        raise InputError(_no_prompt(startup, source))
    notes = _notes_on_the_file(startup)
    try:
        rows = _rows(startup, notes)
    except TooLong:
        message = f"the prompt is past the limit of {LONGEST_VALUE:,} characters or {MOST_SEGMENTS} parts"
        raise InputError(Mistake(source, message, "shorten it")) from None
    except Unclosed:
        message = "the prompt has a quote or bracket that is not closed"
        raise InputError(Mistake(source, message, f"close it, or {_GIVE_THE_PROMPT}")) from None
    if not rows:
        reasons = "".join(f"; {note}" for note in notes[:5])
        preset = startup.maker[1] if startup.maker else "standard" if notes else "minimal"
        raise InputError(
            Mistake(source, f"the prompt shows nothing that fleet can{reasons}", _nearest(preset))
        )
    return imported(name, rows, notes, taken)


def find_startup_file() -> tuple[Path, list[str]]:
    """The first of the usual files that sets a prompt, and notes on those before it that name a theme."""
    themed: dict[Path, str] = {}
    for path in filter(Path.is_file, map(in_home, STARTUP_FILES)):
        startup = read_startup(read_text(path))
        if _sets_prompt(startup):
            return path, [
                f"passed over {each}, whose prompt is made by {maker}" for each, maker in themed.items()
            ]
        if startup.maker:
            themed[path] = startup.maker[0]
    if themed:
        return next(iter(themed)), []
    message = f"none of {', '.join(STARTUP_FILES)} sets a prompt"
    raise InputError(Mistake("", message, f"name the file that does, or {_GIVE_THE_PROMPT}"))


def _is_bare(startup: Startup, *, is_prompt: bool) -> bool:
    text = startup.text.strip()
    if _sets_prompt(startup) or (startup.maker and not has_escapes(text)):
        return False
    has_segments = has_escapes(text) or re.search(r"\$[\w({]", text)
    return is_prompt or bool(
        has_segments and text.count("\n") < _MOST_BARE_LINES and not _SHELL_CODE.search(text)
    )


def _sets_prompt(startup: Startup) -> bool:
    return "PS1" in startup.variables or "RPROMPT" in startup.variables


def _rows(startup: Startup, notes: list[str]) -> list[PartRow]:
    expander = Expander(startup, notes)
    left, right = (expander.expand(expander.value_of(name)) for name in ("PS1", "RPROMPT"))
    if unknown := dict.fromkeys(expander.unknown):
        notes.append(f"left out the variables whose values are not known here: {listed(unknown, most=8)}")
    if others := sorted(expander.passed_over.difference(startup.prompt_starts)):
        places = listed([f"line {startup.line_of(each)}" for each in others], most=8)
        notes.append(f"tested no condition, and left out what the other arms set: {places}")
    is_zsh = looks_like_zsh(left, presumed=startup.is_zsh)

    on_left, on_right = (
        list(EscapeReader(expander.parts, notes, is_zsh=is_zsh).read(each)) for each in (left, right)
    )
    if all(isinstance(each, str) for each in on_left + on_right):
        return []
    rows = [PartRow(parts) for parts in rows_of(on_left, notes)]
    if on_the_right := [part for parts in rows_of(on_right, notes) for part in parts]:
        rows = rows or [PartRow()]
        rows[-1].right = on_the_right
    kinds = [part.kind for row in rows for part in row.left + row.right]
    if len(kinds) > MOST_SEGMENTS:
        raise TooLong
    if "dir" in kinds and not is_zsh and expander.value_of("PROMPT_DIRTRIM") not in ("", "0"):
        notes.append("left out PROMPT_DIRTRIM: the whole directory is shown")
    return rows


def _notes_on_the_file(startup: Startup) -> list[str]:
    notes = []
    if len(startup.prompt_starts) > 1:
        line = startup.line_of(startup.variables["PS1"].begun_at)
        notes.append(
            f"of the {len(startup.prompt_starts)} prompts that the file can set, took that of line {line}"
        )
    if startup.maker:
        notes.append(f"left out the prompt that {startup.maker[0]} makes; {_nearest(startup.maker[1])}")
    if startup.unclosed is not None:
        notes.append(
            f"left out all from line {startup.line_of(startup.unclosed)}, where a quote is not closed"
        )
    return notes


def _no_prompt(startup: Startup, source: str) -> Mistake:
    if startup.maker:
        maker, preset = startup.maker
        return Mistake(source, f"the prompt is made by {maker}, which fleet does not run", _nearest(preset))
    if startup.unclosed is not None:
        message = f"line {startup.line_of(startup.unclosed)} has a quote or bracket that is not closed"
        return Mistake(source, message, f"close it, or {_GIVE_THE_PROMPT}")
    return Mistake(source, "sets neither PS1 nor PROMPT", f"name the file that does, or {_GIVE_THE_PROMPT}")


def _nearest(preset: str) -> str:
    return f'the nearest preset is layout = "{preset}"; see it with `fleet preview --layout {preset}`'
