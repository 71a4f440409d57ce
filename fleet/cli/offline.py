"""The commands that connect to nothing. Each imports what it needs when it runs, to keep --help quick."""

import sys
from pathlib import Path

import click

from fleet.catalogue.agents import AGENTS
from fleet.cli.options import (
    FILE,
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
    as_json: bool,
    verbose: bool,
    quiet: bool,
) -> None:
    """Check the inventory and list its hosts.

    For one host, or with -v, it says where each value came from. TARGET is a host, a group or a glob.
    """
    from fleet.inventory.load import load
    from fleet.inventory.select import select
    from fleet.report.hosts import show_hosts, show_hosts_json

    inventory = load(inventory_path)
    selected = select(inventory, targets, exclude)
    if as_json:
        show_hosts_json(inventory, selected)
    else:
        show_hosts(inventory, selected, inventory_path, verbose=verbose, quiet=quiet)


@click.command()
@host_argument
@click.option(
    "--agent",
    "agent_name",
    type=click.Choice(list(AGENTS), case_sensitive=False),
    help="Whose script, if not that of the host's first agent.",
)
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
    """Print a host's script.

    With -q it only checks that the templates render; -v lists the script's segments on stderr.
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
    help="Take the hosts from the JSON of `ansible-inventory --list`.",
)
@ssh_config_option
@inventory_option
@output_options
def init(
    ansible_path: Path | None,
    ssh_config: Path | None,
    inventory_path: Path | None,
    as_json: bool,
    verbose: bool,
    quiet: bool,
) -> None:
    """Write a first inventory from your SSH configuration.

    It writes ./inventory.toml, or the file that -i names, and never overwrites.
    """
    from fleet.importers.from_ansible import from_ansible
    from fleet.importers.from_ssh import from_ssh_config
    from fleet.importers.starter import write_starter
    from fleet.inventory.places import LOCAL_INVENTORY
    from fleet.report.starter import show_started

    path = inventory_path or LOCAL_INVENTORY
    found = from_ansible(ansible_path) if ansible_path else from_ssh_config(ssh_config)
    write_starter(path, found)
    names = list(found.hosts)
    if as_json:
        body = {"inventory": str(path), "source": str(found.source), "hosts": names, "notes": found.notes}
        show_json("init", body)
    elif not quiet:
        then = command_line(["preview"], inventory_path), command_line(["deploy"], inventory_path, ssh_config)
        show_started(path, found.source, names, found.notes, then, verbose=verbose)
