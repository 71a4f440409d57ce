"""Hosts whose colours can be taken for one another, and the edits that set them apart.

As in `fleet hosts`, a pinned colour is deliberate: it is never changed, and two pins never count as a clash.
"""

from collections import Counter
from collections.abc import Mapping

from fleet.catalogue.colors import rgb
from fleet.designer.drafts import Draft
from fleet.designer.scopes import DEFAULTS
from fleet.errors import Keys
from fleet.inventory.coloring.likeness import far_apart_pins, look_alike, look_alikes
from fleet.inventory.coloring.machines import color_rule, machines, wish_of
from fleet.inventory.coloring.palette import clashes
from fleet.inventory.load import from_document
from fleet.inventory.model import Inventory
from fleet.inventory.wording import header, listed
from fleet.inventory.writing.writer import edited_document

_WHY_NOT = "too few colours are far apart, or the hosts share one table. A badge can tell them apart."


def confusions(inventory: Inventory) -> dict[str, str]:
    """By label, what its colour can be taken for."""
    hosts = machines(inventory)
    found = {}
    for indexes in look_alikes([wish_of(inventory, host) for host in hosts]):
        group = [hosts[index] for index in indexes]
        shades = {rgb(host.color): host for host in group}
        for host in group:
            others = (other for shade, other in shades.items() if shade != rgb(host.color))
            if twin := next((other for other in others if look_alike(host.color, other.color)), None):
                found[host.label] = f"looks like {twin.label}"
    for sharing in clashes(hosts):
        if any(color_rule(inventory.layers[host.name]) for host in sharing):
            more = f" and {len(sharing) - 2:,} more" if len(sharing) > 2 else ""
            for host in sharing:
                other = sharing[1] if host is sharing[0] else sharing[0]
                found[host.label] = f"same colour as {other.label}{more}"
    return found


def pins(draft: Draft) -> dict[str, object]:
    """Where pins cannot do it, as in a range or a large fleet, the rule "distinct" takes over from cksum."""
    colors = _pins(draft, draft.inventory)
    if confusions(_recoloured(draft, colors)):
        colors = dict.fromkeys(_cksum_tables(draft), "distinct")
        colors |= _pins(draft, _recoloured(draft, colors))
    done = f"Set the colour of {listed([header(*table) for table in colors], most=4)}. " if colors else ""
    left = len(confusions(_recoloured(draft, colors)))
    result = f"{left:,} hosts still look like another: {_WHY_NOT}" if left else "No two hosts look alike."
    edits = [{"keys": (*table, "color"), "value": color} for table, color in colors.items()]
    return {"edits": edits, "summary": done + result}


def _pins(draft: Draft, inventory: Inventory) -> dict[Keys, object]:
    """A pin reaches every machine of its table, so those in a range keep their colours.

    Of several accounts on a machine only one is pinned, which holds for all.
    """
    tables = {place.host.name: place.chain[-1] for place in draft.places.all if not place.project}
    sizes = Counter(table for table, _ in {(tables[host.name], host.label) for host in inventory.hosts})
    pinnable = {host.label: tables[host.name] for host in inventory.hosts if sizes[tables[host.name]] == 1}
    hosts = machines(inventory)
    wishes = [
        wish_of(inventory, host) if host.label in pinnable else (host.label, host.color) for host in hosts
    ]
    return {pinnable[hosts[index].label]: int(color.name) for index, color in far_apart_pins(wishes).items()}


def _cksum_tables(draft: Draft) -> list[Keys]:
    """The tables that give the rule cksum to a host that looks like another."""
    inventory = draft.inventory
    confused = confusions(inventory)
    deciding = {
        host.name
        for host in machines(inventory)
        if host.label in confused and color_rule(inventory.layers[host.name]) == "cksum"
    }
    return [
        draft.places.origin(place, "color") or DEFAULTS
        for place in draft.places.all
        if place.host.name in deciding
    ]


def _recoloured(draft: Draft, colors: Mapping[Keys, object]) -> Inventory:
    edits = {(*scope, "color"): color for scope, color in colors.items()}
    return from_document(edited_document(draft.document, edits, draft.path), draft.path)
