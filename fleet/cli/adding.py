"""The `add` command."""

from pathlib import Path

import click
from click.shell_completion import CompletionItem

from fleet.cli.options import complete_groups, inventory_option, output_options, ssh_config_option
from fleet.errors import InputError
from fleet.hints import command_line
from fleet.report.text import show_json


def _complete_ssh_names(context: click.Context, _: click.Parameter, incomplete: str) -> list[CompletionItem]:
    from fleet.importers.from_ssh import from_ssh_config

    path = context.params.get("ssh_config")
    try:
        names = from_ssh_config(path and path.expanduser()).hosts
    except (InputError, RuntimeError):
        return []
    return [CompletionItem(name) for name in names if name.startswith(incomplete)]


@click.command()
@click.argument("spellings", nargs=-1, required=True, metavar="HOST...", shell_complete=_complete_ssh_names)
@click.option(
    "--group",
    "groups",
    multiple=True,
    metavar="NAME",
    shell_complete=complete_groups,
    help="Put them in this group, which is made if it is new. May be repeated.",
)
@click.option("--badge", metavar="TEXT", help="A loud word after their names, such as PROD.")
@ssh_config_option
@inventory_option
@output_options
def add(
    spellings: tuple[str, ...],
    groups: tuple[str, ...],
    badge: str | None,
    ssh_config: Path | None,
    inventory_path: Path | None,
    as_json: bool,
    verbose: bool,
    quiet: bool,
) -> None:
    """Add hosts to the inventory, or start one with them.

    A HOST is a name that ssh knows, or [user@]address[:port]. It connects to nothing, and leaves a host that
    is there as it is. Without an inventory, it writes ~/.config/fleet/inventory.toml.
    """
    from fleet.importers.adding import add_hosts
    from fleet.report.hosts import show_added

    done = add_hosts(inventory_path, spellings, groups, badge)
    if as_json:
        added = [{"name": host.name, "label": host.label, "color": host.color.name} for host in done.new]
        present = [host.name for host in done.present]
        show_json("add", {"inventory": str(done.inventory.path), "hosts": added, "already_there": present})
    else:
        then = command_line(["deploy"], inventory_path, ssh_config)
        show_added(
            done.inventory,
            done.new,
            done.present,
            then,
            groups=groups,
            badge=badge,
            verbose=verbose,
            quiet=quiet,
        )
