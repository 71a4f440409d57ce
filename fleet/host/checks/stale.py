"""Whether a deploy would undo someone's deploy from a version of the inventory that is not known here."""

from fleet.host.files.choices import choices_of, what_changed
from fleet.host.files.content import Script
from fleet.host.files.plan import Plan
from fleet.host.outcome import Finding
from fleet.host.visit import Visit


def check_checkout(visit: Visit, plan: Plan) -> Finding | None:
    facts, checkout = plan.facts, visit.checkout
    undoes = [
        (old, step.after)
        for step in plan.steps
        if (old := facts.intended(step.file)) and not old.same_as(step.after)
    ]
    if visit.job.force or not (
        undoes and facts.state and facts.state.revision and checkout and checkout.revision
    ):
        return None
    last, theirs = facts.state.deployed, facts.state.revision
    if (last.by, theirs.author) == (visit.signature.by, checkout.revision.author) or checkout.has_seen(
        theirs
    ):
        return None
    deployed = [
        (old.label, old.look) for file in facts.files if isinstance(old := facts.intended(file), Script)
    ]
    for host in checkout.later_versions_of(visit.host.name, theirs):
        if (None if host.shared_home else host.label, choices_of(host)) in deployed:
            return None

    message = (
        f"{last.by} deployed at {last.at} from a version of the inventory that this checkout has not seen"
    )
    change = next(filter(None, (what_changed(old, new) for old, new in undoes)), "its files")
    pull = "run git pull" if theirs.committed else "ask them to commit and push it, then run git pull"
    hint = f"{pull} in the inventory's folder; to undo their deploy, run {visit.suggest('deploy', '--force')}"
    return Finding("inventory", "error", f"{message}; a deploy from here would change {change}", hint)
