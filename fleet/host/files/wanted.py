"""What the inventory asks a host to hold."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from fleet.host.files.command_words import command_for
from fleet.host.files.content import Content, Script, StatusLine, digest, members_of
from fleet.host.files.facts import Facts, Installation
from fleet.host.files.their_line import script_run_by, their_line
from fleet.host.outcome import Failed, Finding
from fleet.inventory.model import Host, Wrap
from fleet.render import render, with_hostname

SCRIPT_MODE = "755"
TICK_SECONDS = 30


def wanted_contents(host: Host, scripts: Mapping[str, str], facts: Facts) -> dict[str, Content]:
    """By path. `scripts` are the rendered ones, by agent."""
    wanted: dict[str, Content] = {}
    for each in facts.installations:
        here, theirs = with_wrap_resolved(host, each, facts)
        script = scripts[each.agent.name] if here is host else render(here, each.agent)
        if host.check_identity:
            script = with_hostname(script, facts.machine.hostname)
        wanted[each.script.path] = replace(_script(script), label=host.label, look=_choices(host))
        if each.wrapped and host.wrap:
            wanted[each.wrapped.path] = _script(host.wrap.file_text)
        members = _status_line(here, each, theirs)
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


def _choices(host: Host) -> dict[str, str]:
    look = host.look
    return {
        "color": host.color.name,
        "badge": look.badge,
        "badge_color": look.badge_color.name if look.badge_color else "",
        "layout": look.layout.name,
        "theme": look.theme.name,
        "style": look.style,
        "wrap": host.wrap.summary if host.wrap else "",
    }


def _status_line(host: Host, installation: Installation, theirs: Mapping[str, Any]) -> dict[str, object]:
    # A layout that is only the fallback of a wrapped line changes nothing in how the client runs that line.
    shown = [look for look in host.looks if not (host.wrap and look.wraps)]
    kinds = [segment.kind for look in shown for segment in look.layout.segments]
    timer = TICK_SECONDS if any(kind.ticks for kind in kinds) else None
    shows_vim = any(kind.name == "vim" for kind in kinds) or theirs.get("hideVimModeIndicator") is True
    members = {
        "type": "command",
        "command": command_for(installation.script.path),
        "padding": host.padding,
        "refreshInterval": host.refresh_interval or _number(theirs.get("refreshInterval"), least=1) or timer,
        "hideVimModeIndicator": shows_vim or None,
    }
    return {key: members[key] for key in installation.agent.status_line_keys if members[key] is not None}


def _number(value: object, *, least: int) -> int | None:
    return int(value) if isinstance(value, float) and least <= value < 2**31 else None
