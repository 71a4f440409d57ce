"""A deploy."""

from collections.abc import Iterable, Iterator
from functools import partial

from fleet.host.checks.check import Check, subjects_of
from fleet.host.checks.identity import note_hostname
from fleet.host.checks.whole_host import check_whole_host
from fleet.host.checks.wrapped import scripts_the_wrapped_line_may_call
from fleet.host.facts.facts import Facts
from fleet.host.items.item import Item
from fleet.host.operations.packages import install_programs, missing_programs
from fleet.host.operations.shared import carry_out, learn_facts, stop_before
from fleet.host.outcome import Change, Finding, Outcome
from fleet.host.planning.deploy import plan_deploy
from fleet.host.planning.plan import Plan
from fleet.host.planning.wanted import wanted_contents
from fleet.host.visit import Visit


def deploy(visit: Visit, outcome: Outcome) -> None:
    facts = learn_facts(visit, outcome)
    outcome.add(*note_hostname(visit.host, facts))
    if facts.machine.missing_programs and visit.host.install_jq:
        # Install nothing for a line that cannot go in.
        stop_before(visit, outcome, plan_everything(visit, facts))
    facts = install_missing_programs(visit, outcome, facts)
    if "bash" in facts.machine.programs:
        carry_out(visit, outcome, facts, partial(plan_everything, visit), partial(closing_checks, visit))


def plan_everything(visit: Visit, facts: Facts) -> Plan:
    return plan_for(visit, facts, facts.items, gives_back=True)


def plan_for(visit: Visit, facts: Facts, items: Iterable[Item], *, gives_back: bool) -> Plan:
    host, checkout = visit.host, visit.checkout
    wanted = wanted_contents(host, visit.scripts.of(host), facts)
    part = {item.key: wanted[item.key] for item in items if item.key in wanted}
    revision = checkout.revision if checkout else None
    plan = plan_deploy(facts, part, visit.signature, revision, gives_back=gives_back, wraps=bool(host.wrap))
    plan.findings += scripts_the_wrapped_line_may_call(plan)
    return plan


def closing_checks(visit: Visit, plan: Plan) -> Iterator[Check]:
    """A note, such as that the client cannot be asked, comes only with a deploy that writes the settings."""
    for subject in subjects_of(visit, plan):
        for check in check_whole_host(subject):
            if subject.settings_step or not (isinstance(check, Finding) and check.level == "note"):
                yield check


def install_missing_programs(visit: Visit, outcome: Outcome, facts: Facts) -> Facts:
    missing, attempt = facts.machine.missing_programs, None
    if missing and visit.host.install_jq:
        attempt = install_programs(visit, missing)
        facts = learn_facts(visit, outcome)
        for name in missing:
            if name in facts.machine.programs:
                outcome.changes.append(Change(None, name, "install"))
                outcome.marks.add("changed")
    outcome.add(*missing_programs(visit, facts.machine, attempt))
    return facts
