"""Decide what a rollback or a remove does, and how a deploy gives an item back."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from fleet.host.facts.facts import Facts
from fleet.host.items.content import Content, Record
from fleet.host.items.item import Item
from fleet.host.outcome import Finding, Signature
from fleet.host.planning.plan import Plan, Step, no_change


def plan_remove(facts: Facts, signature: Signature) -> Plan:
    plan = Plan(facts, signature, {}, clears_leftovers=facts.machine.has_lock)
    for item in in_undoing_order(facts.items):
        record = facts.record_of(item)
        # Where the state is gone, fleet's items are known by their content.
        if not record and (facts.state or item.actual.same_as(item.without_fleet(facts))):
            continue
        step = give_back(plan, item)
        latest = item.theirs_now(facts) or next(iter(record.theirs if record else ()), None)
        if step and latest and latest.backup and not latest.same_as(step.after):
            message = f"{item.title} is as it was earlier; your later line is in {latest.backup}"
            plan.findings.append(Finding("drift", "warning", message, agent=item.agent))
    return plan


def plan_rollback(facts: Facts, signature: Signature, verify_command: str) -> Plan:
    plan = no_change(facts, signature)
    for item in in_undoing_order(facts.items):
        record = facts.records.get(item.key)
        if not (record and record.previous):
            continue
        step = _undo(plan, item, record.previous)
        intended = record.previously_intended if step else record.intended
        if step and intended:
            if step.after.sha256 == intended.sha256:
                intended = replace(intended, text=step.after.text)
            plan.findings += _surprises(step, intended, record, verify_command)
        if intended:
            # An item that had been given back is taken again as it is now.
            original = step.before if step and not record.intended else record.original
            plan.records[item.key] = replace(record.without_previous(), original=original, intended=intended)
        else:
            del plan.records[item.key]
    return plan


def in_undoing_order(items: Iterable[Item]) -> list[Item]:
    """Whether a file may go depends on what the settings will say."""
    return sorted(items, key=lambda item: not item.switches_on)


def give_back(plan: Plan, item: Item, *, latest: bool = False) -> Step | None:
    """Add the step that takes fleet out of the item. `latest` prefers the user's latest to their first."""
    content = item.without_fleet(plan.facts)
    if latest or (not content.exists and _what_uses(plan, item)):
        content = next(iter(item.theirs(plan.facts)), content)
    return _undo(plan, item, content)


def _undo(plan: Plan, item: Item, content: Content) -> Step | None:
    """Add a step back to an earlier content, unless that takes away what someone else has made or uses."""
    if item.is_taken_over(plan.facts) and not item.actual.same_as(content):
        message, hint = f"{item.title} is no longer fleet's, so fleet leaves it as it is", ""
    elif item.actual.exists and not content.exists and (user := _what_uses(plan, item)):
        message = f"{item.path} stays, since {user} still runs it"
        hint = "take the script out of that command, and then delete the file"
    else:
        return plan.add_step(item, content, restores=True)
    plan.findings.append(Finding("settings", "warning", message, hint, item.agent))
    return None


def _what_uses(plan: Plan, item: Item) -> str | None:
    others = (other for other in plan.facts.items if other is not item)
    users = (other.what_uses(item, plan.content_after(other), plan.facts) for other in others)
    return next(filter(None, users), None)


def _surprises(step: Step, intended: Content, record: Record, verify_command: str) -> Iterator[Finding]:
    """A rollback brings back what was there, even if the last deploy had mended it."""
    item = step.item
    if not step.after.same_as(intended):
        message = f"{item.title} had drifted before that deploy, and is so again"
        hint = f"to see whether the line works, run {verify_command}"
        yield Finding("drift", "warning", message, hint, item.agent)
    now, undone = (
        each and each.recipe and each.recipe.values.get("label") for each in (intended, record.intended)
    )
    if now and undone and now != undone:
        yield Finding(
            "identity", "warning", f"the line starts with {now} again, not with {undone}", agent=item.agent
        )
