"""Where a change to the inventory does less than its user would think."""

from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from fleet.errors import Keys
from fleet.hints import command_line
from fleet.inventory.model import Host, Inventory, Layer
from fleet.inventory.reading.resolve import confirm_rules, deciders
from fleet.inventory.wording import header, listed


class Caveat(NamedTuple):
    message: str
    hint: str = ""


def set_command(table: Keys, words: Sequence[str], path: Path | None) -> str:
    return command_line(["set", table[1] if table[0] != "defaults" else "--defaults", *words], path)


def overruled(
    inventory: Inventory,
    hosts: Sequence[Host],
    tables: Collection[Keys],
    keys: Sequence[str],
    path: Path | None,
) -> Iterator[Caveat]:
    """The hosts that do not get these keys from these tables, since a later table has its own value."""
    missing: dict[tuple[str, Keys], dict[str, Layer]] = {}
    tables = set(tables)
    for host in hosts:
        layers = inventory.layers[host.name]
        for layer in (each for each in layers[:-1] if each.keys in tables):
            for key in keys:
                if winner := _winner_over(layer, layers, key):
                    missing.setdefault((key, layer.keys), {})[host.listed_name] = winner
    for (key, table), winners in missing.items():
        later = next(iter(winners.values())).keys
        message = f"the {key} of {header(*table)} does not reach {listed(winners, most=5)}"
        command = set_command(later, ["--unset", key], path)
        yield Caveat(message, f"{header(*later)} has its own; to drop that, run {command}")


def _winner_over(layer: Layer, layers: Sequence[Layer], key: str) -> Layer | None:
    if key == "confirm":
        is_lost = not set(layer.values.get(key, ())) <= confirm_rules(layers).keys()
        return next(each for each in reversed(layers) if each.values.get(key) == ()) if is_lost else None
    winner = deciders(layers).get(key)
    return winner if winner and key in layer.values and winner.values[key] != layer.values[key] else None
