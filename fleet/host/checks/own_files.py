"""Causes of a blank line that lie in fleet's own files, or in the programs that they need."""

import json
from collections.abc import Callable, Iterator
from dataclasses import replace

from fleet.host.checks.check import Subject
from fleet.host.facts.facts import Facts, Installation, Machine
from fleet.host.items.status_line import command_in
from fleet.host.outcome import Finding
from fleet.rendering.command import KEY, without_values

_VALID: dict[str, tuple[Callable[[object], bool], str]] = {
    "type": (lambda value: value == "command", '"command"'),
    "padding": (lambda value: isinstance(value, float), "a number"),
    "refreshInterval": (lambda value: isinstance(value, float) and value >= 1, "a number, at least 1"),
    "hideVimModeIndicator": (lambda value: isinstance(value, bool), "true or false"),
}


def as_deployed(installation: Installation, facts: Facts) -> Installation:
    """With the script that the last deploy switched on, whatever the inventory calls it now."""
    script = facts.scripts.run_by(command_in(facts.intended(installation.status_line)))
    return replace(installation, script=script or installation.script)


def check_script(subject: Subject, deploy_command: str) -> Iterator[Finding]:
    script, mend = subject.installation.script, f"{deploy_command} puts it right"
    if not subject.facts.intended(script):
        yield subject.finding(
            "script", "error", f"fleet has not deployed {script.path}", f"run {deploy_command}"
        )
    elif not script.actual.exists:
        yield subject.finding("script", "error", f"{script.path} is missing", f"run {deploy_command}")
    elif "executable" in script.file.answer:
        if (script.file.text or "").partition("\n")[0].endswith("\r"):
            message = f"{script.path} has CRLF line ends, so it cannot start"
            yield subject.finding("degradation", "error", message, mend)
    elif script.file.link is not None:
        message = f"{script.path} is a link to {script.file.link}, which is missing or not executable"
        yield subject.finding("executable", "error", message, mend)
    elif "x" in script.file.answer["mode"][:4]:
        yield on_noexec_mount(subject, script.path)
    else:
        yield subject.finding("executable", "error", f"{script.path} is not executable", mend)


def on_noexec_mount(subject: Subject, title: str) -> Finding:
    message = f"{title} has its run bit but cannot be executed: is it on a noexec mount?"
    move = subject.visit.suggest_set(f"config_dir.{subject.agent.name}=DIRECTORY")
    hint = f"mount it without noexec, or move to a place that allows programs with {move}"
    return subject.finding("executable", "error", message, hint)


def check_status_line(subject: Subject) -> Iterator[Finding]:
    item, deploy_command = subject.installation.status_line, subject.visit.suggest("deploy")
    value = item.settings.get(KEY)
    faults = []
    if not item.actual.exists:
        faults.append(f"{item.path} has no {KEY}")
    elif not isinstance(value, dict):
        faults.append(f"{item.title} is not an object")
    elif subject.facts.scripts.run_by(command_in(item.actual)) is not subject.installation.script:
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
