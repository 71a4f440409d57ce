"""deploy, verify and diff as Fabric tasks. In a fabfile: `from fleet.tasks import deploy, diff, verify`.

`fab -H` names a host, a group or a glob of the inventory; without it, a task runs on every host.
fleet opens the connection itself, since Fabric's own checks no host key.
"""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

from fabric import Connection, task
from invoke.exceptions import Exit

from fleet.errors import InputError, Mistake
from fleet.host.visit import Job
from fleet.inventory.load import load
from fleet.inventory.select import select
from fleet.report.outcomes import show_result
from fleet.report.text import show_mistakes
from fleet.rollout import Pace, Result, roll_out, sign
from fleet.ssh.options import ConnectOptions

__all__ = ["deploy", "diff", "verify"]

_HELP = {
    "inventory": "The inventory file; else FLEET_INVENTORY, else the usual places.",
    "accept_new": "Trust and record the keys of hosts that are not known yet.",
}


@task(help=_HELP | {"adopt": "Take over a host that was deployed under another name."})  # type: ignore[untyped-decorator]
def deploy(context: Any, inventory: str = "", accept_new: bool = False, adopt: bool = False) -> Result:
    """Install, test and switch on the status line."""
    return _run(context, Job(sign("deploy"), adopt=adopt), inventory, accept_new)


@task(help=_HELP | {"live": "Also boot the installed client, and check its payload."})  # type: ignore[untyped-decorator]
def verify(context: Any, inventory: str = "", accept_new: bool = False, live: bool = False) -> Result:
    """Check that the status line works, and say why it is blank."""
    return _run(context, Job(sign("verify"), live=live), inventory, accept_new)


@task(help=dict(_HELP))  # type: ignore[untyped-decorator]
def diff(context: Any, inventory: str = "", accept_new: bool = False) -> Result:
    """Show what a deploy of the status line would change, and why."""
    return _run(context, Job(sign("diff")), inventory, accept_new)


def _run(context: Any, job: Job, inventory: str, accept_new: bool) -> Result:
    # `fab -S FILE` leaves the path only here.
    ssh_config = _path(context.config._runtime_ssh_path, "FLEET_SSH_CONFIG")
    job = replace(job, inventory_path=_path(inventory, "FLEET_INVENTORY"), ssh_config=ssh_config)
    try:
        hosts = select(load(job.inventory_path), _targets(context))
        result = roll_out(job, hosts, ConnectOptions(ssh_config, accept_new), Pace())
    except InputError as error:
        show_mistakes(job.signature.command, error.mistakes, as_json=False)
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
