"""The result of a connecting command, for people or as JSON."""

import json
import sys
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict

from fleet.host.commands import COMMANDS, Command
from fleet.host.outcome import STATUSES, Change, Finding, Outcome, OwnLine, Status
from fleet.report.diffs import diff_lines
from fleet.report.text import colors_only, inert, paint, show, show_json, without_colors
from fleet.rollout import Result

_STATUS_COLORS: dict[Status, str] = {
    "unreachable": "1;31",
    "failed": "1;31",
    "skipped": "2",
    "missing": "33",
    "drifted": "1;33",
    "outdated": "33",
    "changed": "32",
    "ok": "32",
}
_LEVEL_COLORS = {"error": "31", "warning": "33", "note": "2"}
_DONE = {
    "create": "created",
    "update": "updated",
    "chmod": "set the mode of",
    "delete": "deleted",
    "install": "installed",
}
_PAST = {"deploy": "deployed", "rollback": "rolled back", "remove": "partly removed"}


def show_result(result: Result, *, as_json: bool = False, verbose: bool = False, quiet: bool = False) -> None:
    if as_json:
        hosts = [_as_json(outcome) for outcome in result.outcomes]
        show_json(result.command, {"summary": _summary(result.outcomes), "hosts": hosts})
        return
    shown = [outcome for outcome in result.outcomes if not quiet or _has_problem(outcome)]
    if not shown:
        return
    command = COMMANDS[result.command]
    widths = max(len(outcome.name) for outcome in shown), max(len(outcome.status) for outcome in shown)
    lines: list[str] = []
    first_with: dict[object, str] = {}
    for each in shown:
        first = first_with.setdefault(_cause_of_failure(each) or each.name, each.name)
        if first == each.name or verbose:
            lines += _host_lines(each, command, widths, verbose, quiet)
        else:
            lines.append(_row(each, widths, [paint(f"as for {inert(first)}", "2")]))
    if verbose or (command.only_plans and not quiet):
        lines += diff_lines(shown, whole=verbose)
    show([*lines, "", totals(result.outcomes)])


def totals(outcomes: Sequence[Outcome]) -> str:
    counts = [f"{count} {status}" for status, count in reversed(_summary(outcomes).items()) if count]
    return f"{len(outcomes)} host{'' if len(outcomes) == 1 else 's'}: {', '.join(counts)}"


def show_payload(result: Result, *, verbose: bool) -> None:
    """Only the payload goes to stdout, so that it can be saved."""
    [outcome] = result.outcomes
    if outcome.exit_code or verbose:
        widths = len(outcome.name), len(outcome.status)
        show(_host_lines(outcome, COMMANDS[result.command], widths, verbose, quiet=False), sys.stderr)
    if not result.exit_code:
        print(json.dumps(outcome.payload, indent=2))


def show_pulled(result: Result) -> None:
    """Only the key goes to stdout, ready to paste."""
    for outcome in result.outcomes:
        if line := outcome.own_line:
            what = "the script of" if line.is_script else "a script that only runs"
            said = [
                f"saved {line.saved_as}: {what} `{line.command[:200]}` on {outcome.name}",
                "read it, since every host that wraps it will run it; then put this in the inventory:",
            ]
            warnings = (row for each in outcome.findings for row in _finding_lines(each, labelled=True))
            show([*warnings, *map(inert, said)], sys.stderr)
            show([_wrap_key(line)])


def _wrap_key(line: OwnLine) -> str:
    return f"wrap = {{ file = {json.dumps(line.saved_as, ensure_ascii=False)} }}"


def _summary(outcomes: Sequence[Outcome]) -> dict[Status, int]:
    counts = Counter(outcome.status for outcome in outcomes)
    return {status: counts[status] for status in STATUSES}


def _cause_of_failure(outcome: Outcome) -> object:
    """Hosts with an equal one share a message. None where there is more to say of the host than that."""
    if outcome.status in ("unreachable", "failed") and not (outcome.lines or outcome.changes):
        return outcome.status, tuple(outcome.findings)
    return None


def _has_problem(outcome: Outcome) -> bool:
    return outcome.exit_code != 0 or any(finding.level != "note" for finding in outcome.findings)


def _rows(line: str) -> list[str]:
    return [colors_only(row) for row in line.split("\n")]


def _as_json(outcome: Outcome) -> dict[str, object]:
    only_some_have = {
        "lines_before": _plain_lines(outcome.lines_before),
        "lines_after": _plain_lines(outcome.lines_after),
        "switched_off": outcome.switched_off,
        "pulled": outcome.own_line
        and {"command": outcome.own_line.command, "file": outcome.own_line.saved_as},
    }
    return {
        "name": outcome.name,
        "status": outcome.status,
        "lines": _plain_lines(outcome.lines),
        "changes": [asdict(change) for change in outcome.changes],
        "findings": [asdict(finding) for finding in _worst_first(outcome.findings)],
        "clients": outcome.clients,
        "deployed": outcome.deployed and asdict(outcome.deployed),
        "route": outcome.route,
        **{name: value for name, value in only_some_have.items() if value},
        **({} if outcome.payload is None else {"payload": outcome.payload}),
    }


