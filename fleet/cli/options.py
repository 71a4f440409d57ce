"""The arguments and options that commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click
from click.shell_completion import CompletionItem

from fleet.errors import InputError

if TYPE_CHECKING:
    from fleet.inventory.model import Inventory

F = TypeVar("F", bound=Callable[..., Any])

# Whoever reads the file reports what is wrong with it, so click checks nothing.
FILE = click.Path(path_type=Path, readable=False)


def inventory_option(command: F) -> F:
    return click.option(
        "-i",
        "--inventory",
        "inventory_path",
        type=FILE,
        metavar="FILE",
        envvar="FLEET_INVENTORY",
        show_envvar=True,
        help="The inventory, if not ./inventory.toml or ~/.config/fleet/inventory.toml.",
    )(command)


def targets_argument(command: F) -> F:
    command = click.option(
        "--exclude",
        multiple=True,
        metavar="TARGET",
        shell_complete=_complete,
        help="Leave out a host, group or glob. May be repeated.",
    )(command)
    return click.argument("targets", nargs=-1, metavar="[TARGET]...", shell_complete=_complete)(command)


def host_argument(command: F) -> F:
    return click.argument("host_name", metavar="HOST", shell_complete=_complete)(command)


def optional_host_argument(command: F) -> F:
    return click.argument("host_name", metavar="[HOST]", required=False, shell_complete=_complete)(command)


def json_option(command: F) -> F:
    return click.option("--json", "as_json", is_flag=True, help="Print one JSON document.")(command)


def output_options(command: F) -> F:
    command = click.option("-q", "--quiet", is_flag=True, help="Print problems only.")(command)
    command = click.option("-v", "--verbose", is_flag=True, help="Print more detail.")(command)
    return json_option(command)


def ssh_config_option(command: F) -> F:
    return click.option(
        "--ssh-config",
        type=FILE,
        metavar="FILE",
        envvar="FLEET_SSH_CONFIG",
        show_envvar=True,
        help="The SSH configuration, as for ssh -F.",
    )(command)


def complete_groups(
    context: click.Context, parameter: click.Parameter, incomplete: str
) -> list[CompletionItem]:
    return [each for each in _complete(context, parameter, incomplete) if each.help == "group"]


def inventory_to_complete(context: click.Context) -> "Inventory | None":
    from fleet.inventory.load import load  # not at the top: --help has no use for pydantic

    # The shell hands over the word as typed, with its ~.
    path = context.params.get("inventory_path")
    try:
        return load(path and path.expanduser())
    except (InputError, RuntimeError):
        return None


def _complete(context: click.Context, parameter: click.Parameter, incomplete: str) -> list[CompletionItem]:
    if not (inventory := inventory_to_complete(context)):
        return []
    offers = {host.name: "host" for host in inventory.hosts}
    if parameter.name != "host_name":
        with_accounts = {host.listed_name: "all its accounts" for host in inventory.hosts}
        offers = dict.fromkeys(inventory.groups, "group") | with_accounts | offers
    return [CompletionItem(name, help=what) for name, what in offers.items() if name.startswith(incomplete)]
