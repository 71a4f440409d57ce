"""A deploy, and each of its five steps alone. Those use the same plan, limited to some of the files."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial

from fleet.host.checks.environment import check_config_dir
from fleet.host.checks.frame import check_frame
from fleet.host.checks.identity import note_hostname
from fleet.host.checks.overrides import check_hooks
from fleet.host.checks.own_files import as_deployed, check_programs_on_path, check_script
from fleet.host.checks.plugin import check_plugin
from fleet.host.checks.wrapped import scripts_that_their_line_may_call
from fleet.host.facts.facts import Facts
from fleet.host.items.item import Item
from fleet.host.operations.packages import install_programs, missing_programs
from fleet.host.operations.shared import carry_out, learn_facts, stop_before, stop_for, test_installed_scripts
from fleet.host.outcome import Change, Finding, Outcome
from fleet.host.planning.deploy import plan_deploy
from fleet.host.planning.plan import Plan, Wanted, no_change
from fleet.host.planning.wanted import wanted_contents
from fleet.host.visit import Visit


def deploy(visit: Visit, outcome: Outcome) -> None:
    facts = learn_facts(visit, outcome)
    outcome.add(*note_hostname(visit.host, facts))
    if facts.machine.missing_programs and visit.host.install_jq:
        # Install nothing for a line that cannot go in.
        stop_before(visit, outcome, plan_everything(visit, facts))
    facts = _install_missing_programs(visit, outcome, facts)
    if "bash" in facts.machine.programs:
        plan = carry_out(visit, outcome, facts, partial(plan_everything, visit))
        outcome.add(*_what_may_still_hide_the_line(visit, plan.facts))


def plan_everything(visit: Visit, facts: Facts) -> Plan:
    return _plan_for(visit, facts, facts.items, gives_back=True)


def install_jq(visit: Visit, outcome: Outcome) -> None:
    _install_missing_programs(visit, outcome, learn_facts(visit, outcome))


def push_script(visit: Visit, outcome: Outcome) -> None:
    def plan(facts: Facts) -> Plan:
        return _plan_for(visit, facts, _files(facts), gives_back=False)

    carry_out(visit, outcome, _facts_with_bash(visit, outcome), plan)


def chmod_script(visit: Visit, outcome: Outcome) -> None:
    def plan(facts: Facts) -> Plan:
        wanted = {}
        for script in _files(facts):
            intended = facts.intended(script)
            if intended is None or intended.sha256 != script.actual.sha256:
                message = f"{script.path} is not the script that fleet wrote, so its mode was left alone"
                stop_for([Finding("script", "error", message, "run fab push-script", script.agent)])
            else:
                wanted[script.key] = Wanted(replace(intended, text=script.file.text))
        return replace(plan_deploy(facts, wanted, visit.signature, gives_back=False), wanted={})

    carry_out(visit, outcome, _facts_with_bash(visit, outcome), plan)


def merge_settings(visit: Visit, outcome: Outcome) -> None:
    def plan(facts: Facts) -> Plan:
        _require_scripts(facts)
        stop_for(_not_pushed(facts))
        # Only now that no statusLine points at them can the files that the inventory dropped go.
        return _plan_for(visit, facts, (item for item in facts.items if item.switches_on), gives_back=True)

    done = carry_out(visit, outcome, _facts_with_bash(visit, outcome), plan)
    outcome.add(*_what_may_still_hide_the_line(visit, done.facts))


def degradation_test(visit: Visit, outcome: Outcome) -> None:
    facts = _facts_with_bash(visit, outcome)
    wanted = wanted_contents(visit.host, visit.scripts.of(visit.host), facts)
    # The script that was just pushed, else the one that is switched on under an older name.
    tested = [
        each if facts.intended(each.script) else as_deployed(each, facts) for each in facts.installations
    ]
    facts = replace(facts, installations=tuple(tested))
    _require_scripts(facts)
    if not test_installed_scripts(visit, outcome, no_change(facts, visit.signature, wanted)):
        stop_for([Finding("write", "error", "another deploy changed the host meanwhile", "try again")])


def _install_missing_programs(visit: Visit, outcome: Outcome, facts: Facts) -> Facts:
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


def _facts_with_bash(visit: Visit, outcome: Outcome) -> Facts:
    """Without jq the script still names the host; without bash it cannot even be tested."""
    facts = learn_facts(visit, outcome)
    errors = list(missing_programs(visit, facts.machine))
    if "bash" not in facts.machine.programs:
        stop_for(errors)
    outcome.add(*errors)
    return facts


def _plan_for(visit: Visit, facts: Facts, items: Iterable[Item], *, gives_back: bool) -> Plan:
    host, checkout = visit.host, visit.checkout
    wanted = wanted_contents(host, visit.scripts.of(host), facts)
    part = {item.key: wanted[item.key] for item in items if item.key in wanted}
    revision = checkout.revision if checkout else None
    plan = plan_deploy(facts, part, visit.signature, revision, gives_back=gives_back, wraps=bool(host.wrap))
    plan.findings += scripts_that_their_line_may_call(plan)
    return plan


def _files(facts: Facts) -> list[Item]:
    return [item for item in facts.asked_for if not item.switches_on]


def _require_scripts(facts: Facts) -> None:
    stop_for(fault for each in facts.installations for fault in check_script(each, facts, "fab push-script"))


def _not_pushed(facts: Facts) -> Iterator[Finding]:
    for each in facts.installations:
        needed = {kind for item in each.items for kind in item.needs}
        for item in each.items:
            if item.kind in needed and not (facts.intended(item) and item.actual.exists):
                message = f"fleet has not put {item.path} in place, so it switched nothing on"
                yield Finding(item.check, "error", message, "run fab push-script", item.agent)


def _what_may_still_hide_the_line(visit: Visit, facts: Facts) -> Iterator[Finding]:
    yield from check_programs_on_path(facts.machine)
    for each in facts.installations:
        yield from check_config_dir(each, facts)
        yield from (replace(finding, level="warning") for finding in check_hooks(each))
        yield from check_plugin(visit.host, each, facts)
        yield from check_frame(each, facts)
