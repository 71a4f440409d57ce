"""Carry out a plan in one exchange. Cut off at any instant, it leaves each file whole, old or new."""

import posixpath
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from fleet.host.changes import change_of
from fleet.host.degradation import DegradationTest, run_degradation_test
from fleet.host.dialogue import Answer, Call
from fleet.host.facts import File, Machine
from fleet.host.outcome import Failed, Finding
from fleet.host.plan import Plan, Step
from fleet.host.state import Intent, Move, State, Version
from fleet.host.visit import Visit
from fleet.host.wanted import command_for
from fleet.ssh.shell import Unreachable

LOCK_ATTEMPTS = 200  # about 30 s


class Overtaken(Exception):
    """A file is no longer as it was observed, so the plan must be made again."""


def apply(visit: Visit, plan: Plan, state: State) -> None:
    """`state` is the one to leave behind; with no files in it, fleet forgets the host."""
    facts = plan.facts
    moving = sorted((step for step in plan.steps if step.changes_file), key=lambda step: _rank(step, plan))
    tests = {test.call: test for test in _tests(visit, plan)}
    commits = {_commit(step): step for step in moving}
    calls = list(_calls(plan, state, tests, commits))
    try:
        reply = visit.dialogue.ask(calls, stop_at_failure=True)
    except Unreachable as error:
        message = f"the {plan.signature.command} may be half done; every file is whole, either old or new"
        visit.outcome.add(Finding("state", "warning", message, "run the same command again to finish it"))
        raise Unreachable(error.message) from error  # its hint is about logging in, which worked
    for call in calls:
        answer = reply[call]
        if call in tests:
            tests[call].judge(answer, visit.outcome, facts.machine)
        if not answer.succeeded:
            visit.outcome.lines.clear()
            if "changed" in answer:
                raise Overtaken(facts.machine.shorten(answer["changed"]))
            raise Failed() if call in tests else Failed(write_failure(answer, facts.machine))
        if call in commits:
            _report_made(visit, commits[call])
    if not visit.outcome.changes:
        visit.outcome.add(
            Finding("state", "note", "the files were right already; only fleet's state has changed")
        )
    visit.outcome.marks.add("changed")
    visit.outcome.deployed = state.deployed if state.files else None


def _calls(plan: Plan, state: State, tests: Iterable[Call], commits: Mapping[Call, Step]) -> Iterator[Call]:
    facts, moving = plan.facts, list(commits.values())
    backups = {facts.machine.expand(step.before.backup): step for step in moving if step.before.backup}
    moves = {step.item.path: Move(_mark(step.before), _mark(step.after)) for step in moving}
    intent = replace(state, files=dict(facts.records), unfinished=Intent(moves, state.files, facts.resuming))
    state_path = facts.state_file.real
    staged_intent = _stage(f"{state_path}.intent")

    yield Call("begin_transaction", LOCK_ATTEMPTS)
    yield _expect_unchanged(facts.state_file)
    for step in moving:
        yield from _staging(step)
    yield from tests
    for path, step in backups.items():
        yield Call("stage_copy", _stage(path), step.item.file.real)
    if moving:
        yield Call("stage_file", staged_intent, intent.to_text())
    if state.files:
        yield Call("stage_file", _stage(state_path), state.to_text())
    yield Call("flush_staged")

    for step in plan.steps:
        # Settings are compared below; here too only if their backup must be known to be true.
        if step.before.backup or not _saves_settings(step):
            yield _expect_unchanged(step.item.file)
    for path in backups:
        yield Call("rename", _stage(path), path)
    if moving:
        yield Call("rename", staged_intent, state_path)
    for commit, step in commits.items():
        if _saves_settings(step):
            yield _expect_unchanged(step.item.file)  # last of all, since the client saves without a lock
        yield commit
    yield Call("rename", _stage(state_path), state_path) if state.files else Call("forget_host")


def _rank(step: Step, plan: Plan) -> int:
    """A statusLine never points at a script that is not there yet, or not any more."""
    if step.item.kind == "settings":
        return 1
    record = plan.records.get(step.item.path)
    return 0 if record and record.intended else 2


def _saves_settings(step: Step) -> bool:
    return step.item.kind == "settings" and step.changes_file


def _mark(version: Version) -> Version:
    return Version(version.sha256, version.mode)


def _stage(path: str) -> str:
    directory, name = posixpath.split(path)
    return posixpath.join(directory, f".{name}.fleet-new")


def _staging(step: Step) -> Iterator[Call]:
    target, content = step.item.file.real, step.content
    if step.source:
        yield Call("stage_copy", _stage(target), step.source.real)
    elif content is not None and step.item.kind == "script":
        yield Call("push_script", _stage(target), content)
    elif content is not None:
        yield Call("merge_settings", _stage(target), target, content)
    if step.after.mode:
        yield Call("chmod_script", _stage(target), step.after.mode)


def _tests(visit: Visit, plan: Plan) -> Iterator[DegradationTest]:
    """A deploy tests each of its scripts, a new one where it is staged. Nobody else's is ever run."""
    staged = {step.item.path for step in plan.steps if step.changes_file}
    for each in plan.facts.installations:
        script = each.script.file
        command = command_for(_stage(script.real) if script.path in staged else script.path)
        call = run_degradation_test(
            visit.host, each.agent, plan.facts.machine, command, visit.host.label, current=True
        )
        render = visit.suggest("render", connects=False)
        remedy = f"nothing was changed; look at your templates and segments with {render}"
        yield DegradationTest(each.agent.name, f"the new {script.path}", visit.host.label, remedy, call)


def _commit(step: Step) -> Call:
    target = step.item.file.real
    return (
        Call("rename", _stage(target), target)
        if step.source or step.content is not None
        else Call("delete", target)
    )


def _expect_unchanged(file: File) -> Call:
    if file.link is not None:
        return Call("expect_unchanged", file.absolute, file.real, "link", file.link)
    if file.content is None:
        return Call("expect_unchanged", file.absolute, file.real, "absent")
    return Call("expect_unchanged", file.absolute, file.real, "file", file.content)


def _report_made(visit: Visit, step: Step) -> None:
    visit.outcome.marks.add("changed")
    visit.outcome.changes.append(change_of(step, made=True))
    if step.before.backup:
        message = f"{step.item.title} held work that was not fleet's, which is saved in {step.before.backup}"
        visit.outcome.add(Finding("drift", "warning", message, agent=step.item.agent))


def write_failure(answer: Answer, machine: Machine) -> Finding:
    if "locked_by" in answer:
        message = f"another fleet is still changing this host, as process {answer['locked_by']} there"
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
