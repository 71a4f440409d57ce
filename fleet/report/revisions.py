"""What `add` and `set` changed in the inventory."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from difflib import unified_diff
from pathlib import Path
from typing import Any, NamedTuple

from fleet.catalogue.colors import NONE
from fleet.hints import command_line
from fleet.importers.adding import Added
from fleet.inventory.coloring.clashes import mistaken_for_marks
from fleet.inventory.model import Host
from fleet.inventory.toml_text import table_spans
from fleet.inventory.wording import counted, header, listed
from fleet.inventory.writing.caveats import Caveat
from fleet.inventory.writing.revision import Revised
from fleet.report.clashes import color_warnings, mark_warnings
from fleet.report.hosts import listing
from fleet.report.text import inert, note_line, paint, show, warning_lines


class _Change(NamedTuple):
    """The lines of one table that went, and those that came. They include the header if the table did."""

    table: str
    before: list[str]
    after: list[str]


def show_set(
    revised: Revised, caveats: Sequence[Caveat], path: Path | None, ssh_config: Path | None, *, quiet: bool
) -> None:
    """`path` and `ssh_config` are as the user named them."""
    lines = list(_warnings(revised, caveats, path))
    if not quiet:
        changes = [line for change in _changes(revised) for line in _lines(change)]
        lines = [*changes, *[""] * bool(changes), *lines, *_ending(revised, path, ssh_config)]
    show(lines)


def show_added(
    done: Added, path: Path | None, ssh_config: Path | None, *, verbose: bool, quiet: bool
) -> None:
    revised, inventory = done.revised, done.revised.after
    lines = [*_warnings(revised, done.caveats, path), *color_warnings(inventory, done.new, path)]
    if not quiet:
        # The listing stands for the tables of the new hosts, and a group without keys tells nothing.
        unsaid = {header(*inventory.layers[host.name][-1].keys) for host in done.new}
        changes = [
            each for each in _changes(revised) if each.table not in unsaid and each.after != [each.table]
        ]
        changed = [line for change in changes for line in _lines(change)]
        table = listing(inventory, [*done.present, *done.new], in_detail=verbose)
        if present := [host.name for host in done.present]:
            lines.insert(0, note_line(f"already in the inventory: {listed(present, most=8)}"))
        lines = [*changed, *[""] * bool(changed), *table, *lines, *_ending(revised, path, ssh_config)]
    show(lines)


def revised_record(revised: Revised, caveats: Sequence[Caveat]) -> dict[str, Any]:
    return {
        "inventory": str(revised.after.path),
        "changes": [change._asdict() for change in _changes(revised)],
        "changed_hosts": _changed_hosts(revised),
        "warnings": [caveat._asdict() for caveat in caveats],
    }


def added_record(done: Added) -> dict[str, Any]:
    return {
        **revised_record(done.revised, done.caveats),
        "hosts": [{"name": host.name, "label": host.label, "color": host.color.name} for host in done.new],
        "already_there": [host.name for host in done.present],
    }


def _warnings(revised: Revised, caveats: Sequence[Caveat], path: Path | None) -> Iterator[str]:
    for caveat in caveats:
        yield from warning_lines(*caveat)
    said_before = mistaken_for_marks(revised.before.coloring)
    hosts = [host for host in revised.after.hosts if host.label not in said_before]
    yield from mark_warnings(revised.after, hosts, path)


def _ending(revised: Revised, path: Path | None, ssh_config: Path | None) -> list[str]:
    if revised.new_text == revised.old_text:
        return [inert(f"nothing to change in {revised.after.path}")]
    done, changed = [], _changed_hosts(revised)
    if new := sum(host.name not in revised.before.layers for host in revised.after.hosts):
        done.append(f"added {counted(new, 'host')} to {revised.after.path}")
    if changed or not new:
        done.append(f"changed {listed(changed, most=8) or 'no host'} in {revised.after.path}")
    then = [f"next: {command_line(['deploy'], path, ssh_config)}"] if new or changed else []
    return [inert(line) for line in (*done, *then)]


def _changed_hosts(revised: Revised) -> list[str]:
    """Those that were there before, and now have another value."""

    def comparable(host: Host) -> tuple[Host, str | None]:
        # A colour that fleet picks is free to move until a deploy locks it.
        is_free = host.has_distinct_color and host.label not in revised.before.coloring.locked
        home = host.shared_home.name if host.shared_home else None
        return replace(host, shared_home=None, color=NONE if is_free else host.color), home

    before = {host.name: comparable(host) for host in revised.before.hosts}
    return [
        each.name
        for each in revised.after.hosts
        if each.name in before and before[each.name] != comparable(each)
    ]


def _changes(revised: Revised) -> Iterator[_Change]:
    old, new = _lines_by_table(revised.old_text), _lines_by_table(revised.new_text)
    for table in [*(each for each in old if each not in new), *new]:
        if (before := old.get(table, [])) != (after := new.get(table, [])):
            lines = list(unified_diff(before, after, n=0))[2:]  # without the names of the files
            went, came = ([each[1:] for each in lines if each[0] == sign] for sign in "-+")
            yield _Change(table, went, came)


def _lines_by_table(text: str) -> dict[str, list[str]]:
    """By the header's line, which is also the first of them."""
    return {
        text[start:keys_start].strip(): text[start:end].strip().splitlines()
        for start, keys_start, end in table_spans(text)
    }


def _lines(change: _Change) -> Iterator[str]:
    if change.table and change.table not in (*change.before, *change.after):
        yield f"  {inert(change.table)}"
    yield from (paint(inert(f"- {line}"), "31") for line in change.before)
    yield from (paint(inert(f"+ {line}"), "32") for line in change.after)
