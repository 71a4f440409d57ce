"""Changes a list so that each comment in it stays with its item."""

import re
from collections.abc import Mapping, Sequence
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


def changed_list(items: Array, new: Sequence[object], new_names: Mapping[str, str]) -> Item:
    """`new_names` are those of renamed tables, which the items may mention."""
    gaps = _gaps(items)
    has_comments = any(gap.trailing or "".join(gap.lines).strip() for gap in gaps)
    sources = _sources(items.unwrap(), new, new_names) if has_comments else []
    if not has_comments or sources == list(range(len(items))):
        return _changed_in_place(items, new)
    indent = next((gap.indent for gap in gaps if gap.indent), "  ")
    lines = [f"[{gaps[0].trailing}"]
    gone = [was for was in range(len(items)) if was not in sources]
    for source, value in zip(sources, new, strict=True):
        gained = set(str(value).split()) - {">", *str("" if source is None else items[source]).split()}
        for was in [each for each in gone if gained.intersection(str(items[each]).split())]:
            # It was joined to this item, in whole or in part, so its comments go above.
            trailing = gaps[was + 1].trailing.strip()
            lines += [*gaps[was].lines, *[indent + trailing] * bool(trailing)]
            gone.remove(was)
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


def _sources(old: Sequence[object], new: Sequence[object], new_names: Mapping[str, str]) -> list[int | None]:
    """For each new item, the old one that it was: the one most like it, else the one in its place."""
    likeness = {
        (at, was): _likeness(str(old[was]), str(new[at]), new_names)
        for at, was in product(range(len(new)), range(len(old)))
    }
    sources: list[int | None] = [None] * len(new)
    for at, was in sorted(likeness, key=lambda pair: (-likeness[pair], abs(pair[0] - pair[1]))):
        if sources[at] is None and was not in sources and (likeness[at, was] or at == was):
            sources[at] = was
    return sources


def _likeness(old: str, new: str, new_names: Mapping[str, str]) -> float:
    """By the words that they share. Two rules are also alike if most letters of their patterns are."""
    spellings = old.split(), [new_names.get(word, word) for word in old.split()]
    by_words = max(SequenceMatcher(None, new.split(), words).ratio() for words in spellings)
    one, other = (re.sub(r"\W", "", each.partition("(")[2]) for each in (old, new))
    by_letters = SequenceMatcher(None, one, other).ratio() if one else 0
    return by_words or (by_letters if by_letters > 0.5 else 0)
