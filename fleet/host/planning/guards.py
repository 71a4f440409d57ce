"""What a plan does to the badges, rules and reminders that people rely on."""

from collections.abc import Iterator, Sequence

from fleet.host.items.plugin import PluginFile
from fleet.host.items.recipe import protections_lost
from fleet.host.items.rule import ask_entries
from fleet.host.outcome import Finding
from fleet.host.planning.plan import Plan, Step
from fleet.inventory.wording import listed


def taken_off(plan: Plan, steps: Sequence[Step]) -> list[str]:
    """As in `the badge PROD`."""
    facts = plan.facts
    # By agent, since a script that is renamed takes its badge along.
    after = {
        each.agent: each.intended.recipe
        for key, each in plan.records.items()
        if key in facts.scripts and each.intended
    }
    badges = (
        badge
        for step in steps
        if step.item.key in facts.scripts and (deployed := facts.intended(step.item))
        for badge in protections_lost(deployed.recipe, after.get(step.item.agent))
    )
    gone = (step.item.rule for step in steps if step.before.exists and not step.after.exists)
    rules = (f"the rule {rule}" for rule in gone if rule)
    return list(dict.fromkeys((*badges, *rules)))


def what_stays_or_waits(plan: Plan) -> Iterator[Finding]:
    facts, command = plan.facts, plan.signature.command
    hint = "delete any that should go from permissions.ask on the host"
    staying = [
        step.item.rule for step in plan.steps if step.item.rule and step.restores and step.after.exists
    ]
    if staying and command != "rollback":
        rules = listed(staying, most=3)
        yield Finding("confirm", "warning", f"fleet leaves what it has no record of adding: {rules}", hint)
    for line in facts.status_lines if facts.undoable and not facts.state else ():
        if ask_entries(line.settings):
            message = (
                f"without its state fleet cannot tell its rules from yours, so {line.path} keeps them all"
            )
            yield Finding("confirm", "warning", message, hint, line.agent)
    if command != "remove" and any(step.item.feature == PluginFile.feature for step in plan.writes):
        yield Finding("plugin", "note", "sessions that are open get the change of remind at their next start")
