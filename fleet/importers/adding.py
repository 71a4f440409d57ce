"""`fleet add`: hosts into the inventory, and their groups and badges onto them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from fleet.errors import InputError, Keys, Mistake
from fleet.hints import command_line
from fleet.importers import production
from fleet.importers.logins import Logins
from fleet.importers.starter import OPENING, whole_labels
from fleet.inventory.model import Host, Inventory
from fleet.inventory.places import find_inventory, personal_inventory
from fleet.inventory.wording import Refusal, listed, shown
from fleet.inventory.writing.caveats import Caveat, overruled
from fleet.inventory.writing.revision import Revised, Revision
from fleet.inventory.writing.writer import InventoryFile

_KEYS_OF_THIS_MACHINE = {"remind": True, "reaches": ["*"]}
_RED_BADGES = ("PROD", "PRODUCTION")


@dataclass(frozen=True)
class Added:
    revised: Revised
    new: Sequence[Host]
    present: Sequence[Host]  # asked for, but there already
    caveats: Sequence[Caveat]


def add_hosts(
    path: Path | None,
    spellings: Sequence[str],
    groups: Sequence[str] = (),
    badge: str | None = None,
    *,
    prod: bool = False,
    local: bool = False,
) -> Added:
    revision = Revision(InventoryFile.open(path or find_inventory() or personal_inventory()), OPENING)
    groups = list(dict.fromkeys([*groups, *[production.GROUP] * prod]))
    names = _find_or_make(revision, spellings, local)
    _require_apart(revision.before, names, groups)
    new_groups: list[Keys] = [("groups", name) for name in groups if name not in revision.before.groups]
    for table in new_groups:
        revision.put(table, {})
    if badge is not None and len(new_groups) == 1:
        _give_badge(revision, new_groups[0], badge)
    if prod:
        _give_lacking(revision, ("groups", production.GROUP), production.KEYS)
    _join(revision, names, groups)
    if badge is not None:
        for table in revision.tables_of(name for name in names if _badge_of(revision, name) != badge):
            _give_badge(revision, table, badge)
    revised = revision.save()
    hosts = [host for host in revised.after.hosts if host.listed_name in names]
    marks = [key for key in production.KEYS if prod and (badge is None or key != "badge")]
    caveats = [
        *overruled(revised.after, hosts, [("groups", production.GROUP)], marks, path),
        *(_unmarked(revised.after, hosts, path) if badge != "" else ()),
    ]
    new = [host for host in hosts if host.listed_name not in revised.before.layers]
    return Added(revised, new, [host for host in hosts if host.listed_name in revised.before.layers], caveats)


def _find_or_make(revision: Revision, spellings: Sequence[str], local: bool) -> dict[str, None]:
    logins, names, mistakes = Logins(revision), dict[str, None](), []
    for spelling in [*[None] * local, *spellings]:
        try:
            names |= dict.fromkeys(logins.this_machine() if spelling is None else logins.spelled(spelling))
        except Refusal as refusal:
            mistakes.append(Mistake("", refusal.message, refusal.hint))
    if mistakes:
        raise InputError(*mistakes)
    for table in revision.tables_of(logins.this_machine()) if local else ():
        _give_lacking(revision, table, _KEYS_OF_THIS_MACHINE)
    tables = [revision.table_of(name) for name in names if name not in revision.before.layers]
    new = {table[-1]: revision.get(table) for table in tables}
    for name in whole_labels(new, revision.before.coloring.machines):
        revision.put(("hosts", name, "label"), name)
    return names


def _require_apart(before: Inventory, names: Mapping[str, None], groups: Sequence[str]) -> None:
    for name in (*before.groups, *groups):
        was_both = name in before.groups and name in before.layers
        if (name in names or name in before.layers) and not was_both:
            message = f"{shown(name)} would be both a host and a group"
            raise InputError(Mistake("", message, "give one of them another name"))


def _give_lacking(revision: Revision, table: Keys, keys: Mapping[str, object]) -> None:
    for key, value in keys.items():
        if revision.get((*table, key)) is None:
            revision.put((*table, key), value)


def _join(revision: Revision, names: Mapping[str, None], groups: Sequence[str]) -> None:
    def lacking(table: Keys) -> list[str]:
        return [name for name in groups if ("groups", name) not in revision.inherited_by(table)]

    for table in revision.tables_of(name for name in names if lacking(revision.table_of(name))):
        revision.put((*table, "groups"), [*revision.list_at((*table, "groups")), *lacking(table)])


def _badge_of(revision: Revision, name: str) -> object:
    source = revision.source_of(revision.table_of(name), ("badge",))
    return revision.get((*source, "badge")) if source else ""


def _give_badge(revision: Revision, table: Keys, badge: str) -> None:
    revision.put((*table, "badge"), badge)
    if badge.upper() in _RED_BADGES and not revision.source_of(table, ("badge_color",)):
        revision.put((*table, "badge_color"), production.KEYS["badge_color"])


def _unmarked(inventory: Inventory, hosts: Sequence[Host], path: Path | None) -> Iterator[Caveat]:
    """Hosts without a badge, though the rest of their group has one, or another account on their machine."""
    named = {host.name for host in hosts}
    for group in dict.fromkeys(group for host in hosts for group in host.groups):
        others = [host for host in inventory.hosts if group in host.groups and host.name not in named]
        badges = {inventory.layers[host.name][-1].values.get("badge") for host in others}
        bare = dict.fromkeys(
            host.listed_name for host in hosts if group in host.groups and not host.look.badge
        )
        if bare and len(badges) == 1 and (badge := badges.pop()):
            yield Caveat(
                f"the rest of {group} has the badge {badge}, but not {listed(bare, most=5)}",
                f"to give it to the group, run {command_line(['set', group, f'badge={badge}'], path)}",
            )
    marked = {host.label: host for host in hosts if host.look.badge}
    for name, label in {
        each.listed_name: each.label for each in inventory.hosts if not each.look.badge
    }.items():
        if other := marked.get(label):
            flags = [word for group in other.groups for word in ("--group", group)]
            yield Caveat(
                f"{name} is the same machine as {other.listed_name}, but has no badge",
                f"run {command_line(['add', name, *flags, '--badge', other.look.badge], path)}",
            )
