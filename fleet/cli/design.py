"""The `design` command."""

import os
import sys
from contextlib import suppress
from pathlib import Path

import click

from fleet.cli.options import inventory_option
from fleet.report.text import show


@click.command()
@inventory_option
@click.option("--port", type=click.IntRange(0, 65535), metavar="N", help="Use this port; 0 picks one.")
@click.option("--no-open", is_flag=True, help="Print the address without opening a browser.")
def design(inventory_path: Path | None, port: int | None, no_open: bool) -> None:
    """Design the status lines in your browser.

    The page shows each host's line as you change it, and saves to the inventory. Only this machine can open
    it, at the address that is printed first. Hosts change only at the next `fleet deploy`.
    """
    import webbrowser
    from threading import Thread

    from fleet.designer.server import listening

    with suppress(KeyboardInterrupt), listening(inventory_path, port) as designer:
        show([designer.address])
        show(
            ["Open this address to design; anyone who has it can edit the inventory. Ctrl-C stops."],
            sys.stderr,
        )
        if not no_open and _has_a_browser():
            # Some browsers return only when they are closed.
            Thread(target=webbrowser.open, args=[designer.address], daemon=True).start()
        designer.server.serve_forever()


def _has_a_browser() -> bool:
    """With no display, webbrowser would start a text browser, which cannot run the page."""
    return sys.platform == "darwin" or any(map(os.environ.get, ("BROWSER", "DISPLAY", "WAYLAND_DISPLAY")))
