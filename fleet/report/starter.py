"""What `fleet init` wrote."""

from collections.abc import Sequence
from pathlib import Path

from fleet.importers.starter import Found
from fleet.inventory.wording import counted, listed
from fleet.report.text import inert, note_line, show, show_json


def show_started(
    path: Path, found: Found, then: Sequence[str], *, as_json: bool, verbose: bool, quiet: bool
) -> None:
    names, source, notes = list(found.hosts), str(found.source), found.notes
    if as_json:
        show_json("init", {"inventory": str(path), "source": source, "hosts": names, "notes": notes})
    if as_json or quiet:
        return
    lines = [note_line(note) for note in notes]
    written = inert(f"wrote {path} with {counted(len(names), 'host')} from {source}")
    commands = inert(" and ".join(f"`{command}`" for command in then))
    if names:
        lines.append(f"{written}: {listed(names, most=None if verbose else 8)}")
        lines.append(f"next: delete the hosts that run no agent, then {commands}")
    else:
        lines += [written, f"next: add hosts with `fleet add HOST...`, then {commands}"]
    show(lines)
