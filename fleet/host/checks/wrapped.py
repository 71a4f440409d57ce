"""Whether the program of a wrapped line is there, and how its last run went. Only `--live` runs it."""

from collections.abc import Iterator
from functools import partial

from fleet.host.checks.check import Question, Subject
from fleet.host.items.status_line import wrapped_in
from fleet.host.outcome import Finding
from fleet.host.planning.plan import Plan
from fleet.host.remote.dialogue import Answer, Call
from fleet.rendering.command import command_run_by, invocation_in, runs_wrapped_file

_FALLS_BACK = "so the layout shows in place of the wrapped line"
_FAILURES = {
    "0": "printed nothing",
    "hang": "took over 30 s",
    "flood": "printed over 64 KB",
    "late": "was too slow for the refreshInterval",
}


def ask_about_wrapped(subject: Subject) -> Iterator[Question]:
    plan, line, file = subject.plan, subject.installation.status_line, subject.installation.wrapped
    stays_users = subject.facts.ownership(line).owner == "user" and not plan.step_for(line)
    if stays_users or not (wrapped := wrapped_in(plan.content_after(line))):
        return
    call = Call("observe_wrapped_failure", subject.installation.script.file.absolute)
    yield Question(call, partial(failure_of_wrapped, subject, "at its last run"), waits_for_files=True)
    inner = None
    if file and runs_wrapped_file(wrapped):
        inner = command_run_by(plan.content_after(file).text or file.file.text or "")
    for invocation in filter(None, map(invocation_in, (wrapped, inner))):
        needs = {invocation.program: not invocation.interpreter}
        needs |= {invocation.interpreter: True} if invocation.interpreter else {}
        for name, is_started in needs.items():
            call = Call("observe_program", name, subject.agent.folder)
            yield Question(call, partial(_judge, subject, name, is_started), waits_for_files=True)


def scripts_the_wrapped_line_may_call(plan: Plan) -> Iterator[Finding]:
    """A line that is wrapped for the first time may be a script that calls fleet's under its old name."""
    for each in plan.facts.installations:
        line = plan.step_for(each.status_line)
        for step in plan.steps if line and line.keeps is each.status_line.actual else ():
            if step.item.key in plan.facts.scripts and step.restores and not step.after.exists:
                message = f"with wrap, {step.item.path} goes, and your line may call it"
                hint = f"if it does, let it call {each.script.path}"
                yield Finding("wrap", "warning", message, hint, step.item.agent)


def failure_of_wrapped(subject: Subject, when: str, answer: Answer) -> Iterator[Finding]:
    if ending := answer["wrapped_failure"].strip():
        cause = _FAILURES.get(ending, f"exited with status {ending[:9]}")
        hint = "run it on the host with a payload from fleet capture; it may need a file that is not there"
        if ending == "late":
            more_time = subject.visit.suggest_set("refresh_interval=30")
            hint = f"make the line faster, or give it more time: {more_time}"
        message = f"{when} the wrapped line {cause}, so the layout showed in its place"
        yield subject.finding("wrap", "warning", message, hint)


def _judge(subject: Subject, name: str, is_started: bool, answer: Answer) -> Iterator[Finding]:
    hint = f"put it there, or stop wrapping it with {subject.visit.suggest_set('wrap=false')}"
    if "absent" in answer:
        yield subject.finding("wrap", "error", f"{name} does not exist, {_FALLS_BACK}", hint)
    elif "not_executable" in answer and is_started:
        yield subject.finding(
            "wrap", "error", f"{name} is not executable, {_FALLS_BACK}", f"run chmod +x {name}"
        )
    elif "not_found" in answer:
        # The shell that starts the client may have a longer PATH.
        message = f"{name} is not on the PATH, nor in any usual place; without it the layout shows instead"
        yield subject.finding("wrap", "warning", message, hint)
    elif "interpreter_missing" in answer:
        message = f"{name} needs {answer['interpreter_missing'][:100]}, which was not found, {_FALLS_BACK}"
        yield subject.finding("wrap", "warning", message, "install it on the host")
