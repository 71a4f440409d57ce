"""What an importer of layouts finds, and the inventory tables that it becomes."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain, count
from pathlib import Path

from fleet.catalogue import CUSTOM_KINDS, PRESETS, SEGMENTS
from fleet.errors import InputError, Keys, Mistake
from fleet.inventory.load import parse, read_document
from fleet.inventory.places import usual_inventory
from fleet.inventory.reading.looks import LOOK_NAME
from fleet.inventory.reading.values import LONGEST_SEPARATOR
from fleet.inventory.toml_text import spelled, table_text
from fleet.inventory.wording import shown
from fleet.inventory.writing.writer import InventoryFile
from fleet.local_files import read_bytes, read_text

MOST_SEGMENTS = 200
LONGEST_TEXT = 512  # the script cuts a segment there

# What an inventory refuses in text, and lone surrogates.
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_SWITCH_ON = "# To run this on your hosts, delete the line above and uncomment what follows.\n"

BRACKETS = {"(": ")", "[": "]", "{": "}", "<": ">", "\u2039": "\u203a", "«": "»"}
KINDS = {**SEGMENTS, **CUSTOM_KINDS}

Table = Mapping[str, object]


@dataclass
class Part:
    """A segment that has no name yet."""

    kind: str  # a built-in segment, or text, field or command
    keys: dict[str, object] = field(default_factory=dict)
    prefix: str | None = None  # None keeps the segment's own
    suffix: str = ""


@dataclass
class PartRow:
    left: list[Part] = field(default_factory=list)
    right: list[Part] = field(default_factory=list)


@dataclass(frozen=True)
class Imported:
    name: str  # the layout's
    tables: Mapping[Keys, Table]  # the layout, then its segments; the inventory's writer takes them as edits
    commands: Mapping[Keys, Table]  # for a table whose `text` is empty, the keys that would run a command
    notes: tuple[str, ...]  # what was left out, and why

    @property
    def toml(self) -> str:
        """The tables, with each command as a comment."""
        return "\n".join(
            table_text(table, keys) + _comment(self.commands.get(table, {}))
            for table, keys in self.tables.items()
        )


def imported(
    name: str, rows: Sequence[PartRow], notes: Iterable[str], taken: Collection[str], separator: str = " "
) -> Imported:
    """Each part with keys gets a table of its own, under a name not `taken`, so no other layout changes."""
    _check_name(name)
    segments: dict[Keys, Table] = {}
    commands: dict[Keys, Table] = {}
    said = list(notes)
    stem = re.sub(r"^(?=\d)", "s", name.replace("-", "_"))[:40]

    def named(part: Part) -> str:
        keys = _keys(part, said)
        if not keys and part.kind not in taken:
            return part.kind
        own = free_name(f"{stem}_{part.kind}", {*taken, *(table[1] for table in segments)})
        if part.kind == "command":
            running = {key: keys.pop(key) for key in part.keys if key in KINDS["command"].options}
            commands["segments", own], keys["text"] = running, ""
            said.append(
                f"{own} is empty, since its command would run on every host. "
                f"To run it, use a command segment with {', '.join(_assignments(running))}"
            )
        segments["segments", own] = {"use": part.kind, **keys} if part.kind in SEGMENTS else keys
        return own

    lines = []
    for number, row in enumerate(rows):
        left = ["host"] * (number == 0) + [named(part) for part in row.left]
        lines.append(" ".join([*left, *[">"] * bool(row.right), *map(named, row.right)]))
    layout: dict[str, object] = {"rows": [line for line in lines if line]}
    if (separator := _cut(separator, LONGEST_SEPARATOR, said)) != " ":
        layout["separator"] = separator
    return Imported(name, {("layouts", name): layout, **segments}, commands, tuple(dict.fromkeys(said)))


def add_to_inventory(
    path: Path | None, translate: Callable[[Collection[str]], Imported]
) -> tuple[Path, Imported]:
    """`translate` is given the names of the inventory's own segments."""
    path = path or usual_inventory()
    file = InventoryFile(path, read_bytes(path))
    inventory = parse(file.text, path)
    layout = translate(read_document(file.text, path).get("segments", ()))
    if layout.name in inventory.layouts:
        hint = "delete it and its segments first, or choose another name with --name"
        raise InputError(Mistake(str(path), f"has [layouts.{layout.name}] already", hint))
    file.save(file.extended(layout.toml))
    return path, layout


def own_segments(path: Path | None) -> Collection[str]:
    """Their names. Printing an import needs no inventory, so one that cannot be read has none."""
    with suppress(InputError):
        path = path or usual_inventory()
        segments = read_document(read_text(path), path).get("segments")
        return segments if isinstance(segments, dict) else ()
    return ()


def free_name(wanted: str, taken: Collection[str]) -> str:
    """`wanted`, else the first of `wanted2`, `wanted3` and so on that is not taken."""
    numbered = (f"{wanted}{number}" for number in chain([""], count(2)))
    return next(name for name in numbered if name not in taken)


def printable(text: str) -> str:
    """Text that an inventory takes: one line, without colour codes."""
    uncoloured = re.sub(r"\x1b\[[0-9;]*m", "", text)
    return _UNPRINTABLE.sub(lambda found: " " * found[0].isspace(), uncoloured)


def _check_name(name: str) -> None:
    if not re.fullmatch(LOOK_NAME, name):
        hint = "use up to 64 letters, digits, _ and -"
        raise InputError(Mistake("--name", f"{shown(name)} is not a plain name", hint))
    if name in PRESETS:
        message = f"{shown(name)} is a preset, and would change for every host that shows it"
        raise InputError(Mistake("--name", message, "choose another name"))


def _cut(text: str, longest: int, notes: list[str]) -> str:
    if len(text := printable(text)) > longest:
        notes.append(f"cut {shown(text)} to {longest} characters")
    return text[:longest]


def _keys(part: Part, notes: list[str]) -> dict[str, object]:
    keys = dict(part.keys)
    if part.prefix is not None and part.prefix != KINDS[part.kind].prefix:
        keys["prefix"] = part.prefix
    if part.suffix:
        keys["suffix"] = part.suffix
    return {
        key: _cut(value, LONGEST_TEXT, notes) if isinstance(value, str) and key != "command" else value
        for key, value in keys.items()
    }


def _assignments(keys: Table) -> list[str]:
    def escaped(value: object) -> str:
        return _UNPRINTABLE.sub(lambda found: f"\\u{ord(found[0]):04x}", spelled(value))

    return [f"{key} = {escaped(value)}" for key, value in keys.items()]


def _comment(keys: Table) -> str:
    return _SWITCH_ON * bool(keys) + "".join(f"# {line}\n" for line in _assignments(keys))
