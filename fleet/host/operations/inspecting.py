"""The operations that leave a host as it is."""

from collections.abc import Collection, Iterable
from contextlib import nullcontext
from dataclasses import replace

from fleet.host.checks.check import Check, Subject, calls_of, findings_of
from fleet.host.checks.client import check_client
from fleet.host.checks.degradation import DegradationTest
from fleet.host.checks.identity import note_hostname
from fleet.host.checks.live import BOOT_SECONDS, check_live
from fleet.host.checks.own_files import as_deployed, check_script, check_status_line
from fleet.host.checks.projects import ask_about_projects
from fleet.host.checks.stale import judge_checkout
from fleet.host.checks.whole_host import check_whole_host
from fleet.host.operations.before_and_after import add_lines_before_and_after
from fleet.host.operations.deploying import plan_everything
from fleet.host.operations.packages import missing_programs, remedy_for
from fleet.host.operations.shared import add_planned, add_verdicts, learn_facts
from fleet.host.outcome import Change, Finding, Outcome
from fleet.host.planning.changes import differences
from fleet.host.planning.plan import Plan, no_change
from fleet.host.visit import Visit


def diff(visit: Visit, outcome: Outcome) -> None:
    plan = plan_everything(visit, learn_facts(visit, outcome))
    _add_differences(visit, outcome, plan)
    outcome.add(*note_hostname(visit.host, plan.facts))
    for name in plan.facts.machine.missing_programs:
        outcome.marks.add("drifted")
        obstacle, hint = remedy_for(visit, name)
        if not obstacle:
            outcome.changes.append(Change(None, name, "install"))
        message = f"{name} is not installed"
        outcome.add(Finding(name, "warning", f"{message}; {obstacle}" if obstacle else message, hint))
    add_planned(outcome, plan)
    add_lines_before_and_after(visit, outcome, plan)


def verify(visit: Visit, outcome: Outcome) -> None:
    facts = learn_facts(visit, outcome)
    plan = plan_everything(visit, facts)
    outcome.add(*missing_programs(visit, facts.machine))
    unchanged = no_change(facts, visit.signature, plan.wanted)
    said: list[str] = []  # keys of the items whose faults a check reports, so that drift does not repeat it
    for each in (as_deployed(each, facts) for each in facts.installations):
        subject = Subject(visit, unchanged, each)
        # Where fleet never deployed, what is said of the script holds for the statusLine too.
        of_script = of_line = list(check_script(subject, visit.suggest("deploy")))
        if facts.intended(each.script):
            of_line = list(check_status_line(subject))
        outcome.add(*of_script, *of_line)
        said += [each.script.key] if of_script else []
        said += [each.status_line.key] if of_line else []
        said += [rule.key for rule in each.rules if facts.intended(rule)]
        can_run = "bash" in facts.machine.programs and not (of_script or of_line)
        _run_checks(subject, outcome, can_run=can_run)
    _add_differences(visit, outcome, plan, but_not_of=said)


def _run_checks(subject: Subject, outcome: Outcome, *, can_run: bool) -> None:
    """In one exchange. `can_run` says that the script and the statusLine are fleet's own, and sound."""
    visit, of_host = subject.visit, list(check_whole_host(subject))
    tests = [DegradationTest(subject)] if can_run else []
    others: list[Check] = [*ask_about_projects(subject), *check_client(subject)]
    may_pass = can_run and not _has_error(of_host)
    live = [check_live(subject, passed_the_other_checks=may_pass)] if visit.job.live else []
    calls = [
        *(test.call for test in tests),
        *calls_of(of_host, waiting_for_files=True),
        *calls_of([*others, *live]),
    ]
    with visit.deadline.own_time(BOOT_SECONDS + visit.deadline.seconds) if live else nullcontext():
        reply = visit.dialogue.ask(calls, meanwhile=calls_of(of_host))

    add_verdicts(outcome, tests, reply)
    found = list(findings_of(of_host, reply))
    if live and (_has_error(found) or not any(reply[test.call].succeeded for test in tests)):
        live = [check_live(subject, passed_the_other_checks=False)]  # the boot did not wait for these answers
    outcome.add(*found, *findings_of([*others, *live], reply))


def _has_error(checks: Iterable[Check]) -> bool:
    return any(isinstance(each, Finding) and each.level == "error" for each in checks)


def identify(visit: Visit, outcome: Outcome) -> None:
    """Check only that the files are still this host's, which learn_facts does."""
    learn_facts(visit, outcome)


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
