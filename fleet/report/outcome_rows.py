"""One host's outcome for people: its row, and the lines below it."""

from collections.abc import Iterator, Sequence

from fleet.host.commands import Command
from fleet.host.outcome import Change, Finding, Outcome, Status, worst_first
from fleet.report.text import colors_only, inert, paint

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


def host_lines(
    outcome: Outcome, command: Command, widths: tuple[int, int], verbose: bool, quiet: bool
) -> Iterator[str]:
    """The row gives the host's problem, or else its status line. `widths` are those of name and status."""
    findings = worst_first(outcome.findings)
    with_clients = verbose or command.reports_clients
    status_lines = list(_status_lines(outcome, with_clients))
    headline: list[str] = []
    below: list[str] = []
    if lead := _lead(outcome, findings):
        findings.remove(lead)
        first, *below = finding_lines(lead, labelled=False)
        headline = [first + (paint(" (optional)", "2") if outcome.switched_off else "")]
        below += [f"{paint('line:', '2')} {row}" for row in status_lines if not quiet]
    else:
        headline = status_lines
    said = {(lead.message, lead.hint)} if lead else set()
    remarks: dict[bool, list[str]] = {False: [], True: []}  # by whether they are only notes
    for finding in findings:
        # Two agents often have the same finding, which is shown once.
        if (finding.message, finding.hint) not in said:
            said.add((finding.message, finding.hint))
            remarks[finding.level == "note"] += finding_lines(finding, labelled=True)
    below += remarks[False]
    if not quiet:
        done = () if command.only_plans else (_done(each, verbose) for each in outcome.changes)
        below += [*dict.fromkeys(done), *_before_and_after(outcome), *remarks[True]]
        below += [paint(inert(text), "2") for text in _background(outcome, command, verbose, with_clients)]
    if not headline and below and outcome.exit_code == 0:
        headline = [below.pop(0)]

    yield host_row(outcome, widths, headline[:1])
    yield from (" " * (sum(widths) + 4) + row for row in headline[1:])
    yield from (" " * (widths[0] + 2) + line for line in below)


def host_row(outcome: Outcome, widths: tuple[int, int], headline: Sequence[str]) -> str:
    name, status = f"{inert(outcome.name):{widths[0]}}", f"{outcome.status:{widths[1] if headline else 0}}"
    color = "2" if outcome.switched_off else _STATUS_COLORS[outcome.status]
    return "  ".join([paint(name, "1"), paint(status, color), *headline])


def _done(change: Change, verbose: bool) -> str:
    """The files of a feature share one line, unless `verbose` asks for each."""
    if change.summary and not verbose:
        return paint(inert(change.summary), "2")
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


def _lead(outcome: Outcome, findings: Sequence[Finding]) -> Finding | None:
    """The finding that explains the status. `findings` has the worst first."""
    if outcome.exit_code == 0 and not outcome.switched_off:
        return None
    if outcome.status == "missing":
        findings = sorted(findings, key=lambda each: each.level != "note")
    checks = {"unreachable": ("ssh",), "drifted": ("drift", "jq", "bash"), "outdated": ("drift", "inventory")}
    fitting = (each for each in findings if each.check in checks.get(outcome.status, (each.check,)))
    return next(fitting, None)


def finding_lines(finding: Finding, *, labelled: bool) -> Iterator[str]:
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
    if outcome.hostname and verbose:
        yield f"hostname {outcome.hostname}"
    if outcome.route and verbose:
        yield f"via {outcome.route}"


def _rows(line: str) -> list[str]:
    return [colors_only(row) for row in line.split("\n")]
