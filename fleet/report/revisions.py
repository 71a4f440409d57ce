"""What `add` and `set` changed in the inventory."""

from collections.abc import Iterator
from dataclasses import replace
from difflib import unified_diff
from pathlib import Path
from typing import Any, NamedTuple

from fleet.catalogue.colors import NONE
from fleet.hints import command_line
from fleet.inventory.coloring.clashes import mistaken_for_marks
from fleet.inventory.model import Host
from fleet.inventory.toml_text import table_spans
from fleet.inventory.wording import counted, header, listed
from fleet.inventory.writing.revision import Revised
from fleet.report.clashes import color_warnings, mark_warnings
from fleet.report.hosts import listing
from fleet.report.text import inert, note_line, paint, show, show_json, warning_lines


class _Change(NamedTuple):
    """The lines of one table that went, and those that came. They include the header if the table did."""

    table: str
    before: list[str]
    after: list[str]


def show_revised(
    command: str,
    revised: Revised,
    path: Path | None,
    *,
    ssh_config: Path | None,
    as_json: bool,
    verbose: bool,
    quiet: bool,
) -> None:
    """`path` and `ssh_config` are as the user named them."""
    if as_json:
        show_json(command, _record(revised))
        return
    inventory, lines = revised.after, list(_warnings(revised, path))
    if not quiet:
        # The listing stands for the tables of the new hosts.
        unsaid = {header(*inventory.layers[host.name][-1].keys) for host in revised.new}
        changed = [line for each in _changes(revised) if each.table not in unsaid for line in _lines(each)]
        table = listing(inventory, revised.named, in_detail=verbose) if revised.named else []
        if present := [host.name for host in revised.present]:
            table.append(note_line(f"already in the inventory: {listed(present, most=8)}"))
        ending = map(inert, _ending(revised, command_line(["deploy"], path, ssh_config)))
        lines = [*changed, *[""] * bool(changed), *table, *lines, *ending]
    show(lines)


def _record(revised: Revised) -> dict[str, Any]:
    new = [{"name": host.name, "label": host.label, "color": host.color.name} for host in revised.new]
    return {
        "inventory": str(revised.after.path),
        "changes": [change._asdict() for change in _changes(revised)],
        "changed_hosts": _changed_hosts(revised),
        "warnings": [caveat._asdict() for caveat in revised.caveats],
        **({"hosts": new, "already_there": [host.name for host in revised.present]} if revised.named else {}),
    }


def _warnings(revised: Revised, path: Path | None) -> Iterator[str]:
    for caveat in revised.caveats:
        yield from warning_lines(*caveat)
    said_before = mistaken_for_marks(revised.before.coloring)
    hosts = [host for host in revised.after.hosts if host.label not in said_before]
    yield from mark_warnings(revised.after, hosts, path)
    yield from color_warnings(revised.after, revised.new, path)


def _ending(revised: Revised, deploy: str) -> Iterator[str]:
    before, after = revised.before, revised.after
    if groups := [name for name in after.groups if name not in before.groups]:
        yield f"made {counted(len(groups), 'new group')}: {listed(groups)}"
    if new := sum(host.name not in before.layers for host in after.hosts):
        yield f"added {counted(new, 'host')} to {after.path}"
    if changed := _changed_hosts(revised):
        yield f"changed {listed(changed, most=8)} in {after.path}"
    if new or changed:
        yield f"next: {deploy}"
    elif revised.new_text == revised.old_text:
        yield f"nothing to change in {after.path}"
    else:
        yield f"saved {after.path}"


def _changed_hosts(revised: Revised) -> list[str]:
    """Those that were there before, and now have another value."""

    def comparable(host: Host) -> tuple[Host, str | None]:
        # A colour that fleet picks is free to move until a deploy locks it.
        is_free = host.has_distinct_color and host.label not in revised.before.coloring.locked
        home = host.shared_home.name if host.shared_home else None
        return replace(host, shared_home=None, color=NONE if is_free else host.color), home

    before = {host.name: comparable(host) for host in revised.before.hosts}
    staying = (host for host in revised.after.hosts if host.name in before)
    return [host.name for host in staying if comparable(host) != before[host.name]]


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
