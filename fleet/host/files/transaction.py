"""Carry out a plan in one exchange. Cut off at any instant, it leaves each file whole, old or new."""

import posixpath
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from fleet.host.files.facts import Machine
from fleet.host.files.plan import Plan, Step
from fleet.host.files.seen import File
from fleet.host.files.state import Intent, Move, State
from fleet.host.outcome import Finding
from fleet.host.remote.dialogue import Answer, Call, Dialogue, Reply

LOCK_ATTEMPTS = 200  # about 30 s


@dataclass(frozen=True)
class Applied:
    """How far a transaction got. It stops at the first test, write or comparison that fails."""

    made: Sequence[Step]
    tested: Reply  # the tests that were reached
    finished: bool = False
    write_failure: Finding | None = None
    changed_meanwhile: str | None = None  # a file that is no longer as observed, so the plan is void


def apply(dialogue: Dialogue, plan: Plan, state: State, tests: Sequence[Call]) -> Applied:
    """`tests` run once the files are staged. `state` is left behind; with no files in it, none is."""
    machine = plan.facts.machine
    moving = sorted((step for step in plan.steps if step.changes_file), key=lambda step: _rank(step, plan))
    commits = {_commit(step): step for step in moving}
    calls = list(_calls(plan, state, tests, commits))
    reply = dialogue.ask(calls, stop_at_failure=True)

    failed = next((call for call in calls if not reply[call].succeeded), None)
    reached = calls[: calls.index(failed) + 1] if failed else calls
    applied = Applied(
        made=[step for call, step in commits.items() if reply[call].succeeded],
        tested={call: reply[call] for call in tests if call in reached},
        finished=failed is None,
    )
    if failed is None or failed in tests:
        return applied
    if "changed" in reply[failed]:
        return replace(applied, changed_meanwhile=machine.shorten(reply[failed]["changed"]))
    return replace(applied, write_failure=write_failure(reply[failed], machine))


def staged_path(path: str) -> str:
    """Where the new file waits, beside its target."""
    directory, name = posixpath.split(path)
    return posixpath.join(directory, f".{name}.fleet-new")


def _calls(plan: Plan, state: State, tests: Sequence[Call], commits: Mapping[Call, Step]) -> Iterator[Call]:
    facts, moving = plan.facts, list(commits.values())
    backups = {facts.machine.expand(step.before.backup): step for step in moving if step.before.backup}
    moves = {step.file.path: Move(step.before.fingerprint, step.after.fingerprint) for step in moving}
    intent = replace(state, files=dict(facts.records), unfinished=Intent(moves, state.files, facts.resuming))
    state_path = facts.state_file.real
    staged_intent = staged_path(f"{state_path}.intent")

    yield Call("begin_transaction", LOCK_ATTEMPTS, "shared" if state.is_of_shared_home else "")
    yield _expect_unchanged(facts.state_file)
    for step in moving:
        yield from _staging(step)
    yield from tests
    for path, step in backups.items():
        yield Call("stage_copy", staged_path(path), step.file.real)
    if moving:
        yield Call("stage_file", staged_intent, intent.to_text())
    if state.files:
        yield Call("stage_file", staged_path(state_path), state.to_text())
    yield Call("flush_staged")

    for step in plan.steps:
        # Settings are compared as they are committed; here too only if their backup must be true.
        if step.before.backup or not _saves_settings(step):
            yield _expect_unchanged(step.file)
    for path in backups:
        yield Call("rename", staged_path(path), path)
    if moving:
        yield Call("rename", staged_intent, state_path)
    yield from commits
    yield Call("rename", staged_path(state_path), state_path) if state.files else Call("forget_host")


def _rank(step: Step, plan: Plan) -> int:
    """The order of the renames, in which a statusLine never points at a script that is not there."""
    if step.file.kind == "settings":
        return 1
    record = plan.records.get(step.file.path)
    return 0 if record and record.intended else 2


def _saves_settings(step: Step) -> bool:
    return step.file.kind == "settings" and step.changes_file


def _staging(step: Step) -> Iterator[Call]:
    target, text = step.file.real, step.new_text
    if step.source:
        yield Call("stage_copy", staged_path(target), step.source.real)
    elif text is not None and step.file.kind == "script":
        yield Call("stage_file", staged_path(target), text)
    elif text is not None:
        yield Call("stage_with_mode_of", staged_path(target), target, text)
    if mode := step.after.fingerprint.mode:
        yield Call("set_mode", staged_path(target), mode)


def _commit(step: Step) -> Call:
    target = step.file.real
    staged = staged_path(target) if step.source or step.new_text is not None else ""
    if _saves_settings(step):
        return Call("commit_if_unchanged", staged, *_as_observed(step.file))
    return Call("rename", staged, target) if staged else Call("delete", target)


def _expect_unchanged(file: File) -> Call:
    return Call("expect_unchanged", *_as_observed(file))


def _as_observed(file: File) -> tuple[str, ...]:
    if file.link is not None:
        return file.absolute, file.real, "link", file.link
    return (file.absolute, file.real, *(["absent"] if file.text is None else ["file", file.text]))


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
