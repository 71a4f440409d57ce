"""The commands that edit the inventory: `add` and `set`."""

from pathlib import Path
from typing import Any

import click

from fleet.cli.options import (
    complete_names,
    inventory_option,
    inventory_to_complete,
    output_options,
    ssh_config_option,
)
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


def _complete_keys(_: click.Context, __: click.Parameter, incomplete: str) -> list[str]:
    from fleet.inventory.writing.assignments import forms_by_key

    return [key for key in forms_by_key() if key.startswith(incomplete)]


def _complete_words(context: click.Context, parameter: click.Parameter, incomplete: str) -> list[str]:
    from fleet.inventory.writing.assignments import forms_by_key, known_values

    if not (inventory := inventory_to_complete(context)):
        return []
    # Bash ends a word at =, so the key may be an earlier word.
    words = [word.rstrip("+-") for word in context.params.get("words") or () if word != "="]
    key, equals, _ = incomplete.partition("=")
    prefix, key = (key + equals, key.rstrip("+-")) if equals else ("", "".join(words[-1:]))
    if not equals and key not in forms_by_key() and (words or context.params.get("defaults")):
        return _complete_keys(context, parameter, incomplete)
    targets = (*inventory.groups, *dict.fromkeys(host.listed_name for host in inventory.hosts))
    defined = {"layout": inventory.layouts, "theme": inventory.themes, "groups": inventory.groups}
    offers = targets if key in ("", "reaches") else defined.get(key) or known_values(key)
    return [prefix + each for each in offers if each and (prefix + each).startswith(incomplete)]


@click.command("set")
@click.argument("words", nargs=-1, metavar="TARGET KEY=VALUE...", shell_complete=_complete_words)
@click.option("--defaults", is_flag=True, help="Change what all hosts inherit. Give no TARGET with this.")
@click.option(
    "--unset",
    multiple=True,
    metavar="KEY",
    shell_complete=_complete_keys,
    help="Delete this key, so that the inherited value counts again. May be repeated.",
)
@click.option("--project", metavar="PATH", help="Change the line only in this directory of the host.")
@ssh_config_option
@inventory_option
@output_options
def set_(
    words: tuple[str, ...],
    defaults: bool,
    unset: tuple[str, ...],
    project: str | None,
    inventory_path: Path | None,
    **report: Any,
) -> None:
    """Change the settings of a host or a group in the inventory.

    TARGET is a host, a group or a pattern such as 'web-*'. Common keys are badge, color, label, layout,
    theme, confirm, address and user; `fleet hosts HOST` lists all, with their values. KEY=VALUE replaces a
    value, KEY+=VALUE adds to a list, and KEY-=VALUE takes from it. Hosts change only at the next deploy.

    \b
      fleet set web-01 badge=EU layout=ops
      fleet set prod 'confirm+=Bash(*deploy*)'
      fleet set web-01 --project '~/api' badge=DEV   # quote the ~
    """
    from fleet.inventory.writing.setting import set_keys
    from fleet.report.revisions import show_revised

    targets = [each for each in words if "=" not in each]
    assignments = [each for each in words if "=" in each]
    if not (assignments or unset):
        raise InputError(Mistake("", "name what to change", "write KEY=VALUE, or --unset KEY"))
    if bool(targets) == defaults:
        hint = "as in `fleet set web-01 layout=ops`, or `fleet set --defaults layout=ops`"
        raise InputError(Mistake("", "give either a host or group, or --defaults", hint))
    revised = set_keys(inventory_path, targets, assignments, unset, project)
    show_revised("set", revised, inventory_path, **report)
