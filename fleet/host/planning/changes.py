"""A plan in words: its changes with their diffs, what stands in their way, and why the host differs."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from fleet.host.items.content import Content
from fleet.host.items.file import FILE_LIMIT
from fleet.host.items.item import Item
from fleet.host.items.recipe import what_changed
from fleet.host.outcome import Action, Change, Finding, Status
from fleet.host.planning.diffs import diff_of, hand_edit_in
from fleet.host.planning.plan import Plan, Step
from fleet.host.planning.replacing import before_replacing
from fleet.host.state.state import size_of

_STATE_OVERHEAD = 2**16


class Difference(NamedTuple):
    status: Status
    finding: Finding
    key: str | None = None  # of the item that it is about


def change_of(step: Step, plan: Plan, *, made: bool) -> Change:
    item, file = step.item, step.item.file
    action: Action = "update"
    if file.text is None and file.link is None:
        action = "create"
    elif not plan.writes[step].staging:
        action = "delete"
    elif step.before.sha256 == step.after.sha256 and step.before.mode != step.after.mode:
        action = "chmod"
    reason = "" if step.restores else what_the_inventory_changed(step, plan)
    backup = step.before.backup if made else None
    return Change(
        item.agent,
        item.path,
        action,
        backup,
        diff_of(step, plan),
        reason,
        hand_edit_in(step, plan),
        step.restores,
    )


def obstacles(plan: Plan) -> Iterator[Finding]:
    """Files that a rename would harm or that cannot be written, and too large a state."""
    yield from _too_large_state(plan)
    yield from filter(None, (step.item.obstacle(write, step.after) for step, write in plan.writes.items()))


def _too_large_state(plan: Plan) -> Iterator[Finding]:
    """During a transaction the state holds its records twice, and must still be readable."""
    limit = FILE_LIMIT // 2 - _STATE_OVERHEAD
    if plan.steps and size_of(plan.records) > max(limit, size_of(plan.facts.records)):
        largest = max(plan.records, key=lambda key: size_of({key: plan.records[key]}))
        message = f"recording {largest} would take fleet's state past {FILE_LIMIT // 2**21} MB, its limit"
        yield Finding("state", "error", message, "shorten it, or move its code into a script")


def differences(plan: Plan, deploy_command: str) -> Iterator[Difference]:
    """Why a deploy has something to do."""
    facts = plan.facts
    if facts.state and facts.state.unfinished:
        message = f"a {facts.state.deployed.command} was cut off before it finished"
        yield Difference(
            "outdated", Finding("drift", "warning", message, f"{deploy_command} puts the host right")
        )
    advised = None
    for item in facts.items:
        for status, finding in _differences_of(item, plan, deploy_command):
            if status == "outdated" and finding.level == "note" and finding.hint == f"run {deploy_command}":
                advised = advised or finding
                finding = finding if finding == advised else replace(finding, hint="")
            yield Difference(status, finding, item.key)


def _differences_of(item: Item, plan: Plan, deploy: str) -> Iterator[tuple[Status, Finding]]:
    facts, step = plan.facts, plan.step_for(item)
    intended, dropped = facts.intended(item), item in facts.dropped
    has_drifted = intended and not item.actual.same_as(intended)
    # A script is also dropped when the user writes their own over it, and the inventory is not the cause.
    if dropped and (intended or step) and not (step and has_drifted and item.theirs_now(facts)):
        message = f"the inventory no longer asks for {item.feature}"
        yield "outdated", Finding("drift", "note", message, f"{deploy} undoes it", item.agent)
    if not step:
        return
    if intended and has_drifted:
        message = _what_drifted(item, intended)
        if step.before.backup:
            yield "drifted", before_replacing(step, plan, message, deploy)
        else:
            yield "drifted", Finding("drift", "warning", message, f"{deploy} puts it right", item.agent)
    elif not dropped:
        status: Status = "outdated" if facts.is_deployed(item.agent) else "missing"
        message = _what_moved_on(step, plan)
        if status == "missing":
            message = f"never deployed for {item.agent}" if facts.records else "never deployed"
        yield status, Finding("drift", "note", message, f"run {deploy}", item.agent)
        if step.before.backup:
            yield status, before_replacing(step, plan, f"{item.title} was not written by fleet", deploy)


def what_the_inventory_changed(step: Step, plan: Plan) -> str:
    """A renamed item has no record yet, so it is compared with the one whose place it takes."""
    item, facts = step.item, plan.facts
    renamed = [each for each in facts.dropped if _place(each) == _place(item)]
    old = next(filter(None, map(facts.intended, (item, *renamed))), None)
    return what_changed(item.recipe_in(old), item.recipe_in(step.after)) if old else ""


def _place(item: Item) -> tuple[str, str]:
    return item.kind, item.directory


def _what_moved_on(step: Step, plan: Plan) -> str:
    if cause := step.item.why_outdated(step.after, plan.facts):
        return cause
    if changed := what_the_inventory_changed(step, plan):
        return f"the inventory has changed: {changed}"
    if not plan.facts.intended(step.item):
        return f"the inventory now asks for {step.item.feature}"
    return f"the inventory, or a newer fleet, asks for another {step.item.title}"


def _what_drifted(item: Item, intended: Content) -> str:
    if not item.actual.exists:
        return f"{item.title} was deleted on the host"
    if item.actual.sha256 == intended.sha256:
        return f"{item.title} has mode {item.actual.mode}, not {intended.mode}"
    if item.file.link is not None:
        return f"{item.title} was replaced by a link on the host"
    return f"{item.title} was edited on the host"
