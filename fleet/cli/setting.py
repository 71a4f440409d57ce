"""The `set` command."""

from pathlib import Path

import click

from fleet.cli.options import inventory_option, inventory_to_complete, output_options, ssh_config_option
from fleet.errors import InputError, Mistake
from fleet.report.text import show_json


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
@click.option("--defaults", is_flag=True, help="Change [defaults], in place of a TARGET.")
@click.option(
    "--unset",
    multiple=True,
    metavar="KEY",
    shell_complete=_complete_keys,
    help="Delete a key. May be repeated.",
)
@click.option("--project", metavar="PATH", help="Change the look of this directory on the host. Quote a ~.")
@ssh_config_option
@inventory_option
@output_options
def set_(
    words: tuple[str, ...],
    defaults: bool,
    unset: tuple[str, ...],
    project: str | None,
    ssh_config: Path | None,
    inventory_path: Path | None,
    as_json: bool,
    verbose: bool,
    quiet: bool,
) -> None:
    """Change a host or a group in the inventory.

    TARGET is a host, a group or a glob. KEY+=VALUE and KEY-=VALUE change a list. It connects to nothing.

    \b
      fleet set web-01 badge=EU layout=ops
      fleet set prod 'confirm+=Bash(*deploy*)'
      fleet set web-01 --unset badge
    """
    from fleet.inventory.writing.setting import set_keys
    from fleet.report.revisions import revised_record, show_set

    targets, assignments = (
        [each for each in words if "=" not in each],
        [each for each in words if "=" in each],
    )
    if not (assignments or unset):
        raise InputError(
            Mistake("", "name what to change", "write KEY=VALUE, without spaces, or --unset KEY")
        )
    if bool(targets) == defaults:
        hint = "as in `fleet set web-01 layout=ops`, or `fleet set --defaults layout=ops`"
        raise InputError(Mistake("", "give either a host or group, or --defaults", hint))
    revised, caveats = set_keys(inventory_path, targets, assignments, unset, project)
    if as_json:
        show_json("set", revised_record(revised, caveats))
    else:
        show_set(revised, caveats, inventory_path, ssh_config, quiet=quiet)
