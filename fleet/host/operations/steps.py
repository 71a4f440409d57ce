"""A deploy's five steps, each alone, for the Fabric tasks. They limit its plan to some of the files."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from fleet.host.checks.check import subjects_of
from fleet.host.checks.own_files import as_deployed, check_script
from fleet.host.facts.facts import Facts
from fleet.host.items.item import Item
from fleet.host.operations.deploying import closing_checks, install_missing_programs, plan_for
from fleet.host.operations.packages import missing_programs
from fleet.host.operations.shared import carry_out, learn_facts, stop_for, test_installed_scripts
from fleet.host.outcome import Failed, Finding, Outcome
from fleet.host.planning.deploy import plan_deploy
from fleet.host.planning.plan import Plan, Wanted, no_change
from fleet.host.planning.wanted import wanted_contents
from fleet.host.visit import Visit


def install_jq(visit: Visit, outcome: Outcome) -> None:
    install_missing_programs(visit, outcome, learn_facts(visit, outcome))


def push_script(visit: Visit, outcome: Outcome) -> None:
    def plan(facts: Facts) -> Plan:
        return plan_for(visit, facts, _files(facts), gives_back=False)

    carry_out(visit, outcome, _facts_with_bash(visit, outcome), plan)


def chmod_script(visit: Visit, outcome: Outcome) -> None:
    def plan(facts: Facts) -> Plan:
        wanted = {}
        for script in _files(facts):
            intended = facts.intended(script)
            if intended is None or intended.sha256 != script.actual.sha256:
                message = f"{script.path} is not the script that fleet wrote, so its mode was left alone"
                raise Failed(Finding("script", "error", message, "run fab push-script", script.agent))
            wanted[script.key] = Wanted(replace(intended, text=script.file.text))
        return replace(plan_deploy(facts, wanted, visit.signature, gives_back=False), wanted={})

    carry_out(visit, outcome, _facts_with_bash(visit, outcome), plan)


def merge_settings(visit: Visit, outcome: Outcome) -> None:
    def plan(facts: Facts) -> Plan:
        _require_scripts(visit, facts)
        stop_for(_not_pushed(facts))
        # Only now that no statusLine points at them can the files that the inventory dropped go.
        return plan_for(visit, facts, (item for item in facts.items if item.switches_on), gives_back=True)

    carry_out(visit, outcome, _facts_with_bash(visit, outcome), plan, partial(closing_checks, visit))


def degradation_test(visit: Visit, outcome: Outcome) -> None:
    facts = _facts_with_bash(visit, outcome)
    wanted = wanted_contents(visit.host, visit.scripts.of(visit.host), facts)
    # The script that was just pushed, else the one that is switched on under an older name.
    tested = [
        each if facts.intended(each.script) else as_deployed(each, facts) for each in facts.installations
    ]
    facts = replace(facts, installations=tuple(tested))
    _require_scripts(visit, facts)
    if test_installed_scripts(visit, outcome, no_change(facts, visit.signature, wanted), checks=()):
        raise Failed(Finding("write", "error", "another deploy changed the host meanwhile", "try again"))


def _facts_with_bash(visit: Visit, outcome: Outcome) -> Facts:
    """Without jq the script still names the host; without bash it cannot even be tested."""
    facts = learn_facts(visit, outcome)
    errors = list(missing_programs(visit, facts.machine))
    if "bash" not in facts.machine.programs:
        stop_for(errors)
    outcome.add(*errors)
    return facts


def _files(facts: Facts) -> list[Item]:
    return [item for item in facts.asked_for if not item.switches_on]


def _require_scripts(visit: Visit, facts: Facts) -> None:
    subjects = subjects_of(visit, no_change(facts, visit.signature))
    stop_for(fault for each in subjects for fault in check_script(each, "fab push-script"))


def _not_pushed(facts: Facts) -> Iterator[Finding]:
    for item in _files(facts):
        if not (facts.intended(item) and item.actual.exists):
            message = f"fleet has not put {item.path} in place, so it switched nothing on"
            yield Finding(item.check, "error", message, "run fab push-script", item.agent)
