"""Causes of a blank line that lie in fleet's own files, or in the programs that they need."""

import json
from collections.abc import Callable, Iterator
from dataclasses import replace

from fleet.host.facts.facts import Facts, Installation, Machine
from fleet.host.items.status_line import command_in
from fleet.host.outcome import Finding
from fleet.host.visit import Visit
from fleet.rendering.command import KEY, without_values

_VALID: dict[str, tuple[Callable[[object], bool], str]] = {
    "type": (lambda value: value == "command", '"command"'),
    "padding": (lambda value: isinstance(value, float), "a number"),
    "refreshInterval": (lambda value: isinstance(value, float) and value >= 1, "a number, at least 1"),
    "hideVimModeIndicator": (lambda value: isinstance(value, bool), "true or false"),
}


def as_deployed(installation: Installation, facts: Facts) -> Installation:
    """With the script that the last deploy switched on, whatever the inventory calls it now."""
    script = facts.script_run_by(command_in(facts.intended(installation.status_line)))
    return replace(installation, script=script or installation.script)


def check_script(
    visit: Visit, installation: Installation, facts: Facts, deploy_command: str
) -> Iterator[Finding]:
    script = installation.script
    if not facts.intended(script):
        message = f"fleet has not deployed {script.path}"
        yield Finding("script", "error", message, f"run {deploy_command}", script.agent)
    elif not script.actual.exists:
        yield Finding("script", "error", f"{script.path} is missing", f"run {deploy_command}", script.agent)
    elif "executable" not in script.file.answer:
        message, hint = f"{script.path} is not executable", f"{deploy_command} puts it right"
        if script.file.link is not None:
            message = f"{script.path} is a link to {script.file.link}, which is missing or not executable"
        elif "x" in script.file.answer["mode"][:4]:
            message = f"{script.path} has its run bit but cannot be executed: is it on a noexec mount?"
            hint = hint_for_noexec(visit, script.agent)
        yield Finding("executable", "error", message, hint, script.agent)
    elif (script.file.text or "").partition("\n")[0].endswith("\r"):
        message = f"{script.path} has CRLF line ends, so it cannot start"
        yield Finding("degradation", "error", message, f"{deploy_command} puts it right", script.agent)


def hint_for_noexec(visit: Visit, agent: str) -> str:
    move = visit.suggest_set(f"config_dir.{agent}=DIRECTORY")
    return f"mount it without noexec, or move to a place that allows programs with {move}"


def check_status_line(installation: Installation, facts: Facts, deploy_command: str) -> Iterator[Finding]:
    item = installation.status_line
    value = item.settings.get(KEY)
    faults = []
    if not item.actual.exists:
        faults.append(f"{item.path} has no {KEY}")
    elif not isinstance(value, dict):
        faults.append(f"{item.title} is not an object")
    elif facts.script_run_by(command_in(item.actual)) is not installation.script:
        command = json.dumps(without_values(str(value.get("command"))), ensure_ascii=False)
        faults.append(f"{item.title} runs another command: {command[:200]}")
    else:
        for key, (is_valid, wanted) in _VALID.items():
            if (key in value or key == "type") and not is_valid(value.get(key)):
                faults.append(f"{KEY}.{key} in {item.path} must be {wanted}")
    for fault in faults:
        yield Finding("settings", "error", fault, f"{deploy_command} puts fleet's line there", item.agent)


def check_programs_on_path(machine: Machine) -> Iterator[Finding]:
    for name in machine.off_path:
        directory = machine.shorten(machine.programs[name]).rpartition("/")[0]
        message = f"{name} is in {directory}, which is not on the PATH of an SSH command"
        yield Finding(name, "note", message, "see that the shell which starts the client has it on its PATH")
