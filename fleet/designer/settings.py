"""For each key of a scope: what it inherits, and which of its hosts get another value."""

from collections import defaultdict

from fleet.designer.forms import SETTINGS
from fleet.designer.scopes import Place, host_list, is_project
from fleet.designer.subject import Subject
from fleet.errors import Keys
from fleet.inventory.reading.inheritance import DEFAULTS, confirm_rules

_UNSET = {"label": "", "wrap": False, **DEFAULTS}
# For the keys that not every agent takes, the field of `Agent` that says whether it does.
_SUPPORT = {
    "frame": "themes_since",
    "remind": "plugins_since",
    "reaches": "plugins_since",
    "confirm": "asks_by_rule",
}


def settings(subject: Subject, members: list[Place]) -> dict[str, object]:
    scope = subject.scope
    overridden = [(place, place.overridden(scope)) for place in members]

    def inherited(place: Place, key: str) -> tuple[object, Keys | None]:
        """The value, and the table that it comes from."""
        if origin := place.origin(key, before=scope):
            return subject.places.tables[origin][key], origin
        if key == "remind" and place.host.confirm:
            return True, place.origin("confirm")
        return _UNSET[key], None

    def setting(key: str) -> dict[str, object]:
        value, origin = inherited(subject.place, key)
        others: dict[Keys | None, list[Place]] = defaultdict(list)
        for place, later_keys in overridden:
            its_value, its_origin = inherited(place, key)
            if its_value != value and key not in later_keys:
                others[its_origin].append(place)
        return {
            "inherited": value,
            "origin": origin,
            "exempt": host_list(place for place, later_keys in overridden if key in later_keys),
            "ignoredBy": _ignored_by(key, members),
            "others": [{"origin": each, "hosts": host_list(places)} for each, places in others.items()],
        }

    return {key: setting(key) for key in SETTINGS}


def _ignored_by(key: str, members: list[Place]) -> list[dict[str, object]]:
    """Each agent that lacks the key, with the hosts that run that agent."""
    users: dict[str, list[Place]] = defaultdict(list)
    for place in members if key in _SUPPORT else ():
        for agent in (each.agent for each in place.host.agents if not getattr(each.agent, _SUPPORT[key])):
            users[agent.title].append(place)
    return [{"agent": title, "hosts": host_list(places)} for title, places in users.items()]


def inherited_rules(subject: Subject, members: list[Place]) -> list[dict[str, object]]:
    """Each rule of `confirm` that comes from a table before the scope, with the hosts that get it."""
    rules: dict[tuple[str, Keys], list[Place]] = defaultdict(list)
    for place in members or [subject.place]:
        for rule, layer in confirm_rules(place.layers[: place.chain.index(subject.scope)]).items():
            rules[rule, layer.keys].append(place)
    return [{"rule": rule, "origin": at, "hosts": host_list(places)} for (rule, at), places in rules.items()]


def unwrapped_by(scope: Keys, members: list[Place]) -> list[Place]:
    """The projects that show their host's wrapped line unless this scope sets a layout."""
    return [
        place
        for place in members
        if place.project
        and place.host.wrap
        and not any(
            "layout" in each.values for each in place.layers if is_project(each.keys) and each.keys != scope
        )
    ]
