"""`fleet pull`: a host's own status line, as a script that can run elsewhere. Nothing of it is run."""

import os
import posixpath
from pathlib import Path

from fleet.errors import InputError, Mistake
from fleet.host.facts.facts import Facts
from fleet.host.items.file import File, ask_for_file
from fleet.host.items.status_line import command_in
from fleet.host.operations.shared import learn_facts
from fleet.host.outcome import Failed, Finding, Outcome, OwnLine
from fleet.host.remote.dialogue import Dialogue, to_bytes
from fleet.host.visit import Visit
from fleet.inventory.reading.wraps import MOST_SCRIPT_BYTES
from fleet.local_files import write_file
from fleet.rendering.command import Invocation, invocation_in

# The ending goes into the name of a local file, so a host only gets to pick one of these.
_ENDINGS = (".bash", ".cjs", ".fish", ".js", ".lua", ".mjs", ".php", ".pl", ".py", ".rb", ".ts", ".zsh")


def pull(visit: Visit, outcome: Outcome) -> None:
    host = visit.host
    command, script, ending, invocation = _fetch(visit.dialogue, learn_facts(visit, outcome))
    name = f"lines/{host.name.replace('/', '_')}{ending}"
    _save((host.origin.path.parent if host.origin else Path()) / name, to_bytes(script))
    outcome.own_line = OwnLine(command, name, is_script=invocation is not None)
    interpreter = posixpath.basename(invocation.interpreter or "") if invocation else ""
    if interpreter not in script.partition("\n")[0]:
        message = f"the host ran it with {interpreter}, but its first line names another program"
        outcome.add(Finding("wrap", "warning", message, f"start {name} with #!/usr/bin/env {interpreter}"))


def _fetch(dialogue: Dialogue, facts: Facts) -> tuple[str, str, str, Invocation | None]:
    """The command, a script for it, its ending, and how the host ran that script if it had one."""
    line = next(
        filter(None, (facts.ownership(each.status_line).users_latest for each in facts.installations)), None
    )
    if line is None:
        hint = "make one there with /statusline, or pull from another host"
        raise Failed(Finding("wrap", "error", "this host has no status line of its own", hint))
    command = str(command_in(line))
    invocation = invocation_in(command)
    if invocation and invocation.is_path and invocation.is_whole_command and not invocation.wrapped:
        tracked = facts.scripts.run_by(command)
        replaced = facts.ownership(tracked).users_latest if tracked else None
        path = replaced.backup if replaced and replaced.backup else invocation.program
        if (text := _text_of(dialogue, path, invocation)) is not None:
            ending = posixpath.splitext(invocation.program)[1]
            if invocation.interpreter and not text.startswith("#!"):
                text = f"#!/usr/bin/env {posixpath.basename(invocation.interpreter)}\n{text}"
            return command, text, ending if ending in _ENDINGS else ".sh", invocation
    return command, f"#!/bin/sh\n{command}\n", ".sh", None


def _text_of(dialogue: Dialogue, path: str, invocation: Invocation) -> str | None:
    """None for a program that is no script."""

    def fetch(path: str, *, follow_link: bool) -> File:
        return File(path, dialogue.ask_one(ask_for_file(path, follow_link=follow_link)))

    file = fetch(path, follow_link=False)
    if file.link is not None:  # a link that was saved in the backups still counts from its first place
        file = fetch(posixpath.join(posixpath.dirname(invocation.program), file.link), follow_link=True)
    if "too_large" in file.answer or "\0" in (file.text or "") or len(file.text or "") > MOST_SCRIPT_BYTES:
        return None
    if file.text is None:
        cause, fix = file.unreadable_because or (
            "it does not exist",
            "put it back, or pull from another host",
        )
        raise Failed(
            Finding("wrap", "error", f"{file.path}, the host's own line, cannot be read: {cause}", fix)
        )
    return file.text


def _save(path: Path, script: bytes) -> None:
    hint = "mend that, and pull again"
    try:
        if os.path.lexists(path):
            raise InputError(Mistake(str(path), "exists, and pull never overwrites"))
        write_file(path, script, hint, 0o600)  # a line may hold a secret, which its host kept private
    except InputError as error:
        raise Failed(Finding("write", "error", f"{path} {error.mistakes[0].message}", hint)) from None