def _plain_lines(lines: Mapping[str, str]) -> dict[str, str]:
    return {agent: without_colors("\n".join(_rows(line))) for agent, line in lines.items()}


def _worst_first(findings: Sequence[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda finding: list(_LEVEL_COLORS).index(finding.level))


def _host_lines(
    outcome: Outcome, command: Command, widths: tuple[int, int], verbose: bool, quiet: bool
) -> Iterator[str]:
    """The row says why a host is not well, else it shows its real line. All else goes below."""
    findings = _worst_first(outcome.findings)
    with_clients = verbose or command.reports_clients
    status_lines = list(_status_lines(outcome, with_clients))
    headline: list[str] = []
    below: list[str] = []
    if lead := _lead(outcome, findings):
        findings.remove(lead)
        first, *below = _finding_lines(lead, labelled=False)
        headline = [first + (paint(" (optional)", "2") if outcome.switched_off else "")]
        below += [f"{paint('line:', '2')} {row}" for row in status_lines if not quiet]
    else:
        headline = status_lines
    if not command.only_plans and not quiet:
        below += map(_done, outcome.changes)
    if not quiet:
        below += _before_and_after(outcome)
    said = {(lead.message, lead.hint)} if lead else set()
    for finding in findings:
        # Two agents often have one thing to say.
        if (finding.message, finding.hint) not in said and not (quiet and finding.level == "note"):
            said.add((finding.message, finding.hint))
            below += _finding_lines(finding, labelled=True)
    if not quiet:
        below += [paint(inert(text), "2") for text in _background(outcome, command, verbose, with_clients)]
    if not headline and below and outcome.exit_code == 0:
        headline = [below.pop(0)]

    yield _row(outcome, widths, headline[:1])
    yield from (" " * (sum(widths) + 4) + row for row in headline[1:])
    yield from (" " * (widths[0] + 2) + line for line in below)


def _row(outcome: Outcome, widths: tuple[int, int], headline: Sequence[str]) -> str:
    name, status = f"{inert(outcome.name):{widths[0]}}", f"{outcome.status:{widths[1] if headline else 0}}"
    color = "2" if outcome.switched_off else _STATUS_COLORS[outcome.status]
    return "  ".join([paint(name, "1"), paint(status, color), *headline])


def _done(change: Change) -> str:
    verb = "restored" if change.restores and change.action != "delete" else _DONE[change.action]
    return paint(inert(f"{verb} {change.path}{f': {change.reason}' if change.reason else ''}"), "2")


def _before_and_after(outcome: Outcome) -> Iterator[str]:
    """Agents that show the same lines share them."""
    agents = outcome.lines_before | outcome.lines_after
    for before, after in dict.fromkeys(
        (outcome.lines_before.get(each), outcome.lines_after.get(each)) for each in agents
    ):
        for word, line in (
            {"stays:": after} if before == after else {"before:": before, "after:": after}
        ).items():
            for number, row in enumerate(_rows(line) if line else ()):
                yield paint(("" if number else word).ljust(8), "2") + row


def _status_lines(outcome: Outcome, with_clients: bool) -> Iterator[str]:
    """Agents that show the same line share it."""
    agents: dict[str, list[str]] = {}
    for agent, line in outcome.lines.items():
        version = outcome.clients.get(agent) if with_clients else None
        tags = [f"{agent} {version}"] if version else [agent] if len(outcome.lines) > 1 else []
        agents.setdefault(line, []).extend(tags)
    for line, tags in agents.items():
        first, *rest = _rows(line)
        yield first + (paint(f"  ({', '.join(tags)})", "2") if tags else "")
        yield from rest


def _lead(outcome: Outcome, worst_first: Sequence[Finding]) -> Finding | None:
    """The finding that explains the status."""
    if outcome.exit_code == 0 and not outcome.switched_off:
        return None
    if outcome.status == "missing":
        worst_first = sorted(worst_first, key=lambda each: each.level != "note")
    checks = {"unreachable": ("ssh",), "drifted": ("drift", "jq", "bash"), "outdated": ("drift", "inventory")}
    fitting = (each for each in worst_first if each.check in checks.get(outcome.status, (each.check,)))
    return next(fitting, None)


def _finding_lines(finding: Finding, *, labelled: bool) -> Iterator[str]:
    level = f"{paint(f'{finding.level}:', _LEVEL_COLORS[finding.level])} " if labelled else ""
    # The check's name is the heading to look up in the docs.
    check = "" if finding.check in ("drift", "ssh") else " " + paint(f"[{finding.check}]", "2")
    yield f"{level}{inert(finding.message)}{check}"
    if finding.hint:
        yield f"{paint('hint:', '2')} {inert(finding.hint)}"


def _background(outcome: Outcome, command: Command, verbose: bool, with_clients: bool) -> Iterator[str]:
    if with_clients:
        yield from (
            f"{agent} {version}" for agent, version in outcome.clients.items() if agent not in outcome.lines
        )
    if (last := outcome.deployed) and (verbose or command.only_plans):
        yield f"{_PAST.get(last.command, last.command)} by {last.by} at {last.at}"
    if outcome.route and verbose:
        yield f"via {outcome.route}"
