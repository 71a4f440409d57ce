"""Causes of a blank line that lie in fleet's own files, or in the programs that they need."""

import json
from collections.abc import Callable, Iterator
from dataclasses import replace

from fleet.host.files.command_words import command_for
from fleet.host.files.content import command_in
from fleet.host.files.facts import Facts, Installation, Machine
from fleet.host.files.seen import ScriptFile
from fleet.host.files.settings import KEY
from fleet.host.outcome import Finding

_VALID: dict[str, tuple[Callable[[object], bool], str]] = {
    "type": (lambda value: value == "command", '"command"'),
    "padding": (lambda value: isinstance(value, float), "a number"),
    "refreshInterval": (lambda value: isinstance(value, float) and value >= 1, "a number, at least 1"),
    "hideVimModeIndicator": (lambda value: isinstance(value, bool), "true or false"),
}


def as_deployed(installation: Installation, facts: Facts) -> Installation:
    """With the script that the last deploy switched on, whatever the inventory calls it now."""
    intended = facts.intended(installation.settings)
    for file in facts.files:
        if intended and isinstance(file, ScriptFile) and command_for(file.path) == command_in(intended):
            return replace(installation, script=file)
    return installation


def check_script(installation: Installation, facts: Facts, deploy_command: str) -> Iterator[Finding]:
    script = installation.script
    if not facts.intended(script):
        message = f"fleet has not deployed {script.path}"
        yield Finding("script", "error", message, f"run {deploy_command}", script.agent)
    elif not script.actual.exists:
        yield Finding("script", "error", f"{script.path} is missing", f"run {deploy_command}", script.agent)
    elif "executable" not in script.seen:
        message, hint = f"{script.path} is not executable", f"{deploy_command} puts it right"
        if script.link is not None:
            message = f"{script.path} is a link to {script.link}, which is missing or not executable"
        elif "x" in script.seen["mode"][:4]:
            message = f"{script.path} has its run bit but cannot be executed: is it on a noexec mount?"
            hint = (
                f"mount it without noexec, or move config_dir.{script.agent} to a place that allows programs"
            )
        yield Finding("executable", "error", message, hint, script.agent)
    elif (script.text or "").partition("\n")[0].endswith("\r"):
        message = f"{script.path} has CRLF line ends, so it cannot start"
        yield Finding("degradation", "error", message, f"{deploy_command} puts it right", script.agent)


def check_status_line(installation: Installation, deploy_command: str) -> Iterator[Finding]:
    file = installation.settings
    value = file.settings.values.get(KEY)
    faults = []
    if not file.actual.exists:
        faults.append(f"{file.path} has no {KEY}")
    elif not isinstance(value, dict):
        faults.append(f"{file.title} is not an object")
    elif command_in(file.actual) != command_for(installation.script.path):
        faults.append(f"{file.title} runs another command: {json.dumps(value.get('command'))[:200]}")
    else:
        for key, (is_valid, wanted) in _VALID.items():
            if (key in value or key == "type") and not is_valid(value.get(key)):
                faults.append(f"{KEY}.{key} in {file.path} must be {wanted}")
    for fault in faults:
        yield Finding("settings", "error", fault, f"{deploy_command} puts fleet's line there", file.agent)


def check_programs_on_path(machine: Machine) -> Iterator[Finding]:
    for name in machine.off_path:
        directory = machine.shorten(machine.programs[name]).rpartition("/")[0]
        message = f"{name} is in {directory}, which is not on the PATH of an SSH command"
        yield Finding(name, "note", message, "see that the shell which starts the client has it on its PATH")
