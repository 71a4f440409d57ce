"""Which hosts a command's targets stand for."""

import re
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from functools import lru_cache

from fleet.errors import InputError, Mistake
from fleet.hints import command_line
from fleet.inventory.model import Host, Inventory, Layer, Origin
from fleet.inventory.places import find_inventory
from fleet.inventory.reading import names, values
from fleet.inventory.reading.reader import Reader
from fleet.inventory.wording import Refusal, listed, nearest, shown

_RANGE = re.compile(r"\[\w+:\w+\]")
_GLOB = re.compile(r"[*?\[]")


def select(
    inventory: Inventory, targets: Sequence[str] = (), exclude: Sequence[str] = (), *, undoing: bool = False
) -> tuple[Host, ...]:
    """The hosts that the targets name, or all for none, less the excluded, in the inventory's order.

    When `undoing`, no other host is suggested for an unknown one: it is likelier retired than misspelt.
    """
    place = str(inventory.path or "")
    if not (inventory.hosts or targets):
        raise InputError(
            Mistake(place, "has no hosts", f"add some with {_command(inventory, 'add', 'HOST...')}")
        )
    index = _Index(inventory, undoing)
    wanted = index.matching(targets, "") if targets else {host.name for host in inventory.hosts}
    wanted -= index.matching(exclude, "--exclude")
    if index.mistakes:
        raise InputError(*index.mistakes)
    if not wanted:
        raise InputError(Mistake("--exclude", "leaves no host", "exclude fewer, or name more targets"))
    return tuple(host for host in inventory.hosts if host.name in wanted)


def select_one(inventory: Inventory, name: str) -> Host:
    for host in inventory.hosts:
        if host.name == name:
            return host
    hosts = select(inventory, [name])
    if len(hosts) > 1:
        hint = f"name one of {listed([host.name for host in hosts], most=5)}"
        raise InputError(
            Mistake("", f"{shown(name)} is {len(hosts)} hosts, and this command takes one", hint)
        )
    return hosts[0]


@lru_cache(maxsize=16)
def hosts_named(origin: Origin, targets: frozenset[str]) -> tuple[Host, ...]:
    """Those that a host's `reaches` names, which may include that host."""
    wanted = _Index(Inventory(origin.path, tuple(origin.hosts), {}, {})).matching(targets, "reaches")
    return tuple(host for host in origin.hosts if host.name in wanted)


def check_reaches(reader: Reader, inventory: Inventory, layers: Iterable[Layer]) -> None:
    """A name must exist. A group or a glob may have no host yet."""
    index = _Index(inventory)
    for layer in layers:
        for target in layer.values.get("reaches", ()):
            is_glob = _GLOB.search(target) and not _RANGE.search(target)
            if not is_glob and index.groups.get(target) != set():
                with reader.at(layer.keys, "reaches"):
                    index.named_by(target, excluded=True)


def _command(inventory: Inventory, *words: str) -> str:
    return f"`{command_line(words, None if inventory.path == find_inventory() else inventory.path)}`"


class _Index:
    def __init__(self, inventory: Inventory, undoing: bool = False) -> None:
        self._inventory, self._undoing = inventory, undoing
        self.hosts: dict[str, set[str]] = {}  # a listed name stands for all of its accounts
        self.groups: dict[str, set[str]] = {group: set() for group in inventory.groups}
        for host in inventory.hosts:
            for name in host.listed_name, host.name:
                self.hosts.setdefault(name, set()).add(host.name)
            for group in host.groups:
                self.groups.setdefault(group, set()).add(host.name)
        self.mistakes: list[Mistake] = []

    def matching(self, targets: Iterable[str], place: str) -> set[str]:
        matched: set[str] = set()
        for target in targets:
            try:
                matched |= self.named_by(target, excluded=bool(place))
            except Refusal as refusal:
                self.mistakes.append(Mistake(place, refusal.message, refusal.hint))
        return matched

    def named_by(self, target: str, *, excluded: bool) -> set[str]:
        if target in self.groups:
            return self._group(target)
        if target in self.hosts:
            return self.hosts[target]
        if _RANGE.search(target):
            return self._range(target)
        if not _GLOB.search(target):
            raise Refusal(f"unknown host or group {shown(target)}", self._hint_for(target, excluded))
        # As in a path, * stops at a slash: '*prod*' must not pick an account on a staging machine.
        candidates = (name for name in self.hosts if ("/" in name) == ("/" in target))
        if matched := self._all_of(name for name in candidates if fnmatchcase(name, target)):
            return matched
        raise Refusal(f"no host matches {shown(target)}", "`fleet hosts` lists them")

    def _group(self, name: str) -> set[str]:
        members = self.groups[name]
        if name in self.hosts and members - self.hosts[name]:
            raise Refusal(f"{shown(name)} is both a host and a group of others", "rename the group")
        if name in self.hosts:
            return self.hosts[name]
        if not members:
            add = _command(self._inventory, "add", "HOST", "--group", name)
            raise Refusal(f"the group {shown(name)} has no hosts", f"give it one with {add}")
        return members

    def _range(self, pattern: str) -> set[str]:
        if names.count(pattern) > len(self.hosts):
            raise Refusal(
                f"{shown(pattern)} is more hosts than the inventory has", "`fleet hosts` lists them"
            )
        expanded = list(names.expand(pattern))
        for name in expanded:
            if name not in self.hosts:
                raise Refusal(
                    f"{shown(pattern)} includes the unknown host {name}", "`fleet hosts` lists them"
                )
        return self._all_of(expanded)

    def _all_of(self, known: Iterable[str]) -> set[str]:
        return {host for name in known for host in self.hosts[name]}

    def _hint_for(self, unknown: str, excluded: bool) -> str:
        if "," in unknown:
            return "put spaces between targets"
        listed_name, _, account = unknown.partition("/")
        if account and listed_name in self.hosts:
            there = listed(sorted(self.hosts[listed_name]), most=5)
            add = _command(self._inventory, "set", listed_name, f"run_as+={account[: values.LONGEST_NAME]}")
            return f"the inventory has {there}; for another account, run {add}"
        add = _command(self._inventory, "add", listed_name[: values.LONGEST_NAME])
        if self._undoing and not excluded:
            return f"if its table was deleted, put it back, as from git or with {add}, and run this again"
        user, _, place = unknown.rpartition("@")
        for host in self._inventory.hosts:
            if place in (host.label, host.endpoint.address) and user in ("", host.endpoint.user):
                return f"did you mean {shown(host.listed_name)}?"
        meant = nearest(unknown, (*self.hosts, *self.groups))
        guess = f"did you mean {shown(meant)}?" if meant else "`fleet hosts` lists them"
        return guess if excluded else f"{guess} (for a new host: {add})"
