"""A plan in words: its changes with their diffs, what stands in their way, and why the host differs."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from fleet.host.items import KINDS
from fleet.host.items.content import Content, Record
from fleet.host.items.file import FILE_LIMIT
from fleet.host.items.item import Item
from fleet.host.outcome import Action, Change, Finding, Status
from fleet.host.planning.diffs import diff_of, hand_edit_in
from fleet.host.planning.plan import Plan, Step
from fleet.host.planning.replacing import before_replacing
from fleet.host.state.state import size_of
from fleet.inventory.wording import listed

_STATE_OVERHEAD = 2**16


class Difference(NamedTuple):
    status: Status
    finding: Finding
    key: str | None = None  # of the item that it is about


def changes_in(plan: Plan, steps: Iterable[Step], *, made: bool) -> Iterator[Change]:
    reasons = {step: _reason_for(step, plan) for step in steps}
    summaries = {
        feature: _summary(feature, reasons, plan) for feature in {each.item.feature for each in reasons}
    }
    for step, reason in reasons.items():
        item = step.item
        yield Change(
            item.agent,
            item.path,
            _action_of(step, plan),
            step.before.backup if made else None,
            diff_of(step, plan),
            reason,
            hand_edit_in(step, plan),
            step.restores,
            summaries[item.feature],
            is_rule=bool(item.rule),
        )


def _action_of(step: Step, plan: Plan) -> Action:
    if step.item.file.text is None and step.item.file.link is None:
        return "create"
    if not plan.writes[step].staging:
        return "delete"
    is_same_text = step.before.sha256 == step.after.sha256
    return "chmod" if is_same_text and step.before.mode != step.after.mode else "update"


def _summary(feature: str, reasons: Mapping[Step, str], plan: Plan) -> str:
    steps = [step for step in reasons if step.item.feature == feature]
    if not _has(feature, plan.records):
        verb = "removed"
    elif not _has(feature, plan.facts.records):
        verb = "added"
    else:
        verb = "rolled back" if plan.signature.command == "rollback" else "changed"
    comes_or_goes = verb in ("added", "removed")  # then a rule needs no sign
    said = (step.item.rule if comes_or_goes else reasons[step] for step in steps)
    details = list(dict.fromkeys(filter(None, said)))
    return f"{verb} {feature}: {listed(details, most=3)}" if details else f"{verb} {feature}"


def _has(feature: str, records: Mapping[str, Record]) -> bool:
    return any(each.intended and KINDS[each.kind].feature == feature for each in records.values())


def obstacles(plan: Plan) -> Iterator[Finding]:
    """Files that a rename would harm or that cannot be written, and too large a state."""
    yield from _too_large_state(plan)
    yield from filter(None, dict.fromkeys(write.obstacle for write in plan.writes.values()))


def _too_large_state(plan: Plan) -> Iterator[Finding]:
    """During a transaction the state holds its records twice, and must still be readable."""
    limit = FILE_LIMIT // 2 - _STATE_OVERHEAD
    if plan.steps and size_of(plan.records) > max(limit, size_of(plan.facts.records)):
        largest = max(plan.records, key=lambda key: size_of({key: plan.records[key]}))
        message = f"recording {largest} would take fleet's state past {FILE_LIMIT // 2**21} MB, its limit"
        yield Finding("state", "error", message, "shorten it, or move its code into a script")


def differences(plan: Plan, deploy_command: str, wrap_command: str) -> Iterator[Difference]:
    """Why a deploy has something to do."""
    facts = plan.facts
    if facts.state and facts.state.unfinished:
        message = f"a {facts.state.deployed.command} was cut off before it finished"
        yield Difference(
            "outdated", Finding("drift", "warning", message, f"{deploy_command} puts the host right")
        )
    advised = None
    for item in (*facts.asked_for, *facts.dropped):
        for status, finding in _differences_of(item, plan, deploy_command, wrap_command):
            if status == "outdated" and finding.level == "note" and finding.hint == f"run {deploy_command}":
                advised = advised or finding
                finding = finding if finding == advised else replace(finding, hint="")
            yield Difference(status, finding, item.key)


def _differences_of(item: Item, plan: Plan, deploy: str, wrap: str) -> Iterator[tuple[Status, Finding]]:
    facts, step = plan.facts, plan.step_for(item)
    intended, dropped = facts.intended(item), item in facts.dropped
    has_drifted = intended and not item.actual.same_as(intended)
    # A script is also dropped when the user writes their own over it, and the inventory is not the cause.
    if dropped and (intended or step) and not (step and has_drifted and facts.ownership(item).users_now):
        message = f"the inventory no longer asks for {_subject(item, plan.records)}"
        yield "outdated", Finding("drift", "note", message, f"{deploy} takes it off the host", item.agent)
    if not step:
        return
    if intended and has_drifted:
        message = _what_drifted(item, intended)
        if step.before.backup:
            yield "drifted", before_replacing(step, plan, message, deploy, wrap)
        else:
            yield "drifted", Finding("drift", "warning", message, f"{deploy} puts it right", item.agent)
    elif not dropped:
        status: Status = "outdated" if facts.is_deployed(item.agent) else "missing"
        message = _what_moved_on(step, plan)
        if status == "missing":
            message = f"never deployed for {item.agent}" if facts.records else "never deployed"
        yield status, Finding("drift", "note", message, f"run {deploy}", item.agent)
        if step.before.backup:
            yield status, before_replacing(step, plan, f"{item.title} was not written by fleet", deploy, wrap)


def _reason_for(step: Step, plan: Plan) -> str:
    """A renamed item has no record yet, so it is compared with the one whose place it takes."""
    item, facts = step.item, plan.facts
    if step.restores:
        return item.describe_change(None, step.after)
    renamed = [
        each for each in facts.dropped if type(each) is type(item) and each.directory == item.directory
    ]
    old = next(filter(None, map(facts.intended, (item, *renamed))), None)
    return item.describe_change(old, step.after)


def _what_moved_on(step: Step, plan: Plan) -> str:
    item, facts = step.item, plan.facts
    if cause := plan.wanted[item.key].cause:
        return cause
    if _has(item.feature, facts.records) and (changed := _reason_for(step, plan)):
        return f"the inventory has changed: {changed}"
    if not facts.intended(item):
        return f"the inventory now asks for {_subject(item, facts.records)}"
    return f"the inventory, or a newer fleet, asks for another {item.title}"


def _subject(item: Item, records: Mapping[str, Record]) -> str:
    """Where these records lack its whole feature, the feature is named, so that it is said only once."""
    return item.title if _has(item.feature, records) else item.feature


def _what_drifted(item: Item, intended: Content) -> str:
    if not item.actual.exists:
        return f"{item.title} was deleted on the host"
    if item.actual.sha256 == intended.sha256:
        return f"{item.title} has mode {item.actual.mode}, not {intended.mode}"
    if item.file.link is not None:
        return f"{item.title} was replaced by a link on the host"
    return f"{item.title} was edited on the host"
