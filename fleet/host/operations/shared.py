"""The two things that most operations do: observe the host, and carry out a plan."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from fleet.host.checks.check import Check, calls_of, findings_of, subjects_of
from fleet.host.checks.degradation import DegradationTest, line_in
from fleet.host.checks.identity import check_identity, identity_of, other_owner_in, taken_from
from fleet.host.checks.stale import judge_checkout
from fleet.host.facts.facts import Facts
from fleet.host.facts.observe import observe
from fleet.host.outcome import Failed, Finding, Outcome
from fleet.host.planning.changes import changes_in, obstacles
from fleet.host.planning.guards import taken_off, what_stays_or_waits
from fleet.host.planning.plan import Plan
from fleet.host.planning.replacing import after_replacing, files_in_repositories
from fleet.host.planning.transaction import apply, expect_unchanged
from fleet.host.remote.dialogue import Reply
from fleet.host.state.state import State
from fleet.host.visit import Visit
from fleet.ssh.shell import Unreachable

ATTEMPTS = 4

Planner = Callable[[Facts], Plan]


def learn_facts(visit: Visit, outcome: Outcome) -> Facts:
    """Observe the host, and stop if it is not the one that its state was written for."""
    facts = observe(visit.dialogue, visit.host, visit.scope)
    outcome.deployed = facts.state.deployed if facts.state else None
    outcome.hostname = facts.machine.hostname
    outcome.clients = facts.client_versions
    stop_for(check_identity(visit, facts))
    return facts


def stop_for(errors: Iterable[Finding]) -> None:
    if found := list(errors):
        raise Failed(*found)


def stop_before(visit: Visit, outcome: Outcome, plan: Plan) -> None:
    """Stop if the plan cannot be carried out safely, or would undo a newer inventory's work."""
    findings = [*obstacles(plan), *filter(None, [judge_checkout(visit, plan)])]
    stop_for(each for each in findings if each.level == "error")
    outcome.add(*findings)


def add_planned(outcome: Outcome, plan: Plan) -> None:
    """For a command that only says what it would do."""
    outcome.add(*obstacles(plan), *plan.findings, *files_in_repositories(plan))
    outcome.changes += changes_in(plan, (step for step in plan.steps if step.changes_file), made=False)
    outcome.taken_off = taken_off(plan, plan.steps)


def add_verdicts(outcome: Outcome, tests: Iterable[DegradationTest], reply: Reply) -> None:
    for test in tests:
        outcome.add(*test.judge(answer := reply[test.call]))
        if answer.succeeded:
            outcome.lines.setdefault(test.subject.agent.name, line_in(answer))


def test_installed_scripts(visit: Visit, outcome: Outcome, plan: Plan, checks: Sequence[Check]) -> str | None:
    """Returns the state's path if another deploy changed it, since their script may have been tested."""
    tests, unchanged = _tests(visit, plan), expect_unchanged(plan.facts.state_file)
    calls = [*(test.call for test in tests), *calls_of(checks, waiting_for_files=True), unchanged]
    reply = visit.dialogue.ask(calls if tests else [], meanwhile=calls_of(checks))
    if tests and not reply[unchanged].succeeded:
        return plan.facts.state_file.path
    add_verdicts(outcome, tests, reply)
    outcome.add(*findings_of(checks, reply))
    return None


def carry_out(
    visit: Visit,
    outcome: Outcome,
    facts: Facts,
    planner: Planner,
    checks_for: Callable[[Plan], Iterable[Check]] = lambda _: (),
) -> Plan:
    """Plan and apply, again if a file changes meanwhile. Returns the plan that is now true of the host.

    The checks ride in the same exchange. What they find is reported, and undoes nothing.
    """
    for attempt in range(ATTEMPTS):
        plan = planner(learn_facts(visit, outcome) if attempt else facts)
        stop_before(visit, outcome, plan)
        checks = list(checks_for(plan))
        if plan.has_work or _takes_over(visit, plan.facts):
            changed = _apply(visit, outcome, plan, checks)
        else:  # test the installed script even when nothing changed, so that the reported line is real
            changed = test_installed_scripts(visit, outcome, plan, checks)
        if not changed:
            break
    else:
        message = f"{changed} kept changing while fleet worked, {ATTEMPTS} times over"
        raise Failed(Finding("write", "error", message, "try again when it is at rest"))
    outcome.add(*plan.findings, *files_in_repositories(plan), *what_stays_or_waits(plan))
    return plan


def _apply(visit: Visit, outcome: Outcome, plan: Plan, checks: Sequence[Check]) -> str | None:
    """Returns the path of a file that changed meanwhile, or None once finished. A failure is raised."""
    tests, state = _tests(visit, plan), _state_after(visit, plan)
    calls, afterwards = [test.call for test in tests], calls_of(checks, waiting_for_files=True)
    try:
        applied = apply(visit.dialogue, plan, state, calls, meanwhile=calls_of(checks), afterwards=afterwards)
    except Unreachable as error:
        message = f"the {plan.signature.command} may be half done; every file is whole, either old or new"
        outcome.add(Finding("state", "warning", message, "run the same command again to finish it"))
        raise Unreachable(error.message) from error  # its hint is about logging in, which worked
    outcome.changes += changes_in(plan, applied.made, made=True)
    outcome.taken_off += [each for each in taken_off(plan, applied.made) if each not in outcome.taken_off]
    for step in applied.made:
        outcome.marks.add("changed")
        if step.before.backup:
            outcome.add(
                after_replacing(step, plan, visit.suggest("rollback"), visit.suggest_set("wrap=existing"))
            )
    if applied.finished:
        add_verdicts(outcome, tests, applied.answers)
        outcome.add(*findings_of(checks, applied.answers))
        if not applied.made:
            outcome.add(
                Finding("state", "note", "the files were right already; only fleet's state has changed")
            )
        if other := other_owner_in(plan.facts.state, visit.host):
            outcome.taken_from = other
            outcome.add(taken_from(visit, other))
        outcome.marks.add("changed")
        outcome.deployed = state.deployed if state.items else None
    elif not applied.changed_meanwhile:
        reached = (test for test in tests if applied.answers[test.call].records)
        test_findings = (finding for test in reached for finding in test.judge(applied.answers[test.call]))
        raise Failed(*test_findings, *filter(None, [applied.write_failure]))
    return applied.changed_meanwhile


def _tests(visit: Visit, plan: Plan) -> list[DegradationTest]:
    """Only scripts that fleet wrote are run, never someone else's."""
    return list(map(DegradationTest, subjects_of(visit, plan)))


def _state_after(visit: Visit, plan: Plan) -> State:
    facts = plan.facts
    clients = facts.state.clients if facts.state and not visit.scope.clients else facts.client_versions
    signature = replace(plan.signature, host_time=facts.machine.now)
    if signature.command == "deploy" and facts.state and not (plan.steps or facts.state.unfinished):
        signature = facts.state.deployed  # there is nothing to roll back but that earlier deploy
    return State(*identity_of(visit.host, facts), signature, plan.records, clients)


def _takes_over(visit: Visit, facts: Facts) -> bool:
    old = facts.state
    return bool(old and visit.job.adopt and (old.name, old.hostname) != identity_of(visit.host, facts))
