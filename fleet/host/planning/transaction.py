"""Carry out a plan in one exchange. Cut off at any instant, it leaves each file whole, old or new."""

import posixpath
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from fleet.host.facts.facts import Machine
from fleet.host.items.file import File, staged_path
from fleet.host.outcome import Finding
from fleet.host.planning.plan import Plan, Step
from fleet.host.remote.dialogue import Answer, Call, Dialogue, Reply
from fleet.host.state.state import Intent, Move, State

LOCK_ATTEMPTS = 200  # about 30 s


@dataclass(frozen=True)
class Applied:
    """How far a transaction got. It stops at the first test, write or comparison that fails."""

    made: Sequence[Step]
    answers: Reply  # that of a test which was not reached has no records
    finished: bool = False
    write_failure: Finding | None = None
    changed_meanwhile: str | None = None  # a file that is no longer as observed, so the plan is void


def apply(
    dialogue: Dialogue,
    plan: Plan,
    state: State,
    tests: Sequence[Call],
    *,
    meanwhile: Sequence[Call],
    afterwards: Sequence[Call],
) -> Applied:
    """`tests` run once the files are staged. `state` is left behind, unless it has no items.

    The calls in `meanwhile` and `afterwards` only ask, and cannot stop the transaction.
    """
    machine = plan.facts.machine
    calls = list(_calls(plan, state, tests))
    reply = dialogue.ask([*calls, *afterwards], stop_at_failure=True, meanwhile=meanwhile)

    failed = next((call for call in calls if not reply[call].succeeded), None)
    made = [step for step, write in plan.writes.items() if reply[write.commit].succeeded]
    applied = Applied(made, reply, finished=failed is None)
    if failed is None or failed in tests:
        return applied
    if "changed" in reply[failed]:
        return replace(applied, changed_meanwhile=machine.shorten(reply[failed]["changed"]))
    return replace(applied, write_failure=write_failure(reply[failed], machine))


def expect_unchanged(file: File) -> Call:
    return Call("expect_unchanged", *file.as_observed)


def _calls(plan: Plan, state: State, tests: Sequence[Call]) -> Iterator[Call]:
    facts, moving = plan.facts, plan.writes
    writes = {write.commit: write for write in moving.values()}.values()
    backups = {facts.machine.expand(step.before.backup): step for step in moving if step.before.backup}
    moves = {step.item.key: Move(step.before.fingerprint, step.after.fingerprint) for step in moving}
    intent = replace(state, items=dict(facts.records), unfinished=Intent(moves, state.items, facts.resuming))
    state_path = facts.state_file.real
    staged_intent = staged_path(f"{state_path}.intent")

    yield Call("begin_transaction", LOCK_ATTEMPTS)
    yield expect_unchanged(facts.state_file)
    for write in writes:
        yield from write.staging
    yield from tests
    for path, step in backups.items():
        yield Call("stage_copy", staged_path(path), step.item.file.real)
    if moving:
        yield Call("stage_file", staged_intent, intent.to_text())
    # A rollback always leaves its signature, or a second one would undo an older deploy of other hosts.
    if leaves_state := state.items or state.deployed.command == "rollback":
        yield Call("stage_file", staged_path(state_path), state.to_text())
    yield Call("flush_staged")

    for step in plan.steps:
        # A backup is put in place before any commit, so its file must be compared before that too.
        if step.before.backup or not (step in moving and moving[step].commit_compares):
            yield expect_unchanged(step.item.file)
    for path in backups:
        yield Call("rename", staged_path(path), path)
    if moving:
        yield Call("rename", staged_intent, state_path)
    yield from (write.commit for write in writes)
    if not state.items:
        yield Call("forget_host")
    if leaves_state:
        yield Call("rename", staged_path(state_path), state_path)


def write_failure(answer: Answer, machine: Machine) -> Finding:
    if "locked_by" in answer:
        where, _, process = answer["locked_by"].rpartition(".")
        place = f"on {where}" if where else "there"
        message = f"another fleet is still changing this host, as process {process} {place}"
        return Finding("write", "error", message, "try again when it has finished")
    if "mount_point" in answer:
        message = (
            f"{machine.shorten(answer['mount_point'])} is a mount point, so it cannot be replaced safely"
        )
        return Finding("write", "error", message, "mount its directory instead of the file")
    if "owner_not_kept" in answer:
        message = f"{machine.shorten(answer['owner_not_kept'])} would lose its group or mode in a safe save"
        return Finding("write", "error", message, "give it a group that this account belongs to")
    directory, name = posixpath.split(machine.shorten(answer["cannot_write"]))
    if name.endswith(".fleet-new"):
        name = name[1:].removesuffix(".fleet-new").removesuffix(".intent")
    cause = answer["complaint"].strip().rpartition(": ")[2] or "the host gave no cause"
    full = "space" in cause or "quota" in cause
    hint = "free some space there, then try again" if full else "let this account write there, then try again"
    return Finding("write", "error", f"cannot write {posixpath.join(directory, name)}: {cause}", hint)
