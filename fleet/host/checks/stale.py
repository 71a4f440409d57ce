"""Whether a deploy would undo someone's deploy from a version of the inventory that is not known here."""

from collections.abc import Iterator

from fleet.catalogue.colors import Color, parse_color
from fleet.host.checks.identity import other_owner_in
from fleet.host.facts.facts import Facts
from fleet.host.items.content import Provenance
from fleet.host.items.recipe import Recipe, changed_values, recipe_of, what_changed
from fleet.host.outcome import Finding
from fleet.host.planning.plan import Plan
from fleet.host.visit import Visit
from fleet.inventory.git.checkout import Checkout
from fleet.inventory.model import Host

_PULL = "run git pull in the inventory's folder"


def judge_checkout(visit: Visit, plan: Plan) -> Finding | None:
    """An error stops the deploy. With a warning it goes on."""
    checkout = visit.checkout
    if not (checkout and plan.steps):
        return None
    overruled = [] if visit.job.force else overruled_deploys(plan)
    if checkout.refusal and overruled:
        cause = f"and git cannot tell whether this checkout has seen that: {checkout.refusal}"
        return _stop(visit, overruled[0], cause, "mend what git says")
    if checkout.refusal:
        message = "git will not read the inventory's checkout, so no version of it is recorded"
        return Finding("inventory", "warning", f"{message}: {checkout.refusal}")
    if not (overruled and checkout.revision):
        return None
    me = visit.signature.by, checkout.revision.author
    by_others = {each.revision.digest: each for each in overruled if _who(each) != me}
    unseen = [each for each in by_others.values() if not checkout.history.has_seen(each.revision)]
    for deploy in unseen:
        if not _has_deployed_values(visit.host, checkout, deploy, plan.facts):
            return _stop_for_inventory(visit, deploy, plan.facts)
    names = {plan.facts.state.name} if plan.facts.state else set()  # the host may have been renamed
    for host, color, deploy in moved_colors(visit.host, plan.facts):
        if _who(deploy) != me and not checkout.has_seen_color(
            {host.listed_name, *names}, color, deploy.revision
        ):
            change = f"a deploy from here would change {host.label} from {color.name} to {host.color.name}"
            cause = f"with a colour that this checkout has not locked; {change}"
            return _stop(visit, deploy, cause, f"{_PULL}, or ask them to commit the lock")
    if vague := next((each for each in unseen if each.revision.templates is None), None):
        message = (
            f"{_when(vague)} from a commit that this checkout lacks; a later one here has the same values, "
            "but that deploy recorded only some of them, and no templates"
        )
        return Finding("inventory", "warning", message, "check that none of their changes is undone")
    return None


def overruled_deploys(plan: Plan) -> list[Provenance]:
    """The deploys from git that the plan goes against. A step that only mends drift goes against none."""
    facts = plan.facts
    # Any of the deploys may have left out, on purpose, an item that the host now lacks.
    every_intention = [record.intended for record in facts.records.values() if record.intended]
    return [
        content.provenance
        for step in plan.steps
        if not step.after.same_as(intended := facts.intended(step.item))
        for content in ([intended] if intended else every_intention)
        if content.provenance
    ]


def moved_colors(host: Host, facts: Facts) -> Iterator[tuple[Host, Color, Provenance]]:
    """Each host of the script to which "distinct" now gives another colour than a deploy from git did."""
    if other_owner_in(facts.state, host):
        return  # the files are another host's, as on a clone, and so is their colour
    for recipe, deploy in _deployed_recipes(facts):
        for each in _machines(host):
            color = parse_color(recipe.values_on(each.machine_name).get("color", ""))
            was_deployed = recipe.members or not host.shared_home or recipe.label_on("") == each.label
            if was_deployed and color and color != each.color and each.has_distinct_color:
                yield each, color, deploy


def gives_recipe(host: Host, recorded: Recipe) -> bool:
    """Whether the host has the recorded values. Colours that fleet picks are checked against the lock."""
    changed = changed_values(recorded, recipe_of(host))
    for each in _machines(host):
        if each.has_distinct_color:
            changed.pop((each.machine_name if host.shared_home else "", "color"), None)
    # Another fleet may read more rules out of the same text, and `remind` with them.
    rules = set(recorded.values.get("confirm", "").split(", "))
    if recorded.unknown and host.confirm and rules <= set(", ".join(host.confirm).split(", ")):
        return changed.keys() <= {("", "confirm"), ("", "remind")}
    return not changed


def _has_deployed_values(host: Host, checkout: Checkout, deploy: Provenance, facts: Facts) -> bool:
    """A squash or a rebase puts their work into another commit, perhaps with changes for other hosts."""
    recipes = [
        recipe for recipe, each in _deployed_recipes(facts) if each.revision.digest == deploy.revision.digest
    ]
    versions = checkout.later_versions_of(host.name, deploy.revision)
    return any(gives_recipe(version, recipe) for version in versions for recipe in recipes)


def _deployed_recipes(facts: Facts) -> Iterator[tuple[Recipe, Provenance]]:
    for content in (record.intended for record in facts.records.values()):
        if content and content.recipe and content.recipe.is_of_host and content.provenance:
            yield content.recipe, content.provenance


def _machines(host: Host) -> tuple[Host, ...]:
    return host.shared_home.members if host.shared_home else (host,)


def _who(deploy: Provenance) -> tuple[str, str]:
    return deploy.deployed.by, deploy.revision.author


def _when(deploy: Provenance) -> str:
    return f"{deploy.deployed.by} deployed at {deploy.deployed.at}"


def _stop_for_inventory(visit: Visit, deploy: Provenance, facts: Facts) -> Finding:
    mine = recipe_of(visit.host)
    changes = (what_changed(recipe, mine, with_features=True) for recipe, _ in _deployed_recipes(facts))
    change = f"a deploy from here would change {next(filter(None, changes), 'its files')}"
    cause = f"from a version of the inventory that this checkout has not seen; {change}"
    remedy = _PULL if deploy.revision.committed else f"ask them to commit and push it, then {_PULL}"
    return _stop(visit, deploy, cause, remedy)


def _stop(visit: Visit, deploy: Provenance, cause: str, remedy: str) -> Finding:
    hint = f"{remedy}; to undo their deploy, run {visit.suggest('deploy', '--force')}"
    return Finding("inventory", "error", f"{_when(deploy)} {cause}", hint)
