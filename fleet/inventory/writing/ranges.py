"""Splits a range such as `ci-[01:12]`, so that some of its hosts can be treated differently."""

from collections.abc import Container
from itertools import groupby

from fleet.inventory.reading.names import RANGE, expand

Pieces = list[tuple[str, bool]]


def pieces(pattern: str, chosen: Container[str]) -> Pieces:
    """Patterns for the same names in the same order, each with whether its names are the chosen ones."""
    if not (span := RANGE.search(pattern)):
        return [(pattern, pattern in chosen)]
    start, end = pattern[: span.start()], pattern[span.end() :]
    by_step = {step: pieces(start + step + end, chosen) for step in expand(span[0])}
    found: Pieces = []
    for is_chosen, run in groupby(by_step, key=lambda step: _verdict(by_step[step])):
        first, *others = run
        if is_chosen is None or not others:
            found += [piece for step in (first, *others) for piece in by_step[step]]
        else:
            found.append((f"{start}[{first}:{others[-1]}]{end}", is_chosen))
    return found if len(found) > 1 else [(pattern, found[0][1])]


def _verdict(found: Pieces) -> bool | None:
    """None where only some are chosen."""
    return found[0][1] if len(found) == 1 else None
