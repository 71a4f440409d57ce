"""The commands that fleet suggests, ready to paste."""

import shlex
from collections.abc import Sequence
from pathlib import Path


def command_line(words: Sequence[str], inventory: Path | None, ssh_config: Path | None = None) -> str:
    """It repeats the files that the user named: in the usual ones, a host's name may be another machine."""
    command = ["fleet", *words]
    if inventory:
        command += ["-i", str(inventory)]
    if ssh_config:
        command += ["--ssh-config", str(ssh_config)]
    return shlex.join(command)
