"""`fleet set`: keys onto the tables of hosts, of groups, or of the defaults."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from fleet.errors import Keys
from fleet.hints import command_line
from fleet.inventory.model import Host, Inventory
from fleet.inventory.places import usual_inventory
from fleet.inventory.reading import values
from fleet.inventory.reading.inheritance import DEFAULTS, confirm_rules
from fleet.inventory.select import select
from fleet.inventory.wording import Refusal, dotted, header, listed, shown
from fleet.inventory.writing.assignments import Assignment, assignment, known_key
from fleet.inventory.writing.caveats import Caveat, left_behind, overruled, protections_lost, set_command
from fleet.inventory.writing.revision import DEFAULTS_TABLE, Revised, Revision
from fleet.inventory.writing.writer import InventoryFile
from fleet.local_files import in_home, read_bytes


def set_keys(
    path: Path | None,
    targets: Sequence[str],
    words: Sequence[str],
    unset: Sequence[str] = (),
    project: str | None = None,
) -> Revised:
    """No targets stands for [defaults]."""
    place = path or usual_inventory()
    arguments = [*words, *(f"--unset={key}" for key in unset), *([f"--project={project}"] if project else [])]
    changes = [*(Assignment(tuple(key.split(".")), "unset") for key in unset), *map(assignment, words)]
    # The badge comes first, so that a badge_color in the same command wins over the red of PROD.
    changes.sort(key=lambda each: each.key != ("badge",))
    revision = Revision(InventoryFile(place, read_bytes(place)))
    return _Setting(revision, path, arguments, changes).run(targets, project)


@dataclass
class _Setting:
    revision: Revision
    path: Path | None  # as the user named it, for hints
    arguments: Sequence[str]  # all but the targets, for hints
    changes: Sequence[Assignment]

    def run(self, targets: Sequence[str], project: str | None) -> Revised:
        revision, before = self.revision, self.revision.before
        groups = [each for each in targets if each in before.groups and each not in before.layers]
        names = self._host_names([each for each in targets if each not in groups])
        tables = [*(("groups", name) for name in groups), *revision.tables_of(names)] or [DEFAULTS_TABLE]
        if project is not None:
            tables = [self._project_in(table, project) for table in tables]
        caveats = [found for table in tables for each in self.changes for found in self._apply(table, each)]
        revised = revision.save()
        after = revised.after
        keys = [dotted(*each.key) for each in self.changes if each.operator in ("=", "+=")]
        if project and keys and Path(project).is_relative_to(in_home("~")):
            hint = "if you typed ~, your shell replaced it; for the home on the host, quote it: '~/PATH'"
            caveats.append(Caveat(f"{project} is in your home on this machine", hint))
        replaced = {each.key[0] for each in self.changes if each.operator == "="} & {"confirm", "groups"}
        hint = "; ".join(
            f"{key}= replaces the list, and {key}+=VALUE puts back each value that it dropped"
            for key in sorted(replaced)
        )
        caveats += [
            *protections_lost(before, after, hint),
            *left_behind(before, after, self._again),
            *overruled(after, after.hosts, set(tables), keys, self.path),
            *self._rules_that_stay(after, select(after, names) if names else ()),
        ]
        return replace(revised, caveats=caveats)

    def _again(self, targets: Sequence[str]) -> str:
        return command_line(["set", *targets, *self.arguments], self.path)

    def _host_names(self, targets: Sequence[str]) -> list[str]:
        """Accounts change together where they share a table, or where their machine moves."""
        inventory = self.revision.before
        if unknown := {"all", "defaults"}.intersection(targets) - inventory.layers.keys():
            hint = f"to change it for every host, run {self._again(['--defaults'])}"
            raise Refusal(f"unknown host or group {shown(min(unknown))}", hint)
        chosen = select(inventory, targets) if targets else ()
        keys = {each.key[0] for each in self.changes}
        moves = keys & {"address", "port"} and "label" not in keys
        bound = {host.label if moves else host.listed_name for host in chosen}
        together = [host for host in inventory.hosts if (host.label if moves else host.listed_name) in bound]
        names = list(dict.fromkeys(host.listed_name for host in together))
        if others := sorted({host.name for host in together} - {host.name for host in chosen}):
            message = f"the other accounts on the same machine must change too: {listed(others, most=5)}"
            raise Refusal(message, f"to change them all, run {self._again(names)}")
        return names

    def _project_in(self, table: Keys, path: str) -> Keys:
        """The table may spell the directory another way."""
        directory, there = values.remote_dir(path), self.revision.get((*table, "projects"))
        spellings = {values.remote_dir(each): each for each in there} if isinstance(there, dict) else {}
        return (*table, "projects", spellings.get(directory, directory))

    def _apply(self, table: Keys, change: Assignment) -> Iterator[Caveat]:
        revision, keys = self.revision, (*table, *change.key)
        if change.key == ("groups",) and change.operator in ("=", "+=") and table[0] == "hosts":
            for name in change.value:
                hint = f"to make it, run {command_line(['add', table[1], '--group', name], self.path)}"
                values.choice(name, "group", revision.before.groups, hint)
        if change.operator in ("+=", "-="):
            yield from self._change_list(table, change)
        elif change.operator == "unset" and revision.get(keys) is None:
            source = revision.source_of(table, known_key(".".join(change.key)))
            origin = f"; it comes from {header(*source)}" if source and len(table) < 3 else ""
            yield Caveat(f"{header(*table)} does not set {dotted(*change.key)}{origin}")
        else:
            if change.key == ("badge",):
                revision.put_badge(table, change.value)
            else:
                revision.put(keys, change.value)
            owner = DEFAULTS_TABLE if table[0] == "defaults" else table[:2]
            while (keys := keys[:-1]) != owner and not revision.get(keys):
                revision.put(keys, None)

    def _change_list(self, table: Keys, change: Assignment) -> Iterator[Caveat]:
        name = dotted(*change.key)
        # Rules add up. Any other list replaces the inherited one, so the change starts from that.
        source = table if name == "confirm" else self.revision.source_of(table, change.key)
        if not source and name not in DEFAULTS:
            hint = f"name all that it should hold: {name}=FIRST {name}+=SECOND"
            raise Refusal(f"{header(*table)} has no {name} to change", hint)
        items = self.revision.list_at((*source, *change.key)) if source else list(DEFAULTS[name])
        if change.operator == "+=":
            changed = [*items, *(each for each in dict.fromkeys(change.value) if each not in items)]
        else:
            changed = [each for each in items if each not in change.value]
            for each in (each for each in change.value if each not in items):
                yield Caveat(f"{header(*table)} has no {shown(each)} in {name}")
        if changed != items:
            # An empty `confirm` would also take the inherited rules away.
            is_needed = changed or name not in ("confirm", "groups")
            self.revision.put((*table, *change.key), changed if is_needed else None)

    def _rules_that_stay(self, after: Inventory, hosts: Sequence[Host]) -> Iterator[Caveat]:
        """`confirm-=` takes away only a table's own rules."""
        for change in (each for each in self.changes if (each.key, each.operator) == (("confirm",), "-=")):
            for rule in change.value:
                layers = (confirm_rules(after.layers[host.name]).get(rule) for host in hosts)
                for table in dict.fromkeys(each.keys for each in layers if each):
                    hint = f"to take it from there, run {set_command(table, [f'confirm-={rule}'], self.path)}"
                    yield Caveat(f"the rule {shown(rule)} stays, since it comes from {header(*table)}", hint)
