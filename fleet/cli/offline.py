"""The commands that connect to nothing. Each imports what it needs when it runs, to keep --help quick."""

import sys
from pathlib import Path

import click

from fleet.catalogue.agents import AGENTS
from fleet.cli.options import (
    FILE,
    agent_option,
    host_argument,
    inventory_option,
    output_options,
    ssh_config_option,
    targets_argument,
)
from fleet.errors import InputError, Mistake
from fleet.hints import command_line
from fleet.report.text import inert, show, show_json


@click.command()
@targets_argument
@ssh_config_option
@inventory_option
@output_options
def hosts(
    targets: tuple[str, ...],
    exclude: tuple[str, ...],
    ssh_config: Path | None,
    inventory_path: Path | None,
    **output: bool,
) -> None:
    """Check the inventory and list its hosts.

    A TARGET is a host, a group or a pattern such as 'web-*'. For one host, or with -v, it lists every key
    with its value, and says where that value comes from.
    """
    from fleet.inventory.load import load
    from fleet.inventory.select import select
    from fleet.report.hosts import show_hosts

    inventory = load(inventory_path)
    show_hosts(inventory, select(inventory, targets, exclude), inventory_path, **output)


@click.command()
@host_argument()
@agent_option(help="Print the script for this client, on a host that has several.")
@inventory_option
@output_options
def render(
    host_name: str,
    agent_name: str | None,
    inventory_path: Path | None,
    as_json: bool,
    verbose: bool,
    quiet: bool,
) -> None:
    """Print the status line script that a host would get.

    With -q, it only checks that the script can be made. With -v, it also lists the segments in it.
    """
    from fleet.inventory.load import load
    from fleet.inventory.select import select_one
    from fleet.rendering.script import render as render_script
    from fleet.rendering.spec import ScriptSpec

    host = select_one(load(inventory_path), host_name)
    its_agents = [setup.agent.name for setup in host.agents]
    agent = AGENTS[agent_name or its_agents[0]]
    if agent.name not in its_agents:
        command = command_line(["set", host.listed_name, f"agents+={agent.name}"], inventory_path)
        hint = f"leave out --agent, or run {command}"
        raise InputError(Mistake("--agent", f"{host.name} has only {', '.join(its_agents)}", hint))
    script = render_script(ScriptSpec.deployed(host, agent))
    if verbose:
        segments = " ".join(segment.name for segment in host.segments)
        show([inert(f"{host.script} for {agent.title} on {host.name}: {segments}")], sys.stderr)
    if as_json:
        show_json("render", {"host": host.name, "agent": agent.name, "script": script})
    elif not quiet:
        click.echo(script.encode(), nl=False)  # the bytes that a host gets, whatever the locale here


@click.command()
@click.option(
    "--from-ansible",
    "ansible_path",
    type=FILE,
    metavar="FILE",
    help="Read the hosts from the saved output of `ansible-inventory --list`.",
)
@ssh_config_option
@inventory_option
@output_options
def init(
    ansible_path: Path | None, ssh_config: Path | None, inventory_path: Path | None, **output: bool
) -> None:
    """Write a first inventory from your SSH configuration.

    It writes each Host to ./inventory.toml, or to the file that -i names. It never overwrites a file.
    """
    from fleet.importers.from_ansible import from_ansible
    from fleet.importers.from_ssh import from_ssh_config
    from fleet.importers.starter import write_starter
    from fleet.inventory.places import LOCAL_INVENTORY
    from fleet.report.starter import show_started

    path = inventory_path or LOCAL_INVENTORY
    found = from_ansible(ansible_path) if ansible_path else from_ssh_config(ssh_config)
    write_starter(path, found)
    then = command_line(["preview"], inventory_path), command_line(["deploy"], inventory_path, ssh_config)
    show_started(path, found, then, **output)


@click.command()
@inventory_option
@output_options
def segments(inventory_path: Path | None, as_json: bool, verbose: bool, quiet: bool) -> None:
    """List the segments that a status line can show, with examples.

    Those that your inventory defines come last. With -v, it lists each segment's options. Try some with
    `fleet preview --row "host dir cost > clock"`.
    """
    from fleet.inventory.load import load_or_bundled
    from fleet.report.segments import show_segments, show_segments_json

    inventory = load_or_bundled(inventory_path)
    if as_json:
        show_segments_json(inventory)
    elif not quiet:
        show_segments(inventory, verbose=verbose)
