"""The commands that connect to hosts."""

import getpass
import sys
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from fleet.cli.options import (
    host_argument,
    inventory_option,
    output_options,
    ssh_config_option,
    targets_argument,
)
from fleet.errors import InputError, Mistake

if TYPE_CHECKING:
    from fleet.api import Result
    from fleet.report.progress import Progress

Command = Callable[..., int]

_DAY = 86400


def _number(
    name: str, metavar: str, text: str, default: int | None = None, most: int | None = None
) -> Callable[[Command], Command]:
    kind = click.IntRange(1, most)
    return click.option(name, type=kind, metavar=metavar, help=text, default=default, show_default=True)


_CONNECTION_OPTIONS = (
    ssh_config_option,
    _number("--parallel", "N", "Work on up to N hosts at a time.", 64, most=1024),
    _number("--timeout", "S", "Give up on a host after S seconds.", 60, most=_DAY),
    click.option("--accept-new", is_flag=True, help="Trust and record the SSH keys of unknown hosts."),
    click.option("--ask-pass", is_flag=True, help="Ask once for the SSH password."),
    click.option("--ask-sudo-pass", is_flag=True, help="Ask once for the sudo password."),
)
_all_option = click.option("--all", "everywhere", is_flag=True, help="Do it on every host of the inventory.")
_dry_run_option = click.option("--dry-run", is_flag=True, help="Show what would change, and write nothing.")


def _connects(command: Command) -> Command:
    for option in reversed((inventory_option, output_options, *_CONNECTION_OPTIONS)):
        command = option(command)
    return command


@click.command()
@targets_argument
@_dry_run_option
@_number("--canary", "N", "Deploy to N hosts first, and to the rest only if none of those fails.")
@_number("--max-fail", "N", "Stop once N hosts have failed.")
@click.option("--adopt", is_flag=True, help="Accept a host that was renamed or cloned since its last deploy.")
@click.option("--force", is_flag=True, help="Deploy even if a host got a newer git commit of the inventory.")
@_connects
def deploy(dry_run: bool, **options: Any) -> int:
    """Install the status line and the permission rules on hosts.

    A TARGET is a host, a group or a pattern such as 'web-*'; without one, all hosts are deployed. On each,
    fleet installs jq if it is missing, and tests that the script prints a line even for empty or broken
    input. Only then does it add the line and the rules to settings.json. Your other settings stay.
    """
    if dry_run:
        options.update(canary=None, max_fail=None)
    return _run_and_show("diff" if dry_run else "deploy", **options)


@click.command()
@targets_argument
@_connects
def diff(**options: Any) -> int:
    """Show what a deploy would change, and why.

    It compares each host with the inventory and writes nothing. The exit code is 3 if they differ.
    """
    return _run_and_show("diff", **options)


@click.command()
@targets_argument
@click.option("--live", is_flag=True, help="Also test with Claude Code itself there. This uses no tokens.")
@click.option("--strict", is_flag=True, help="Fail on warnings too, except those in the host's accept key.")
@_connects
def verify(**options: Any) -> int:
    """Check that the status line and the permission rules work.

    It runs the installed script on each host, and looks for every known cause of a blank line, or of a rule
    that does not ask. It changes nothing.
    """
    return _run_and_show("verify", **options)


@click.command()
@targets_argument
@_all_option
@_dry_run_option
@_connects
def rollback(everywhere: bool, **options: Any) -> int:
    """Undo the last deploy that changed something.

    Each host that you name goes back to how it was before its own last deploy. With --all, a group or a
    pattern, fleet finds the latest deploy among those hosts, and undoes it only where it changed something.
    """
    _require_targets(options["targets"], everywhere)
    return _run_and_show("rollback", named=options["targets"], **options)


@click.command()
@targets_argument
@_all_option
@click.option("--forget", is_flag=True, help="Also delete the hosts from the inventory.")
@click.option("--gone", is_flag=True, help="With --forget, do not connect: the server no longer exists.")
@_dry_run_option
@_connects
def remove(everywhere: bool, **options: Any) -> int:
    """Take fleet off hosts, and put back what they had before.

    The backups that fleet made stay on each host. The host stays in the inventory, unless you add --forget.
    """
    _require_targets(options["targets"], everywhere)
    return _run_and_show("remove", **options)


