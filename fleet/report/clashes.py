"""What `fleet hosts` says of hosts whose colours are the same, or look it."""

from collections.abc import Iterator, Sequence
from typing import Any

from fleet.catalogue.colors import Color
from fleet.inventory.coloring.clashes import Clash, clashes, helpful_pins
from fleet.inventory.model import Host, Inventory
from fleet.inventory.wording import header, listed
from fleet.report.text import WARNING, inert, paint

_MOST_SHOWN = 6
_USE_DISTINCT = 'set color = "distinct" in place of "cksum", or pin one: color = 208'
_USE_BADGES = "too few colours are far apart; tell the hosts that matter apart with a badge"
_USE_PINS = "pin another colour on one of them"
_INDENT = " " * len("warning: ")


def color_warnings(inventory: Inventory, selected: Sequence[Host]) -> Iterator[str]:
    coloring = inventory.coloring
    if not (found := clashes(coloring, {host.listed_name for host in selected})):
        return
    for clash in found[:_MOST_SHOWN]:
        names = [
            paint(name, coloring.colors[each.label].foreground)
            for each in clash.machines
            for name in each.wishes
        ]
        yield f"{WARNING} {listed(names, most=5)} {clash.fault}"
    if (more := len(found) - _MOST_SHOWN) > 0:
        yield f"{WARNING} more colours can be taken for one another: --json lists {more:,} more"
    if any(map(_is_by_cksum, found)):
        yield _hint(_USE_DISTINCT)
    pins = helpful_pins(coloring, coloring.machines)
    is_cured = not clashes(coloring.with_pins(pins))
    if pins:
        yield _hint(
            "these pins set all hosts apart:" if is_cured else "with these pins fewer hosts look alike:"
        )
    for name, color in _by_name(inventory, pins).items():
        table, own_table = header(*inventory.layers[name][-1].keys), header("hosts", name)
        split = "" if table == own_table else f", taken out of {table}"
        key = paint(f"color = {color.name}", color.foreground)
        yield f"{_INDENT}  {key} under {inert(own_table + split)}"
    if not is_cured:
        yield _hint(_USE_BADGES)


def color_records(inventory: Inventory, selected: Sequence[Host]) -> dict[str, Any]:
    coloring = inventory.coloring
    found = clashes(coloring, {host.listed_name for host in selected})
    pins = helpful_pins(coloring, coloring.machines) if found else {}
    return {
        "clashes": [
            {
                "color": each.color.name,
                "hosts": each.names,
                "hint": _USE_DISTINCT if _is_by_cksum(each) else _USE_PINS,
            }
            for each in found
            if each.color
        ],
        "look_alikes": [each.names for each in found if not each.color],
        "pins": {name: color.name for name, color in _by_name(inventory, pins).items()},
    }


def _is_by_cksum(clash: Clash) -> bool:
    return any(machine.wish == "cksum" for machine in clash.machines)


def _by_name(inventory: Inventory, pins: dict[str, Color]) -> dict[str, Color]:
    return {inventory.coloring.machines[label].name: color for label, color in pins.items()}


def _hint(text: str) -> str:
    return f"{_INDENT}{paint('hint:', '2')} {text}"
