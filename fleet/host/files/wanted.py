"""What the inventory asks a host to hold."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from fleet.host.files.choices import choices_of
from fleet.host.files.command_words import command_for
from fleet.host.files.content import Content, Script, StatusLine, digest, members_of
from fleet.host.files.facts import Facts, Installation
from fleet.host.files.their_line import script_run_by, their_line
from fleet.host.outcome import Failed, Finding
from fleet.inventory.model import Host, Wrap
from fleet.rendering.script import render, with_hostname
from fleet.rendering.spec import ScriptSpec

SCRIPT_MODE = "755"
TICK_SECONDS = 30


def wanted_contents(host: Host, scripts: Mapping[str, str], facts: Facts) -> dict[str, Content]:
    """By path. `scripts` are the rendered ones, by agent."""
    wanted: dict[str, Content] = {}
    for each in facts.installations:
        here, theirs = with_wrap_resolved(host, each, facts)
        spec = ScriptSpec.deployed(here, each.agent)
        script = scripts[each.agent.name] if here is host else render(spec)
        if host.check_identity and not host.shared_home:
            script = with_hostname(script, facts.machine.hostname)
        label = None if host.shared_home else host.label
        wanted[each.script.path] = replace(_script(script), label=label, look=choices_of(host))
        if each.wrapped and host.wrap:
            wanted[each.wrapped.path] = _script(host.wrap.file_text)
        members = status_line_members(spec, host.refresh_interval, command_for(each.script.path), theirs)
        wanted[each.settings.path] = StatusLine.spelled(each.settings.settings.spell(members))
    return wanted


def with_wrap_resolved(host: Host, installation: Installation, facts: Facts) -> tuple[Host, dict[str, Any]]:
    """The host with the command that it wraps in this directory, and the members of their statusLine."""
    if installation.wrapped:
        return replace(host, wrap=Wrap(command=command_for(installation.wrapped.path))), {}
    if not (host.wrap and host.wrap.existing):
        return host, {}
    if (line := their_line(installation, facts)) is None:
        return replace(host, wrap=None), {}
    if script_run_by(line, facts) is installation.script:
        message = (
            f"the line to wrap is {installation.script.path}, which is also where fleet's script would go"
        )
        hint = "remove script from the inventory, or give it another name"
        raise Failed(Finding("wrap", "error", message, hint, installation.agent.name))
    theirs = members_of(line)
    padding = _number(theirs.get("padding"), least=0) if host.padding is None else host.padding
    return replace(host, wrap=Wrap(command=theirs["command"]), padding=padding), theirs


def _script(text: str) -> Script:
    return Script(digest(text), text, mode=SCRIPT_MODE)


def status_line_members(
    spec: ScriptSpec, refresh_interval: int | None, command: str, theirs: Mapping[str, Any] | None = None
) -> dict[str, object]:
    """`theirs` is the statusLine of the line that is wrapped."""
    theirs = theirs or {}
    # A layout that is only the fallback of a wrapped line changes nothing in how the client runs that line.
    shown = [look for look in spec.looks if not (spec.wrap and look.wraps)]
    kinds = [segment.kind for look in shown for segment in look.layout.segments]
    timer = TICK_SECONDS if any(kind.ticks for kind in kinds) else None
    shows_vim = any(kind.name == "vim" for kind in kinds) or theirs.get("hideVimModeIndicator") is True
    members = {
        "type": "command",
        "command": command,
        "padding": spec.padding,
        "refreshInterval": refresh_interval or _number(theirs.get("refreshInterval"), least=1) or timer,
        "hideVimModeIndicator": shows_vim or None,
    }
    return {key: members[key] for key in spec.agent.status_line_keys if members[key] is not None}


def _number(value: object, *, least: int) -> int | None:
    return int(value) if isinstance(value, float) and least <= value < 2**31 else None