@click.command()
@host_argument()
@_number("--wait", "S", "Give up after S seconds.", 60, most=_DAY)
@_connects
def capture(host_name: str, as_json: bool, verbose: bool, quiet: bool, **options: Any) -> int:
    """Print the JSON that Claude Code passes to a host's status line.

    Run this, then send a message in Claude Code on that host. `fleet preview --payload` reads the output.
    """
    from fleet.report.outcomes import show_payload, show_result

    result = _run("capture", host_name=host_name, quiet=quiet, **options)
    if as_json:
        show_result(result, as_json=True)
    else:
        show_payload(result, verbose=verbose)
    return result.exit_code


@click.command()
@host_argument()
@_connects
def pull(host_name: str, as_json: bool, verbose: bool, quiet: bool, **options: Any) -> int:
    """Copy a status line that you made on one host, to use it on others.

    It saves the script as lines/HOST.sh beside the inventory, without running it or overwriting a file. Then
    it prints the `fleet set` command that shows that line on every host, after the host's name.
    """
    from fleet.report.outcomes import show_pulled, show_result

    result = _run("pull", host_name=host_name, quiet=quiet, **options)
    if as_json or quiet or result.exit_code:
        show_result(result, as_json=as_json, verbose=verbose, quiet=quiet)
    else:
        show_pulled(result, options["inventory_path"])
    return result.exit_code


def _require_targets(targets: tuple[str, ...], everywhere: bool) -> None:
    if bool(targets) == everywhere:
        message = "give targets or --all, not both" if everywhere else "name the hosts, or give --all"
        raise click.UsageError(message, click.get_current_context())


def _run_and_show(command: str, as_json: bool, verbose: bool, quiet: bool, **options: Any) -> int:
    from fleet.report.outcomes import show_result

    result = _run(command, quiet=quiet, **options)
    show_result(result, as_json=as_json, verbose=verbose, quiet=quiet)
    return result.exit_code


def _run(
    command: str,
    *,
    inventory_path: Path | None,
    ssh_config: Path | None,
    parallel: int,
    timeout: int,
    accept_new: bool,
    ask_pass: bool,
    ask_sudo_pass: bool,
    quiet: bool,
    targets: tuple[str, ...] = (),
    exclude: tuple[str, ...] = (),
    host_name: str | None = None,
    **options: Any,
) -> "Result":
    # Imported here, so that `fleet --help` does not wait for them.
    from fleet.api import Fleet
    from fleet.report.progress import Progress

    servers = Fleet(inventory_path, ssh_config, parallel, timeout=timeout, accept_new=accept_new)
    if host_name is None:
        hosts = servers.hosts(*targets, exclude=exclude, undoing=command in ("remove", "rollback"))
    else:
        hosts = (servers.host(host_name),)
    # Asked only now, so that nobody types a password for a command that then turns out to be mistaken.
    password = _password("--ask-pass", "SSH password: ") if ask_pass else None
    sudo_password = _password("--ask-sudo-pass", "sudo password: ") if ask_sudo_pass else None
    with Progress(command, [host.name for host in hosts], wanted=not quiet) as progress:
        servers = replace(
            servers,
            password=password,
            sudo_password=sudo_password,
            on_done=progress.host_done,
            **_prompts(progress),
        )
        return servers.run(command, hosts, **options)


def _has_terminal() -> bool:
    return sys.stdin is not None and sys.stdin.isatty() and sys.stderr.isatty()


def _password(option: str, prompt: str) -> str:
    if not _has_terminal():
        raise InputError(Mistake(option, "there is no terminal to ask on", "run fleet in a terminal"))
    return getpass.getpass(prompt)


def _prompts(progress: "Progress") -> dict[str, Any]:
    from fleet.report.text import inert

    def confirm(question: str) -> bool:
        with progress.paused():
            click.echo("\n".join(map(inert, question.split("\n"))) + " [y/N] ", nl=False, err=True)
            return sys.stdin.readline().strip().lower() in ("y", "yes")

    def ask_secret(question: str) -> str:
        with progress.paused():
            return getpass.getpass(inert(question))

    return {"confirm": confirm, "ask_secret": ask_secret} if _has_terminal() else {}
