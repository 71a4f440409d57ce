"""`remove --forget`: delete the tables of the hosts that fleet has come off."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from fleet.errors import InputError, Keys
from fleet.host.outcome import Finding, Outcome
from fleet.inventory.load import parse
from fleet.inventory.model import Host
from fleet.inventory.wording import header
from fleet.inventory.writing.writer import InventoryFile


def forget_hosts(hosts: Sequence[Host], outcomes: Sequence[Outcome]) -> None:
    """Each outcome is told what became of its table."""
    by_inventory: dict[Path, dict[str, Outcome]] = {}
    for host, outcome in zip(hosts, outcomes, strict=True):
        if host.origin and outcome.status in ("ok", "changed"):
            by_inventory.setdefault(host.origin.path, {})[host.name] = outcome
        else:
            hint = "run this again when it can come off; if the machine is gone for good, delete its table"
            outcome.add(Finding("inventory", "warning", "it stays in the inventory", hint))
    for path, removed in by_inventory.items():
        try:
            _delete_tables(InventoryFile.open(path), removed)
        except InputError as error:
            first = error.mistakes[0]
            message = f"it came off, but stays in the inventory: {first.place} {first.message}"
            for outcome in removed.values():
                outcome.add(Finding("inventory", "error", message, "mend that and run this again"))


def _delete_tables(file: InventoryFile, removed: Mapping[str, Outcome]) -> None:
    """A table of several hosts goes only with the last of them."""
    tables: dict[str, Keys] = {
        name: layers[-1].keys for name, layers in parse(file.text, file.path).layers.items()
    }
    needed = {table for name, table in tables.items() if name not in removed}
    if unneeded := set(tables.values()) - needed:
        file.save(file.edited(dict.fromkeys(unneeded)))
    for name in removed.keys() & tables.keys():
        table = header(*tables[name])
        if tables[name] in needed:
            message = f"it stays in the inventory, since {table} holds other hosts too"
            finding = Finding(
                "inventory", "warning", message, "take it out of that table before the next deploy"
            )
        else:
            finding = Finding("inventory", "note", f"deleted {table} from {file.path}")
        removed[name].add(finding)
