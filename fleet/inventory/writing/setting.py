"""`fleet set`: keys onto the tables of hosts, of groups, or of the defaults."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from fleet.errors import InputError, Keys, Mistake
from fleet.hints import command_line
from fleet.inventory.places import usual_inventory
from fleet.inventory.reading import values
from fleet.inventory.reading.resolve import DEFAULTS
from fleet.inventory.select import select
from fleet.inventory.wording import Refusal, dotted, header, shown
from fleet.inventory.writing.assignments import Assignment, assignment, unsetting
from fleet.inventory.writing.caveats import Caveat, overruled, set_command
from fleet.inventory.writing.revision import DEFAULTS_TABLE, Revised, Revision
from fleet.inventory.writing.writer import InventoryFile
from fleet.local_files import in_home, read_bytes


def set_keys(
    path: Path | None,
    targets: Sequence[str],
    words: Sequence[str],
    unset: Sequence[str] = (),
    project: str | None = None,
) -> tuple[Revised, list[Caveat]]:
    """No targets stands for [defaults]."""
    place = path or usual_inventory()
    setting = _Setting(Revision(InventoryFile(place, read_bytes(place))), path)
    try:
        assignments = [*map(unsetting, unset), *map(assignment, words)]
        tables = setting.tables(targets) or [DEFAULTS_TABLE]
        if project is not None:
            tables = [setting.project_in(table, project) for table in tables]
        caveats = [found for table in tables for each in assignments for found in setting.apply(table, each)]
    except Refusal as refusal:
        raise InputError(Mistake("", refusal.message, refusal.hint)) from None
    revised = setting.revision.save()
    if project and assignments[-1].operator != "unset" and Path(project).is_relative_to(in_home("~")):
        hint = "if you typed ~, your shell replaced it; for the home on the host, quote it: '~/PATH'"
        caveats.append(Caveat(f"{project} is in your home on this machine", hint))
    keys = [dotted(*each.key) for each in assignments if each.operator in ("=", "+=")]
    return revised, [*caveats, *overruled(revised.after, revised.after.hosts, tables, keys, path)]


@dataclass
class _Setting:
    revision: Revision
    path: Path | None  # as the user named it, for hints

    def tables(self, targets: Sequence[str]) -> list[Keys]:
        inventory = self.revision.before
        groups = [each for each in targets if each in inventory.groups and each not in inventory.layers]
        others = [each for each in targets if each not in groups]
        names = {host.name: host.listed_name for host in select(inventory, others)} if others else {}
        machines = dict.fromkeys(names.values())
        for host in inventory.hosts:
            if host.listed_name in machines and host.name not in names:
                command = command_line(["set", host.listed_name, "KEY=VALUE"], self.path)
                raise Refusal(
                    f"the accounts of {host.listed_name} have one table, so {host.name} would change too",
                    f"to change them all, run {command}",
                )
        return [*(("groups", name) for name in groups), *self.revision.tables_of(machines)]

    def project_in(self, table: Keys, path: str) -> Keys:
        """The table may spell the directory another way."""
        directory, there = values.remote_dir(path), self.revision.get((*table, "projects")) or ()
        return (
            *table,
            "projects",
            next((each for each in there if values.remote_dir(each) == directory), directory),
        )

    def apply(self, table: Keys, change: Assignment) -> Iterator[Caveat]:
        if change.operator == "unset":
            yield from self._unset(table, change.key)
        elif change.operator == "=":
            self.revision.put((*table, *change.key), change.value)
        elif change.key == ("confirm",):
            yield from self._change_rules(table, change)
        else:
            # Any other list replaces the inherited one, so the change starts from that.
            source = self.revision.source_of(table, change.key)
            name = dotted(*change.key)
            if not source and name not in DEFAULTS:
                hint = f"name all that it should hold: {name}=FIRST {name}+=SECOND"
                raise Refusal(f"{header(*table)} has no {name} to change", hint)
            items = self.revision.list_at((*source, *change.key)) if source else DEFAULTS[name]
            assert isinstance(items, Sequence)
            yield from self._change_list(table, change, list(items))

    def _unset(self, table: Keys, key: Keys) -> Iterator[Caveat]:
        keys, revision = (*table, *key), self.revision
        if revision.get(keys) is None:
            source = revision.source_of(table, key) if len(table) < 3 else None
            origin = f"; it comes from {header(*source)}" if source else ""
            yield Caveat(f"{header(*table)} does not set {dotted(*key)}{origin}")
            return
        revision.put(keys, None)
        owner = DEFAULTS_TABLE if table[0] == "defaults" else table[:2]
        while (keys := keys[:-1]) != owner and not revision.get(keys):
            revision.put(keys, None)

    def _change_list(self, table: Keys, change: Assignment, items: list[str]) -> Iterator[Caveat]:
        if change.operator == "+=":
            changed = [*items, *(each for each in dict.fromkeys(change.value) if each not in items)]
        else:
            changed = [each for each in items if each not in change.value]
            for each in (each for each in change.value if each not in items):
                yield Caveat(f"{header(*table)} has no {shown(each)} in {dotted(*change.key)}")
        if changed != items:
            # An empty `confirm` would also take the inherited rules away.
            is_needed = changed or change.key not in (("confirm",), ("groups",))
            self.revision.put((*table, *change.key), changed if is_needed else None)

    def _change_rules(self, table: Keys, change: Assignment) -> Iterator[Caveat]:
        """Rules add up, so a table can take away only its own."""
        revision, keys = self.revision, (*table, "confirm")
        own, inherited = revision.list_at(keys), dict[str, Keys]()
        for source in revision.inherited_by(table):
            if revision.get((*source, "confirm")) == []:
                inherited.clear()
            inherited = dict.fromkeys(revision.list_at((*source, "confirm")), source) | inherited
        if revision.get(keys) == []:
            if inherited and change.operator == "+=":
                yield Caveat(f"{header(*table)} had an empty confirm, and now gets its inherited rules again")
        elif change.operator == "-=":
            for rule in (each for each in change.value if each in inherited):
                message = f"{header(*table)} inherits the rule {shown(rule)} from {header(*inherited[rule])}"
                command = set_command(inherited[rule], [f"confirm-={rule}"], self.path)
                hint = f"to take it from all who inherit it, run {command}"
                if rule not in own:
                    raise Refusal(message, hint)
                yield Caveat(message, hint)
        yield from self._change_list(table, change, own)
