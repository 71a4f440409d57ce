"""The `[segments]`, `[layouts]` and `[themes]` tables, on top of the catalogue."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from fleet.catalogue import CUSTOM_KINDS, PRESETS, SEGMENTS, THEMES, SegmentKind
from fleet.catalogue.colors import Color
from fleet.errors import Keys
from fleet.inventory.model import Layout, Row, Segment, Theme
from fleet.inventory.reading import values
from fleet.inventory.reading.reader import Reader
from fleet.inventory.reading.tables import REUSABLE, LayoutTable, given, segment_table
from fleet.inventory.wording import Refusal, Unknown, listed, nearest, shown

SEGMENT_NAME = "[A-Za-z][A-Za-z0-9_]{0,63}"
LOOK_NAME = "[A-Za-z0-9][A-Za-z0-9_-]{0,63}"

# The keys that make a table a segment of the user's own.
_DEFINING_KEYS = (*CUSTOM_KINDS, "use")

# None stands for a segment whose own table is mistaken, so that its uses are not reported too.
Segments = Mapping[str, Segment | None]


def read_segments(reader: Reader, tables: Mapping[str, object]) -> Segments:
    segments: dict[str, Segment | None] = {name: _segment(name, kind, {}) for name, kind in SEGMENTS.items()}
    for name, raw in tables.items():
        table = ("segments", name)
        segments.setdefault(name, None)
        with reader.at(table):
            keys = reader.mapping(raw, table)
            kind = _kind_of(name, keys)
            segments[name] = _segment(name, kind, given(reader.table(segment_table(kind.name), keys, table)))
    return segments


def read_layouts(reader: Reader, tables: Mapping[str, object], segments: Segments) -> dict[str, Layout]:
    layouts = {name: _layout(reader, name, rows, segments) for name, rows in PRESETS.items()}
    for name, raw in tables.items():
        table = ("layouts", name)
        keys = reader.table(LayoutTable, raw, table)
        layouts[name] = _layout(reader, name, keys.rows or PRESETS.get(name, ["host"]), segments)
        if keys.separator is not None:
            layouts[name] = replace(layouts[name], separator=keys.separator)
        with reader.at(table):
            _check_look_name(name)
            # A preset's name with only a separator changes that preset.
            if raw == {} or (isinstance(raw, dict) and set(raw) == {"separator"} and name not in PRESETS):
                raise Refusal("has no rows", 'add some, such as rows = ["host dir branch > model"]')
    return layouts


def read_themes(reader: Reader, tables: Mapping[str, object], segments: Segments) -> dict[str, Theme]:
    themes = {name: _theme(name, {}, segments) for name in THEMES}
    paintable = dict.fromkeys(name for name in segments if name != "host")
    for name, raw in tables.items():
        table = ("themes", name)
        with reader.at(table):
            _check_look_name(name)
        colors = {}
        for segment, spelling in reader.mapping(raw, table).items():
            with reader.at(table, segment):
                if segment == "host":
                    raise Refusal("no theme changes the host's colour", "set color on the host instead")
                painted = values.choice(segment, "segment", paintable)
                colors[painted] = values.segment_color(spelling)
        themes[name] = _theme(name, colors, segments)
    return themes


def _theme(name: str, own: Mapping[str, Color], segments: Segments) -> Theme:
    """Colours go by kind: a second instance gets the first one's, and a user's own `commit` gets none."""
    kinds = {key: segment.kind.name for key, segment in segments.items() if segment}
    by_kind = dict(THEMES.get(name, THEMES["default"]))
    by_kind |= {key: color for key, color in own.items() if key in SEGMENTS and kinds.get(key) == key}
    return Theme(name, {key: by_kind[kind] for key, kind in kinds.items() if kind in by_kind} | dict(own))


def _check_look_name(name: str) -> None:
    if not re.fullmatch(LOOK_NAME, name):
        raise Refusal(f"{shown(name)} is not a plain name", "use up to 64 letters, digits, _ and -")


def _kind_of(name: str, keys: Mapping[str, object]) -> SegmentKind:
    defining = [key for key in _DEFINING_KEYS if key in keys]
    if name in SEGMENTS:
        if not defining or keys.get("use") == name:
            return SEGMENTS[name]
        if name == "host":  # under any other name the user's own wins, so a new built-in breaks no inventory
            raise Refusal(f"is built in, so it takes no {defining[0]}", "give your own segment another name")
    if len(defining) > 1:
        raise Refusal(f"has both {defining[0]} and {defining[1]}", "keep one, or make two segments")
    if not defining:
        for key in keys:
            if nearest(key, _DEFINING_KEYS):
                raise Unknown("key", key, _DEFINING_KEYS)
        raise Unknown(
            "segment", name, SEGMENTS, f"to define your own, give it one of {listed(_DEFINING_KEYS)}"
        )
    if not re.fullmatch(SEGMENT_NAME, name):
        raise Refusal(f"{shown(name)} is not a plain name", "use a letter, then letters, digits and _")
    if defining != ["use"]:
        return CUSTOM_KINDS[defining[0]]
    if keys["use"] == "host":
        raise Refusal("cannot use host, which stands once, at the start of the line", "remove this segment")
    return SEGMENTS[values.choice(keys["use"], "built-in segment", REUSABLE)]


def _segment(name: str, kind: SegmentKind, keys: Mapping[str, Any]) -> Segment:
    return Segment(
        name,
        kind,
        priority=keys.get("priority", kind.priority),
        options={key: keys.get(key, option.default) for key, option in kind.options.items()},
        color=keys.get("color"),
        prefix=keys.get("prefix"),
        suffix=keys.get("suffix"),
        given=frozenset(keys.keys() & kind.options.keys()),
    )


def _layout(reader: Reader, name: str, rows: Sequence[str], segments: Segments) -> Layout:
    table = ("layouts", name)
    first, *rest = (_row(reader, table, row, segments) for row in rows)
    if (host := segments["host"]) and first.left[:1] != (host,):
        first = Row((host, *first.left), first.right)
    layout = Layout(name, (first, *rest))
    if sum(segment.name == "host" for segment in layout.segments) > 1:
        refusal = Refusal("host always leads the first row", "move it there, or leave it out")
        reader.refuse(table, ("rows",), refusal)
    return layout


def _row(reader: Reader, table: Keys, row: str, segments: Segments) -> Row:
    if row.count(">") > 1:
        refusal = Refusal(f'{shown(row)} has more than one ">"', "all that follows one is right-aligned")
        reader.refuse(table, ("rows",), refusal)
    sides: tuple[list[Segment], list[Segment]] = ([], [])
    for side, names in zip(sides, row.split(">", 1), strict=False):
        for name in names.replace(">", " ").split():
            with reader.at(table, "rows"):
                if segment := segments[values.choice(name, "segment", segments)]:
                    side.append(segment)
    if not row.strip("> "):
        reader.refuse(table, ("rows",), Refusal(f"{shown(row)} has no segment", "remove that row"))
    return Row(*map(tuple, sides))
