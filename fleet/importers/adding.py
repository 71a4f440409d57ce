"""`fleet add`: hosts into the inventory, and their groups and badges onto them."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from fleet.errors import Keys
from fleet.hints import command_line
from fleet.importers import production
from fleet.importers.logins import Logins
from fleet.importers.starter import OPENING, whole_labels
from fleet.inventory.model import Host, Inventory
from fleet.inventory.places import find_inventory, personal_inventory
from fleet.inventory.wording import Refusal, listed, nearest, shown
from fleet.inventory.writing.caveats import Caveat, left_behind, overruled, protections_lost, set_command
from fleet.inventory.writing.revision import Revised, Revision
from fleet.inventory.writing.writer import InventoryFile

_KEYS_OF_THIS_MACHINE = {"remind": True, "reaches": ["*"]}
_PROD: Keys = ("groups", production.GROUP)


def add_hosts(
    path: Path | None,
    spellings: Sequence[str],
    groups: Sequence[str] = (),
    badge: str | None = None,
    *,
    prod: bool = False,
    local: bool = False,
) -> Revised:
    revision = Revision(InventoryFile.open(path or find_inventory() or personal_inventory()), OPENING)
    flags = [*(f"--group={name}" for name in groups), *["--prod"] * prod]
    flags += [] if badge is None else [f"--badge={badge}"]
    before, groups = revision.before, list(dict.fromkeys([*groups, *[production.GROUP] * prod]))
    new_groups = [name for name in groups if name not in before.groups]
    names = _find_or_make(revision, spellings, local)
    _require_apart(before, names, groups)
    for name in new_groups:
        revision.put(("groups", name), {})
    if badge is not None and len(new_groups) == 1:
        revision.put_badge(("groups", new_groups[0]), badge)
    if prod:
        _give_lacking(revision, _PROD, production.KEYS)
    _join(revision, names, groups)
    if badge is not None:
        others = (name for name in names if (revision.value_for(name, "badge") or "") != badge)
        for table in revision.tables_of(others):
            revision.put_badge(table, badge)
    revised = revision.save()
    after = revised.after
    hosts = [host for host in after.hosts if host.listed_name in names]
    marks = [key for key in production.KEYS if prod and (badge is None or key != "badge")]
    caveats = [
        *protections_lost(before, after),
        *left_behind(before, after, lambda others: command_line(["add", *others, *flags], path)),
        *overruled(after, hosts, [_PROD], marks, path),
        *(_lacking_rules(after, path) if prod else ()),
        *_mistakable(before, [each for each in new_groups if not prod or each != _PROD[1]], names, path),
        *(_unmarked(after, hosts, path) if badge != "" else ()),
    ]
    return replace(revised, caveats=caveats, named=hosts)


def _find_or_make(revision: Revision, spellings: Sequence[str], local: bool) -> dict[str, None]:
    logins = Logins(revision)
    if local:
        names = dict.fromkeys(logins.this_machine(spellings))
        for table in revision.tables_of(names):
            _give_lacking(revision, table, _KEYS_OF_THIS_MACHINE)
    else:
        names = {name: None for spelling in spellings for name in logins.spelled(spelling)}
    tables = [revision.table_of(name) for name in names if name not in revision.before.layers]
    new = {table[-1]: revision.get(table) for table in tables}
    for name in whole_labels(new, revision.before.coloring.machines):
        revision.put(("hosts", name, "label"), name)
    return names


def _require_apart(before: Inventory, names: Collection[str], groups: Sequence[str]) -> None:
    for name in (*before.groups, *groups):
        was_both = name in before.groups and name in before.layers
        if (name in names or name in before.layers) and not was_both:
            raise Refusal(f"{shown(name)} would be both a host and a group", "give one of them another name")


def _give_lacking(revision: Revision, table: Keys, keys: Mapping[str, object]) -> None:
    for key, value in keys.items():
        if revision.get((*table, key)) is None:
            revision.put((*table, key), value)


def _join(revision: Revision, names: Collection[str], groups: Sequence[str]) -> None:
    def lacking(table: Keys) -> list[str]:
        return [name for name in groups if ("groups", name) not in revision.inherited_by(table)]

    for table in revision.tables_of(name for name in names if lacking(revision.table_of(name))):
        revision.put((*table, "groups"), [*revision.list_at((*table, "groups")), *lacking(table)])


def _lacking_rules(inventory: Inventory, path: Path | None) -> Iterator[Caveat]:
    rules = inventory.unlisted[production.GROUP].confirm
    if words := [f"confirm+={rule}" for rule in production.RULES if rule not in rules]:
        message = f"the group prod has its own confirm, without {len(words)} of the usual rules of --prod"
        yield Caveat(message, f"to add them, run {set_command(_PROD, words, path)}")


def _mistakable(
    before: Inventory, new_groups: Sequence[str], names: Collection[str], path: Path | None
) -> Iterator[Caveat]:
    """New groups whose names suggest settings that they do not have."""
    known = (*before.groups, production.GROUP)
    for name in new_groups:
        longer_or_shorter = (each for each in known if name.startswith(each) or each.startswith(name))
        if (meant := nearest(name, known) or next(longer_or_shorter, None)) in before.groups:
            command = command_line(["set", *names, f"groups-={name}", f"groups+={meant}"], path)
            yield Caveat(f"{name} is a new group, and not {meant}", f"if you meant {meant}, run {command}")
        elif meant:
            hint = f"for a red badge and frame and rules, run {command_line(['add', *names, '--prod'], path)}"
            yield Caveat(f"{name} is a new group, and its name alone does not guard production", hint)


def _unmarked(inventory: Inventory, hosts: Sequence[Host], path: Path | None) -> Iterator[Caveat]:
    """Hosts without a badge, though each other host of their group has the same one."""
    named, bare = {host.name for host in hosts}, [host for host in hosts if not host.look.badge]
    for group in dict.fromkeys(group for host in bare for group in host.groups):
        others = [host for host in inventory.hosts if group in host.groups and host.name not in named]
        badges = {inventory.layers[host.name][-1].values.get("badge") for host in others}
        if len(badges) == 1 and (badge := badges.pop()):
            names = [host.name for host in bare if group in host.groups]
            hint = f"to give it to the group, run {command_line(['set', group, f'badge={badge}'], path)}"
            yield Caveat(f"the rest of {group} has the badge {badge}, but not {listed(names, most=5)}", hint)
