"""What each command does on one host."""

from collections.abc import Callable, Collection
from dataclasses import replace
from functools import partial

from fleet.host.capture import await_payload
from fleet.host.changes import change_of, differences, obstacles
from fleet.host.checks import OWN_FILE_CHECKS, check_programs_on_path
from fleet.host.degradation import DegradationTest, run_degradation_test
from fleet.host.facts import Facts
from fleet.host.observe import observe
from fleet.host.outcome import Change, Failed, Finding, Signature
from fleet.host.overrides import check_hooks
from fleet.host.plan import Plan, plan_deploy, plan_remove, plan_rollback
from fleet.host.privilege import install_jq, missing_programs
from fleet.host.state import State
from fleet.host.transaction import Overtaken, apply
from fleet.host.verify import run_checks
from fleet.host.visit import Visit
from fleet.host.wanted import command_for, wanted_versions

REPLANS = 3


def deploy(visit: Visit) -> None:
    """install_jq here; then push_script, chmod_script, run_degradation_test and merge_settings in `apply`."""
    plan = _plan_deploy(visit)
    missing, attempt = plan.facts.machine.missing_programs, None
    if missing and visit.host.install_jq:
        _refuse_obstacles(plan)
        attempt = install_jq(visit, missing)
        plan = _plan_deploy(visit)
        for name in missing:
            if name in plan.facts.machine.programs:
                visit.outcome.changes.append(Change(None, name, "install"))
                visit.outcome.marks.add("changed")
    visit.outcome.add(*missing_programs(visit, plan.facts.machine, attempt))
    if "bash" not in plan.facts.machine.programs:
        return
    plan = _carry_out(visit, plan, lambda: _plan_deploy(visit))
    if not visit.outcome.lines:
        _test_in_place(visit, plan.facts)
    visit.outcome.add(*check_programs_on_path(plan.facts.machine))
    for each in plan.facts.installations:
        visit.outcome.add(*(replace(finding, level="warning") for finding in check_hooks(each)))


def diff(visit: Visit) -> None:
    plan = _plan_deploy(visit)
    facts = plan.facts
    visit.outcome.add(*obstacles(plan), *plan.findings)
    _report_differences(visit, plan)
    for name in facts.machine.missing_programs:
        visit.outcome.marks.add("drifted")
        hint = f"install {name} on the host"
        if visit.host.install_jq:
            visit.outcome.changes.append(Change(None, name, "install"))
            hint = f"{visit.suggest('deploy')} installs it"
        visit.outcome.add(Finding(name, "warning", f"{name} is not installed", hint))
    visit.outcome.changes += [change_of(step, made=False) for step in plan.steps if step.changes_file]


def verify(visit: Visit) -> None:
    plan = _plan_deploy(visit)
    run_checks(visit, plan)
    # A file that is missing or broken has drifted too, but once is enough to say so.
    explained = {each.agent for each in visit.outcome.findings if each.check in OWN_FILE_CHECKS}
    _report_differences(visit, plan, but_for=explained)


def rollback(visit: Visit) -> None:
    planner = partial(plan_rollback, verify_command=visit.suggest("verify"))
    _undo(visit, planner, "nothing to roll back: only the last deploy can be, and only once")


def remove(visit: Visit) -> None:
    _undo(visit, plan_remove, "fleet has nothing on this host")


def capture(visit: Visit) -> None:
    facts = _look(visit)
    if not facts.state:
        raise Failed(Finding("script", "error", "never deployed", f"run {visit.suggest('deploy')}"))
    visit.outcome.payload = await_payload(visit, facts.machine)


OPERATIONS = {each.__name__: each for each in (deploy, diff, verify, rollback, remove, capture)}


def _look(visit: Visit) -> Facts:
    facts = observe(visit.dialogue, visit.host, visit.job.signature.command)
    visit.outcome.deployed = facts.state.deployed if facts.state else None
    visit.outcome.clients = {agent: each.version for agent, each in facts.clients.items() if each.version}
    if facts.state and not visit.job.adopt:
        _refuse_other_identity(visit, facts.state, facts.machine.hostname)
    return facts


