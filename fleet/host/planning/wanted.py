"""What the inventory asks a host to hold."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from fleet.host.facts.facts import Facts, Installation
from fleet.host.items.content import Content
from fleet.host.items.item import Request, Wanted
from fleet.host.items.status_line import command_in, members_of, script_run_by
from fleet.host.outcome import Failed, Finding
from fleet.inventory.model import Host
from fleet.rendering.command import command_for, status_line_members, whole_number
from fleet.rendering.script import render, with_hostname
from fleet.rendering.spec import ScriptSpec


def wanted_contents(
    host: Host, scripts: Mapping[str, str], installations: Iterable[Installation], facts: Facts
) -> dict[str, Wanted]:
    """By key. `scripts` are the rendered ones, by agent."""
    wanted: dict[str, Wanted] = {}
    for each in installations:
        request = _request(host, scripts[each.agent.name], each, facts)
        wanted |= {item.key: item.wanted(request, facts) for item in each.items}
    return wanted


def _wrapped_command(host: Host, installation: Installation, line: Content | None) -> str | None:
    if host.wrap and host.wrap.file:
        return command_for(f"{installation.directory}/{host.wrap.name_on_host}")
    if line:
        return str(command_in(line))
    return (host.wrap and host.wrap.command) or None


def _line_to_keep(host: Host, installation: Installation, facts: Facts) -> Content | None:
    if not (host.wrap and host.wrap.existing):
        return None
    line, script = next(iter(installation.status_line.theirs(facts)), None), installation.script
    if line and script_run_by(command_in(line), facts) is script:
        message = f"the line to wrap is {script.path}, which is also where fleet's script would go"
        hint = "remove script from the inventory, or give it another name"
        raise Failed(Finding("wrap", "error", message, hint, script.agent))
    return line


def _request(host: Host, script: str, installation: Installation, facts: Facts) -> Request:
    spec, path = ScriptSpec.deployed(host, installation.agent), installation.script.path
    line = _line_to_keep(host, installation, facts)
    wrapped = _wrapped_command(host, installation, line)
    theirs = members_of(line) if line else {}
    if host.padding is None and (padding := whole_number(theirs.get("padding"), least=0)) is not None:
        spec = replace(spec, padding=padding)
        script = render(spec)  # the layout that stands in for their line must fit the same width
    if host.check_identity and not host.shared_home:
        script = with_hostname(script, facts.machine.hostname)
    command = command_for(path, wrapped)
    members = status_line_members(spec, host.refresh_interval, command, theirs if wrapped else None)
    return Request(host, installation.agent, path.rpartition("/")[2], script, members, line)
