"""Going back. Both operations go by the state, whatever the inventory says today."""

from functools import partial

from fleet.host.operations.shared import Planner, carry_out, learn_facts
from fleet.host.outcome import Finding, Outcome
from fleet.host.planning.undo import plan_remove, plan_rollback
from fleet.host.visit import Visit
from fleet.inventory.wording import listed


def rollback(visit: Visit, outcome: Outcome) -> None:
    planner = partial(plan_rollback, signature=visit.signature, verify_command=visit.suggest("verify"))
    _undo(visit, outcome, planner, "nothing to roll back: only the last deploy can be, and only once")


def remove(visit: Visit, outcome: Outcome) -> None:
    _undo(visit, outcome, partial(plan_remove, signature=visit.signature), "fleet has nothing on this host")


def _undo(visit: Visit, outcome: Outcome, planner: Planner, if_nothing: str) -> None:
    plan = carry_out(visit, outcome, learn_facts(visit, outcome), planner)
    if not (plan.has_work or plan.findings):
        outcome.add(Finding("state", "note", if_nothing))
    elif plan.has_work and (home := visit.host.shared_home):
        members = listed([member.name for member in home.members], most=5)
        outcome.add(Finding("state", "note", f"this holds for the whole shared home: {members}"))
