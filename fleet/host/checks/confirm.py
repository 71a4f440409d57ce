"""Whether the client will ask for the calls that `confirm` names. Its own verdict is in doctor.py."""

import re
from collections.abc import Iterator, Sequence

from fleet.host.checks.check import Subject
from fleet.host.facts.sources import Source, switching_on
from fleet.host.outcome import Finding
from fleet.inventory.wording import listed

# Kinds of rule that older clients take without a word and never ask for, and the oldest seen to ask.
_ASKS_SINCE = {r"mcp__.*\(|Skill\([^*]": "2.1.358", r"(?!mcp__[\w-]+__\*$)mcp__.*\*|Agent\([^*]": "2.1.178"}


def check_confirm(subject: Subject) -> Iterator[Finding]:
    visit, agent, rules = subject.visit, subject.agent, subject.installation.rules
    if visit.host.confirm and not agent.asks_by_rule:
        message = f"{agent.title} is not known to obey permission rules, so confirm does not guard it"
        yield subject.finding("client", "warning", message)
    for pattern, since in _ASKS_SINCE.items() if rules else ():
        too_new = [rule for rule in visit.host.confirm if re.match(pattern, rule)]
        if too_new and subject.is_before(since):
            message = f"{agent.title} before {since} is not known to ask for {listed(too_new, most=3)}"
            yield subject.finding(
                "confirm", "error", message, "upgrade it, or write a rule for the whole tool"
            )
    deployed = [each for each in rules if subject.facts.intended(each)]
    if gone := [each.rule for each in deployed if not subject.plan.content_after(each).exists]:
        lost = listed(gone, most=3)
        message = f"permissions.ask in {subject.user.path} has lost {lost}, so nothing asks for those"
        yield subject.finding("confirm", "error", message, f"{visit.suggest('deploy')} puts the rules back")
    managed = subject.managed.sources
    if source := switching_on(managed, "allowManagedPermissionRulesOnly"):
        permissions = [each.inside("permissions") for each in managed]
        in_force = [rule for each in permissions for key in ("ask", "deny") for rule in each.list_at(key)]
        if ignored := [each.rule for each in rules if each.rule not in in_force]:
            message = f"{source.path} sets allowManagedPermissionRulesOnly, so confirm is off"
            hint = f"ask whoever manages that file to add to its permissions.ask: {', '.join(ignored)}"
            yield subject.finding("confirm", "error", message, hint)
    yield from check_answering_hooks(subject, subject.in_order())


def check_answering_hooks(subject: Subject, sources: Sequence[Source]) -> Iterator[Finding]:
    for source in sources if subject.installation.rules else ():
        if source.inside("hooks").list_at("PermissionRequest"):
            message = f"{source.path} has a PermissionRequest hook, which can answer the questions of confirm"
            hint = f"if it allows no guarded call, run {subject.visit.suggest_set('accept+=confirm')}"
            yield subject.finding("confirm", "warning", message, hint)
