"""`remove --forget`: delete the tables of the hosts that fleet has come off."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from fleet.errors import InputError
from fleet.host.outcome import Finding, Outcome
from fleet.host.visit import Job
from fleet.inventory.model import Host
from fleet.inventory.wording import header, listed
from fleet.inventory.writing.ranges import pieces
from fleet.inventory.writing.revision import Revision
from fleet.inventory.writing.writer import InventoryFile
from fleet.rollout.pool import Result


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
    forget_hosts(job, hosts, result.outcomes)
    return result


def _leaving_homes_in_use(job: Job, hosts: Sequence[Host]) -> dict[str, Outcome]:
    """By name. Nothing comes off these hosts, since the members that stay have the same files."""
    retiring, outcomes = {host.name for host in hosts}, {}
    for home in {host.shared_home for host in hosts if host.shared_home}:
        if staying := [each.name for each in home.members if each.name not in retiring]:
            message = f"the line stays in the shared home, for {listed(staying, most=5)}"
            deploy = job.suggest("deploy", staying[0])
            note = Finding("state", "note", message, f"to take retired names out of it, run {deploy}")
            for name in retiring.intersection(each.name for each in home.members):
                outcomes[name] = Outcome(name, findings=[note])
    return outcomes


def forget_hosts(job: Job, hosts: Sequence[Host], outcomes: Sequence[Outcome]) -> None:
    """Each outcome is told what became of its table."""
    by_inventory: dict[Path, dict[str, Outcome]] = {}
    for host, outcome in zip(hosts, outcomes, strict=True):
        if host.origin and outcome.status in ("ok", "changed", "outdated"):
            by_inventory.setdefault(host.origin.path, {})[host.name] = outcome
        else:
            hint = f"if it is gone for good, run {job.suggest('remove', '--forget', '--gone', host.name)}"
            outcome.add(Finding("inventory", "warning", "it stays in the inventory", hint))
    for path, removed in by_inventory.items():
        try:
            _forget(Revision(InventoryFile.open(path)), removed, dry_run=job.dry_run)
        except InputError as error:
            first = error.mistakes[0]
            message = f"it stays in the inventory: {first.place} {first.message}"
            for outcome in removed.values():
                outcome.add(Finding("inventory", "error", message, "mend that and run this again"))


def _forget(revision: Revision, removed: Mapping[str, Outcome], *, dry_run: bool) -> None:
    """A machine's table goes with the last of its accounts."""
    hosts, path = revision.before.hosts, revision.before.path
    staying: dict[str, list[str | None]] = {host.listed_name: [] for host in hosts if host.name in removed}
    for host in hosts:
        if host.listed_name in staying and host.name not in removed:
            staying[host.listed_name].append(host.run_as)
    by_accounts: dict[tuple[str | None, ...], list[str]] = {}
    for name, kept in staying.items():
        by_accounts.setdefault(tuple(kept), []).append(name)
    for accounts, names in by_accounts.items():
        for table in revision.tables_of(names):
            if accounts:
                revision.put((*table, "run_as"), list(accounts))
            else:
                revision.put(table, None)
    _drop_from_reaches(revision, {*removed, *by_accounts.get((), ())})
    if not dry_run:
        revision.save()
    took, deleted = ("would take", "would delete") if dry_run else ("took", "deleted")
    for host in (each for each in hosts if each.name in removed):
        place = header(*revision.table_of(host.listed_name))
        if staying[host.listed_name]:
            message = f"{took} {host.run_as} out of run_as under {place} in {path}"
        else:
            message = f"{deleted} {place} from {path}"
        removed[host.name].add(Finding("inventory", "note", message))
        removed[host.name].marks.add("outdated" if dry_run else "changed")


def _drop_from_reaches(revision: Revision, gone: set[str]) -> None:
    """A name there that is no host's would be a mistake."""
    named = [(section, name) for section in ("groups", "hosts") for name in revision.get((section,)) or ()]
    for table in ("defaults",), *named:
        targets = revision.list_at((*table, "reaches"))
        kept = [piece for target in targets for piece, is_gone in pieces(target, gone) if not is_gone]
        if kept != targets:
            revision.put((*table, "reaches"), kept)
