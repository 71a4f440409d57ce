"""The inventory's values that a content was made from, kept in the state to say later what has changed."""

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from hashlib import sha256
from typing import Self

from fleet.catalogue.bundled import THEMES
from fleet.catalogue.colors import Color
from fleet.inventory.model import Host, Layout, Look, Origin, Row, Segment, SharedHome, Wrap
from fleet.inventory.select import hosts_named
from fleet.inventory.wording import listed
from fleet.rendering.command import without_values

_MOST_SHOWN = 6
_LONGEST_VALUE = 80
_DIGEST = "sha256:"
# A new layout explains its rows, new rows explain their segments, and `wrap` renames the script.
_CAUSES = {"rows": ["layout"], "separator": ["layout"], "segments": ["layout", "rows"], "script": ["wrap"]}
# These keys spell out what others name, so a reason shows them only where no other key has changed.
_SPELLED_OUT = ("layouts.", "themes.", "priority.", "wrapped.", "reached.", "unlisted.", "project_")
# These change other files than the script, and a report names each with its own file.
_FEATURES = ("confirm", "remind", "frame", "reaches", "reached.hosts", "refresh_interval")


@dataclass(frozen=True)
class Recipe:
    values: dict[str, str]
    # Of a shared home, whose thousands of members have few looks: by hostname, "LOOK COLOR LABEL".
    members: dict[str, str] = field(default_factory=dict)
    looks: list[dict[str, str]] = field(default_factory=list)
    unknown: list[str] = field(default_factory=list)  # keys that were not recorded, up to their first dot

    @classmethod
    def of_members(cls, values: dict[str, str], members: Mapping[str, Mapping[str, str]]) -> Self:
        looks: dict[tuple[tuple[str, str], ...], int] = {}
        rows = {}
        for hostname, own in members.items():
            look = tuple((key, value) for key, value in own.items() if key not in ("color", "label"))
            rows[hostname] = f"{looks.setdefault(look, len(looks))} {own['color']} {own['label']}"
        return cls(values, rows, list(map(dict, looks)))

    @property
    def is_of_host(self) -> bool:
        """Whether it has all of a host's values, as the script's has."""
        return bool(self.members) or "label" in self.values

    def label_on(self, hostname: str) -> str | None:
        """The name that the script prints on that machine."""
        return self.values_on(hostname).get("label", hostname if self.members else None)

    def values_on(self, hostname: str) -> dict[str, str]:
        if not self.members:
            return self.values
        match self.members.get(hostname, "").split(" ", 2):
            case [look, color, label] if look.isdecimal() and int(look) < len(self.looks):
                return {"label": label, "color": color, **self.looks[int(look)]}
        return {}

    def flattened(self) -> dict[tuple[str, str], str]:
        """By a member's hostname and the key. The hostname is empty for the values that are no member's."""
        tables = {"": self.values} | {name: self.values_on(name) for name in self.members}
        return {(name, key): value for name, table in tables.items() for key, value in table.items()}


def recipe_of(host: Host) -> Recipe:
    """Every value of the inventory that decides what the host holds."""
    own = _of_home(host.shared_home) if host.shared_home else Recipe(_of_one(host) | _definitions([host]))
    reached = _of_reached(host.origin, frozenset(host.reaches)) if host.origin and host.reaches else ""
    common = {
        **(_of_wrap(host.wrap) if host.wrap else {}),
        "padding": str(host.padding or ""),
        "remind": "true" * host.remind,
        "confirm": ", ".join(sorted(host.confirm)),
        "frame": frame.name if isinstance(frame := host.frame_setting, Color) else "true" * frame,
        "reaches": ", ".join(sorted(host.reaches)),
        "reached.hosts": reached,
        "script": host.script,
        "refresh_interval": str(host.refresh_interval or ""),
        "check_identity": "" if host.check_identity else "false",
        "agents": ", ".join(sorted(each.agent.name for each in host.agents)),
        **{f"config_dir.{each.agent.name}": ", ".join(sorted(each.config_dirs)) for each in host.agents},
    }
    return replace(own, values=own.values | _only_set(common))


def changed_values(old: Recipe, new: Recipe) -> dict[tuple[str, str], tuple[str, str]]:
    """The old and the new value, by hostname and key. What the old recipe did not record has not changed."""
    before, after = old.flattened(), new.flattened()
    return {
        place: (before.get(place, ""), after.get(place, ""))
        for place in after | before
        if before.get(place, "") != after.get(place, "") and place[1].partition(".")[0] not in old.unknown
    }


def what_changed(old: Recipe | None, new: Recipe | None, *, with_features: bool = False) -> str:
    """As in `badge STAGING -> PROD`; empty where it is not known."""
    if not (old and new and old.values and new.values):
        return ""
    changed = changed_values(old, new)
    joined_or_left = old.members.keys() ^ new.members.keys()
    places = [
        (name, key)
        for name, key in ([("", "shared_home")] if ("", "shared_home") in changed else changed)
        if (name not in joined_or_left or key == "label")
        and (with_features or not new.is_of_host or key not in _FEATURES)
        and not any((name, cause) in changed for cause in _CAUSES.get(key.partition(".")[0], []))
    ]
    places = [each for each in places if not each[1].startswith(_SPELLED_OUT)] or places
    shown = [f"{' '.join(each).strip()} {_from_to(each[1], *changed[each])}" for each in places[:_MOST_SHOWN]]
    more = len(places) - len(shown)
    return ", ".join([*shown, f"and {more} more"] if more else shown)


