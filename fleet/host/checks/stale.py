"""Whether a deploy would undo someone's deploy from a version of the inventory that is not known here."""

from collections.abc import Iterator
from dataclasses import replace

from fleet.catalogue.colors import Color, parse_color
from fleet.host.checks.identity import other_owner_in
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
        who = _who(theirs)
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
    for host, color, theirs in moved_colors(visit.host, plan.facts):
        if not _has_seen_color(visit, checkout, host, color, theirs, plan.facts):
            message = (
                f"{_who(theirs)} with a colour that this checkout has not locked; "
                f"a deploy from here would change {host.label} from {color.name} to {host.color.name}"
            )
            hint = f"run git pull in the inventory's folder, or ask them to commit the lock; {force}"
            return Finding("inventory", "error", message, hint)
    return None


def warn_of_unrecorded_version(visit: Visit, plan: Plan) -> Iterator[Finding]:
    """For a deploy that goes on although git refuses the checkout."""
    if plan.steps and (checkout := visit.checkout) and checkout.refusal and not check_checkout(visit, plan):
        message = "git will not read the inventory's checkout, so no version of it is recorded"
        yield Finding("inventory", "warning", f"{message}: {checkout.refusal}")


def moved_colors(host: Host, facts: Facts) -> Iterator[tuple[Host, Color, Provenance]]:
    """Each host of the script to which "distinct" now gives another colour than a deploy from git did."""
    if other_owner_in(facts.state, host):
        return  # as on a clone, the colour is another host's
    home = host.shared_home
    for content in (record.intended for record in facts.records.values()):
        if content and (recipe := content.recipe) and content.provenance:
            members = home.members if home else ()
            known = [each for each in members if recipe.members or recipe.label_on("") == each.label]
            for each in known if home else [host]:
                color = parse_color(recipe.color_on(each.machine_name) or "")
                if color and color != each.color and each.has_distinct_color:
                    yield each, color, content.provenance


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


def _who(theirs: Provenance) -> str:
    return f"{theirs.deployed.by} deployed at {theirs.deployed.at}"


def _has_seen(visit: Visit, checkout: Checkout, theirs: Provenance, facts: Facts) -> bool:
    later_versions = checkout.later_versions_of(visit.host.name, theirs.revision)
    return (
        _needs_no_check(visit, checkout, theirs)
        or checkout.has_seen(theirs.revision)
        or any(_gives_what_is_deployed(_in_deployed_colors(host, facts), facts) for host in later_versions)
    )


def _has_seen_color(
    visit: Visit, checkout: Checkout, host: Host, color: Color, theirs: Provenance, facts: Facts
) -> bool:
    names = {host.listed_name, facts.state.name if facts.state else ""}  # it may have been renamed
    return _needs_no_check(visit, checkout, theirs) or any(
        checkout.has_seen_color(name, color, theirs.revision) for name in names
    )


def _needs_no_check(visit: Visit, checkout: Checkout, theirs: Provenance) -> bool:
    """The inventory is outside git, or the deploy was the operator's own."""
    mine = checkout.revision
    return not mine or (theirs.deployed.by, theirs.revision.author) == (visit.signature.by, mine.author)


def _in_deployed_colors(host: Host, facts: Facts) -> Host:
    """Their lock may be in no commit, and the colours have a check of their own."""
    colors = {each.name: color for each, color, _ in moved_colors(host, facts)}

    def recolored(each: Host) -> Host:
        return replace(each, color=colors[each.name]) if each.name in colors else each

    home = host.shared_home and replace(
        host.shared_home, members=tuple(map(recolored, host.shared_home.members))
    )
    return replace(recolored(host), shared_home=home)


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
