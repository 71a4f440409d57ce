"""The `prompt` command."""

from dataclasses import replace
from pathlib import Path

import click

from fleet.cli.options import inventory_option, json_option, optional_host_argument
from fleet.errors import InputError, Mistake
from fleet.report.text import inert, show, show_json


@click.command()
@optional_host_argument
@click.option("--layout", metavar="NAME", help="Describe this layout, if not the host's own.")
@inventory_option
@json_option
def prompt(host_name: str | None, layout: str | None, inventory_path: Path | None, as_json: bool) -> None:
    """Describe a line in English, to paste after /statusline.

    Without HOST it describes --layout, or the standard layout. A preset needs no inventory.
    """
    # Not at the top: --help has no use for pydantic.
    from fleet.inventory.load import load, load_or_bundled
    from fleet.inventory.model import Look
    from fleet.inventory.select import select_one
    from fleet.inventory.values import choice
    from fleet.inventory.wording import Refusal
    from fleet.prompt import request_for

    inventory = load_or_bundled(inventory_path) if host_name is None else load(inventory_path)
    host = None if host_name is None else select_one(inventory, host_name)
    look = host.look if host else Look(inventory.layouts["standard"], inventory.themes["default"])
    if layout is not None:
        try:
            look = replace(
                look, layout=inventory.layouts[choice(layout, "layout", inventory.layouts)], wraps=False
            )
        except Refusal as refusal:
            raise InputError(Mistake("--layout", refusal.message, refusal.hint)) from None
    request = request_for(look, host)
    if as_json:
        show_json("prompt", {"host": host and host.name, "layout": look.layout.name, "prompt": request})
    else:
        show(map(inert, request.removesuffix("\n").split("\n")))
