"""Whether a deploy would undo someone's deploy from a version of the inventory that is not known here."""

from dataclasses import replace

from fleet.host.checks.own_files import as_deployed
from fleet.host.files.choices import what_changed
from fleet.host.files.facts import Facts
from fleet.host.files.plan import Plan
from fleet.host.files.wanted import wanted_contents
from fleet.host.outcome import Failed, Finding
from fleet.host.visit import Visit
from fleet.inventory.model import Host
from fleet.rendering.script import render
from fleet.rendering.spec import ScriptSpec


def check_checkout(visit: Visit, plan: Plan) -> Finding | None:
    # Mending drift brings back what they deployed, so it undoes nothing of theirs.
    moves = [(plan.facts.intended(step.file), step.after) for step in plan.steps]
    undoes = [(old, new) for old, new in moves if not (old and old.same_as(new))]
    state = plan.facts.state
    if visit.job.force or not (undoes and state and state.revision) or _has_seen_it(visit, plan.facts):
        return None
    who = f"{state.deployed.by} deployed at {state.deployed.at}"
    change = next(filter(None, (what_changed(old, new) for old, new in undoes)), "its files")
    message = (
        f"{who} from a version of the inventory that this checkout has not seen; "
        f"a deploy from here would change {change}"
    )
    pull = "run git pull" if state.revision.committed else "ask them to commit and push it, then run git pull"
    hint = f"{pull} in the inventory's folder; to undo their deploy, run {visit.suggest('deploy', '--force')}"
    return Finding("inventory", "error", message, hint)


def _has_seen_it(visit: Visit, facts: Facts) -> bool:
    """True also where git cannot tell."""
    checkout, state = visit.checkout, facts.state
    if not (checkout and checkout.revision and state and state.revision):
        return True
    is_my_own = (state.deployed.by, state.revision.author) == (visit.signature.by, checkout.revision.author)
    later_versions = checkout.later_versions_of(visit.host.name, state.revision)
    return (
        is_my_own
        or checkout.has_seen(state.revision)
        or any(_gives_what_is_deployed(host, facts) for host in later_versions)
    )


def _gives_what_is_deployed(host: Host, facts: Facts) -> bool:
    deployed = tuple(
        as_deployed(each, facts) for each in facts.installations if facts.intended(each.settings)
    )
    scripts = {each.agent.name: render(ScriptSpec.deployed(host, each.agent)) for each in deployed}
    try:
        wanted = wanted_contents(host, scripts, replace(facts, installations=deployed))
    except Failed:
        return False
    intended = {path: each.intended.fingerprint for path, each in facts.records.items() if each.intended}
    same_agents = {each.agent.name for each in host.agents} == scripts.keys()
    return same_agents and intended == {path: content.fingerprint for path, content in wanted.items()}
