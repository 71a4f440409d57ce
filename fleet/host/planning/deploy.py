"""Decide what a deploy does."""

from collections.abc import Mapping
from dataclasses import replace

from fleet.host.facts.facts import Facts
from fleet.host.items.content import Content, Provenance, Record
from fleet.host.items.item import Item
from fleet.host.outcome import Signature
from fleet.host.planning.plan import Plan, Step, Wanted, no_change
from fleet.host.planning.undo import Undoing, in_undoing_order
from fleet.inventory.git.history import Revision

_MOST_USERS_OWN = 5


def plan_deploy(
    facts: Facts,
    wanted: Mapping[str, Wanted],
    signature: Signature,
    revision: Revision | None = None,
    *,
    gives_back: bool = True,
    wraps: bool = False,
) -> Plan:
    """Make the `wanted` keys so. `gives_back` also undoes the items that the inventory has dropped."""
    plan = no_change(facts, signature, wanted)
    touched: dict[str, Record] = {}
    for item in (item for item in facts.items if item.key in wanted):
        content = wanted[item.key].content
        if not (content.same_as(facts.intended(item)) and content.same_as(item.actual)):
            touched[item.key] = _record_of(plan.add_step(item, content), facts)
    undoing = Undoing(plan)
    for item in in_undoing_order(facts.dropped if gives_back else ()):
        # A wrapped line may run a script that is given back, so that must be the user's latest.
        if step := undoing.give_back(item, latest=wraps):
            touched[item.key] = replace(
                facts.record_of(item) or Record(item.kind, item.agent, step.after),
                original=step.after,
                intended=None,
                previous=step.before,
                previously_intended=_earlier_intention(item, facts),
            )
        else:
            plan.records.pop(item.key, None)
    # A deploy that was cut off has overwritten the signature of the one before, so that cannot be undone.
    if touched or (facts.state and facts.state.unfinished and facts.state.deployed.command == "deploy"):
        plan.records = _with_one_step_back(plan.records, touched, resuming=facts.resuming)
        _refresh_records(plan, Provenance(signature, revision) if revision else None)
    return plan


def _record_of(step: Step, facts: Facts) -> Record:
    item, record = step.item, facts.record_of(step.item)
    original = step.keeps or (record.original if record else facts.ownership(item).without_fleet)
    original = step.before if original is item.actual else original
    return Record(item.kind, item.agent, original, step.after, step.before, _earlier_intention(item, facts))


def _earlier_intention(item: Item, facts: Facts) -> Content | None:
    """What fleet last wrote, without the text where it can do without: `previous` holds that already."""
    intended = facts.intended(item)
    bare = intended and replace(intended, text=None)
    return bare if bare and item.matches_its_hash(bare) else intended


def _refresh_records(plan: Plan, provenance: Provenance | None) -> None:
    """Record this inventory for every item, also for those that stay as they are.

    A deploy that only mends drift asks for nothing new, so the earlier provenance stays.
    """
    facts = plan.facts
    only_mends = all(step.after.same_as(facts.intended(step.item)) for step in plan.steps)
    for item in facts.items:
        record, old = plan.records.get(item.key), facts.intended(item)
        if not (record and record.intended):
            continue
        record = replace(record, users_own=_users_own_after(plan, item))
        if wanted := plan.wanted.get(item.key):
            new = replace(wanted.content, provenance=old.provenance if only_mends and old else provenance)
            record = replace(record, intended=new)
            if old and old.recipe != new.recipe and not (record.previous or record.previously_intended):
                record = replace(record, previously_intended=_earlier_intention(item, facts))
        plan.records[item.key] = record


def _users_own_after(plan: Plan, item: Item) -> list[Content]:
    step, record = plan.step_for(item), plan.facts.record_of(item)
    met = [step and step.keeps, plan.facts.ownership(item).users_now, *(record.users_own if record else ())]
    distinct: dict[str | None, Content] = {}
    for content in (step.before if step and each is item.actual else each for each in met):
        if content and (content.text is not None or content.backup):
            distinct.setdefault(content.sha256, content)
    return list(distinct.values())[:_MOST_USERS_OWN]


def _with_one_step_back(
    records: Mapping[str, Record], touched: Mapping[str, Record], *, resuming: bool
) -> dict[str, Record]:
    """Only the last changing deploy can be rolled back. One that was cut off counts as part of this one."""
    if not resuming:
        return {**{key: old.without_previous() for key, old in records.items() if old.intended}, **touched}
    merged = {**records, **touched}
    for key, new in touched.items():
        if (old := records.get(key)) and old.previous:
            merged[key] = replace(new, previous=old.previous, previously_intended=old.previously_intended)
    return merged
