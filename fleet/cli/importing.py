"""The `import` commands. Each imports what it needs when it runs, to keep --help quick."""

import sys
from collections.abc import Callable, Collection, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from fleet.cli.options import FILE, F, inventory_option, json_option
from fleet.errors import InputError, Mistake
from fleet.hints import command_line
from fleet.report.text import inert, note_line, show, show_json

if TYPE_CHECKING:
    from fleet.importers.imported import Imported


@click.group("import")
def import_() -> None:
    """Turn a shell prompt or ccstatusline's settings into a layout.

    It prints a layout for the inventory, and says what it had to leave out. It runs nothing that it reads.
    """


def _options(default_name: str) -> Callable[[F], F]:
    def decorate(command: F) -> F:
        command = inventory_option(json_option(command))
        command = click.option("--write", is_flag=True, help="Add the layout to the inventory.")(command)
        command = click.option(
            "--name",
            default=default_name,
            metavar="NAME",
            show_default=True,
            help="Give the layout this name.",
        )(command)
        return click.argument("path", type=FILE, metavar="[FILE]", required=False)(command)

    return decorate


@import_.command()
@click.option("--text", metavar="PROMPT", help='Translate this prompt, as in --text "$PS1".')
@_options("ps1")
def ps1(
    path: Path | None, text: str | None, name: str, write: bool, inventory_path: Path | None, as_json: bool
) -> None:
    """Translate a bash or zsh prompt.

    It reads FILE, or standard input for -. Without FILE, it reads the first of ~/.zshrc, ~/.bashrc,
    ~/.bash_profile and ~/.profile that sets a prompt.
    """
    from fleet.importers.ps1 import find_startup_file, from_ps1

    notes: list[str] = []
    if text is None:
        if path is None:
            path, notes = find_startup_file()
        source, content = _read(path)
    elif path is None:
        source, content = "--text", text
    else:
        raise InputError(Mistake("--text", "cannot be given with a FILE", "give one of the two"))
    translate = partial(from_ps1, content, name, source=source, is_prompt=text is not None)
    _deliver(translate, source, inventory_path, notes, write=write, as_json=as_json)


@import_.command()
@_options("ccstatusline")
def ccstatusline(
    path: Path | None, name: str, write: bool, inventory_path: Path | None, as_json: bool
) -> None:
    """Translate the settings of ccstatusline.

    It reads FILE, or standard input for -. Without FILE, it reads ~/.config/ccstatusline/settings.json.
    """
    from fleet.importers.ccstatusline import SETTINGS_FILE, from_ccstatusline
    from fleet.local_files import in_home

    if path is None and not in_home(SETTINGS_FILE).exists():
        hint = "name a copy of that file: fleet import ccstatusline FILE"
        raise InputError(Mistake("", f"ccstatusline has no settings at {SETTINGS_FILE}", hint))
    source, content = _read(path or in_home(SETTINGS_FILE))
    translate = partial(from_ccstatusline, content, name, source=source)
    _deliver(translate, source, inventory_path, write=write, as_json=as_json)


def _read(path: Path) -> tuple[str, str]:
    """The name for messages, and the text."""
    from fleet.local_files import read_stdin, read_text

    return ("stdin", read_stdin()) if str(path) == "-" else (str(path), read_text(path))


def _deliver(
    translate: Callable[[Collection[str]], "Imported"],
    source: str,
    inventory_path: Path | None,
    first_notes: Sequence[str] = (),
    *,
    write: bool,
    as_json: bool,
) -> None:
    from fleet.importers.imported import add_to_inventory, own_segments

    if write:
        written, layout = add_to_inventory(inventory_path, translate)
    else:
        written, layout = None, translate(own_segments(inventory_path))
    notes = [*first_notes, *layout.notes]
    if as_json:
        body = {"source": source, "layout": layout.name, "toml": layout.toml, "notes": notes}
        show_json("import", {**body, "inventory": written and str(written)})
        return
    lines = [note_line(note) for note in notes]
    if written:
        preview = command_line(["preview", "--layout", layout.name], inventory_path)
        use = command_line(["set", "--defaults", f"layout={layout.name}"], inventory_path)
        lines.append(inert(f"added [layouts.{layout.name}] from {source} to {written}"))
        lines.append(inert(f"next: `{preview}` shows it, and `{use}` gives it to your hosts"))
    else:
        # Start with a comment, so that `>>` is safe even if the inventory's last line has no newline.
        click.echo(f"# From {inert(source)}\n{layout.toml}".encode(), nl=False)
    show(lines, sys.stderr)
