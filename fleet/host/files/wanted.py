"""What the inventory asks a host to hold."""

import shlex
from collections.abc import Mapping

from fleet.host.files.content import Content, Script, StatusLine, digest
from fleet.host.files.facts import Facts, Installation
from fleet.inventory.model import Host
from fleet.render import with_hostname

SCRIPT_MODE = "755"
TICK_SECONDS = 30


def wanted_contents(host: Host, scripts: Mapping[str, str], facts: Facts) -> dict[str, Content]:
    """By path. `scripts` are the rendered ones, by agent."""
    wanted: dict[str, Content] = {}
    for each in facts.installations:
        script = scripts[each.agent.name]
        if host.check_identity:
            script = with_hostname(script, facts.machine.hostname)
        wanted[each.script.path] = Script(
            digest(script), script, mode=SCRIPT_MODE, label=host.label, look=_choices(host)
        )
        wanted[each.settings.path] = StatusLine.spelled(each.settings.settings.spell(status_line(host, each)))
    return wanted


def _choices(host: Host) -> dict[str, str]:
    look = host.look
    return {
        "color": host.color.name,
        "badge": look.badge,
        "layout": look.layout.name,
        "theme": look.theme.name,
        "style": look.style,
    }


def status_line(host: Host, installation: Installation) -> dict[str, object]:
    kinds = [segment.kind for segment in host.segments]
    timer = TICK_SECONDS if any(kind.ticks for kind in kinds) else None
    members = {
        "type": "command",
        "command": command_for(installation.script.path),
        "padding": host.padding,
        "refreshInterval": host.refresh_interval or timer,
        "hideVimModeIndicator": any(kind.name == "vim" for kind in kinds) or None,
    }
    return {key: members[key] for key in installation.agent.status_line_keys if members[key] is not None}


def command_for(path: str) -> str:
    """The path as a word for `sh`, which expands `~` only outside quotes."""
    return f"~/{shlex.quote(path[2:])}" if path.startswith("~/") else shlex.quote(path)
