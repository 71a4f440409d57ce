"""After a deploy: lock the colours that it gave, and point out those that clash."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from fleet.errors import InputError
from fleet.host.outcome import Finding, Outcome
from fleet.host.visit import Job
from fleet.inventory.coloring.clashes import clashes
from fleet.inventory.coloring.lock import lock_colors, lock_path, read_lock, why_not_locked
from fleet.inventory.coloring.machines import Coloring
from fleet.inventory.model import Host, Origin
from fleet.inventory.wording import listed


def keep_colors(job: Job, hosts: Sequence[Host], outcomes: Sequence[Outcome]) -> Iterator[Finding]:
    by_origin: dict[Origin, list[Host]] = {}
    for host, outcome in zip(hosts, outcomes, strict=True):
        if host.origin and _may_show_its_color(outcome):
            by_origin.setdefault(host.origin, []).append(host)
    changed = {host.listed_name for host, outcome in zip(hosts, outcomes, strict=True) if outcome.changes}
    changed -= {host.listed_name for host in hosts if "color" in host.accept}
    renamed = {outcome.name: outcome.renamed_from for outcome in outcomes if outcome.renamed_from}
    for origin, deployed in by_origin.items():
        # The script of a shared home holds the colour of every member.
        homes = {host.shared_home for host in deployed if host.shared_home}
        colored = [*(member for home in homes for member in home.members), *deployed]
        old_names = {host.label: renamed[host.name] for host in deployed if host.name in renamed}
        coloring = origin.coloring
        try:
            if lock_colors(origin, colored, old_names):
                message = f"{lock_path(origin.path)} now holds these colours; keep it with the inventory"
                yield Finding("color", "note", message)
                coloring = replace(coloring, lock=read_lock(origin.path))
        except InputError as error:
            accepted = all("color" in host.accept for host in deployed)
            for each in error.mistakes:
                yield Finding("color", "note" if accepted else "warning", why_not_locked(each), each.hint)
        yield from _clash(job, coloring, {host.listed_name for host in deployed}, changed)


def _may_show_its_color(outcome: Outcome) -> bool:
    """A host that was cut off after it was observed, as by Ctrl-C, may have finished its deploy alone."""
    was_cut_off = outcome.status == "unreachable" and outcome.hostname is not None
    return was_cut_off or bool(outcome.lines) or any(change.agent for change in outcome.changes)


def _clash(job: Job, coloring: Coloring, deployed: set[str], changed: set[str]) -> Iterator[Finding]:
    """Only a note where this deploy changed none of them, so that -q stays quiet in a large fleet."""
    if found := clashes(coloring, deployed):
        new = [clash for clash in found if not changed.isdisjoint(clash.names)]
        first = (new or found)[0]
        more = f" (1 of {len(found):,} clashes)" if len(found) > 1 else ""
        hint = f"for colours to pin, run {job.suggest('hosts', '-q', connects=False)}"
        message = f"{listed(first.names, most=5)} {first.fault}{more}"
        yield Finding("color", "warning" if new else "note", message, hint)
