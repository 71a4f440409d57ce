"""The machines of an inventory, and what decides their colours. Accounts that share a label count once."""

from collections.abc import Sequence

from fleet.inventory.coloring.palette import Wish
from fleet.inventory.model import Host, Inventory, Layer
from fleet.inventory.reading.resolve import merged


def color_rule(layers: Sequence[Layer]) -> str | None:
    """What picks the host's colour; None where it is pinned."""
    wish = merged(layers)["color"]
    return wish if isinstance(wish, str) else None


def machines(inventory: Inventory) -> list[Host]:
    """One host for each label: of several accounts on a machine, the one whose wish decides its colour."""
    by_label: dict[str, Host] = {}
    for host in inventory.hosts:
        if host.label not in by_label or color_rule(inventory.layers[host.name]) is None:
            by_label[host.label] = host
    return list(by_label.values())


def wish_of(inventory: Inventory, host: Host) -> Wish:
    return host.label, color_rule(inventory.layers[host.name]) or host.color
