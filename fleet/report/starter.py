"""What `fleet init` wrote."""

from collections.abc import Sequence
from pathlib import Path

from fleet.inventory.wording import counted, listed
from fleet.report.text import inert, note_line, show


def show_started(
    path: Path,
    source: Path,
    names: Sequence[str],
    notes: Sequence[str],
    then: Sequence[str],
    *,
    verbose: bool,
) -> None:
    lines = [note_line(note) for note in notes]
    written = inert(f"wrote {path} with {counted(len(names), 'host')} from {source}")
    commands = inert(" and ".join(f"`{command}`" for command in then))
    if names:
        lines.append(f"{written}: {listed(names, most=None if verbose else 8)}")
        lines.append(f"next: delete the hosts that run no agent, then {commands}")
    else:
        lines += [written, f"next: add hosts with `fleet add HOST...`, then {commands}"]
    show(lines)
