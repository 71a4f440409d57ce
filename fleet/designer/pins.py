"""Hosts whose colours can be taken for one another, and the edits that set them apart.

As for `fleet hosts`, a pinned colour is meant: it is never changed, and two pins never count as a clash.
"""

from collections import Counter
from collections.abc import Mapping
from copy import deepcopy

from fleet.colors import rgb
from fleet.designer.drafts import Draft
from fleet.designer.scopes import DEFAULTS
from fleet.errors import Keys
from fleet.inventory.likeness import far_apart_pins, look_alike, look_alikes
from fleet.inventory.load import from_document
from fleet.inventory.model import Host, Inventory
from fleet.inventory.palette import Wish, clashes
from fleet.inventory.wording import header, listed
from fleet.report.clashes import color_rule

_WHY_NOT = "too few colours are far apart, or the hosts share one table. A badge can tell them apart."


def confusions(inventory: Inventory) -> dict[str, str]:
    """By label, what its colour can be taken for."""
    hosts = _machines(inventory)
    found = {}
    for indexes in look_alikes([_wish(inventory, host) for host in hosts]):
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
    """Only a host with a table of its own can be pinned, so those in a range keep their colours."""
    tables = {place.host.name: place.chain[-1] for place in draft.places.all if not place.project}
    sizes = Counter(tables.values())
    single = {name for name, table in tables.items() if sizes[table] == 1}
    hosts = _machines(inventory)
    wishes = [_wish(inventory, host) if host.name in single else (host.label, host.color) for host in hosts]
    by_label = {hosts[index].label: color for index, color in far_apart_pins(wishes).items()}
    pinned = (host for host in inventory.hosts if host.label in by_label and host.name in single)
    return {tables[host.name]: int(by_label[host.label].name) for host in pinned}


def _cksum_tables(draft: Draft) -> list[Keys]:
    """The tables that give the rule cksum to a host that looks like another."""
    confused, layers = confusions(draft.inventory), draft.inventory.layers
    return [
        draft.places.origin(place, "color") or DEFAULTS
        for place in draft.places.all
        if place.host.label in confused and color_rule(layers[place.host.name]) == "cksum"
    ]


def _machines(inventory: Inventory) -> list[Host]:
    """Accounts on one machine share a label and its colour, and count once."""
    return list({host.label: host for host in inventory.hosts}.values())


def _wish(inventory: Inventory, host: Host) -> Wish:
    return host.label, color_rule(inventory.layers[host.name]) or host.color


def _recoloured(draft: Draft, colors: Mapping[Keys, object]) -> Inventory:
    document = deepcopy(draft.document)
    for scope, color in colors.items():
        table = document
        for key in scope:
            table = table.setdefault(key, {})
        table["color"] = color
    return from_document(document, draft.path)
