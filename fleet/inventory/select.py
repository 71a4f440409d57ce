"""Which hosts a command's targets stand for."""

import re
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase

from fleet.errors import InputError, Mistake
from fleet.inventory.model import Host, Inventory
from fleet.inventory.reading import names
from fleet.inventory.wording import Refusal, Unknown, listed, shown


def select(
    inventory: Inventory, targets: Sequence[str] = (), exclude: Sequence[str] = ()
) -> tuple[Host, ...]:
    """The hosts that the targets name, or all for none, less the excluded, in the inventory's order."""
    place = str(inventory.path or "")
    if not inventory.hosts:
        raise InputError(Mistake(place, "has no hosts", "add a table for each, such as [hosts.web-01]"))
    index = _Index(inventory)
    wanted = index.matching(targets, "") if targets else set(index.hosts)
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


class _Index:
    def __init__(self, inventory: Inventory) -> None:
        self.hosts = {host.name: host for host in inventory.hosts}
        self.groups: dict[str, set[str]] = {group: set() for group in inventory.groups}
        for host in inventory.hosts:
            for group in host.groups:
                self.groups.setdefault(group, set()).add(host.name)
        self.mistakes: list[Mistake] = []

    def matching(self, targets: Iterable[str], place: str) -> set[str]:
        matched: set[str] = set()
        for target in targets:
            try:
                matched |= self._named_by(target)
            except Refusal as refusal:
                self.mistakes.append(Mistake(place, refusal.message, refusal.hint))
        return matched

    def _named_by(self, target: str) -> set[str]:
        if target in self.groups:
            return self._group(target)
        if target in self.hosts:
            return {target}
        if re.search(r"\[\w+:\w+\]", target):
            return self._range(target)
        if not re.search(r"[*?\[]", target):
            raise self._unknown(target)
        if matched := {name for name in self.hosts if fnmatchcase(name, target)}:
            return matched
        raise Refusal(f"no host matches {shown(target)}", "`fleet hosts` lists them")

    def _group(self, name: str) -> set[str]:
        members = self.groups[name]
        if name in self.hosts and members - {name}:
            raise Refusal(f"{shown(name)} is both a host and a group of others", "rename the group")
        if name in self.hosts:
            return {name}
        if not members:
            raise Refusal(f"the group {shown(name)} has no hosts", f"add groups = [{shown(name)}] to a host")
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
        return set(expanded)

    def _unknown(self, target: str) -> Refusal:
        for host in self.hosts.values():
            if target in (host.label, host.endpoint.address):
                return Unknown("host or group", target, (), f"did you mean {shown(host.name)}?")
        hint = "put spaces between targets" if "," in target else "`fleet hosts` lists them"
        return Unknown("host or group", target, () if "," in target else (*self.hosts, *self.groups), hint)
