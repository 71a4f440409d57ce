"""Whether the program of a wrapped line is there, and how its last run went. Only `--live` runs it."""

from collections.abc import Iterator
from functools import partial

from fleet.host.checks.verdict import Question
from fleet.host.facts.facts import Facts, Installation
from fleet.host.items.status_line import wrapped_in
from fleet.host.outcome import Finding
from fleet.host.planning.plan import Plan
from fleet.host.remote.dialogue import Answer, Call
from fleet.rendering.command import command_run_by, invocation_in, runs_wrapped_file

_FALLS_BACK = "so the layout shows in place of the wrapped line"
_FAILURES = {"0": "printed nothing", "hang": "took over 30 s", "flood": "printed over 64 KB"}


def ask_about_wrapped(installation: Installation, facts: Facts) -> Iterator[Question]:
    line, file = installation.status_line, installation.wrapped
    if not (wrapped := wrapped_in(line.actual)) or facts.ownership(line).owner == "user":
        return
    agent = installation.agent.name
    call = Call("observe_wrapped_failure", installation.script.file.absolute)
    yield Question(call, lambda answer: failure_of_wrapped(answer, "at its last run", agent))
    inner = command_run_by(file.file.text or "") if file and runs_wrapped_file(wrapped) else None
    for invocation in filter(None, map(invocation_in, (wrapped, inner))):
        needs = {invocation.program: not invocation.interpreter}
        needs |= {invocation.interpreter: True} if invocation.interpreter else {}
        for name, is_started in needs.items():
            call = Call("observe_program", name, installation.agent.folder)
            yield Question(call, partial(_judge, agent, name, is_started))


def scripts_that_their_line_may_call(plan: Plan) -> Iterator[Finding]:
    """A line that is wrapped for the first time may be a script that calls fleet's under its old name."""
    for each in plan.facts.installations:
        line = plan.step_for(each.status_line)
        for step in plan.steps if line and line.keeps is each.status_line.actual else ():
            if step.item.kind == each.script.kind and step.restores and not step.after.exists:
                message = f"with wrap, {step.item.path} goes, and your line may call it"
                hint = f"if it does, let it call {each.script.path}"
                yield Finding("wrap", "warning", message, hint, step.item.agent)


def failure_of_wrapped(answer: Answer, when: str, agent: str) -> Iterator[Finding]:
    if ending := answer["wrapped_failure"].strip():
        cause = _FAILURES.get(ending, f"exited with status {ending[:9]}")
        hint = "run it on the host with a payload from fleet capture; it may need a file that is not there"
        message = f"{when} the wrapped line {cause}, so the layout showed in its place"
        yield Finding("wrap", "warning", message, hint, agent)


def _judge(agent: str, name: str, is_started: bool, answer: Answer) -> Iterator[Finding]:
    hint = "put it there, or change wrap in the inventory"
    if "absent" in answer:
        yield Finding("wrap", "error", f"{name} does not exist, {_FALLS_BACK}", hint, agent)
    elif "not_executable" in answer and is_started:
        yield Finding(
            "wrap", "error", f"{name} is not executable, {_FALLS_BACK}", f"run chmod +x {name}", agent
        )
    elif "not_found" in answer:
        # The shell that starts the client may have a longer PATH.
        message = f"{name} is not on the PATH, nor in any usual place; without it the layout shows instead"
        yield Finding("wrap", "warning", message, hint, agent)
    elif "interpreter_missing" in answer:
        message = f"{name} needs {answer['interpreter_missing'][:100]}, which was not found, {_FALLS_BACK}"
        yield Finding("wrap", "warning", message, "install it on the host", agent)
