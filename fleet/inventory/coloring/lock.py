"""NAME.lock, beside NAME.toml: the colour that "distinct" gave each host. docs/inventory.md has the format.

It has a sorted line for each host and nothing else that changes, so that git can merge it.
"""

import os
from collections.abc import Iterable, Mapping
from functools import lru_cache
from pathlib import Path

from fleet.catalogue.colors import Color, parse_color
from fleet.errors import InputError, Mistake
from fleet.inventory.model import Host, Origin
from fleet.inventory.wording import shown
from fleet.local_files import drafted, one_writer_of, read_text

FORMAT = 1

_FORMAT_LINE = f"format = {FORMAT}"
_OPENING = (
    "# The colour that fleet gave each host. Commit this file. Delete a line to pick that colour again."
)
_PICK_AGAIN = "a host without a line picks its colour again"


def lock_path(inventory: Path) -> Path:
    """Behind a link it lies with the file itself, where git has it and every link finds it."""
    path = Path(os.path.realpath(inventory)) if os.path.islink(inventory) else inventory  # noqa: PTH114
    return path.parent / f"{path.name.removesuffix('.toml')}.lock"


def read_lock(inventory: Path) -> Mapping[str, Color]:
    path = lock_path(inventory)
    return parse_lock(read_text(path), str(path)) if os.path.lexists(path) else {}


def lock_colors(origin: Origin, hosts: Iterable[Host], old_names: Mapping[str, str] | None = None) -> bool:
    """Record the colours that these hosts were given, and tell whether the file changed.

    `old_names` is by label: each of those machines takes over the line of its old name.
    """
    coloring, old_names = origin.coloring, old_names or {}
    colors = {host.label: host.color for host in hosts if host.has_distinct_color}
    colors |= {label: coloring.lock[name] for label, name in old_names.items()}
    given = {
        name: color
        for label, color in colors.items()
        for name in coloring.machines[label].wishes
        if coloring.lock.get(name) != color
    }
    if not given:
        return False
    path = lock_path(origin.path)
    with one_writer_of(path):
        old = read_lock(origin.path)  # another fleet may have added to it since this one read it
        new = {name: color for name, color in old.items() if name not in old_names.values()} | given
        if new != old:
            lines = [_OPENING, _FORMAT_LINE, "", *(f"{name} {new[name].name}" for name in sorted(new)), ""]
            hint = "until it can, a change to the hosts may move colours"
            with drafted(path, "\n".join(lines).encode(), hint) as (draft, target):
                draft.replace(target)
    return new != old


def why_not_locked(mistake: Mistake) -> str:
    return f"the colours are not locked: {mistake.place} {mistake.message}"


@lru_cache(maxsize=1)  # the designer loads the inventory again after each edit
def parse_lock(text: str, place: str) -> Mapping[str, Color]:
    lines = [(number, line.strip()) for number, line in enumerate(text.splitlines(), start=1)]
    lines = [(number, line) for number, line in lines if line and not line.startswith("#")]
    for number, line in lines:
        if line.startswith(("<<<<<<<", "=======", ">>>>>>>")):
            hint = "delete git's markers, and keep the hosts of both sides"
            raise InputError(Mistake(f"{place}:{number}", "holds a merge conflict", hint))
    _require_format([line for _, line in lines], place)
    colors: dict[str, Color] = {}
    for number, line in lines:
        if line == _FORMAT_LINE:
            continue
        name, *spelling = line.split(maxsplit=1)
        if not (color := parse_color("".join(spelling))):
            message = f"{shown(line)} is not a host and its colour"
            raise InputError(Mistake(f"{place}:{number}", message, f"mend or delete it: {_PICK_AGAIN}"))
        if colors.setdefault(name, color) != color:
            message = f"gives {shown(name)} a second colour, {color.name} after {colors[name].name}"
            raise InputError(Mistake(f"{place}:{number}", message, "keep the one that the host shows"))
    return colors


def _require_format(lines: list[str], place: str) -> None:
    found = [line for line in lines if line.startswith("format = ")]
    if not found:
        hint = f"restore it, as from git, or move it away: {_PICK_AGAIN}"
        raise InputError(Mistake(place, f'is not a lock of colours: it has no line "{_FORMAT_LINE}"', hint))
    if other := next((line for line in found if line != _FORMAT_LINE), None):
        message = f"has {shown(other)}, and this fleet reads format {FORMAT}"
        raise InputError(Mistake(place, message, "upgrade fleet on this machine"))
