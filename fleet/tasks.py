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


def _plain_task(command: str, summary: str) -> Task:
    """One with no options of its own."""

    def body(context: Any, inventory: str = "", accept_new: bool = False) -> Result:
        return _run(context, command, inventory, accept_new)

    body.__name__, body.__doc__ = command, summary
    return _task()(body)


diff = _plain_task("diff", "Show what a deploy of the status line would change, and why.")
install_jq = _plain_task("install_jq", "Install jq and bash where they are missing.")
push_script = _plain_task("push_script", "Put the tested script in place, with its mode.")
chmod_script = _plain_task("chmod_script", "Mend the mode of fleet's script.")
merge_settings = _plain_task(
    "merge_settings", "Switch the line on, if its script is there and passes the test."
)
degradation_test = _plain_task("degradation_test", "Run {}, <> and a full payload through the script.")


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
