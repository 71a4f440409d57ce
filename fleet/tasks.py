"""fleet's commands, and the five steps of a deploy, as Fabric tasks. docs/python.md has a fabfile.

`fab -H` names a host, a group or a glob of the inventory; without it, a task runs on every host.
fleet opens the connection itself, since Fabric's own checks no host key.
"""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from fabric import Connection, Task, task
from invoke.exceptions import Exit

from fleet.api import Fleet, InputError, Mistake, Result
from fleet.report.outcomes import show_result
from fleet.report.text import show_mistakes

__all__ = [
    "chmod_script",
    "degradation_test",
    "deploy",
    "diff",
    "install_jq",
    "merge_settings",
    "push_script",
    "verify",
]


def _task(**help_for_more_options: str) -> Callable[[Callable[..., Result]], Task]:
    shared = {
        "inventory": "The inventory file; else FLEET_INVENTORY, else the usual places.",
        "accept_new": "Trust and record the keys of hosts that are not known yet.",
    }
    return lambda body: task(help=shared | help_for_more_options)(body)


@_task(
    adopt="Take over a host that was deployed under another name.",
    force="Go on where this git checkout is behind the last deploy.",
)
def deploy(
    context: Any, inventory: str = "", accept_new: bool = False, adopt: bool = False, force: bool = False
) -> Result:
    """Install, test and switch on the status line."""
    return _run(context, "deploy", inventory, accept_new, adopt=adopt, force=force)


@_task(live="Also boot the installed client, and check its payload.", strict="A warning fails the host.")
def verify(
    context: Any, inventory: str = "", accept_new: bool = False, live: bool = False, strict: bool = False
) -> Result:
    """Check that the status line works, and say why it is blank."""
    return _run(context, "verify", inventory, accept_new, live=live, strict=strict)


@_task()
def diff(context: Any, inventory: str = "", accept_new: bool = False) -> Result:
    """Show what a deploy of the status line would change, and why."""
    return _run(context, "diff", inventory, accept_new)


@_task()
def install_jq(context: Any, inventory: str = "", accept_new: bool = False) -> Result:
    """Install jq and bash where they are missing."""
    return _run(context, "install_jq", inventory, accept_new)


@_task()
def push_script(context: Any, inventory: str = "", accept_new: bool = False) -> Result:
    """Put the tested script in place, with its mode."""
    return _run(context, "push_script", inventory, accept_new)


@_task()
def chmod_script(context: Any, inventory: str = "", accept_new: bool = False) -> Result:
    """Mend the mode of fleet's script."""
    return _run(context, "chmod_script", inventory, accept_new)


@_task()
def merge_settings(context: Any, inventory: str = "", accept_new: bool = False) -> Result:
    """Switch the line on, if its script is there and passes the test."""
    return _run(context, "merge_settings", inventory, accept_new)


@_task()
def degradation_test(context: Any, inventory: str = "", accept_new: bool = False) -> Result:
    """Run {}, <> and a full payload through the script."""
    return _run(context, "degradation_test", inventory, accept_new)


def _run(context: Any, command: str, inventory: str, accept_new: bool, **options: Any) -> Result:
    # `fab -S FILE` leaves the path only here.
    ssh_config = _path(context.config._runtime_ssh_path, "FLEET_SSH_CONFIG")
    try:
        servers = Fleet(_path(inventory, "FLEET_INVENTORY"), ssh_config, accept_new=accept_new)
        result = servers.run(command, servers.hosts(*_targets(context)), **options)
    except InputError as error:
        show_mistakes(command, error.mistakes, as_json=False)
        raise Exit(code=2) from None
    show_result(result)
    if result.exit_code:
        raise Exit(code=result.exit_code)
    return result


def _path(given: str | None, variable: str) -> Path | None:
    path = given or os.environ.get(variable)
    return Path(path).expanduser() if path else None


def _targets(context: Any) -> list[str]:
    if not isinstance(context, Connection):
        return []
    # Fabric does not tell a user or port that was typed from its own default, so fleet takes neither.
    config, ssh_config = context.config, context.ssh_config
    usual = ssh_config.get("user", config.user), int(ssh_config.get("port", config.port))
    if (context.user, context.port) != usual:
        raise InputError(Mistake("-H", "takes only a name from the inventory", "set user and port there"))
    return [context.original_host]
