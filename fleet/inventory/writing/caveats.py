"""Where a change to the inventory does less, or more, than its user would think."""

from collections.abc import Callable, Collection, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from fleet.errors import Keys
from fleet.hints import command_line
from fleet.inventory.model import Host, Inventory, Layer
from fleet.inventory.reading.inheritance import confirm_rules, deciders
from fleet.inventory.wording import header, listed, taken_off


class Caveat(NamedTuple):
    message: str
    hint: str = ""


def set_command(table: Keys, words: Sequence[str], path: Path | None) -> str:
    return command_line(["set", table[1] if table[0] != "defaults" else "--defaults", *words], path)


def protections_lost(before: Inventory, after: Inventory, hint: str = "") -> Iterator[Caveat]:
    lost = ((new.listed_name, list(_lost(old, new))) for old, new in _pairs(before, after))
    return (Caveat(message, hint) for message in taken_off(lost, "the next deploy will take"))


def left_behind(before: Inventory, after: Inventory, again: Callable[[list[str]], str]) -> Iterator[Caveat]:
    """Accounts that missed a change to their machine. `again` gives the same command for other hosts."""
    pairs = _pairs(before, after)
    changed = {old.label: new for old, new in pairs if _of_machine(old) != _of_machine(new)}
    if names := {
        new.listed_name: None
        for old, new in pairs
        if _of_machine(old) == _of_machine(new) != _of_machine(changed.get(old.label, new))
    }:
        message = f"the change does not reach the other accounts on the same machine: {listed(names, most=5)}"
        yield Caveat(message, f"to change them too, run {again(list(names))}")


def overruled(
    inventory: Inventory,
    hosts: Sequence[Host],
    tables: Collection[Keys],
    keys: Sequence[str],
    path: Path | None,
) -> Iterator[Caveat]:
    """The hosts that do not get these keys from these tables, since a later table has its own value."""
    missing: dict[tuple[str, Keys], dict[str, Layer]] = {}
    for host in hosts:
        layers = inventory.layers[host.name]
        for layer in (each for each in layers[:-1] if each.keys in tables):
            for key in keys:
                if winner := _winner_over(layer, layers, key):
                    missing.setdefault((key, layer.keys), {})[host.listed_name] = winner
    for (key, table), winners in missing.items():
        later = next(iter(winners.values())).keys
        message = f"the {key} of {header(*table)} does not reach {listed(winners, most=5)}"
        # To overrule the defaults is what other tables are for, so there nothing advises dropping a value.
        advice = f"; to drop that, run {set_command(later, ['--unset', key], path)}"
        yield Caveat(message, f"{header(*later)} has its own{'' if table == ('defaults',) else advice}")


def _winner_over(layer: Layer, layers: Sequence[Layer], key: str) -> Layer | None:
    if key == "confirm":
        is_lost = not set(layer.values.get(key, ())) <= confirm_rules(layers).keys()
        return next(each for each in reversed(layers) if each.values.get(key) == ()) if is_lost else None
    winner = deciders(layers).get(key)
    return winner if winner and key in layer.values and winner.values[key] != layer.values[key] else None


def _pairs(before: Inventory, after: Inventory) -> list[tuple[Host, Host]]:
    old = {host.listed_name: host for host in before.hosts}
    return [(old[host.listed_name], host) for host in after.hosts if host.listed_name in old]


def _lost(old: Host, new: Host) -> Iterator[str]:
    if old.look.badge not in ("", new.look.badge):
        yield f"the badge {old.look.badge}"
    badges = {each.path: each.look.badge for each in new.projects}
    for each in old.projects:
        if each.look.badge not in ("", old.look.badge, badges.get(each.path, new.look.badge)):
            yield f"the badge {each.look.badge} of {each.path}"
    yield from (f"the rule {rule}" for rule in _in_force(old) if rule not in _in_force(new))


def _in_force(host: Host) -> tuple[str, ...]:
    return host.confirm if any(each.agent.asks_by_rule for each in host.agents) else ()


def _of_machine(host: Host) -> tuple[object, ...]:
    """What the accounts on one machine usually have in common."""
    route = host.endpoint.jump, host.endpoint.transport, host.optional
    return *route, host.label, host.hostname, host.look.badge, host.confirm
