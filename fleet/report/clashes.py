"""What `fleet hosts` says of hosts whose colours are the same, or look it."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from fleet.catalogue.colors import Color
from fleet.hints import command_line
from fleet.inventory.coloring.clashes import Clash, clashes, helpful_pins, mistaken_for_marks
from fleet.inventory.coloring.palette import assign_colors
from fleet.inventory.model import Host, Inventory
from fleet.inventory.wording import listed
from fleet.report.text import warning_lines

_MOST_APART = 16  # no pins set more machines apart, and the search for them is slow
_MAKE_GROUPS = "run fleet add HOST... --group NAME, then fleet set NAME color=blue"


def mark_warnings(inventory: Inventory, selected: Sequence[Host], path: Path | None) -> Iterator[str]:
    """Of hosts that keep a colour, as from the lock, that a badge or a frame has taken since."""
    coloring = inventory.coloring
    labels = {host.label for host in selected if "color" not in host.accept}
    found = {label: mark for label, mark in mistaken_for_marks(coloring).items() if label in labels}
    if not found:
        return
    wishes = {label: "distinct" if label in found else color for label, color in coloring.colors.items()}
    fresh = assign_colors(wishes, {}, coloring.lock.values(), coloring.marks)
    pins = _by_name(inventory, {label: fresh[label] for label in found})
    marks = listed({mark.name: None for mark in found.values()})
    message = f"the colour of {listed(pins, most=5)} looks like that of a badge or frame ({marks})"
    yield from warning_lines(message, f"to change it, run {_commands(pins, path)}")


def color_warnings(inventory: Inventory, selected: Sequence[Host], path: Path | None) -> Iterator[str]:
    coloring = inventory.coloring
    if not (found := clashes(coloring, {host.listed_name for host in selected})):
        return
    unpinned = sum(not machine.is_pinned for machine in coloring.machines.values())
    pins = helpful_pins(coloring, coloring.machines) if unpinned <= _MOST_APART else {}
    if pins and not clashes(coloring.with_pins(pins)):
        hint = f"to set all hosts apart, run {_commands(_by_name(inventory, pins), path)}"
    else:
        how = f"run {_commands(colors, path)}" if (colors := _group_colors(inventory)) else _MAKE_GROUPS
        hint = f"too few colours are far apart; to give each group one of its own, {how}"
    more = f" (1 of {len(found):,} clashes)" if len(found) > 1 else ""
    yield from warning_lines(f"{listed(found[0].names, most=5)} {found[0].fault}{more}", hint)


def _group_colors(inventory: Inventory) -> dict[str, Color]:
    """For each group that could decide a host's colour. One with a coloured badge or frame gets that."""
    coloring = inventory.coloring
    hosts = [host for host in inventory.hosts if not coloring.machines[host.label].is_pinned]
    groups = {host.groups[-1]: inventory.unlisted[host.groups[-1]] for host in hosts if host.groups}
    wishes = {name: each.look.badge_color or each.frame_setting for name, each in groups.items()}
    pinned = [machine.wish for machine in coloring.machines.values() if isinstance(machine.wish, Color)]
    return assign_colors(
        {name: wish if isinstance(wish, Color) else "distinct" for name, wish in wishes.items()},
        {},
        pinned,
        coloring.marks,
    )


def _commands(colors: Mapping[str, Color], path: Path | None) -> str:
    by_color: dict[str, list[str]] = {}
    for name, color in colors.items():
        by_color.setdefault(color.name, []).append(name)
    words = (["set", *names, f"color={each}"] for each, names in by_color.items())
    return " && ".join(command_line(each, path) for each in words)


def color_records(inventory: Inventory, selected: Sequence[Host]) -> dict[str, Any]:
    coloring = inventory.coloring
    found = clashes(coloring, {host.listed_name for host in selected})
    pins = helpful_pins(coloring, coloring.machines) if found else {}
    return {
        "clashes": [
            {"color": each.color.name, "hosts": each.names, "hint": _cure(each)}
            for each in found
            if each.color
        ],
        "look_alikes": [each.names for each in found if not each.color],
        "pins": {name: color.name for name, color in _by_name(inventory, pins).items()},
    }


def _cure(clash: Clash) -> str:
    if any(machine.wish == "cksum" for machine in clash.machines):
        return 'set color = "distinct" in place of "cksum", or pin one: color = 208'
    return "pin another colour on one of them"


def _by_name(inventory: Inventory, pins: dict[str, Color]) -> dict[str, Color]:
    return {inventory.coloring.machines[label].name: color for label, color in pins.items()}
