"""For each key of a scope: what it inherits, and for which of its hosts that is not the whole truth."""

from collections import defaultdict

from fleet.designer.forms import SETTINGS
from fleet.designer.scopes import Place, host_list
from fleet.designer.subject import Subject
from fleet.errors import Keys
from fleet.inventory.reading.resolve import DEFAULTS

_UNSET = {"label": "", "wrap": False, **DEFAULTS}


def settings(subject: Subject, members: list[Place]) -> dict[str, object]:
    scope = subject.scope
    exempt: dict[str, list[Place]] = defaultdict(list)
    by_ancestry: dict[tuple[Keys, ...], list[Place]] = defaultdict(list)
    for place in members:
        by_ancestry[place.chain[: place.chain.index(scope)]].append(place)
        for key in place.overridden(scope):
            exempt[key].append(place)

    def value(origin: Keys | None, key: str) -> object:
        return subject.places.tables[origin][key] if origin else _UNSET[key]

    def setting(key: str) -> dict[str, object]:
        origin = subject.place.origin(key, before=scope)
        others: dict[Keys | None, list[Place]] = defaultdict(list)
        for places in by_ancestry.values():
            if value(theirs := places[0].origin(key, before=scope), key) != value(origin, key):
                others[theirs] += [each for each in places if key not in each.overridden(scope)]
        return {
            "inherited": value(origin, key),
            "origin": origin,
            "exempt": host_list(exempt[key]),
            "others": [
                {"origin": each, "hosts": host_list(places)} for each, places in others.items() if places
            ],
        }

    return {key: setting(key) for key in SETTINGS}


def unwrapped_by(scope: Keys, members: list[Place]) -> list[Place]:
    """The projects that show their host's wrapped line unless this scope sets a layout."""
    return [
        place
        for place in members
        if place.project
        and place.host.wrap
        and not any("layout" in each.values for each in place.project_layers if each.keys != scope)
    ]
