"""For `diff`: the line that a host shows now, and the one that a deploy would give it."""

import json

from fleet.host.files.command_words import command_for, runs
from fleet.host.files.content import command_in
from fleet.host.files.facts import Facts, Installation
from fleet.host.files.plan import Plan
from fleet.host.files.seen import ScriptFile
from fleet.host.files.wanted import with_wrap_resolved
from fleet.host.remote.dialogue import Call
from fleet.host.visit import Visit
from fleet.rendering.samples import payload_for
from fleet.rendering.script import render
from fleet.rendering.spec import ScriptSpec

_DRAW_SECONDS = 10
_LONGEST_ARGUMENT = 100_000  # Linux takes 128 KB


def lines_before_and_after(visit: Visit, plan: Plan) -> tuple[dict[str, str], dict[str, str]]:
    """Each by agent, where the inventory asks for another script. Nothing is written."""
    facts, before, after = plan.facts, {}, {}
    for each in facts.installations if "bash" in facts.machine.programs else ():
        step, intended = plan.step_for(each.script), facts.intended(each.script)
        if not step or (intended and intended.same_as(step.after)):
            continue
        payload = json.dumps(payload_for(each.agent, facts.machine.home))
        if script := _switched_on(each, facts):
            before[each.agent.name] = Call(
                "in_bash", "draw_line", _DRAW_SECONDS, payload, command_for(script.path)
            )
        # A template override is code that nobody has deployed yet, and a diff must not run that on a host.
        if not visit.host.templates:
            alone = ScriptSpec.alone(with_wrap_resolved(visit.host, each, facts)[0], each.agent)
            if len((text := render(alone)).encode()) < _LONGEST_ARGUMENT:
                after[each.agent.name] = Call("in_bash", "draw_line_of_text", _DRAW_SECONDS, payload, text)
    reply = visit.dialogue.ask([*before.values(), *after.values()])

    def drawn(calls: dict[str, Call]) -> dict[str, str]:
        return {agent: line for agent, call in calls.items() if (line := reply[call]["line"].rstrip("\n"))}

    return drawn(before), drawn(after)


def _switched_on(installation: Installation, facts: Facts) -> ScriptFile | None:
    """Only a script that is still as fleet wrote it."""
    for file in facts.files:
        if isinstance(file, ScriptFile) and runs(command_in(installation.settings.actual), file):
            intended = facts.intended(file)
            return file if intended and intended.same_as(file.actual) else None
    return None
