"""The `export` command."""

import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from fleet.cli.options import FILE, inventory_option, output_options, targets_argument
from fleet.errors import InputError
from fleet.inventory.wording import listed
from fleet.report.text import WARNING, inert, note_line, show, show_json

if TYPE_CHECKING:
    from fleet.inventory.model import Host

_MOST_NAMES = 20


@click.command()
@targets_argument
@click.option("--to", "folder", type=FILE, required=True, metavar="DIR", help="Write into this folder.")
@click.option("--as", "group", metavar="GROUP", help="Give unlisted machines the look of this group.")
@inventory_option
@output_options
def export(
    targets: tuple[str, ...],
    exclude: tuple[str, ...],
    folder: Path,
    group: str | None,
    inventory_path: Path | None,
    as_json: bool,
    verbose: bool,
    quiet: bool,
) -> None:
    """Write one script for many machines, for an image or your dotfiles.

    The script recognises each TARGET by its hostname, and shows its label, badge and colour. Any other
    machine shows its own hostname. This connects to no host, and also works without an inventory.
    """
    from fleet.inventory.load import load, load_or_bundled
    from fleet.inventory.select import select
    from fleet.rendering.export import export as write_files

    inventory = (load if targets or exclude or group else load_or_bundled)(inventory_path)
    hosts = select(inventory, targets, exclude) if inventory.hosts or targets or exclude else ()
    done = write_files(inventory, hosts, folder, group)
    _lock_colors(hosts)
    show([f"{WARNING} {inert(each)}" for each in done.warnings], sys.stderr)
    files = [str(path) for path in done.files]
    if as_json:
        notes = [*done.warnings, *done.notes]
        show_json(
            "export", {"files": files, "directory": done.directory, "hosts": done.hosts, "notes": notes}
        )
    elif not quiet:
        entries = dict.fromkeys(folder / path.relative_to(folder).parts[0] for path in done.files)
        written = listed([str(each) for each in entries], most=4)
        wrote = f"wrote {written}, which belong in {done.directory} on each machine"
        show([*map(inert, [wrote, *_names_inside(hosts, verbose)]), *map(note_line, done.notes)])


def _lock_colors(hosts: Sequence["Host"]) -> None:
    from fleet.inventory.coloring.lock import lock_colors, why_not_locked

    try:
        if hosts and hosts[0].origin:
            lock_colors(hosts[0].origin, hosts)
    except InputError as error:
        warnings = (inert(f"{why_not_locked(each)}; {each.hint}") for each in error.mistakes)
        show([f"{WARNING} {each}" for each in warnings], sys.stderr)


def _names_inside(hosts: Sequence["Host"], verbose: bool) -> Iterator[str]:
    """The script may end up in a public image or repository."""
    if not hosts:
        yield "the script holds no host's name; each machine shows its own"
        return
    names = dict.fromkeys(
        host.label + (f" (hostname {host.machine_name})" if host.machine_name != host.label else "")
        for host in hosts
    )
    cut = not verbose and len(names) > _MOST_NAMES
    shown = f"{listed(names, _MOST_NAMES)} (-v lists all)" if cut else listed(names)
    yield f"the script holds the names of {shown}; any other machine shows its own"
    yield "before you publish it, leave private names out with --exclude"
