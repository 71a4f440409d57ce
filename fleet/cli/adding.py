"""The `add` command."""

from pathlib import Path
from typing import Any

import click

from fleet.cli.options import complete_names, inventory_option, output_options, ssh_config_option
from fleet.errors import InputError, Mistake


def _complete_ssh_names(context: click.Context, _: click.Parameter, incomplete: str) -> list[str]:
    from fleet.importers.from_ssh import from_ssh_config

    path = context.params.get("ssh_config")
    try:
        names = from_ssh_config(path and path.expanduser()).hosts
    except (InputError, RuntimeError):
        return []
    return [name for name in names if name.startswith(incomplete)]


@click.command()
@click.argument("spellings", nargs=-1, metavar="[HOST]...", shell_complete=_complete_ssh_names)
@click.option(
    "--prod",
    is_flag=True,
    help="Mark the hosts as production: a red PROD, a red frame, and a question before each migration.",
)
@click.option("--local", is_flag=True, help="Add this machine, named HOST or else by its hostname.")
@click.option(
    "--group",
    "groups",
    multiple=True,
    metavar="NAME",
    shell_complete=complete_names,
    help="Put the hosts in this group, which is made if it is new. May be repeated.",
)
@click.option("--badge", metavar="TEXT", help="Show this word, such as STAGING, after the host's name.")
@ssh_config_option
@inventory_option
@output_options
def add(
    spellings: tuple[str, ...],
    prod: bool,
    local: bool,
    groups: tuple[str, ...],
    badge: str | None,
    inventory_path: Path | None,
    **report: Any,
) -> None:
    """Add hosts to the inventory, the file that lists them.

    A HOST is a name that ssh knows, or [user@]address[:port]. If it is already in the inventory, --prod,
    --group and --badge still apply to it. With no inventory, fleet starts ~/.config/fleet/inventory.toml.
    A badge that comes with a new group is set on that group. Hosts change only at the next `fleet deploy`.
    """
    from fleet.importers.adding import add_hosts
    from fleet.report.revisions import show_revised

    if not (spellings or local):
        hint = "as in `fleet add web-01`, or `fleet add --local`"
        raise InputError(Mistake("", "name the hosts to add", hint))
    revised = add_hosts(inventory_path, spellings, groups, badge, prod=prod, local=local)
    show_revised("add", revised, inventory_path, **report)