def _refuse_other_identity(visit: Visit, state: State, hostname: str) -> None:
    name = visit.host.name
    adopt = visit.suggest("deploy", "--adopt")
    if state.name != name:
        message = f"this account was deployed as {state.name}, not as {name}"
        hint = f"check the address of {name}; if the host was renamed or cloned, run {adopt}"
    elif state.hostname != hostname and visit.host.check_identity:
        message = f"this machine is {hostname}, but its files were deployed on {state.hostname}"
        hint = (
            f"for a clone or a new hostname, run {adopt}; if its hostname wanders, set check_identity = false"
        )
    else:
        return
    raise Failed(Finding("identity", "error", message, hint))


def _plan_deploy(visit: Visit) -> Plan:
    facts = _look(visit)
    return plan_deploy(facts, wanted_versions(visit.host, visit.scripts, facts), visit.job.signature)


def _undo(visit: Visit, planner: Callable[[Facts, Signature], Plan], if_nothing: str) -> None:
    def make_plan() -> Plan:
        return planner(_look(visit), visit.job.signature)

    if not _has_work(_carry_out(visit, make_plan(), make_plan)):
        visit.outcome.add(Finding("state", "note", if_nothing))


def _report_differences(visit: Visit, plan: Plan, but_for: Collection[str | None] = ()) -> None:
    deploy_command = visit.suggest("deploy", "--adopt") if visit.job.adopt else visit.suggest("deploy")
    for status, finding in differences(plan, deploy_command):
        visit.outcome.marks.add(status)
        if finding.agent not in but_for:
            visit.outcome.add(finding)


def _refuse_obstacles(plan: Plan) -> None:
    if found := list(obstacles(plan)):
        raise Failed(*found)


def _has_work(plan: Plan) -> bool:
    state = plan.facts.state
    # Taking the lock clears away whatever a killed run had staged.
    if plan.signature.command == "remove" and plan.facts.machine.has_lock:
        return True
    return bool(plan.steps or (state and (state.unfinished or state.files != plan.records)))


def _carry_out(visit: Visit, plan: Plan, plan_again: Callable[[], Plan]) -> Plan:
    """Return the plan that was carried out, or that had nothing to do."""
    replans = 0
    while True:
        _refuse_obstacles(plan)
        old, new = plan.facts.state, _state_after(visit, plan)
        adopts = old and visit.job.adopt and (old.name, old.hostname) != (new.name, new.hostname)
        try:
            if _has_work(plan) or adopts:
                apply(visit, plan, new)
        except Overtaken as overtaken:
            if (replans := replans + 1) > REPLANS:
                message = f"{overtaken} kept changing while fleet worked, {replans} times over"
                raise Failed(Finding("write", "error", message, "try again when it is at rest")) from None
            plan = plan_again()
        else:
            visit.outcome.add(*plan.findings)
            return plan


def _state_after(visit: Visit, plan: Plan) -> State:
    facts = plan.facts
    clients = facts.state.clients if facts.state and not facts.installations else visit.outcome.clients
    return State(visit.host.name, facts.machine.hostname, plan.signature, plan.records, clients)


def _test_in_place(visit: Visit, facts: Facts) -> None:
    """A deploy with nothing to write still shows only a line that it has seen."""
    host, tests = visit.host, []
    for each in facts.installations:
        call = run_degradation_test(
            host, each.agent, facts.machine, command_for(each.script.path), host.label, current=True
        )
        remedy = f"run it on the host to see more: echo '{{}}' | {command_for(each.script.path)}"
        tests.append(DegradationTest(each.agent.name, each.script.path, host.label, remedy, call))
    reply = visit.dialogue.ask([test.call for test in tests])
    for test in tests:
        test.judge(reply[test.call], visit.outcome, facts.machine)
