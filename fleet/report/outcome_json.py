"""One host's outcome as JSON. docs/commands.md has the format."""

from collections.abc import Mapping
from dataclasses import asdict

from fleet.host.outcome import Change, Outcome, worst_first
from fleet.report.text import plain


def host_record(outcome: Outcome) -> dict[str, object]:
    only_some_have = {
        "hostname": outcome.hostname,
        "lines_before": _plain_lines(outcome.lines_before),
        "lines_after": _plain_lines(outcome.lines_after),
        "taken_off": outcome.taken_off,
        "switched_off": outcome.switched_off,
        "pulled": outcome.own_line
        and {"command": outcome.own_line.command, "file": outcome.own_line.saved_as},
    }
    return {
        "name": outcome.name,
        "status": outcome.status,
        "lines": _plain_lines(outcome.lines),
        "changes": [_change_record(change) for change in outcome.changes],
        "findings": [asdict(finding) for finding in worst_first(outcome.findings)],
        "clients": outcome.clients,
        "deployed": outcome.deployed and asdict(outcome.deployed),
        "route": outcome.route,
        **{name: value for name, value in only_some_have.items() if value},
        **({} if outcome.payload is None else {"payload": outcome.payload}),
    }


def _change_record(change: Change) -> dict[str, object]:
    return {name: value for name, value in asdict(change).items() if name != "is_rule"}


def _plain_lines(lines: Mapping[str, str]) -> dict[str, str]:
    return {agent: "\n".join(map(plain, line.split("\n"))) for agent, line in lines.items()}
