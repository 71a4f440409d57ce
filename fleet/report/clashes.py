"""What `fleet hosts` says of hosts whose colours are the same, or look it."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from fleet.catalogue.colors import Color
from fleet.inventory.coloring.likeness import far_apart_pins, look_alikes
from fleet.inventory.coloring.machines import color_rule, machines, wish_of
from fleet.inventory.coloring.palette import CKSUM_COLORS, SPARE_COLORS, Wish, clashes
from fleet.inventory.model import Host, Inventory
from fleet.inventory.wording import header, listed
from fleet.report.text import inert, paint

_MOST_SHOWN = 6
_USE_BADGES = "tell the hosts that matter apart with a badge or a pinned color"
_CURES = {
    "cksum": 'set color = "distinct" under [defaults], or wherever color is set, or pin one: color = 208',
    "distinct": f'"distinct" has {len(CKSUM_COLORS) + len(SPARE_COLORS)} colours; {_USE_BADGES}',
}
_INDENT = " " * len("warning: ")


@dataclass(frozen=True)
class _Clash:
    color: str
    hosts: list[str]
    hint: str


def color_warnings(inventory: Inventory, selected: Sequence[Host]) -> Iterator[str]:
    found = _clashes(inventory, selected)
    same = [f"{listed(clash.hosts, most=5)} share the colour {clash.color}" for clash in found]
    yield from _warnings(same, "share a colour")
    yield from map(_hint, dict.fromkeys(clash.hint for clash in found))

    groups = _look_alikes(inventory, selected)
    # Where "distinct" has run out of colours, that is all there is to say.
    if not groups or any(clash.hint == _CURES["distinct"] for clash in found):
        return
    names = ([paint(host.name, host.color.foreground) for host in group] for group in groups)
    yield from _warnings(
        [f"{listed(each, most=5)} have colours that look alike" for each in names], "look alike"
    )
    pins = _pins(inventory)
    yield _hint(
        "these pins set all hosts apart:" if pins else f"too few colours are far apart; {_USE_BADGES}"
    )
    for name, color in pins.items():
        table, own_table = header(*inventory.layers[name][-1].keys), header("hosts", name)
        split = "" if table == own_table else f", taken out of {table}"
        key = paint(f"color = {color.name}", color.foreground)
        yield f"{_INDENT}  {key} under {inert(own_table + split)}"


def color_records(inventory: Inventory, selected: Sequence[Host]) -> dict[str, Any]:
    groups = _look_alikes(inventory, selected)
    return {
        "clashes": [asdict(clash) for clash in _clashes(inventory, selected)],
        "look_alikes": [[host.name for host in group] for group in groups],
        "pins": {name: color.name for name, color in _pins(inventory).items()} if groups else {},
    }


def _clashes(inventory: Inventory, selected: Sequence[Host]) -> list[_Clash]:
    """Those that touch the selection. Hosts that are all pinned to one colour are meant to share it."""
    names = {host.name for host in selected}
    found = []
    for sharing in clashes(inventory.hosts):
        rules = {color_rule(inventory.layers[host.name]) for host in sharing}
        cure = next((cure for rule, cure in _CURES.items() if rule in rules), None)
        if cure and any(host.name in names for host in sharing):
            found.append(_Clash(sharing[0].color.name, [host.name for host in sharing], cure))
    return found


def _look_alikes(inventory: Inventory, selected: Sequence[Host]) -> list[list[Host]]:
    names = {host.name for host in selected}
    hosts = machines(inventory)
    groups = ([hosts[index] for index in group] for group in look_alikes(_wishes(inventory)))
    return [group for group in groups if any(host.name in names for host in group)]


def _pins(inventory: Inventory) -> dict[str, Color]:
    hosts = machines(inventory)
    return {hosts[index].name: color for index, color in far_apart_pins(_wishes(inventory)).items()}


def _wishes(inventory: Inventory) -> list[Wish]:
    return [wish_of(inventory, host) for host in machines(inventory)]


def _warnings(messages: Sequence[str], fault: str) -> Iterator[str]:
    warning = paint("warning:", "1;33")
    yield from (f"{warning} {message}" for message in messages[:_MOST_SHOWN])
    if (more := len(messages) - _MOST_SHOWN) > 0:
        yield f"{warning} more hosts {fault}: --json lists {more:,} more"


def _hint(text: str) -> str:
    return f"{_INDENT}{paint('hint:', '2')} {text}"
