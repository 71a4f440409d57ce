"""The result of a connecting command, for people or as JSON."""

import json
import sys
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path

from fleet.hints import command_line
from fleet.host.commands import COMMANDS
from fleet.host.outcome import STATUSES, Outcome, Status
from fleet.inventory.wording import quoted, taken_off
from fleet.report.diffs import diff_lines
from fleet.report.outcome_json import host_record
from fleet.report.outcome_rows import finding_lines, host_lines, host_row
from fleet.report.text import inert, paint, show, show_json, warning_lines
from fleet.rollout import Result


def show_result(result: Result, *, as_json: bool = False, verbose: bool = False, quiet: bool = False) -> None:
    if as_json:
        hosts = [host_record(outcome) for outcome in result.outcomes]
        findings = [asdict(finding) for finding in result.findings]
        document = {"summary": _summary(result.outcomes), "hosts": hosts, "findings": findings}
        show_json(result.command, document | ({"dry_run": True} if result.dry_run else {}))
        return
    command = COMMANDS[result.command]
    command = replace(command, only_plans=command.only_plans or result.dry_run)
    lost = ((_place(each), each.taken_off) for each in result.outcomes)
    losses = taken_off(lost, "would take" if command.only_plans else "took")
    opening = [row for each in losses for row in warning_lines(each)]
    findings_shown = (each for each in result.findings if not quiet or each.level != "note")
    closing = [row for each in findings_shown for row in finding_lines(each, labelled=True)]
    shown = [outcome for outcome in result.outcomes if not quiet or _has_problem(outcome)]
    if not shown:
        show([*opening, *closing])
        return
    widths = max(len(outcome.name) for outcome in shown), max(len(outcome.status) for outcome in shown)
    lines = [*opening, ""] if opening else []
    first_with: dict[object, str] = {}
    for each in shown:
        first = first_with.setdefault(_cause_of_failure(each) or each.name, each.name)
        if first == each.name or verbose:
            lines += host_lines(each, command, widths, verbose, quiet)
        else:
            lines.append(host_row(each, widths, [paint(f"as for {inert(first)}", "2")]))
    if verbose or (command.only_plans and not quiet):
        lines += diff_lines(shown, whole=verbose)
    show([*lines, "", *closing, totals(result.outcomes)])


def totals(outcomes: Sequence[Outcome]) -> str:
    counts = [f"{count} {status}" for status, count in reversed(_summary(outcomes).items()) if count]
    return f"{len(outcomes)} host{'' if len(outcomes) == 1 else 's'}: {', '.join(counts)}"


def show_payload(result: Result, *, verbose: bool) -> None:
    """Only the payload goes to stdout, so that it can be saved."""
    [outcome] = result.outcomes
    if outcome.exit_code or verbose:
        widths = len(outcome.name), len(outcome.status)
        show(host_lines(outcome, COMMANDS[result.command], widths, verbose, quiet=False), sys.stderr)
    if not result.exit_code:
        print(json.dumps(outcome.payload, indent=2))


def show_pulled(result: Result, inventory: Path | None) -> None:
    """Only the key goes to stdout, ready to paste."""
    for outcome in result.outcomes:
        if line := outcome.own_line:
            what = "the script of" if line.is_script else "a script that only runs"
            spread = command_line(["set", "--defaults", f"wrap.file={line.saved_as}"], inventory)
            said = [
                f"saved {line.saved_as}: {what} `{line.command[:200]}` on {outcome.name}",
                "read it, since every host that wraps it will run it; then put this key in a table:",
            ]
            warnings = (row for each in outcome.findings for row in finding_lines(each, labelled=True))
            show([*warnings, *map(inert, said)], sys.stderr)
            show([f"wrap = {{ file = {quoted(line.saved_as)} }}"])
            sys.stdout.flush()
            show([inert(f"or, to give it to every host, run {spread}")], sys.stderr)


def _place(outcome: Outcome) -> str:
    return f"the shared home {outcome.shared_home}" if outcome.shared_home else outcome.name


def _summary(outcomes: Sequence[Outcome]) -> dict[Status, int]:
    counts = Counter(outcome.status for outcome in outcomes)
    return {status: counts[status] for status in STATUSES}


def _cause_of_failure(outcome: Outcome) -> object:
    """Hosts with equal causes share a message. None for a host that also has a line or changes to show."""
    if outcome.status in ("unreachable", "failed") and not (outcome.lines or outcome.changes):
        return outcome.status, tuple(outcome.findings)
    return None


def _has_problem(outcome: Outcome) -> bool:
    return outcome.exit_code != 0 or any(finding.level != "note" for finding in outcome.findings)
