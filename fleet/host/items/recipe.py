"""The inventory's values that a content was made from, kept in the state to say later what has changed."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Self

from fleet.inventory.model import Host, Row, Segment, SharedHome

_MOST_SHOWN = 6
_LONGEST_VALUE = 80


@dataclass(frozen=True)
class Recipe:
    values: dict[str, str]
    # Of a shared home, whose thousands of members have few looks: by hostname, "LOOK COLOR LABEL".
    members: dict[str, str] = field(default_factory=dict)
    looks: list[dict[str, str]] = field(default_factory=list)
    is_partial: bool = False  # an absent key is then unknown, and not unset

    @classmethod
    def of_members(cls, values: dict[str, str], members: Mapping[str, Mapping[str, str]]) -> Self:
        looks: dict[tuple[tuple[str, str], ...], int] = {}
        rows = {}
        for hostname, own in members.items():
            look = tuple((key, value) for key, value in own.items() if key not in ("color", "label"))
            rows[hostname] = f"{looks.setdefault(look, len(looks))} {own['color']} {own['label']}"
        return cls(values, rows, list(map(dict, looks)))

    def label_on(self, hostname: str) -> str | None:
        """The name that the script prints on that machine."""
        return self._of_member(hostname).get("label", hostname) if self.members else self.values.get("label")

    def color_on(self, hostname: str) -> str | None:
        return (self._of_member(hostname) if self.members else self.values).get("color")

    def flattened(self) -> dict[str, str]:
        """A member's keys follow its hostname."""
        own = {
            f"{name} {key}": value for name in self.members for key, value in self._of_member(name).items()
        }
        return self.values | own

    def _of_member(self, hostname: str) -> dict[str, str]:
        match self.members.get(hostname, "").split(" ", 2):
            case [look, color, label] if look.isdecimal() and int(look) < len(self.looks):
                return {"label": label, "color": color, **self.looks[int(look)]}
        return {}


def recipe_of(host: Host) -> Recipe:
    own = _of_home(host.shared_home) if host.shared_home else Recipe(_of_one(host))
    common = {"wrap": host.wrap.summary if host.wrap else "", "padding": str(host.padding or "")}
    common |= approval_values(host)
    return replace(own, values=own.values | _only_set(common))


def approval_values(host: Host) -> dict[str, str]:
    return {"remind": "true" * host.remind, "confirm": ", ".join(sorted(host.confirm))}


def what_changed(old: Recipe | None, new: Recipe | None) -> str:
    """As in `badge STAGING -> PROD`; empty where it is not known."""
    if not (old and new and old.values and new.values):
        return ""
    before, after = old.flattened(), new.flattened()
    known = before if old.is_partial else after | before
    keys = [key for key in known if before.get(key, "") != after.get(key, "")]
    if "shared_home" in keys:
        keys = ["shared_home"]
    # For a member that joined or left the shared home, show only its label.
    moved = old.members.keys() ^ new.members.keys()
    keys = [key for key in keys if key.split(" ")[0] not in moved or key.endswith(" label")]
    changed = set(keys)
    keys = [key for key in keys if not _follows_from_another(key, changed)]
    shown = [f"{key} {_short(before.get(key))} -> {_short(after.get(key))}" for key in keys[:_MOST_SHOWN]]
    return ", ".join([*shown, *([f"and {len(keys) - len(shown)} more"] if len(keys) > len(shown) else [])])


@lru_cache(maxsize=8)
def _of_home(home: SharedHome) -> Recipe:
    return Recipe.of_members(
        {"shared_home": home.name}, {each.machine_name: _of_one(each) for each in home.members}
    )


def _only_set(values: Mapping[str, str]) -> dict[str, str]:
    return {key: value for key, value in values.items() if value}


def _of_one(host: Host) -> dict[str, str]:
    layout = host.look.layout
    values = {
        "label": host.label,
        "color": host.color.name,
        **host.look.by_key,
        "rows": json.dumps([_row(row) for row in layout.rows], ensure_ascii=False),
        "separator": "" if layout.separator == " " else json.dumps(layout.separator, ensure_ascii=False),
        **{
            f"segments.{each.name}.{key}": value
            for each in host.segments
            for key, value in _options(each).items()
        },
        **{
            f"projects.{each.path}": " ".join(filter(None, each.look.by_key.values()))
            for each in host.projects
        },
    }
    return _only_set(values)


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
    return {
        key: json.dumps(value, ensure_ascii=False)
        for key, value in (options | around).items()
        if value is not None
    }


def _follows_from_another(key: str, changed: set[str]) -> bool:
    """A new layout explains its rows, and new rows explain their segments."""
    machine, _, name = key.partition(" ") if " " in key.partition(".")[0] else ("", "", key)
    causes = {"rows": ["layout"], "separator": ["layout"], "segments": ["layout", "rows"]}.get(
        name.partition(".")[0], []
    )
    return any(f"{machine} {cause}".strip() in changed for cause in causes)


def _short(value: str | None) -> str:
    return (
        "none" if not value else value if len(value) <= _LONGEST_VALUE else f"{value[: _LONGEST_VALUE - 1]}…"
    )
