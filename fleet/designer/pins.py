"""What the page says of colours that clash, and the edits that set them apart."""

from collections import Counter
from collections.abc import Mapping

from fleet.designer.drafts import Draft
from fleet.errors import Keys
from fleet.inventory.coloring.clashes import clashes, helpful_pins
from fleet.inventory.coloring.likeness import look_alike
from fleet.inventory.load import from_document
from fleet.inventory.model import Inventory
from fleet.inventory.reading.inheritance import deciders
from fleet.inventory.wording import header, listed
from fleet.inventory.writing.writer import edited_document

_WHY_NOT = "too few colours are far apart, or the hosts share one table. A badge can tell them apart."


def confusions(inventory: Inventory) -> dict[str, str]:
    """By label, what its colour can be taken for."""
    colors, found = inventory.coloring.colors, dict[str, str]()
    for clash in clashes(inventory.coloring):
        labels = [machine.label for machine in clash.machines]
        one_of_each = {colors[label]: label for label in labels}.values()
        more = f" and {len(labels) - 2:,} more" if len(labels) > 2 else ""
        for label in labels:
            if clash.color:
                found[label] = f"same colour as {labels[label == labels[0]]}{more}"
            elif label not in found:
                twins = (
                    each for each in one_of_each if each != label and look_alike(colors[each], colors[label])
                )
                found[label] = f"looks like {next(twins, labels[0])}"
    return found


def pins(draft: Draft) -> dict[str, object]:
    """Where pins cannot do it, as in a range or a large fleet, the rule "distinct" takes over from cksum."""
    colors = _pins(draft.inventory)
    if confusions(_recoloured(draft, colors)):
        colors = dict.fromkeys(_cksum_tables(draft.inventory), "distinct")
        colors |= _pins(_recoloured(draft, colors))
    done = f"Set the colour of {listed([header(*table) for table in colors], most=4)}. " if colors else ""
    result = _verdict(_recoloured(draft, colors))
    edits = [{"keys": (*table, "color"), "value": color} for table, color in colors.items()]
    return {"edits": edits, "summary": done + result}


def _verdict(inventory: Inventory) -> str:
    if left := len(confusions(inventory)):
        return f"{left:,} hosts still look like another: {_WHY_NOT}"
    # Pinned colours are not clashes, and are never changed.
    colors = inventory.coloring.colors
    users = Counter(colors.values())
    alike = {one for one in users if sum(users[other] for other in users if look_alike(one, other)) > 1}
    if pinned := [label for label, color in colors.items() if color in alike]:
        return f"{listed(pinned, most=4)} still look alike, because you pinned their colours."
    return "No two hosts look alike."


def _pins(inventory: Inventory) -> dict[Keys, object]:
    """A pin reaches every machine of its table, so those in a range keep their colours."""
    own = [(host.label, inventory.layers[host.name][-1].keys) for host in inventory.hosts]
    tables, sizes = dict(own), Counter(table for _, table in set(own))
    pinnable = {label for label, table in tables.items() if sizes[table] == 1}
    return {tables[label]: int(pin.name) for label, pin in helpful_pins(inventory.coloring, pinnable).items()}


def _cksum_tables(inventory: Inventory) -> list[Keys]:
    """The tables that give the rule cksum to a machine that clashes."""
    return [
        deciders(inventory.layers[machine.name])["color"].keys
        for clash in clashes(inventory.coloring)
        for machine in clash.machines
        if machine.wish == "cksum"
    ]


def _recoloured(draft: Draft, colors: Mapping[Keys, object]) -> Inventory:
    edits = {(*scope, "color"): color for scope, color in colors.items()}
    return from_document(edited_document(draft.document, edits, draft.path), draft.path)
