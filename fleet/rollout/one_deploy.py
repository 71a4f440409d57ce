"""`rollback` of a group, a glob or all hosts: look at each of them first, and undo only the latest deploy."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from fleet.host.outcome import NOTHING_TO_ROLL_BACK, Finding, LastDeploy, Signature
from fleet.host.visit import Job
from fleet.inventory.model import Host
from fleet.inventory.wording import listed
from fleet.rollout.pool import OnDone, Pool, Result, skipped

# A host's clock is read in whole seconds, and its answer takes a while to arrive.
_UNCERTAIN_SECONDS = 5


def undo_one_deploy(
    pool: Pool, job: Job, hosts: Sequence[Host], named: Collection[str], on_done: OnDone
) -> Result:
    """The hosts whose names are in `named` go back whichever deploy was their last."""
    look = pool.roll_out(replace(job, signature=replace(job.signature, command="find_last_deploy")), hosts)
    answered = {each.name: each.last_deploy for each in look.outcomes if each.status == "ok"}
    latest = latest_deploys(filter(None, answered.values()))
    chosen = {
        name: last.signature
        for name, last in answered.items()
        if last and last.can_be_undone and _is_same_run(last.signature, latest[0])
    }
    doubts = [] if look.interrupted else list(_doubts(job, hosts, answered, latest, undoes_any=bool(chosen)))
    if look.interrupted or doubts:
        # Even an optional host that is off fails this command, since it has stopped it.
        stopped = [
            skipped(each.name, "not rolled back")
            if each.name in answered
            else replace(each, switched_off=False)
            for each in look.outcomes
        ]
        for each in stopped:
            on_done(each)
        return Result("rollback", stopped, look.interrupted, doubts, job.dry_run)
    going = {*chosen, *answered.keys() & named}
    for each in (each for each in look.outcomes if each.name not in going):
        if each.name in answered:
            each.add(_why_it_stays(job, each.name, each.last_deploy))
        on_done(each)
    result = pool.roll_out(
        replace(job, undoes=chosen), [each for each in hosts if each.name in going], on_done
    )
    undone = {each.name: each for each in result.outcomes}
    return replace(result, outcomes=[undone.get(each.name, each) for each in look.outcomes])


def latest_deploys(deploys: Iterable[LastDeploy]) -> list[Signature]:
    """The latest one, or all that may be the latest.

    An operator's own clock orders their deploys. Two operators' clocks may differ, so between theirs it
    counts how long ago each was on the hosts.
    """
    by_operator = {
        each.signature.by: each
        for each in sorted(deploys, key=lambda each: (each.signature.at, each.signature.run, each.when))
    }
    end = max((each.when for each in by_operator.values()), default=0)
    return [each.signature for each in by_operator.values() if end - each.when < _UNCERTAIN_SECONDS]


def _is_same_run(one: Signature, other: Signature) -> bool:
    return (one.by, one.at, one.run) == (other.by, other.at, other.run)


def _doubts(
    job: Job,
    hosts: Sequence[Host],
    answered: Mapping[str, LastDeploy | None],
    latest: Sequence[Signature],
    *,
    undoes_any: bool,
) -> Iterator[Finding]:
    """Why fleet cannot tell which deploy to undo. One member of a shared home answers for all of them."""
    homes = {host.shared_home for host in hosts if host.shared_home and host.name in answered}
    if silent := [host.name for host in hosts if host.name not in answered and host.shared_home not in homes]:
        message = f"nothing was rolled back, since the latest deploy may be on {listed(silent, most=5)}"
        hint = (
            "try again, or name each host to roll back; "
            f"to see which deploy is the latest on the others, add --exclude {silent[0]} --dry-run"
        )
        yield Finding("state", "error", message, hint)
    elif undoes_any and (bare := [each.name for each in hosts if _may_have_been_removed(each, answered)]):
        message = (
            f"nothing was rolled back, since fleet is not on {listed(bare, most=5)}, "
            "and taking it off may have been the latest change"
        )
        deploy = job.suggest("deploy", bare[0])
        hint = f"to undo a remove, run {deploy}; to undo the others' latest deploy, add --exclude {bare[0]}"
        yield Finding("state", "error", message, hint)
    elif len(latest) > 1:
        operators = listed([each.by for each in latest], most=5)
        message = f"nothing was rolled back, since {operators} deployed at about the same time"
        diff = job.suggest("diff")
        yield Finding("state", "error", message, f"name each host to roll back; {diff} shows who deployed it")


def _may_have_been_removed(host: Host, answered: Mapping[str, LastDeploy | None]) -> bool:
    """`remove` leaves no trace on a host. But a deploy locks the colour that it gives."""
    was_never_deployed = (
        host.origin and host.has_distinct_color and host.label not in host.origin.coloring.locked
    )
    return host.name in answered and not (answered[host.name] or was_never_deployed)


def _why_it_stays(job: Job, name: str, last: LastDeploy | None) -> Finding:
    if not (last and last.can_be_undone):
        return NOTHING_TO_ROLL_BACK
    deploy = last.signature
    message = f"it stays, since its last change was an earlier deploy, by {deploy.by} at {deploy.at}"
    return Finding("state", "note", message, f"to undo that one, run {job.suggest('rollback', name)}")
