"""What people are told when a deploy meets work that is not fleet's, before and after."""

from collections.abc import Iterator

from fleet.host.outcome import Finding
from fleet.host.planning.plan import Plan, Step
from fleet.host.state.state import BACKUP_DIR

_TO_KEEP = "to keep that line after the host's name, run"


def before_replacing(step: Step, plan: Plan, message: str, deploy_command: str, wrap_command: str) -> Finding:
    """For a step that makes a backup. `message` says how the item came to differ."""
    hint = f"{deploy_command} replaces it and keeps a backup"
    if _advises_wrap(step, plan):
        hint += f", which fleet rollback restores; {_TO_KEEP} {wrap_command}"
    warning = Finding("drift", "warning", message + _of_a_link(step, "is"), hint, step.item.agent)
    return _if_nothing_is_lost(step, plan, "after a deploy, ") or warning


def after_replacing(step: Step, plan: Plan, rollback_command: str, wrap_command: str) -> Finding:
    message = f"{step.item.title} held work that was not fleet's, which is saved in {step.before.backup}"
    advice = f"{_TO_KEEP} {wrap_command} and deploy again; to undo, run {rollback_command}"
    hint = advice if _advises_wrap(step, plan) else ""
    warning = Finding("drift", "warning", message + _of_a_link(step, "was"), hint, step.item.agent)
    return _if_nothing_is_lost(step, plan, "") or warning


def files_in_repositories(plan: Plan) -> Iterator[Finding]:
    """Warn of a file that lies in a git repository, but only until fleet has first written it."""
    for item in (step.item for step in plan.steps if step.changes_file and not step.restores):
        if (repository := item.file.answer["repository"]) and not plan.facts.intended(item):
            yield item.in_repository(plan.facts.machine.shorten(repository))


def _if_nothing_is_lost(step: Step, plan: Plan, when: str) -> Finding | None:
    item, ownership = step.item, plan.facts.ownership(step.item)
    if ownership.owner == "export":
        return Finding(
            "drift", "note", "a deploy takes over from the files of fleet export", agent=item.agent
        )
    users_own = ownership.users_now
    if plan.facts.is_unrecorded(item) and (not users_own or users_own.same_as(step.after)):
        message = f"fleet has no record of its files here; {when}copies are in {BACKUP_DIR}, in case of edits"
        return Finding("state", "warning", message, agent=item.agent)
    if step.keeps and step.keeps.same_as(users_own):
        return Finding("drift", "note", when + item.describe_kept(step.keeps), agent=item.agent)
    return None


def _advises_wrap(step: Step, plan: Plan) -> bool:
    """The script and the statusLine may both be the user's. Only the last of a directory gives the advice."""
    last = {
        each.item.directory: each
        for each in plan.steps
        if each.item.can_be_wrapped and each.before.backup and not each.restores
        if plan.facts.ownership(each.item).users_now
    }
    return last.get(step.item.directory) is step


def _of_a_link(step: Step, verb: str) -> str:
    link = step.item.file.link
    return "" if link is None else f"; it {verb} a link to {link}, which itself stays as it is"
