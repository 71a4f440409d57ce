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
_CONNECTION_OPTIONS = (
    ssh_config_option,
    click.option(
        "--parallel", type=click.IntRange(1, 1024), default=64, metavar="N", help="Hosts at a time (64)."
    ),
    click.option(
        "--timeout", type=click.IntRange(1, _DAY), default=60, metavar="S", help="Seconds per host (60)."
    ),
    click.option(
        "--accept-new", is_flag=True, help="Trust and record the keys of hosts that are not known yet."
    ),
    click.option("--ask-pass", is_flag=True, help="Ask once for the SSH password."),
    click.option("--ask-sudo-pass", is_flag=True, help="Ask once for the sudo password."),
)
_all_option = click.option("--all", "everywhere", is_flag=True, help="Every host of the inventory.")
_dry_run_option = click.option("--dry-run", is_flag=True, help="Show what would change, and write nothing.")


def _connects(command: Command) -> Command:
    for option in reversed((inventory_option, output_options, *_CONNECTION_OPTIONS)):
        command = option(command)
    return command


@click.command()
@targets_argument
@click.option("--dry-run", is_flag=True, help="Change nothing: the same as `fleet diff`.")
@click.option(
    "--canary", type=click.IntRange(1), metavar="N", help="N hosts first; go on only if none fails."
)
@click.option("--max-fail", type=click.IntRange(1), metavar="N", help="Stop once N hosts have failed.")
@click.option("--adopt", is_flag=True, help="Take over a host that was deployed under another name.")
@click.option("--force", is_flag=True, help="Go on where this git checkout is behind the last deploy.")
@_connects
def deploy(dry_run: bool, **options: Any) -> int:
    """Install, test and switch on the status line.

    A TARGET is a host, a group or a glob; none means all. On each host: install jq if it is missing, push
    the script, chmod it, run the degradation test on it, and merge settings.json.
    """
    if dry_run:
        options.update(canary=None, max_fail=None)
    return _run_and_show("diff" if dry_run else "deploy", **options)


@click.command()
@targets_argument
@_connects
def diff(**options: Any) -> int:
    """Show what a deploy would change, and why.

    Compares the inventory, the last deploy and the host. Writes nothing. Exits 3 if they differ.
    """
    return _run_and_show("diff", **options)


@click.command()
@targets_argument
@click.option(
    "--live", is_flag=True, help="Also boot the installed client, at no cost, and check its payload."
)
@click.option("--strict", is_flag=True, help="A warning fails the host, unless the inventory accepts it.")
@_connects
def verify(**options: Any) -> int:
    """Check that the line works, and say why it is blank.

    Runs the degradation test through the configured command, and looks for every known cause of a blank line.
    """
    return _run_and_show("verify", **options)


@click.command()
@targets_argument
@_all_option
@_dry_run_option
@_connects
def rollback(everywhere: bool, **options: Any) -> int:
    """Undo the last deploy that changed something.

    With --all, a group or a glob, it undoes one deploy: the latest among those hosts. A host that you name
    exactly goes back in any case.
    """
    _require_targets(options["targets"], everywhere)
    return _run_and_show("rollback", named=options["targets"], **options)


@click.command()
@targets_argument
@_all_option
@click.option("--forget", is_flag=True, help="Also delete the hosts from the inventory.")
@click.option("--gone", is_flag=True, help="With --forget: the server no longer exists, so do not connect.")
@_dry_run_option
@_connects
def remove(everywhere: bool, **options: Any) -> int:
    """Put back what was there before fleet.

    Backups stay on the host. To retire a host, add --forget.
    """
    _require_targets(options["targets"], everywhere)
    return _run_and_show("remove", **options)


@click.command()
@host_argument
@click.option("--wait", type=click.IntRange(1, _DAY), default=60, metavar="S", help="Seconds to wait (60).")
@_connects
def capture(host_name: str, as_json: bool, verbose: bool, quiet: bool, **options: Any) -> int:
    """Print the next payload that a running client sends.

    Save it for `fleet preview --payload`. Send a message in the client if its line has no timer.
    """
    from fleet.report.outcomes import show_payload, show_result

    result = _run("capture", host_name=host_name, quiet=quiet, **options)
    if as_json:
        show_result(result, as_json=True)
    else:
        show_payload(result, verbose=verbose)
    return result.exit_code


@click.command()
@host_argument
@_connects
def pull(host_name: str, as_json: bool, verbose: bool, quiet: bool, **options: Any) -> int:
    """Save a host's own status line, to spread it with wrap.

    It writes lines/HOST.sh beside the inventory, overwrites nothing and runs nothing.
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
