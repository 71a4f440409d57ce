"""Custom text beside a widget: it becomes the segment's prefix or suffix, or goes with a widget that goes."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from fleet.importers.ccstatusline.configuration import Configuration, Widget
from fleet.importers.imported import BRACKETS, Part, printable
from fleet.inventory.wording import shown

SEPARATORS = ("separator", "flex-separator")

_CLOSERS = re.compile(rf"(\s*[{re.escape(''.join(BRACKETS.values()))}])*")


@dataclass
class Item:
    widget: Widget
    parts: list[Part]  # none where it is left out, or shown by another widget's segment
    text: str

    @property
    def is_text(self) -> bool:
        return self.widget.type in ("custom-text", "custom-symbol")

    @property
    def is_shown(self) -> bool:
        return bool(self.parts) and not self.is_text

    @property
    def is_gone(self) -> bool:
        return not (self.parts or self.is_text or self.widget.type in SEPARATORS)


def prune_texts(line: Sequence[Item], config: Configuration) -> list[str]:
    """Take out the text that belongs to widgets which are gone, and return it, quoted."""
    brackets = _brackets(line)
    orphans = {at for at, item in enumerate(line) if item.is_text and _is_orphan(line, at, config)}
    removed = []
    for at, item in enumerate(line):
        stays = [brackets.get((at, place), at not in orphans) for place in range(len(item.text))]
        if item.is_text and not all(stays):
            removed.append("".join(mark for mark, kept in zip(item.text, stays, strict=True) if not kept))
            item.text = "".join(mark for mark, kept in zip(item.text, stays, strict=True) if kept)
    return [shown(printable(text)) for text in removed if printable(text).strip()]


def merged_runs(line: Sequence[Item], config: Configuration) -> list[list[Item]]:
    """The line in pieces, within which nothing but padding stands between two items."""
    all_touch = not (config.separates_all or config.default_padding)
    runs: list[list[Item]] = []
    for at, item in enumerate(line):
        if at and _are_neighbours(line[at - 1], item, all_touch):
            runs[-1].append(item)
        else:
            runs.append([item])
    return runs


def with_affixes(run: Sequence[Item], config: Configuration) -> list[Part]:
    """The run's segments. Text is a prefix of the widget after it, but for the brackets that it closes."""
    if not any(item.is_shown for item in run):
        return list(_texts_alone(run))
    parts: list[Part] = []
    between = ""
    for item in run:
        if item.is_shown:
            closing = found[0] if parts and (found := _CLOSERS.match(between)) else ""
            if closing:
                parts[-1].suffix += closing
            item.parts[0].prefix = between[len(closing) :].lstrip() + (item.parts[0].prefix or "")
            parts += item.parts
            between = ""
        elif item.is_text and item.text:
            between += item.text
        else:
            continue
        between += "" if item.widget.merge == "no-padding" else config.default_padding
    if between.strip() and not run[-1].is_shown:
        parts[-1].suffix += between.rstrip()
    return parts


def _texts_alone(run: Sequence[Item]) -> Iterator[Part]:
    for item in run:
        if item.parts and printable(item.text).strip():
            yield Part("text", item.parts[0].keys | {"text": item.text}, item.parts[0].prefix)


def _are_neighbours(first: Item, second: Item, unmerged_too: bool) -> bool:
    return not {first.widget.type, second.widget.type} & set(SEPARATORS) and bool(
        first.widget.merge or unmerged_too
    )


def _is_orphan(line: Sequence[Item], at: int, config: Configuration) -> bool:
    """Between two widgets, text belongs to the one that it is merged with or labels, else to both."""
    before, after = (_nearest_widget(line, at, step, config) for step in (-1, 1))
    if before and after:
        leans_back, leans_on = bool(before.widget.merge), bool(line[at].widget.merge)
        if line[at].text.rstrip().endswith((":", "=")) or (leans_on and not leans_back):
            return after.is_gone
        if leans_back and not leans_on:
            return before.is_gone
    return any(each and each.is_gone for each in (before, after))


def _nearest_widget(line: Sequence[Item], at: int, step: int, config: Configuration) -> Item | None:
    """On that side of a text, with no separator in between."""
    while line[at].is_text:
        first, second = sorted((at, at + step))
        if first < 0 or second == len(line):
            return None
        if not _are_neighbours(line[first], line[second], not config.separates_all):
            return None
        at += step
    return line[at]


def _brackets(line: Sequence[Item]) -> dict[tuple[int, int], bool]:
    """By item and place in its text, whether a bracket stays: a pair does if a widget inside it does."""
    stays = {}
    still_open: list[tuple[int, int, str]] = []
    for at, item in enumerate(line):
        for place, mark in enumerate(item.text if item.is_text else ""):
            if mark in BRACKETS:
                still_open.append((at, place, BRACKETS[mark]))
            elif still_open and mark == still_open[-1][2]:
                start, start_place, _ = still_open.pop()
                if inside := [each for each in line[start:at] if each.is_shown or each.is_gone]:
                    stays[start, start_place] = stays[at, place] = any(each.is_shown for each in inside)
    return stays
