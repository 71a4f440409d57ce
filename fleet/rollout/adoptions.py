"""After --adopt: a host whose files another has taken over shows a wrong line, if the two share a home."""

from collections.abc import Sequence
from dataclasses import replace

from fleet.host.outcome import Outcome
from fleet.host.visit import Job
from fleet.inventory.model import Host
from fleet.rollout.pool import Pool


def check_hosts_adopted_from(
    pool: Pool, job: Job, hosts: Sequence[Host], outcomes: Sequence[Outcome]
) -> None:
    """Ask each of them again whether its files are still its own, and add the answer to its outcome."""
    from fleet.host.checks.identity import name_in_state  # not at the top, which is imported before any login

    taken = {each.taken_from for each in outcomes}
    succeeded = {each.name: each for each in outcomes if each.status in ("ok", "changed")}
    doubtful = [host for host in hosts if host.name in succeeded and name_in_state(host) in taken]
    identify = replace(job, signature=replace(job.signature, command="identify"), adopt=False)
    for found in pool.without_brakes().roll_out(identify, doubtful).outcomes:
        if found.findings:
            succeeded[found.name].add(*found.findings)
            succeeded[found.name].lines.clear()
