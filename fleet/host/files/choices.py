"""The inventory's choices that a script was made from, kept in the state to say later what has changed."""

import json
from functools import lru_cache

from fleet.host.files.content import Content, Script, members_of
from fleet.inventory.model import Host, Row, Segment, SharedHome

_MOST_SHOWN = 6
_LONGEST_VALUE = 80
# 0.1.0 had no such keys, so in its state their absence means unset. Any other absent key is just unknown.
_NEWER_THAN_THE_STATE = ("wrap", "badge_color", "shared_home")


def choices_of(host: Host) -> dict[str, str]:
    """For a shared home, those of every member, each key after its hostname."""
    common = {"wrap": host.wrap.summary if host.wrap else "", "padding": str(host.padding or "")}
    own = _of_members(host.shared_home) if host.shared_home else _of_one(host)
    return {key: value for key, value in (own | common).items() if value}


def label_on(hostname: str, script: Script) -> str | None:
    """The name that the script prints on that machine."""
    if script.look and "shared_home" in script.look:
        return script.look.get(f"{hostname} label", hostname)
    return script.label


def what_changed(old: Content | None, new: Content | None) -> str:
    """As in `badge STAGING -> PROD`; empty where it is not known."""
    before, after = _recorded(old), _recorded(new)
    if not (before and after):
        return ""
    keys = [key for key in after | before if before.get(key) != after.get(key)]
    if "shared_home" in keys:
        keys = ["shared_home"]
    elif isinstance(old, Script) and not any(key.endswith("rows") for key in before):
        keys = [key for key in keys if key in before or key in _NEWER_THAN_THE_STATE]
    # For a member that joined or left the shared home, show only its label.
    moved = {
        key.split(" ")[0] for key in keys if key.endswith(" label") and not (key in before and key in after)
    }
    keys = [key for key in keys if key.split(" ")[0] not in moved or key.endswith(" label")]
    keys = [key for key in keys if not _follows_from_another(key, keys)]
    shown = [f"{key} {_short(before.get(key))} -> {_short(after.get(key))}" for key in keys[:_MOST_SHOWN]]
    return ", ".join([*shown, *([f"and {len(keys) - len(shown)} more"] if len(keys) > len(shown) else [])])


@lru_cache(maxsize=8)
def _of_members(home: SharedHome) -> dict[str, str]:
    return {"shared_home": home.name} | {
        f"{member.machine_name} {key}": value
        for member in home.members
        for key, value in ({"label": member.label} | _of_one(member)).items()
    }


def _of_one(host: Host) -> dict[str, str]:
    layout = host.look.layout
    return {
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


def _recorded(content: Content | None) -> dict[str, str]:
    if isinstance(content, Script):
        recorded = {"label": content.label or "", **content.look} if content.look else {}
    else:
        members = members_of(content) if content else {}
        recorded = {
            key: f"{value:g}" if isinstance(value, float) else str(value) for key, value in members.items()
        }
    return {key: value for key, value in recorded.items() if value}


def _follows_from_another(key: str, changed: list[str]) -> bool:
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
