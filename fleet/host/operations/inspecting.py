"""The operations that leave a host as it is."""

from collections.abc import Collection
from dataclasses import replace

from fleet.host.checks.identity import note_hostname
from fleet.host.checks.live_passes import note_pass
from fleet.host.checks.own_files import (
    as_deployed,
    check_programs_on_path,
    check_rules,
    check_script,
    check_status_line,
)
from fleet.host.checks.stale import judge_checkout
from fleet.host.checks.verify import run_checks
from fleet.host.operations.before_and_after import lines_before_and_after
from fleet.host.operations.capture import await_payload
from fleet.host.operations.deploying import plan_everything
from fleet.host.operations.packages import missing_programs, remedy_for
from fleet.host.operations.pull import pull_own_line
from fleet.host.operations.shared import add_planned, add_verdict, learn_facts
from fleet.host.outcome import Change, Failed, Finding, Outcome
from fleet.host.planning.changes import differences
from fleet.host.planning.plan import Plan, no_change
from fleet.host.visit import Visit


def diff(visit: Visit, outcome: Outcome) -> None:
    plan = plan_everything(visit, learn_facts(visit, outcome))
    _add_differences(visit, outcome, plan)
    outcome.add(*note_hostname(visit.host, plan.facts))
    for name in plan.facts.machine.missing_programs:
        outcome.marks.add("drifted")
        remedy = remedy_for(visit, name)
        if not remedy.obstacle:
            outcome.changes.append(Change(None, name, "install"))
        outcome.add(remedy.finding(name, "warning", f"{name} is not installed"))
    add_planned(outcome, plan)
    outcome.lines_before, outcome.lines_after = lines_before_and_after(visit, plan)


def verify(visit: Visit, outcome: Outcome) -> None:
    facts, deploy_command = learn_facts(visit, outcome), visit.suggest("deploy")
    plan = plan_everything(visit, facts)
    installations = [as_deployed(each, facts) for each in facts.installations]
    faults = {}
    for each in installations:
        faults[each.script.key] = list(check_script(each, facts, deploy_command))
        # Where fleet never deployed, that is all there is to say of both files.
        faults[each.status_line.key] = faults[each.script.key]
        if facts.intended(each.script):
            faults[each.status_line.key] = list(check_status_line(each, facts, deploy_command))
        outcome.add(*faults[each.script.key], *faults[each.status_line.key])
        outcome.add(*check_rules(each, facts, deploy_command))
    outcome.add(*missing_programs(visit, facts.machine), *check_programs_on_path(facts.machine))

    broken = {key for key, found in faults.items() if found}
    for each in installations:
        can_run = "bash" in facts.machine.programs and broken.isdisjoint(item.key for item in each.items)
        for verdict in run_checks(
            visit, no_change(facts, visit.signature, plan.wanted), each, can_run=can_run
        ):
            add_verdict(outcome, verdict)
            for agent, version in verdict.drawn_by.items():
                note_pass(visit.host.name, facts.machine.hostname, agent, version)
    # A file that is missing or broken has drifted too, but once is enough to say so.
    broken |= {rule.key for each in installations for rule in each.rules if facts.intended(rule)}
    _add_differences(visit, outcome, plan, but_not_of=broken)


def capture(visit: Visit, outcome: Outcome) -> None:
    facts = learn_facts(visit, outcome)
    if not facts.state:
        raise Failed(Finding("script", "error", "never deployed", f"run {visit.suggest('deploy')}"))
    outcome.payload = await_payload(visit, facts.machine)


def identify(visit: Visit, outcome: Outcome) -> None:
    """Check only that the files are still this host's, which learn_facts does."""
    learn_facts(visit, outcome)


def pull(visit: Visit, outcome: Outcome) -> None:
    outcome.own_line, findings = pull_own_line(visit.dialogue, learn_facts(visit, outcome), visit.host)
    outcome.add(*findings)


def _add_differences(visit: Visit, outcome: Outcome, plan: Plan, but_not_of: Collection[str] = ()) -> None:
    deploy_command = visit.suggest("deploy", "--adopt") if visit.job.adopt else visit.suggest("deploy")
    if of_checkout := judge_checkout(visit, plan):
        outcome.add(replace(of_checkout, level="warning"))
    if stale := of_checkout and of_checkout.level == "error":
        deploy_command = f"git pull, then {deploy_command}"
    for difference in differences(plan, deploy_command, visit.suggest_set("wrap=existing")):
        outcome.marks.add(difference.status)
        # From a stale checkout, it is the inventory that is behind, and not the host.
        if difference.key not in but_not_of and not (stale and difference.status == "outdated"):
            outcome.add(difference.finding)
