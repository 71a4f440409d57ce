"""The diffs below the rows of a result."""

from collections.abc import Iterator, Sequence

from fleet.host.outcome import Change, Outcome
from fleet.report.text import inert, paint

_COLORS = {"+": "32", "-": "31", "@": "36"}
_MOST_LINES = 30
_HEADERS = ("--- ", "+++ ")


def diff_lines(outcomes: Sequence[Outcome], *, whole: bool) -> Iterator[str]:
    """Each distinct diff once, under the names of its hosts."""
    hosts: dict[tuple[str, str, tuple[str, ...]], list[str]] = {}
    for outcome in outcomes:
        by_file: dict[tuple[str, str], list[str]] = {}
        for change in outcome.changes:
            lines = change.diff.split("\n")[:-1] if whole else _worth_reading(change)
            by_file.setdefault((change.action, change.path), []).extend(lines)
        for file, lines in by_file.items():
            if lines or whole:
                hosts.setdefault((*file, tuple(lines if whole else _shortened(lines))), []).append(
                    outcome.name
                )
    for (action, path, shown), names in hosts.items():
        yield ""
        yield paint(inert(f"{', '.join(names)}: {action} {path}"), "1")
        for line in shown:
            yield paint(inert(line), "2" if line.startswith(_HEADERS) else _COLORS.get(line[:1], ""))


def _worth_reading(change: Change) -> list[str]:
    """Of a script only a hand edit, since the rows say the rest in words; of a setting, what differs."""
    lines = change.edit.split("\n")[2:-1]
    if change.path.endswith("/settings.json") and change.action == "update":
        lines = [line for line in change.diff.split("\n") if line[:1] in ("+", "-") and line[:4] != "+++ "]
        # The first header names the member; a rule is one line that needs none.
        lines = lines[1:] if change.is_rule else lines
    return lines


def _shortened(lines: list[str]) -> list[str]:
    if len(lines) > _MOST_LINES:
        return [*lines[:_MOST_LINES], f"({len(lines) - _MOST_LINES} more lines; -v shows them)"]
    return lines
