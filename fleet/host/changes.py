"""A plan in words: its changes with their diffs, what stands in their way, and why the host differs."""

import difflib
import json
from collections.abc import Iterator

from fleet.host.dialogue import to_bytes
from fleet.host.facts import FILE_LIMIT, Facts, File, Item
from fleet.host.outcome import Action, Change, Finding, Status
from fleet.host.plan import Plan, Step
from fleet.host.settings import KEY
from fleet.host.state import Version

# difflib is quadratic on large, repetitive files.
_DIFF_LIMIT = 256 * 2**10


def change_of(step: Step, *, made: bool) -> Change:
    item = step.item
    action: Action = "update"
    if item.file.content is None and item.file.link is None:
        action = "create"
    elif step.content is None and not step.source:
        action = "delete"
    elif step.before.sha256 == step.after.sha256:
        action = "chmod"
    return Change(item.agent, item.path, action, step.before.backup if made else None, _diff(step))


def obstacles(plan: Plan) -> Iterator[Finding]:
    """Settings files that a rename would harm, or that cannot be written."""
    for step in plan.steps:
        file = step.item.file
        if step.item.kind == "script" or not step.changes_file:
            continue
        if "foreign_owner" in file.seen:
            cause = f"belongs to another account (uid {file.seen['foreign_owner']})"
            fix = "give it to this account, or set run_as to its owner"
        elif "read_only" in file.seen:
            cause, fix = "is read-only, or its directory is", "make it writable"
        elif file.seen["links"] not in ("", "1"):
            cause, fix = "has hard links, which a safe save would break", "use a symbolic link"
        elif len(to_bytes(step.content or "")) > FILE_LIMIT:
            cause, fix = f"would grow past {FILE_LIMIT // 2**20} MB, fleet's limit", "see what has filled it"
        else:
            continue
        subject = f"{file.path} leads to {file.real}, which" if "linked" in file.seen else file.path
        by_hand = f'set "{KEY}": {" ".join(_shown(step.after))}' if step.after.exists else f"delete {KEY}"
        hint = f"{fix}; or {by_hand} where that file comes from"
        yield Finding("write", "error", f"{subject} {cause}", hint, step.item.agent)


def differences(plan: Plan, deploy_command: str) -> Iterator[tuple[Status, Finding]]:
    """Why a deploy has something to do."""
    facts = plan.facts
    if facts.state and facts.state.unfinished:
        message = f"a {facts.state.deployed.command} was cut off before it finished"
        yield "outdated", Finding("drift", "warning", message, f"{deploy_command} puts the host right")
    wanted = {item.path for each in facts.installations for item in (each.script, each.settings)}
    for item in facts.items:
        step = next((step for step in plan.steps if step.item is item), None)
        if item.path not in wanted and facts.intended(item):
            message = f"the inventory no longer asks for {item.title}"
            yield "outdated", Finding("drift", "note", message, f"{deploy_command} undoes it", item.agent)
        if step:
            yield from _difference(step, facts, deploy_command, wanted=item.path in wanted)


def _difference(
    step: Step, facts: Facts, deploy_command: str, *, wanted: bool
) -> Iterator[tuple[Status, Finding]]:
    item, intended = step.item, facts.intended(step.item)
    replaces = f"{deploy_command} replaces it and keeps a backup"
    if intended and not item.actual.same_as(intended):
        hint = replaces if step.before.backup else f"{deploy_command} puts it right"
        yield "drifted", Finding("drift", "warning", _what_drifted(item, intended), hint, item.agent)
        return
    if not wanted:
        return
    status: Status = "outdated" if facts.is_deployed(item.agent) else "missing"
    message = _what_moved_on(step, intended)
    if status == "missing":
        message = f"never deployed for {item.agent}" if facts.records else "never deployed"
    yield status, Finding("drift", "note", message, f"run {deploy_command}", item.agent)
    if step.before.backup:
        yield (
            status,
            Finding("drift", "warning", f"{item.title} was not written by fleet", replaces, item.agent),
        )


def _what_moved_on(step: Step, intended: Version | None) -> str:
    if intended and intended.look and step.after.look:
        old, new = {"label": intended.label} | intended.look, {"label": step.after.label} | step.after.look
        changed = [
            f"{key} {old.get(key) or 'none'} -> {new[key] or 'none'}"
            for key in new
            if old.get(key) != new[key]
        ]
        if changed:
            return f"the inventory has changed: {', '.join(changed)}"
    return f"the inventory, or a newer fleet, asks for another {step.item.title}"


def _what_drifted(item: Item, intended: Version) -> str:
    if not item.actual.exists:
        return f"{item.title} was deleted on the host"
    if item.actual.sha256 == intended.sha256:
        return f"{item.title} has mode {item.actual.mode}, not {intended.mode}"
    if item.file.link is not None:
        return f"{item.title} was replaced by a link on the host"
    return f"{item.title} was edited on the host"


def _diff(step: Step) -> str:
    """Of a settings file only the statusLine is shown: the rest can hold secrets."""
    item, before, after = step.item, step.before, step.after
    if item.kind == "settings":
        old, new = _shown(before, indent=2), _shown(after, indent=2)
    else:
        old = _script_lines(item.file)
        new = _script_lines(step.source) if step.source else _lines(after.text or "")
    names = f"{item.title} (on the host)", f"{item.title} (wanted)"
    lines = list(difflib.unified_diff(old, new, *names, lineterm=""))
    if before.mode and after.mode and before.mode != after.mode:
        lines[:0] = [f"old mode {before.mode}", f"new mode {after.mode}"]
    return "".join(f"{line}\n" for line in lines)


def _shown(status_line: Version, indent: int | None = None) -> list[str]:
    if status_line.text is None:
        return []
    value = json.loads(status_line.text, parse_int=lambda digits: int(digits) if len(digits) < 99 else digits)
    return _lines(json.dumps(value, indent=indent, sort_keys=True, ensure_ascii=False) + "\n")


def _script_lines(file: File) -> list[str]:
    return _lines(file.content or "") if file.link is None else [f"(a link to {file.link})"]


def _lines(text: str) -> list[str]:
    if "\0" in text or len(text) > _DIFF_LIMIT:
        return ["(binary, or too long to show)"]
    *lines, rest = text.split("\n")
    return [*lines, f"{rest} (no newline at the end)"] if rest else lines
