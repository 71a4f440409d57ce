"""Whether a deploy would undo someone's deploy from a version of the inventory that is not known here."""

from dataclasses import replace

from fleet.host.checks.own_files import as_deployed
from fleet.host.facts.facts import Facts
from fleet.host.items.content import Provenance
from fleet.host.outcome import Failed, Finding
from fleet.host.planning.changes import what_the_inventory_changed
from fleet.host.planning.plan import Plan, Step
from fleet.host.planning.wanted import wanted_contents
from fleet.host.visit import Visit
from fleet.inventory.git.checkout import Checkout
from fleet.inventory.model import Host
from fleet.rendering.script import render
from fleet.rendering.spec import ScriptSpec


def check_checkout(visit: Visit, plan: Plan) -> Finding | None:
    checkout, overruled = visit.checkout, overruled_deploys(plan)
    if visit.job.force or not (checkout and overruled):
        return None
    force = f"to undo their deploy, run {visit.suggest('deploy', '--force')}"
    for theirs in (provenance for _, provenance in overruled):
        who = f"{theirs.deployed.by} deployed at {theirs.deployed.at}"
        if checkout.refusal:
            message = f"{who}, and git cannot tell whether this checkout has seen that: {checkout.refusal}"
            return Finding("inventory", "error", message, f"mend what git says; {force}")
        if not _has_seen(visit, checkout, theirs, plan.facts):
            changes = (what_the_inventory_changed(step, plan) for step, _ in overruled if not step.restores)
            message = (
                f"{who} from a version of the inventory that this checkout has not seen; "
                f"a deploy from here would change {next(filter(None, changes), 'its files')}"
            )
            first = "" if theirs.revision.committed else "ask them to commit and push it, then "
            return Finding(
                "inventory", "error", message, f"{first}run git pull in the inventory's folder; {force}"
            )
    return None


def overruled_deploys(plan: Plan) -> list[tuple[Step, Provenance]]:
    """Each step that goes against what a deploy from git asked for. Mending drift brings back just that."""
    facts = plan.facts
    # Any of the deploys may have left out, on purpose, an item that the host now lacks.
    every_intention = [record.intended for record in facts.records.values() if record.intended]
    return [
        (step, content.provenance)
        for step in plan.steps
        if not step.after.same_as(intended := facts.intended(step.item))
        for content in ([intended] if intended else every_intention)
        if content.provenance
    ]


def _has_seen(visit: Visit, checkout: Checkout, theirs: Provenance, facts: Facts) -> bool:
    """True also for an inventory outside git."""
    if (mine := checkout.revision) is None:
        return True
    later_versions = checkout.later_versions_of(visit.host.name, theirs.revision)
    return (
        (theirs.deployed.by, theirs.revision.author) == (visit.signature.by, mine.author)
        or checkout.has_seen(theirs.revision)
        or any(_gives_what_is_deployed(host, facts) for host in later_versions)
    )


def _gives_what_is_deployed(host: Host, facts: Facts) -> bool:
    deployed = [
        replace(each, others=tuple(item for item in each.others if any(item.names_for(host, each.agent))))
        for each in (as_deployed(each, facts) for each in facts.installations)
        if facts.intended(each.status_line)
    ]
    scripts = {each.agent.name: render(ScriptSpec.deployed(host, each.agent)) for each in deployed}
    try:
        wanted = wanted_contents(host, scripts, deployed, facts)
    except Failed:
        return False
    intended = {key: each.intended.fingerprint for key, each in facts.records.items() if each.intended}
    same_agents = {each.agent.name for each in host.agents} == scripts.keys()
    return same_agents and intended == {key: each.content.fingerprint for key, each in wanted.items()}
