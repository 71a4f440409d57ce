"""Whether the program of a wrapped line is there. Only `--live` runs it."""

from collections.abc import Iterator
from functools import partial

from fleet.host.checks.verdict import Question
from fleet.host.files.command_words import invocation_in
from fleet.host.files.facts import Facts, Installation
from fleet.host.files.wanted import with_wrap_resolved
from fleet.host.outcome import Finding
from fleet.host.remote.dialogue import Answer, Call
from fleet.inventory.model import Host

_FALLS_BACK = "so the layout shows in place of the wrapped line"


def ask_about_wrapped(host: Host, installation: Installation, facts: Facts) -> Iterator[Question]:
    if installation.wrapped and not facts.intended(installation.wrapped):
        return  # the next deploy brings it
    wrap = with_wrap_resolved(host, installation, facts)[0].wrap
    if wrap and (invocation := invocation_in(wrap.command)):
        needs = {invocation.program: not invocation.interpreter}
        needs |= {invocation.interpreter: True} if invocation.interpreter else {}
        for name, is_started in needs.items():
            call = Call("observe_program", name, installation.agent.folder)
            yield Question(call, partial(_judge, installation.agent.name, name, is_started))


def _judge(agent: str, name: str, is_started: bool, seen: Answer) -> Iterator[Finding]:
    hint = "put it there, or change wrap in the inventory"
    if "absent" in seen:
        yield Finding("wrap", "error", f"{name} does not exist, {_FALLS_BACK}", hint, agent)
    elif "not_executable" in seen and is_started:
        yield Finding(
            "wrap", "error", f"{name} is not executable, {_FALLS_BACK}", f"run chmod +x {name}", agent
        )
    elif "not_found" in seen:
        # The shell that starts the client may have a longer PATH.
        message = f"{name} is not on the PATH, nor in any usual place; without it the layout shows instead"
        yield Finding("wrap", "warning", message, hint, agent)
    elif "interpreter_missing" in seen:
        message = f"{name} needs {seen['interpreter_missing'][:100]}, which was not found, {_FALLS_BACK}"
        yield Finding("wrap", "warning", message, "install it on the host", agent)
