"""Going back. These operations go by the state, whatever the inventory says today."""

import time
from dataclasses import replace
from datetime import datetime
from functools import partial

from fleet.host.facts.facts import Facts
from fleet.host.operations.shared import Planner, add_planned, carry_out, learn_facts
from fleet.host.outcome import NOTHING_TO_ROLL_BACK, Failed, Finding, LastDeploy, Outcome, Signature
from fleet.host.planning.plan import Plan
from fleet.host.planning.undo import plan_remove, plan_rollback
from fleet.host.visit import Visit
from fleet.inventory.wording import listed


def rollback(visit: Visit, outcome: Outcome) -> None:
    _undo(visit, outcome, partial(_plan_rollback, visit), NOTHING_TO_ROLL_BACK)


def remove(visit: Visit, outcome: Outcome) -> None:
    nothing = Finding("state", "note", "fleet has nothing on this host")
    _undo(visit, outcome, partial(plan_remove, signature=visit.signature), nothing)


def find_last_deploy(visit: Visit, outcome: Outcome) -> None:
    facts = learn_facts(visit, outcome)
    if deploy := _last_deploy(facts):
        if deploy.host_time and facts.machine.now:
            when = time.time() - (facts.machine.now - deploy.host_time)
        else:
            when = datetime.fromisoformat(deploy.at).timestamp()
        can_be_undone = _plan_rollback(visit, facts).has_work and not _was_cut_off_at_once(facts)
        outcome.last_deploy = LastDeploy(deploy, when, can_be_undone)


def _last_deploy(facts: Facts) -> Signature | None:
    return facts.last_change and (facts.last_change.undid or facts.last_change)


def _was_cut_off_at_once(facts: Facts) -> bool:
    """Such a deploy changed no file, so a rollback would undo the one before it."""
    state = facts.state
    return bool(state and state.unfinished and state.deployed.command == "deploy" and not facts.resuming)


def _plan_rollback(visit: Visit, facts: Facts) -> Plan:
    deploy, chosen = _last_deploy(facts), visit.job.undoes.get(visit.host.name)
    if chosen and deploy != chosen:
        message = "it stays, since someone changed it after fleet had chosen the deploy to undo"
        hint = f"to see what a rollback would do now, run {visit.suggest('rollback', '--dry-run')}"
        raise Failed(Finding("state", "error", message, hint))
    return plan_rollback(facts, replace(visit.signature, undid=deploy), visit.suggest("verify"))


def _undo(visit: Visit, outcome: Outcome, planner: Planner, if_nothing: Finding) -> None:
    facts = learn_facts(visit, outcome)
    if visit.job.dry_run:
        add_planned(outcome, plan := planner(facts))
        if plan.has_work:
            outcome.marks.add("outdated")
            changes = dict.fromkeys(f"{each.action} {each.path}" for each in outcome.changes)
            message = (
                f"{visit.signature.command} would {listed(changes or ['change only its state'], most=8)}"
            )
            outcome.add(Finding("drift", "note", message))
    else:
        plan = carry_out(visit, outcome, facts, planner)
    if not (plan.has_work or plan.findings):
        outcome.add(if_nothing)
    elif plan.has_work and (home := visit.host.shared_home):
        members = listed([member.name for member in home.members], most=5)
        outcome.add(Finding("state", "note", f"this holds for the whole shared home: {members}"))
