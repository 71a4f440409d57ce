"""For `diff`: the line that a host shows now, and the one that a deploy would give it."""

import json

from fleet.host.checks.degradation import trial_command
from fleet.host.items.status_line import command_in, wrapped_in
from fleet.host.outcome import Outcome
from fleet.host.planning.plan import Plan
from fleet.host.remote.dialogue import Call
from fleet.host.visit import Visit
from fleet.rendering.samples import payload_for
from fleet.rendering.script import render
from fleet.rendering.spec import ScriptSpec

_DRAW_SECONDS = 10
_LONGEST_ARGUMENT = 100_000  # Linux takes 128 KB


def add_lines_before_and_after(visit: Visit, outcome: Outcome, plan: Plan) -> None:
    """Where the inventory asks for another script. Nothing is written."""
    facts, before, after = plan.facts, {}, {}
    for each in facts.installations if "bash" in facts.machine.programs else ():
        if plan.content_after(each.script).same_as(facts.intended(each.script)):
            continue
        payload = json.dumps(payload_for(each.agent, facts.machine.home))
        name, line = each.agent.name, each.status_line.actual
        script = facts.scripts.run_by(command_in(line))
        if script and script.actual.same_as(facts.intended(script)):  # only one that is as fleet wrote it
            before[name] = Call(
                "in_bash", "draw_line", _DRAW_SECONDS, payload, trial_command(script.path, line, facts)
            )
        # A template override is code that nobody has deployed yet, and a diff must not run that on a host.
        if not visit.host.templates:
            text = render(ScriptSpec.alone(visit.host, each.agent))
            options = "--wrap :" if wrapped_in(plan.content_after(each.status_line)) else ""
            if len(text.encode()) < _LONGEST_ARGUMENT:
                after[name] = Call("in_bash", "draw_line_of_text", _DRAW_SECONDS, payload, text, options)
    reply = visit.dialogue.ask([*before.values(), *after.values()])
    for lines, calls in (outcome.lines_before, before), (outcome.lines_after, after):
        lines |= {agent: text for agent, call in calls.items() if (text := reply[call]["line"].rstrip("\n"))}
