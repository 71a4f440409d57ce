"""Host names: ranges such as `ci-[01:12]`, and the label that a name gives."""

import ipaddress
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import product
from math import prod

from fleet.inventory.reading import values
from fleet.inventory.wording import Refusal, shown

MOST_HOSTS = 10_000
NAME_PUNCTUATION = ".-:+"

RANGE = re.compile(r"\[([0-9]{1,9}:[0-9]{1,9}|[a-z]:[a-z]|[A-Z]:[A-Z])\]")


def count(pattern: str) -> int:
    """How many names the pattern stands for, without making them."""
    return prod(len(_steps(span)) for span in RANGE.findall(pattern[: values.LONGEST_NAME]))


def expand(pattern: str) -> Iterator[str]:
    """Each name of a pattern whose count the caller has checked."""
    pieces = RANGE.split(values.text(pattern))
    values.label(pattern)
    if re.search(r"[\[\]]", "".join(pieces[::2])):
        raise Refusal(f"{shown(pattern)} holds no valid range", "write a range as [01:12] or [a:f]")
    choices = [_spelled(piece) if index % 2 else [piece] for index, piece in enumerate(pieces)]
    return map("".join, product(*choices))


def check_name(name: str) -> str:
    return values.address(name, NAME_PUNCTUATION)


@lru_cache(MOST_HOSTS)  # the designer loads the inventory again after each edit
def checked_names(pattern: str) -> tuple[str, ...]:
    count(pattern)
    return tuple(map(check_name, expand(pattern)))


def label_of(name: str) -> str:
    if "." not in name:
        return name
    try:
        ipaddress.ip_address(name)
    except ValueError:
        return name.partition(".")[0] or name
    return name


def _steps(span: str) -> range:
    first, last = (int(end) if end.isdigit() else ord(end) for end in span.split(":"))
    if first > last:
        raise Refusal(f"the range [{span}] runs backwards", f"write [{':'.join(span.split(':')[::-1])}]")
    return range(first, last + 1)


def _spelled(span: str) -> list[str]:
    first = span.partition(":")[0]
    return [str(step).zfill(len(first)) if first.isdigit() else chr(step) for step in _steps(span)]