def protections_lost(old: Recipe | None, new: Recipe | None) -> list[str]:
    """Each badge that goes or is replaced, as in `the badge PROD`. `new` is None where fleet comes off."""
    if not old:
        return []
    lost: dict[str, list[str]] = {}
    for hostname in old.members or [""]:
        before = old.values_on(hostname)
        for badge in _badges_lost(before, _successor(new, hostname, before) if new else {}):
            lost.setdefault(badge, []).append(hostname)
    return [f"{badge} of {listed(names, most=3)}" if old.members else badge for badge, names in lost.items()]


def _successor(new: Recipe, hostname: str, before: Mapping[str, str]) -> dict[str, str]:
    """The new values of the same machine. One that joins a shared home is known there by its label."""
    by_label = (name for name in new.members if new.label_on(name) == before.get("label"))
    return new.values_on(hostname or next(by_label, ""))


def _badges_lost(before: Mapping[str, str], after: Mapping[str, str]) -> Iterator[str]:
    def badge_in(values: Mapping[str, str], path: str) -> str:
        return values.get(f"project_badge.{path}" if f"projects.{path}" in values else "badge", "")

    own = before.get("badge", "")
    if loses_own := own and own != after.get("badge"):
        yield f"the badge {own}"
    for path in (key.partition(".")[2] for key in {**before, **after} if key.startswith("projects.")):
        badge = badge_in(before, path)
        if badge and badge != badge_in(after, path) and not (loses_own and badge == own):
            yield f"the badge {badge} in {path}"


@lru_cache(maxsize=8)
def _of_home(home: SharedHome) -> Recipe:
    unlisted = {f"unlisted.{key}": value for key, value in _of_one(home.unlisted).items() if key != "label"}
    values = {"shared_home": home.name, **unlisted, **_definitions([home.unlisted, *home.members])}
    return Recipe.of_members(values, {each.machine_name: _of_one(each) for each in home.members})


def _of_one(host: Host) -> dict[str, str]:
    layout = host.look.layout
    values = {
        "label": host.label,
        "color": host.color.name,
        **host.look.by_key,
        "rows": _rows(layout),
        "separator": "" if layout.separator == " " else _json(layout.separator),
    }
    for segment in host.segments:
        values |= {f"segments.{segment.name}.{key}": value for key, value in _options(segment).items()}
        if segment.priority != segment.kind.priority:
            values[f"priority.{segment.name}"] = str(segment.priority)
    for each in host.projects:
        values[f"projects.{each.path}"] = " ".join(filter(None, each.look.by_key.values()))
        values[f"project_badge.{each.path}"] = each.look.badge
        values[f"project_wrap.{each.path}"] = "false" if host.wrap and not each.look.wraps else ""
    return _only_set(values)


def _definitions(hosts: Iterable[Host]) -> dict[str, str]:
    """What the names of their layouts and themes stand for."""
    looks = {(look.layout.name, look.theme.name): look for host in hosts for look in host.looks}
    return {key: value for look in looks.values() for key, value in _definition(look)}


def _definition(look: Look) -> Iterator[tuple[str, str]]:
    layout, theme = look.layout, look.theme
    yield f"layouts.{layout.name}", f"{_rows(layout)} {_json(layout.separator)}"
    bundled = THEMES.get(theme.name, THEMES["default"])
    for segment in layout.segments:
        if (color := theme.colors.get(segment.name)) and color != bundled.get(segment.kind.name):
            yield f"themes.{theme.name}.{segment.name}", color.name


def _of_wrap(wrap: Wrap) -> dict[str, str]:
    """The code may hold a secret, so only its digest tells when that changes."""
    return {"wrap": without_values(wrap.summary), "wrapped.code": _digest(wrap.file_text or wrap.command)}


@lru_cache(maxsize=16)
def _of_reached(origin: Origin, targets: frozenset[str]) -> str:
    """Cached, since every host of a large fleet may reach every other."""
    rows = (
        f"{host.name} {host.label} {host.endpoint.address} {host.hostname} {host.look.badge}\n"
        for host in hosts_named(origin, targets)
    )
    return _digest("".join(rows))


def _digest(text: str) -> str:
    return text and _DIGEST + sha256(text.encode()).hexdigest()


def _rows(layout: Layout) -> str:
    return _json([_row(row) for row in layout.rows])


def _row(row: Row) -> str:
    return " > ".join(" ".join(each.name for each in side) for side in (row.left, row.right) if side)


def _options(segment: Segment) -> dict[str, str]:
    """Those that are not at their defaults."""
    options = {
        key: value for key, value in segment.options.items() if value != segment.kind.options[key].default
    }
    around = {
        "color": segment.color and segment.color.name,
        "prefix": segment.prefix,
        "suffix": segment.suffix,
    }
    return {key: _json(value) for key, value in (options | around).items() if value is not None}


def _only_set(values: Mapping[str, str]) -> dict[str, str]:
    return {key: value for key, value in values.items() if value}


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _from_to(key: str, before: str, after: str) -> str:
    if key.endswith(".command"):  # a segment's, which may set a secret too
        before, after = (without_values(each.replace('\\"', "'")) for each in (before, after))
    if before == after or before.startswith(_DIGEST) or after.startswith(_DIGEST):
        return "changed"
    return f"{_short(before)} -> {_short(after)}"


def _short(value: str) -> str:
    return (value if len(value) <= _LONGEST_VALUE else f"{value[: _LONGEST_VALUE - 1]}…") or "none"
