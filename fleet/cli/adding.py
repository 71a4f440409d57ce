"""The `add` command."""

from pathlib import Path

import click
from click.shell_completion import CompletionItem

from fleet.cli.options import complete_groups, inventory_option, output_options, ssh_config_option
from fleet.errors import InputError, Mistake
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
@click.argument("spellings", nargs=-1, metavar="[HOST]...", shell_complete=_complete_ssh_names)
@click.option(
    "--prod",
    is_flag=True,
    help="Put them in the group prod: a red badge and frame, and a question before each migration.",
)
@click.option("--local", is_flag=True, help="Add this machine.")
@click.option(
    "--group",
    "groups",
    multiple=True,
    metavar="NAME",
    shell_complete=complete_groups,
    help="Put them in this group, which is made if it is new. May be repeated.",
)
@click.option(
    "--badge", metavar="TEXT", help="A loud word after their names. With a new group, it goes on the group."
)
@ssh_config_option
@inventory_option
@output_options
def add(
    spellings: tuple[str, ...],
    prod: bool,
    local: bool,
    groups: tuple[str, ...],
    badge: str | None,
    ssh_config: Path | None,
    inventory_path: Path | None,
    as_json: bool,
    verbose: bool,
    quiet: bool,
) -> None:
    """Add hosts to the inventory, or start one with them.

    A HOST is a name that ssh knows, or [user@]address[:port]. A host that is there gets the options too. It
    connects to nothing. Without an inventory, it writes ~/.config/fleet/inventory.toml.
    """
    from fleet.importers.adding import add_hosts
    from fleet.report.revisions import added_record, show_added

    if not (spellings or local):
        raise InputError(
            Mistake("", "name the hosts to add", "as in `fleet add web-01`, or `fleet add --local`")
        )
    done = add_hosts(inventory_path, spellings, groups, badge, prod=prod, local=local)
    if as_json:
        show_json("add", added_record(done))
    else:
        show_added(done, inventory_path, ssh_config, verbose=verbose, quiet=quiet)
