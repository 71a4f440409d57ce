"""What people are told when a deploy meets work that is not fleet's, before and after."""

from collections.abc import Iterator

from fleet.host.files.content import command_in
from fleet.host.files.exported import is_exported
from fleet.host.files.plan import Plan, Step
from fleet.host.files.their_line import is_theirs, script_run_by
from fleet.host.outcome import Finding

_TO_KEEP = 'to keep that line after the host\'s name, set wrap = "existing"'


def before_replacing(step: Step, plan: Plan, message: str, deploy_command: str) -> Finding:
    """For a step that makes a backup. `message` says how the file came to differ."""
    if _is_from_export(step, plan):
        return _from_export(step)
    if _is_wrapped(step, plan):
        message = f"after a deploy, its own line follows the host's name: {_command(step)}"
        return Finding("drift", "note", message, agent=step.file.agent)
    hint = f"{deploy_command} replaces it and keeps a backup"
    if _replaces_their_line(step, plan):
        hint += f", which fleet rollback restores; {_TO_KEEP}"
    return Finding("drift", "warning", message + _of_a_link(step, "is"), hint, step.file.agent)


def after_replacing(step: Step, plan: Plan, rollback_command: str) -> Finding:
    if _is_from_export(step, plan):
        return _from_export(step)
    if _is_wrapped(step, plan):
        message = f"its own line follows the host's name: {_command(step)}"
        return Finding("drift", "note", message, agent=step.file.agent)
    message = f"{step.file.title} held work that was not fleet's, which is saved in {step.before.backup}"
    hint = ""
    if _replaces_their_line(step, plan):
        hint = f"{_TO_KEEP} and deploy; to undo, run {rollback_command}"
    return Finding("drift", "warning", message + _of_a_link(step, "was"), hint, step.file.agent)


def files_in_repositories(plan: Plan) -> Iterator[Finding]:
    """Warn of a file that lies in a git repository, but only until fleet has first written it."""
    facts = plan.facts
    for each in facts.installations:
        repository = each.script.seen["repository"]
        if repository and plan.step_for(each.script) and not facts.intended(each.script):
            message = (
                f"{each.directory} leads into the git repository {facts.machine.shorten(repository)}, "
                "where a script for one host does not belong"
            )
            hint = "add the script to its .gitignore, or commit one for all machines from fleet export"
            yield Finding("drift", "warning", message, hint, each.agent.name)
        repository, step = each.settings.seen["repository"], plan.step_for(each.settings)
        if repository and step and step.changes_file and not facts.intended(each.settings):
            message = (
                f"{each.settings.path} leads into the git repository {facts.machine.shorten(repository)}"
            )
            hint = "other machines that get its new statusLine from there need a deploy too"
            yield Finding("drift", "warning", message, hint, each.agent.name)


def _is_from_export(step: Step, plan: Plan) -> bool:
    script = script_run_by(step.before, plan.facts) if step.file.kind == "settings" else step.file
    return bool(
        script
        and (is_exported(script.text) or "link_to_export" in script.seen)
        and not plan.facts.intended(step.file)
    )


def _from_export(step: Step) -> Finding:
    return Finding(
        "drift", "note", "a deploy takes over from the files of fleet export", agent=step.file.agent
    )


def _is_wrapped(step: Step, plan: Plan) -> bool:
    return plan.wraps_their_line and step.file.kind == "settings" and is_theirs(step.file, plan.facts)


def _command(step: Step) -> str:
    return str(command_in(step.before))[:200]


def _replaces_their_line(step: Step, plan: Plan) -> bool:
    """True of one step in a config directory at most, so that the hint is given once."""
    for each in plan.facts.installations:
        steps = (plan.step_for(file) for file in (each.settings, each.script) if is_theirs(file, plan.facts))
        if next((found for found in steps if found and found.before.backup), None) is step:
            return True
    return False


def _of_a_link(step: Step, verb: str) -> str:
    link = step.file.link
    return "" if link is None else f"; it {verb} a link to {link}, which itself stays as it is"
