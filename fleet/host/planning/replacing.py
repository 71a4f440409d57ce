"""What people are told when a deploy meets work that is not fleet's, before and after."""

from collections.abc import Iterator

from fleet.host.outcome import Finding
from fleet.host.planning.plan import Plan, Step
from fleet.host.state.state import BACKUP_DIR


def before_replacing(step: Step, plan: Plan, message: str, deploy_command: str) -> Finding:
    """For a step that makes a backup. `message` says how the item came to differ."""
    hint = f"{deploy_command} replaces it and keeps a backup"
    if advice := _how_to_keep(step, plan):
        hint += f", which fleet rollback restores; {advice}"
    warning = Finding("drift", "warning", message + _of_a_link(step, "is"), hint, step.item.agent)
    return _if_nothing_is_lost(step, plan, "after a deploy, ") or warning


def after_replacing(step: Step, plan: Plan, rollback_command: str) -> Finding:
    message = f"{step.item.title} held work that was not fleet's, which is saved in {step.before.backup}"
    advice = _how_to_keep(step, plan)
    hint = advice and f"{advice} and deploy; to undo, run {rollback_command}"
    warning = Finding("drift", "warning", message + _of_a_link(step, "was"), hint, step.item.agent)
    return _if_nothing_is_lost(step, plan, "") or warning


def files_in_repositories(plan: Plan) -> Iterator[Finding]:
    """Warn of a file that lies in a git repository, but only until fleet has first written it."""
    for item in (step.item for step in plan.steps if step.changes_file and not step.restores):
        if (repository := item.file.answer["repository"]) and not plan.facts.intended(item):
            yield item.in_repository(plan.facts.machine.shorten(repository))


def _if_nothing_is_lost(step: Step, plan: Plan, when: str) -> Finding | None:
    item = step.item
    if item.is_from_export(plan.facts):
        return Finding(
            "drift", "note", "a deploy takes over from the files of fleet export", agent=item.agent
        )
    theirs = item.theirs_now(plan.facts)
    if item.is_unrecorded(plan.facts) and (not theirs or theirs.same_as(step.after)):
        message = f"fleet has no record of its files here; {when}copies are in {BACKUP_DIR}, in case of edits"
        return Finding("state", "warning", message, agent=item.agent)
    if step.keeps and step.keeps.same_as(theirs):
        return Finding("drift", "note", when + item.what_it_keeps(step.keeps), agent=item.agent)
    return None


def _how_to_keep(step: Step, plan: Plan) -> str:
    """Two items of a directory may have the same advice. Only the last gives it."""
    last = {
        (each.item.directory, each.item.how_to_keep_theirs): each
        for each in plan.steps
        if each.before.backup and not each.restores and each.item.theirs_now(plan.facts)
    }
    return step.item.how_to_keep_theirs if step in last.values() else ""


def _of_a_link(step: Step, verb: str) -> str:
    link = step.item.file.link
    return "" if link is None else f"; it {verb} a link to {link}, which itself stays as it is"
