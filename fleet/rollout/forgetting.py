"""`remove --forget`: delete the tables of the hosts that fleet has come off."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from fleet.errors import InputError, Keys
from fleet.hints import command_line
from fleet.host.outcome import Finding, Outcome
from fleet.host.visit import Job
from fleet.inventory.load import parse
from fleet.inventory.model import Host, Layer
from fleet.inventory.wording import header, listed
from fleet.inventory.writing.writer import InventoryFile
from fleet.rollout.pool import Result

_OWN_LIST = "give its machine a run_as without this account"


def retire(
    job: Job,
    hosts: Sequence[Host],
    remove_from: Callable[[Sequence[Host]], Result],
    on_done: Callable[[Outcome], None],
    *,
    gone: bool = False,
) -> Result:
    """Hosts that are `gone` are not connected to."""
    note = Finding("state", "note", "fleet did not connect, so whatever it put there stays")
    outcomes = {host.name: Outcome(host.name, findings=[note]) for host in hosts if gone}
    outcomes |= _leaving_homes_in_use(job, hosts)
    for outcome in outcomes.values():
        on_done(outcome)
    removal = remove_from([host for host in hosts if host.name not in outcomes])
    outcomes |= {outcome.name: outcome for outcome in removal.outcomes}
    result = replace(removal, outcomes=[outcomes[host.name] for host in hosts])
    forget_hosts(hosts, result.outcomes)
    return result


def _leaving_homes_in_use(job: Job, hosts: Sequence[Host]) -> dict[str, Outcome]:
    """By name. Nothing comes off these hosts, since the members that stay have the same files."""
    retiring, outcomes = {host.name for host in hosts}, {}
    for home in {host.shared_home for host in hosts if host.shared_home}:
        if staying := [each.name for each in home.members if each.name not in retiring]:
            message = f"the line stays in the shared home, for {listed(staying, most=5)}"
            deploy = command_line(["deploy", staying[0]], job.inventory_path, job.ssh_config)
            note = Finding("state", "note", message, f"to take retired names out of it, run {deploy}")
            for name in retiring.intersection(each.name for each in home.members):
                outcomes[name] = Outcome(name, findings=[note])
    return outcomes


def forget_hosts(hosts: Sequence[Host], outcomes: Sequence[Outcome]) -> None:
    """Each outcome is told what became of its table."""
    by_inventory: dict[Path, dict[str, Outcome]] = {}
    for host, outcome in zip(hosts, outcomes, strict=True):
        if host.origin and outcome.status in ("ok", "changed"):
            by_inventory.setdefault(host.origin.path, {})[host.name] = outcome
        else:
            by_hand = "delete its table" if host.name == host.listed_name else "take it out of run_as"
            hint = f"run this again when it can come off; if it is gone for good, {by_hand}"
            outcome.add(Finding("inventory", "warning", "it stays in the inventory", hint))
    for path, removed in by_inventory.items():
        try:
            _forget(InventoryFile.open(path), removed)
        except InputError as error:
            first = error.mistakes[0]
            message = f"it came off, but stays in the inventory: {first.place} {first.message}"
            for outcome in removed.values():
                outcome.add(Finding("inventory", "error", message, "mend that and run this again"))


def _forget(file: InventoryFile, removed: Mapping[str, Outcome]) -> None:
    """A table, or an account in its `run_as`, goes only with the last of its hosts."""
    inventory = parse(file.text, file.path)
    by_table: dict[Layer, list[Host]] = {}
    for host in inventory.hosts:
        by_table.setdefault(inventory.layers[host.name][-1], []).append(host)
    edits: dict[Keys, object] = {}
    findings: dict[str, Finding] = {}
    for layer, hosts in by_table.items():
        table, staying = header(*layer.keys), [host for host in hosts if host.name not in removed]
        needed = {host.run_as for host in staying}
        for host in (each for each in hosts if each.name in removed):
            if not staying:
                edits[layer.keys] = None
                finding = Finding("inventory", "note", f"deleted {table} from {file.path}")
            elif "run_as" in layer.values and host.run_as not in needed:
                edits[*layer.keys, "run_as"] = [each for each in layer.values["run_as"] if each in needed]
                message = f"took {host.run_as} out of run_as under {table} in {file.path}"
                finding = Finding("inventory", "note", message)
            else:
                message = f"it stays in the inventory, since {table} holds other hosts too"
                how = "take it out of that table" if host.name == host.listed_name else _OWN_LIST
                finding = Finding("inventory", "warning", message, f"{how} before the next deploy")
            findings[host.name] = finding
    if edits:
        file.save(file.edited(edits))
    for name, finding in findings.items():
        removed[name].add(finding)
