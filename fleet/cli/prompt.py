"""The `prompt` command."""

from dataclasses import replace
from pathlib import Path

import click

from fleet.catalogue.agents import AGENTS, CLAUDE
from fleet.cli.options import agent_option, host_argument, inventory_option, json_option
from fleet.report.text import inert, show, show_json, without_colors


@click.command()
@host_argument(metavar="[HOST]", required=False)
@click.option("--layout", metavar="NAME", help="Describe this layout in place of the host's own.")
@agent_option(help="Write for this client. Without it, fleet takes the first of the host's agents.")
@inventory_option
@json_option
def prompt(
    host_name: str | None,
    layout: str | None,
    agent_name: str | None,
    inventory_path: Path | None,
    as_json: bool,
) -> None:
    """Describe a status line in English, for Claude Code to build.

    Paste the text after /statusline in Claude Code. Without HOST, it describes the layout that --layout
    names, or else the standard one.
    """
    # Not at the top: --help has no use for pydantic.
    from fleet.inventory.load import load, load_or_bundled
    from fleet.inventory.reading.values import choice
    from fleet.inventory.select import select_one
    from fleet.preview.empty_payload import rows_for_empty_payload
    from fleet.preview.scenes import standard_look
    from fleet.preview.stage import open_stage
    from fleet.report.prompt import request_for

    inventory = load_or_bundled(inventory_path) if host_name is None else load(inventory_path)
    host = None if host_name is None else select_one(inventory, host_name)
    look = host.look if host else standard_look(inventory)
    if layout is not None:
        chosen = inventory.layouts[choice(layout, "layout", inventory.layouts)]
        look = replace(look, layout=chosen, wraps=False)
    agent = AGENTS[agent_name] if agent_name else host.agents[0].agent if host else CLAUDE
    with open_stage(["bash"]) as stage:  # an empty payload reads the same without jq
        rows = rows_for_empty_payload(stage, look, host, agent)
    request = request_for(look, host, agent, list(map(without_colors, rows)))
    if as_json:
        about = {"host": host and host.name, "layout": look.layout.name, "agent": agent.name}
        show_json("prompt", about | {"prompt": request})
    else:
        show(map(inert, request.removesuffix("\n").split("\n")))
