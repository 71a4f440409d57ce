"""What a plan does to the badges, rules and reminders that people rely on."""

from collections.abc import Iterator, Sequence

from fleet.host.items.plugin import PluginFile
from fleet.host.items.recipe import protections_lost
from fleet.host.items.rule import Rule, ask_entries
from fleet.host.outcome import Finding
from fleet.host.planning.plan import Plan, Step


def taken_off(plan: Plan, steps: Sequence[Step]) -> list[str]:
    """As in `the badge PROD`."""
    facts = plan.facts
    # By agent, since a script that is renamed takes its badge along.
    after = {
        each.agent: each.intended.recipe
        for each in plan.records.values()
        if each.kind == "script" and each.intended
    }
    badges = (
        badge
        for step in steps
        if step.item.kind == "script" and (deployed := facts.intended(step.item))
        for badge in protections_lost(deployed.recipe, after.get(step.item.agent))
    )
    rules = (
        f"the rule {_rule(step)}"
        for step in _of(Rule.feature, steps)
        if step.before.exists > step.after.exists
    )
    return list(dict.fromkeys((*badges, *rules)))


def what_stays_or_waits(plan: Plan) -> Iterator[Finding]:
    facts, command = plan.facts, plan.signature.command
    for step in _of(Rule.feature, plan.steps):
        if step.item in facts.dropped and step.after.exists and plan.wanted:
            message = f"{step.item.title} stays, since fleet did not add it"
            yield Finding("confirm", "note", message, "if it should go, delete it there", step.item.agent)
    for line in facts.status_lines if command == "remove" and plan.steps and not facts.state else ():
        if ask_entries(line.settings):
            message = (
                f"fleet has no record here, so it cannot tell its rules from yours, and {line.path} keeps all"
            )
            yield Finding(
                "confirm", "warning", message, "delete those of confirm from permissions.ask", line.agent
            )
    if command != "remove" and any(step.changes_file for step in _of(PluginFile.feature, plan.steps)):
        yield Finding("plugin", "note", "sessions that are open get the change of remind at their next start")


def _of(feature: str, steps: Sequence[Step]) -> list[Step]:
    return [step for step in steps if step.item.feature == feature]


def _rule(step: Step) -> str:
    return step.item.part.partition(":")[2]
