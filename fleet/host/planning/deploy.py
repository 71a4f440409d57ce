"""Decide what a deploy does."""

from collections.abc import Mapping
from dataclasses import replace

from fleet.host.facts.facts import Facts
from fleet.host.items.content import Content, Provenance, Record
from fleet.host.items.item import Item, Wanted
from fleet.host.outcome import Signature
from fleet.host.planning.plan import Plan, Step, no_change
from fleet.host.planning.undo import give_back, in_undoing_order
from fleet.inventory.git.history import Revision

_MOST_OF_THEIRS = 5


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
    plan = no_change(facts, signature)
    touched: dict[str, Record] = {}
    for item in (item for item in facts.items if item.key in wanted):
        content, keeps = wanted[item.key]
        if not (content.same_as(facts.intended(item)) and content.same_as(item.actual)):
            touched[item.key] = _record_of(plan.add_step(item, content, keeps=keeps), facts)
    for item in in_undoing_order(facts.dropped if gives_back else ()):
        if facts.state and not facts.record_of(item):
            continue
        # A wrapped line may run a script that is given back, so that must be the user's latest.
        if step := give_back(plan, item, latest=wraps):
            touched[item.key] = replace(
                facts.record_of(item) or Record(item.kind, item.agent, step.after),
                original=step.after,
                intended=None,
                previous=step.before,
                previously_intended=_earlier_intention(item, facts),
            )
        else:
            plan.records.pop(item.key, None)
    if touched:
        plan.records = _with_one_step_back(plan.records, touched, resuming=facts.resuming)
        _update_intentions(plan, wanted, Provenance(signature, revision) if revision else None)
    return plan


def _record_of(step: Step, facts: Facts) -> Record:
    item, record = step.item, facts.record_of(step.item)
    original = step.keeps or (record.original if record else item.without_fleet(facts))
    original = step.before if original is item.actual else original
    return Record(item.kind, item.agent, original, step.after, step.before, _earlier_intention(item, facts))


def _earlier_intention(item: Item, facts: Facts) -> Content | None:
    """Without its text where the kind allows: `previous` has that, and the state need not hold it twice."""
    intended = facts.intended(item)
    bare = intended and replace(intended, text=None)
    return bare if bare and item.matches_its_hash(bare) else intended


def _update_intentions(plan: Plan, wanted: Mapping[str, Wanted], provenance: Provenance | None) -> None:
    """A deploy also speaks for the items that it leaves as they are, unless it only mends drift."""
    facts = plan.facts
    only_mends = all(step.after.same_as(facts.intended(step.item)) for step in plan.steps)
    for item in facts.items:
        if (record := plan.records.get(item.key)) and (intended := record.intended):
            if item.key in wanted:
                old = facts.intended(item)
                intended = replace(
                    wanted[item.key].content, provenance=old.provenance if only_mends and old else provenance
                )
            plan.records[item.key] = replace(record, intended=intended, theirs=_theirs_after(plan, item))


def _theirs_after(plan: Plan, item: Item) -> list[Content]:
    step, record, now = plan.step_for(item), plan.facts.record_of(item), item.theirs_now(plan.facts)
    met = [step and step.keeps, now, *(record.theirs if record else ())]
    distinct: dict[str | None, Content] = {}
    for content in (step.before if step and each is item.actual else each for each in met):
        if content and (content.text is not None or content.backup):
            distinct.setdefault(content.sha256, content)
    return list(distinct.values())[:_MOST_OF_THEIRS]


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
