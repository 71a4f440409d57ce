"""A plan in words: its changes with their diffs, what stands in their way, and why the host differs."""

import difflib
import json
from collections.abc import Iterator
from typing import NamedTuple

from fleet.host.dialogue import to_bytes
from fleet.host.files.content import Content, Script
from fleet.host.files.plan import Plan, Step
from fleet.host.files.replacing import before_replacing
from fleet.host.files.seen import FILE_LIMIT, File, TrackedFile
from fleet.host.files.settings import KEY
from fleet.host.outcome import Action, Change, Finding, Status

# difflib is quadratic on large, repetitive files.
_DIFF_LIMIT = 256 * 2**10


class Difference(NamedTuple):
    status: Status
    finding: Finding
    path: str | None = None  # of the file that it is about


def change_of(step: Step, *, made: bool) -> Change:
    file = step.file
    action: Action = "update"
    if file.text is None and file.link is None:
        action = "create"
    elif step.new_text is None and not step.source:
        action = "delete"
    elif step.before.sha256 == step.after.sha256:
        action = "chmod"
    return Change(file.agent, file.path, action, step.before.backup if made else None, _diff(step))


def obstacles(plan: Plan) -> Iterator[Finding]:
    """Settings files that a rename would harm, or that cannot be written."""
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
        by_hand = f'set "{KEY}": {" ".join(_shown(step.after))}' if step.after.exists else f"delete {KEY}"
        hint = f"{fix}; or {by_hand} where that file comes from"
        yield Finding("write", "error", f"{subject} {cause}", hint, step.file.agent)


def differences(plan: Plan, deploy_command: str) -> Iterator[Difference]:
    """Why a deploy has something to do."""
    facts = plan.facts
    if facts.state and facts.state.unfinished:
        message = f"a {facts.state.deployed.command} was cut off before it finished"
        yield Difference(
            "outdated", Finding("drift", "warning", message, f"{deploy_command} puts the host right")
        )
    for file in facts.files:
        for status, finding in _differences_of(file, plan, deploy_command):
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
        message = _what_moved_on(step, intended)
        if status == "missing":
            message = f"never deployed for {file.agent}" if facts.records else "never deployed"
        yield status, Finding("drift", "note", message, f"run {deploy}", file.agent)
        if step.before.backup:
            yield status, before_replacing(step, plan, f"{file.title} was not written by fleet", deploy)


def _what_moved_on(step: Step, intended: Content | None) -> str:
    old, new = _choices(intended), _choices(step.after)
    changed = [
        f"{key} {old.get(key) or 'none'} -> {new[key] or 'none'}"
        for key in new
        if (old.get(key) or "") != new[key]
    ]
    if old and changed:
        return f"the inventory has changed: {', '.join(changed)}"
    return f"the inventory, or a newer fleet, asks for another {step.file.title}"


def _choices(content: Content | None) -> dict[str, str | None]:
    return {"label": content.label, **content.look} if isinstance(content, Script) and content.look else {}


def _what_drifted(file: TrackedFile, intended: Content) -> str:
    if not file.actual.exists:
        return f"{file.title} was deleted on the host"
    if file.actual.sha256 == intended.sha256:
        return f"{file.title} has mode {file.mode}, not {intended.fingerprint.mode}"
    if file.link is not None:
        return f"{file.title} was replaced by a link on the host"
    return f"{file.title} was edited on the host"


def _diff(step: Step) -> str:
    """Of a settings file only the statusLine is shown: the rest can hold secrets."""
    file, before, after = step.file, step.before, step.after
    if file.kind == "settings":
        old, new = _shown(before, indent=2), _shown(after, indent=2)
    else:
        old = _script_lines(file)
        new = _script_lines(step.source) if step.source else _lines(after.text or "")
    names = f"{file.title} (on the host)", f"{file.title} (wanted)"
    lines = list(difflib.unified_diff(old, new, *names, lineterm=""))
    old_mode, new_mode = before.fingerprint.mode, after.fingerprint.mode
    if old_mode and new_mode and old_mode != new_mode:
        lines[:0] = [f"old mode {old_mode}", f"new mode {new_mode}"]
    return "".join(f"{line}\n" for line in lines)


def _shown(status_line: Content, indent: int | None = None) -> list[str]:
    if status_line.text is None:
        return []
    value = json.loads(status_line.text, parse_int=lambda digits: int(digits) if len(digits) < 99 else digits)
    return _lines(json.dumps(value, indent=indent, sort_keys=True, ensure_ascii=False) + "\n")


def _script_lines(file: File) -> list[str]:
    return _lines(file.text or "") if file.link is None else [f"(a link to {file.link})"]


def _lines(text: str) -> list[str]:
    if "\0" in text or len(text) > _DIFF_LIMIT:
        return ["(binary, or too long to show)"]
    *lines, rest = text.split("\n")
    return [*lines, f"{rest} (no newline at the end)"] if rest else lines
