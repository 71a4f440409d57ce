"""Changes a list so that each comment in it stays with its item."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import product
from typing import NamedTuple

import tomlkit
from tomlkit.items import Array, Item

from fleet.inventory.toml_text import spelled

_GAP = re.compile(r"(?:[\s,]|#[^\n]*)*")


class _Gap(NamedTuple):
    """What lies between two items, or between an item and a bracket."""

    trailing: str  # the comment that ends the line of the item before
    lines: list[str]  # the whole lines before the item after
    indent: str


def changed_list(items: Array, new: Sequence[object]) -> Item:
    gaps = _gaps(items)
    has_comments = any(gap.trailing or "".join(gap.lines).strip() for gap in gaps)
    sources = _sources(items.unwrap(), new) if has_comments else []
    if not has_comments or sources == list(range(len(items))):
        return _changed_in_place(items, new)
    indent = next((gap.indent for gap in gaps if gap.indent), "  ")
    lines = [f"[{gaps[0].trailing}"]
    for source, value in zip(sources, new, strict=True):
        if source is None:
            lines.append(f"{indent}{spelled(value)},")
        else:
            text = items[source].as_string() if items[source] == value else spelled(value)
            lines += [*gaps[source].lines, f"{indent}{text},{gaps[source + 1].trailing}"]
    return tomlkit.value("\n".join([*lines, *gaps[-1].lines, f"{gaps[-1].indent}]"]))


def _changed_in_place(items: Array, new: Sequence[object]) -> Array:
    while len(items) > len(new):
        del items[-1]
    for index, each in enumerate(new):
        if index == len(items):
            items.append(tomlkit.value(spelled(each)))
        elif items[index] != each:
            items[index] = tomlkit.value(spelled(each))
    return items


def _gaps(items: Array) -> list[_Gap]:
    """One before each item, and one after the last."""
    text, position, gaps = items.as_string(), 1, []
    for length in [*(len(tomlkit.item(each).as_string()) for each in items), 0]:
        found = _GAP.match(text, position)
        assert found  # it matches the empty text
        first, *rest = (re.sub(r"^(\s*),", r"\1", line) for line in re.split(r"\r?\n", found[0]))
        gaps.append(_Gap(first if "#" in first else "", rest[:-1], rest[-1] if rest else ""))
        position = found.end() + length
    return gaps


def _sources(old: Sequence[object], new: Sequence[object]) -> list[int | None]:
    """For each new item, the old one that it was: the one most like it, else the one in its place."""
    likeness = {
        (at, was): SequenceMatcher(None, str(new[at]).split(), str(old[was]).split()).ratio()
        for at, was in product(range(len(new)), range(len(old)))
    }
    sources: list[int | None] = [None] * len(new)
    for at, was in sorted(likeness, key=lambda pair: (-likeness[pair], abs(pair[0] - pair[1]))):
        if sources[at] is None and was not in sources and (likeness[at, was] or at == was):
            sources[at] = was
    return sources
