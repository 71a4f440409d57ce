"""`fleet add`: hosts as they are spelled for `ssh`, into the inventory."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from fleet.errors import InputError, Keys, Mistake
from fleet.importers.starter import OPENING, Value, with_own_labels
from fleet.inventory.load import parse
from fleet.inventory.model import Endpoint, Host, Inventory
from fleet.inventory.places import find_inventory, personal_inventory
from fleet.inventory.reading import names, values
from fleet.inventory.wording import Refusal, shown
from fleet.inventory.writing.writer import InventoryFile, edit

# An IPv6 address takes a port only in brackets; any other brackets hold a range.
_IPV6_AND_PORT = re.compile(r"\[([^\[\]:]*:[^\[\]:]*:[^\[\]]*)\](?::(.*))?")
_NAME_AND_PORT = re.compile(r"((?:[^:\[]|\[[^\]]*\])*):([^:]*)")


@dataclass(frozen=True)
class Added:
    inventory: Inventory  # as it is now
    new: Sequence[Host]
    present: Sequence[Host]  # asked for, but there already


def add_hosts(path: Path | None, spellings: Sequence[str], groups: Sequence[str], badge: str | None) -> Added:
    file = InventoryFile.open(path or find_inventory() or personal_inventory())
    text = OPENING if file.stored is None else file.text
    before = after = parse(text, file.path)
    additions, mistakes = _Additions(before), []
    for spelling in spellings:
        try:
            additions.add(_endpoint(spelling))
        except Refusal as refusal:
            mistakes.append(Mistake("", refusal.message, refusal.hint))
    new_groups = [name for name in groups if name not in before.groups]
    for name in (*before.groups, *new_groups):
        if name in additions.tables or (name in new_groups and name in before.layers):
            message = f"{shown(name)} would be both a host and a group"
            mistakes.append(Mistake("", message, "give the group another name"))
    if mistakes:
        raise InputError(*mistakes)
    if additions.tables:
        shared = {"groups": list(dict.fromkeys(groups)) or None, "badge": badge}
        tables = with_own_labels(additions.tables, before.coloring.machines)
        edits: dict[Keys, object] = {("groups", name): {} for name in new_groups}
        edits |= {("hosts", name): {**keys, **shared} for name, keys in tables.items()}
        after = parse(file.save(edit(text, edits, file.path)).text, file.path)
    new = [host for host in after.hosts if host.name not in before.layers]
    return Added(after, new, [host for host in before.hosts if host.listed_name in additions.present])


def _endpoint(spelling: str) -> Endpoint:
    user, _, place = spelling.removeprefix("ssh://").rpartition("@")
    parts = _IPV6_AND_PORT.fullmatch(place) or _NAME_AND_PORT.fullmatch(place)
    address, port = parts.groups() if parts else (place, None)
    if not address or not (port is None or (re.fullmatch("[0-9]{1,5}", port) and 0 < int(port) < 65536)):
        hint = "give a name that ssh knows, or [user@]address[:port] with a port from 1 to 65535"
        raise Refusal(f"{shown(spelling)} is not a host", hint)
    if names.count(address) > names.MOST_HOSTS:
        raise Refusal(f"{shown(spelling)} is past the limit of {names.MOST_HOSTS:,} hosts", "check the range")
    return Endpoint(address, values.account(user) if user else None, int(port) if port else None)


class _Additions:
    """The tables to add, each named by its address."""

    def __init__(self, inventory: Inventory) -> None:
        self.tables: dict[str, dict[str, Value]] = {}
        self.present: set[str] = set()
        self._endpoints = {host.listed_name: host.endpoint for host in inventory.hosts}
        self._labels = {host.listed_name: host.label for host in inventory.hosts}
        self._old_tables = {layers[-1].keys[-1] for layers in inventory.layers.values()}

    def add(self, wanted: Endpoint) -> None:
        addresses = set(names.checked_names(wanted.address))
        there = {
            name: each
            for name, each in self._endpoints.items()
            if name in addresses or each.address in addresses
        }
        same = [name for name, each in there.items() if not _is_another_login(each, wanted)]
        if any(name in self.tables and there[name] != wanted for name in same):
            hint = "give it once, or give a user and a port each time"
            raise Refusal(f"{shown(wanted.address)} is given twice, in different ways", hint)
        if len(same) >= len(addresses):
            self.present.update(same)
            return
        name = wanted.address
        keys: dict[str, Value] = {key: value for key in ("user", "port") if (value := getattr(wanted, key))}
        if there and len(addresses) == 1:
            name, label = self._beside(there, wanted)
            keys = {"address": wanted.address, **keys, "label": label}
            self._labels[name] = label
        if name in self._old_tables or name in self.tables:
            raise Refusal(
                f"another host has the name {shown(name)}", "give this one a Host in your SSH configuration"
            )
        self.tables[name], self._endpoints[name] = keys, wanted

    def _beside(self, there: dict[str, Endpoint], wanted: Endpoint) -> tuple[str, str]:
        """The name and label at an address that is in use: of another account, or behind another port."""
        label = names.label_of(wanted.address)
        for name, each in there.items():
            if (each.port or 22) == (wanted.port or 22):
                return f"{name}-{wanted.user}", self._labels.get(name, label)
        return f"{wanted.address}-{wanted.port or 22}", f"{label}-{wanted.port or 22}"


def _is_another_login(there: Endpoint, wanted: Endpoint) -> bool:
    """A user or port that one of them leaves to the SSH configuration may be the same."""
    pairs = (there.user, wanted.user), (there.port, wanted.port)
    return there.address == wanted.address and any(one and other and one != other for one, other in pairs)
