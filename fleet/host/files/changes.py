"""A plan in words: its changes with their diffs, what stands in their way, and why the host differs."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from fleet.host.files.choices import what_changed
from fleet.host.files.content import Content
from fleet.host.files.diffs import diff_of, hand_edit_in, shown
from fleet.host.files.plan import Plan, Step
from fleet.host.files.replacing import before_replacing
from fleet.host.files.seen import FILE_LIMIT, TrackedFile
from fleet.host.files.settings import KEY
from fleet.host.files.state import size_of
from fleet.host.files.their_line import is_theirs, script_run_by
from fleet.host.outcome import Action, Change, Finding, Status
from fleet.host.remote.dialogue import to_bytes

_STATE_OVERHEAD = 2**16


class Difference(NamedTuple):
    status: Status
    finding: Finding
    path: str | None = None  # of the file that it is about


def change_of(step: Step, plan: Plan, *, made: bool) -> Change:
    file = step.file
    action: Action = "update"
    if file.text is None and file.link is None:
        action = "create"
    elif step.new_text is None and not step.source:
        action = "delete"
    elif step.before.sha256 == step.after.sha256:
        action = "chmod"
    reason = "" if step.restores else _what_the_inventory_changed(step, plan)
    backup = step.before.backup if made else None
    return Change(
        file.agent, file.path, action, backup, diff_of(step), reason, hand_edit_in(step, plan), step.restores
    )


def obstacles(plan: Plan) -> Iterator[Finding]:
    """Settings files that a rename would harm or that cannot be written, and too large a state."""
    yield from _too_large_state(plan)
    for step in plan.steps:
        file = step.file
        if step.file.kind == "script" or not step.changes_file:
            continue
        if "foreign_owner" in file.seen:
            cause = f"belongs to another account (uid {file.seen['foreign_owner']})"
            fix = "give it to this account, or set run_as to its owner"
        elif "read_only" in file.seen:
            cause, fix = "is read-only, or its directory is", "make it writable"
        elif file.seen["links"] not in ("", "1"):
            cause, fix = "has hard links, which a safe save would break", "use a symbolic link"
        elif len(to_bytes(step.new_text or "")) > FILE_LIMIT:
            cause, fix = f"would grow past {FILE_LIMIT // 2**20} MB, fleet's limit", "see what has filled it"
        else:
            continue
        subject = f"{file.path} leads to {file.real}, which" if "linked" in file.seen else file.path
        by_hand = f'set "{KEY}": {" ".join(shown(step.after))}' if step.after.exists else f"delete {KEY}"
        hint = f"{fix}; or {by_hand} where that file comes from"
        yield Finding("write", "error", f"{subject} {cause}", hint, step.file.agent)


def _too_large_state(plan: Plan) -> Iterator[Finding]:
    """During a transaction the state holds its records twice, and must still be readable."""
    limit = FILE_LIMIT // 2 - _STATE_OVERHEAD
    if plan.steps and size_of(plan.records) > max(limit, size_of(plan.facts.records)):
        largest = max(plan.records, key=lambda path: size_of({path: plan.records[path]}))
        message = f"recording {largest} would take fleet's state past {FILE_LIMIT // 2**21} MB, its limit"
        yield Finding("state", "error", message, f"shorten that file's {KEY}, or move its code into a script")


def differences(plan: Plan, deploy_command: str) -> Iterator[Difference]:
    """Why a deploy has something to do."""
    facts = plan.facts
    if facts.state and facts.state.unfinished:
        message = f"a {facts.state.deployed.command} was cut off before it finished"
        yield Difference(
            "outdated", Finding("drift", "warning", message, f"{deploy_command} puts the host right")
        )
    advised = False
    for file in facts.files:
        for status, finding in _differences_of(file, plan, deploy_command):
            if status == "outdated" and finding.level == "note" and finding.hint == f"run {deploy_command}":
                finding, advised = replace(finding, hint="") if advised else finding, True
            yield Difference(status, finding, file.path)


def _differences_of(file: TrackedFile, plan: Plan, deploy: str) -> Iterator[tuple[Status, Finding]]:
    facts, step = plan.facts, plan.step_for(file)
    intended, dropped = facts.intended(file), file in facts.other_files
    if dropped and intended:
        message = f"the inventory no longer asks for {file.title}"
        yield "outdated", Finding("drift", "note", message, f"{deploy} undoes it", file.agent)
    if not step:
        return
    if intended and not file.actual.same_as(intended):
        message = _what_drifted(file, intended)
        if step.before.backup:
            yield "drifted", before_replacing(step, plan, message, deploy)
        else:
            yield "drifted", Finding("drift", "warning", message, f"{deploy} puts it right", file.agent)
    elif not dropped:
        status: Status = "outdated" if facts.is_deployed(file.agent) else "missing"
        message = _what_moved_on(step, plan)
        if status == "missing":
            message = f"never deployed for {file.agent}" if facts.records else "never deployed"
        yield status, Finding("drift", "note", message, f"run {deploy}", file.agent)
        if step.before.backup:
            yield status, before_replacing(step, plan, f"{file.title} was not written by fleet", deploy)


def _what_moved_on(step: Step, plan: Plan) -> str:
    if changed := _what_the_inventory_changed(step, plan):
        return f"the inventory has changed: {changed}"
    for each in plan.facts.installations:
        if plan.wraps_their_line and step.file is each.script and is_theirs(each.settings, plan.facts):
            return f"{step.file.title} does not wrap the host's new line yet"
    return f"the inventory, or a newer fleet, asks for another {step.file.title}"


def _what_the_inventory_changed(step: Step, plan: Plan) -> str:
    intended = plan.facts.intended(step.file)
    for each in plan.facts.installations:
        # A renamed script has no record yet, so compare with the one that the last statusLine ran.
        if step.file is each.script and (old := plan.facts.intended(each.settings)):
            intended = intended or plan.facts.intended(script_run_by(old, plan.facts) or each.script)
    return what_changed(intended, step.after)


def _what_drifted(file: TrackedFile, intended: Content) -> str:
    if not file.actual.exists:
        return f"{file.title} was deleted on the host"
    if file.actual.sha256 == intended.sha256:
        return f"{file.title} has mode {file.mode}, not {intended.fingerprint.mode}"
    if file.link is not None:
        return f"{file.title} was replaced by a link on the host"
    return f"{file.title} was edited on the host"
