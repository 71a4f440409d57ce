"""The segments that an inventory can use, on a terminal or as JSON."""

import json
from dataclasses import dataclass

from rich.cells import cell_len, set_cell_size

from fleet.catalogue import CUSTOM_KINDS, GROUPS, SEGMENTS
from fleet.inventory.model import Inventory, Segment
from fleet.report.text import inert, paint, show, show_json

_OWN_GROUP = "Your own"
_WIDEST_EXAMPLE = 24


@dataclass(frozen=True)
class Listed:
    group: str
    segment: Segment
    example: str
    summary: str


def listing(inventory: Inventory) -> list[Listed]:
    """The built-in segments by group, then the inventory's own."""
    groups = {kind.name: group for group, kinds in GROUPS.items() for kind in kinds}
    built_in, own = [], []
    for name, segment in inventory.segments.items():
        kind = segment.kind
        if kind.name == name and name in SEGMENTS:
            built_in.append(Listed(groups[name], segment, kind.example, kind.summary))
        elif kind.name in CUSTOM_KINDS:
            own.append(Listed(_OWN_GROUP, segment, str(segment.options[kind.name]), kind.summary))
        else:
            own.append(Listed(_OWN_GROUP, segment, kind.example, f"Another `{kind.name}`."))
    return built_in + own


def show_segments(inventory: Inventory, *, verbose: bool) -> None:
    entries = listing(inventory)
    colors = inventory.themes["default"].colors
    name_width = max(len(each.segment.name) for each in entries)
    example_width = min(max(cell_len(inert(each.example)) for each in entries), _WIDEST_EXAMPLE)
    lines, group = [], ""
    for each in entries:
        segment = each.segment
        if each.group != group:
            group = each.group
            lines += ["", paint(group, "1")]
        color = segment.color or colors.get(segment.name)
        example = paint(_fitted(inert(each.example), example_width), color.foreground if color else "")
        lines.append(f"  {segment.name:{name_width}}  {example}  {each.summary}")
        for name, value in segment.options.items() if verbose else ():
            setting = inert(f"{name} = {json.dumps(value, ensure_ascii=False)}")
            option = f"{setting:{example_width}}  {segment.kind.options[name].summary}"
            lines.append(paint(f"  {'':{name_width}}  {option}", "2"))
    show([*lines[1:], "", 'Try some: fleet preview --row "host dir cost > clock"'])


def show_segments_json(inventory: Inventory) -> None:
    described = [
        {
            "name": each.segment.name,
            "kind": each.segment.kind.name,
            "group": each.group,
            "example": each.example,
            "summary": each.summary,
            "priority": each.segment.priority,
            "options": dict(each.segment.options),
        }
        for each in listing(inventory)
    ]
    show_json("segments", {"segments": described})


def _fitted(text: str, cells: int) -> str:
    return set_cell_size(text, cells) if cell_len(text) <= cells else f"{set_cell_size(text, cells - 1)}…"
