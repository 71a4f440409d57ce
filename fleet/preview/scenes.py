"""What to preview: which hosts, in which looks."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from itertools import product
from pathlib import Path
from typing import TypeVar

from fleet.catalogue.colors import NONE
from fleet.errors import InputError, Mistake
from fleet.inventory.load import parse
from fleet.inventory.model import Host, Inventory, Layout, Look, Style
from fleet.inventory.reading.looks import read_layouts
from fleet.inventory.reading.reader import Reader
from fleet.inventory.wording import Unknown

T = TypeVar("T")

SAMPLE_HOST = "web-01"
_ROWS_LAYOUT = "rows"


@dataclass(frozen=True)
class Variations:
    """What the command line asks to see in place of the inventory's own. Names may be globs."""

    layouts: Sequence[str] = ()
    themes: Sequence[str] = ()
    styles: Sequence[Style] = ()
    rows: Sequence[str] = ()  # together they are one more layout

    def __bool__(self) -> bool:
        return bool(self.layouts or self.themes or self.styles or self.rows)


@dataclass(frozen=True)
class Scene:
    host: Host
    look: Look | None  # None where a payload's directory decides among the host's projects
    project: str | None = None
    wraps: bool = True  # False shows the layout of a host that wraps another line


def host_scenes(inventory: Inventory, hosts: Sequence[Host], variations: Variations) -> list[Scene]:
    """Each host and each of its projects; with variations, each host in every look that they make."""
    layouts = _matching("layout", variations.layouts, inventory.layouts)
    layouts += [_layout_of(variations.rows, inventory)] if variations.rows else []
    themes = _matching("theme", variations.themes, inventory.themes)
    scenes = []
    for host in hosts:
        own = host.look
        if variations:
            tried = product(layouts or [own.layout], themes or [own.theme], variations.styles or [own.style])
            # Whoever asks for a layout wants to see it, not the line that it is the fallback for.
            scenes += [
                alone(host, replace(own, layout=layout, theme=theme, style=style), wraps=not layouts)
                for layout, theme, style in tried
            ]
        else:
            scenes += [alone(host, own), *(Scene(host, each.look, each.path) for each in host.projects)]
    return scenes


def payload_scenes(hosts: Sequence[Host]) -> list[Scene]:
    """Each host once: a real payload's directory picks the project."""
    return [Scene(host, None if host.projects else host.look) for host in hosts]


def gallery_scenes(inventory: Inventory, variations: Variations) -> list[Scene]:
    """For an inventory without hosts: the looks that it sets, or else every layout and every theme."""
    sample = sample_host()
    defaults, *groups = (
        replace(
            host,
            name=f"a host of {group}" if group else sample.name,
            label=host.label or sample.label,
            color=sample.color if host.color == NONE else host.color,
        )
        for group, host in inventory.unlisted.items()
    )
    if variations:
        return host_scenes(inventory, [defaults], variations)
    groups = [host for host in groups if host.looks != defaults.looks]
    if groups or defaults.looks != sample.looks:
        return host_scenes(inventory, [defaults, *groups], variations)
    tour = (Variations(layouts=["*"]), Variations(["compact"], ["*"], ["plain", "powerline"]))
    return [scene for each in tour for scene in host_scenes(inventory, [defaults], each)]


def sample_host() -> Host:
    return parse(f"[hosts.{SAMPLE_HOST}]", Path(os.devnull)).hosts[0]


def standard_look(inventory: Inventory) -> Look:
    return Look(inventory.layouts["standard"], inventory.themes["default"])


def alone(host: Host, look: Look, project: str | None = None, *, wraps: bool = True) -> Scene:
    """The host in this look, whatever the directory."""
    return Scene(replace(host, look=look, projects=()), look, project, wraps)


def _layout_of(rows: Sequence[str], inventory: Inventory) -> Layout:
    if not all(row.strip("> ") for row in rows):
        raise InputError(Mistake("--row", "is empty", 'name some segments, such as "host dir cost > clock"'))
    reader = Reader(Path())
    try:
        layouts = read_layouts(reader, {_ROWS_LAYOUT: {"rows": list(rows)}}, inventory.segments)
        reader.stop_if_mistaken()
    except InputError as error:
        raise InputError(*(replace(mistake, place="--row") for mistake in error.mistakes)) from None
    return layouts[_ROWS_LAYOUT]


def _matching(what: str, patterns: Sequence[str], known: Mapping[str, T]) -> list[T]:
    found = []
    for pattern in patterns:
        matches = [value for name, value in known.items() if fnmatchcase(name.lower(), pattern.lower())]
        if not matches:
            unknown = Unknown(what, pattern, known)
            raise InputError(Mistake(f"--{what}", unknown.message, unknown.hint))
        found += matches
    return found
