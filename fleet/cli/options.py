"""The arguments and options that commands share."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click
from click.shell_completion import CompletionItem

from fleet.catalogue.agents import AGENTS
from fleet.errors import InputError

if TYPE_CHECKING:
    from fleet.inventory.model import Inventory

F = TypeVar("F", bound=Callable[..., Any])

# Whoever reads the file reports what is wrong with it, so click checks nothing.
FILE = click.Path(path_type=Path, readable=False)


def inventory_to_complete(context: click.Context) -> "Inventory | None":
    from fleet.inventory.load import load  # not at the top: --help has no use for pydantic

    # The shell hands over the word as typed, with its ~.
    path = context.params.get("inventory_path")
    try:
        return load(path and path.expanduser())
    except (InputError, RuntimeError):
        return None


def complete_names(context: click.Context, parameter: click.Parameter, start: str) -> list[CompletionItem]:
    if not (inventory := inventory_to_complete(context)):
        return []
    groups, hosts = dict.fromkeys(inventory.groups, "group"), {host.name: "host" for host in inventory.hosts}
    machines = {host.listed_name: "all its accounts" for host in inventory.hosts}
    offers = {"groups": groups, "host_name": hosts}.get(parameter.name or "", groups | machines | hosts)
    return [CompletionItem(name, help=what) for name, what in offers.items() if name.startswith(start)]


inventory_option = click.option(
    "-i",
    "--inventory",
    "inventory_path",
    type=FILE,
    metavar="FILE",
    envvar="FLEET_INVENTORY",
    show_envvar=True,
    help="Use this list of hosts, in place of ./inventory.toml or ~/.config/fleet/inventory.toml.",
)
ssh_config_option = click.option(
    "--ssh-config",
    type=FILE,
    metavar="FILE",
    envvar="FLEET_SSH_CONFIG",
    show_envvar=True,
    help="Use this SSH configuration, as ssh -F does.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
host_argument = partial(click.argument, "host_name", metavar="HOST", shell_complete=complete_names)
agent_option = partial(click.option, "--agent", "agent_name", type=click.Choice(AGENTS, case_sensitive=False))


def targets_argument(command: F) -> F:
    command = click.option(
        "--exclude",
        multiple=True,
        metavar="TARGET",
        shell_complete=complete_names,
        help="Leave out this host, group or pattern. May be repeated.",
    )(command)
    return click.argument("targets", nargs=-1, metavar="[TARGET]...", shell_complete=complete_names)(command)


def output_options(command: F) -> F:
    command = click.option("-q", "--quiet", is_flag=True, help="Print problems only.")(command)
    command = click.option("-v", "--verbose", is_flag=True, help="Print more detail.")(command)
    return json_option(command)
