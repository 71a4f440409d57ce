"""What the inventory asks a host to hold. The scripts are rendered already, and only bound to it here."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import replace

from fleet.host.facts.facts import Facts, Installation
from fleet.host.items.content import Content
from fleet.host.items.item import Item
from fleet.host.items.recipe import Recipe, recipe_of
from fleet.host.items.status_line import command_in, members_of, with_command, wrapped_in
from fleet.host.items.theme import BASES, DEFAULT_THEME, base_in
from fleet.host.outcome import Failed, Finding
from fleet.host.planning.plan import Wanted
from fleet.inventory.model import Host
from fleet.rendering.command import command_for, status_line_members, whole_number, wrapped_file
from fleet.rendering.plugin import PLUGIN_FOLDER, THEME, mode_of, plugin_of, theme_file
from fleet.rendering.script import client_margin, with_hostname
from fleet.rendering.spec import ScriptSpec

_Wishes = Iterator[tuple[Item, Wanted]]


def wanted_contents(host: Host, scripts: Mapping[str, str], facts: Facts) -> dict[str, Wanted]:
    """By key. `scripts` are the rendered ones, by agent."""
    contents: dict[str, Wanted] = {}
    for each in facts.installations:
        line = _line(host, scripts[each.agent.name], each, facts)
        for item, wanted in (
            *line,
            *_plugin(host, each, facts),
            *_frame(host, each, facts),
            *_rules(each, facts),
        ):
            if not contents.setdefault(item.key, wanted).content.same_as(wanted.content):
                message = f"config directories share {item.path} through a link, but need different contents"
                hint = "choose the same /theme in each of them, or give each a folder of its own"
                raise Failed(Finding(item.check, "error", message, hint, item.agent))
    return contents


def _line(host: Host, text: str, installation: Installation, facts: Facts) -> _Wishes:
    script, line = installation.script, installation.status_line
    spec, kept = ScriptSpec.deployed(host, installation.agent), _line_to_keep(host, installation, facts)
    wrapped = str(command_in(kept)) if kept else None
    if file := installation.wrapped:
        wrapped = command_for(file.path)
        # It may hold a secret, and only this account runs it.
        yield file, Wanted(file.holding(wrapped_file(host.wrap)[file.name], "700"))

    kept_members = members_of(kept) if kept else {}
    if host.padding is None and (padding := whole_number(kept_members.get("padding"), least=0)) is not None:
        # The layout that stands in for the user's line must fit the same width.
        spec = replace(spec, padding=padding)
        text = text.replace(
            f"$((COLUMNS - {client_margin(None)}))", f"$((COLUMNS - {client_margin(padding)}))"
        )
    if host.check_identity and not host.shared_home:
        text = with_hostname(text, facts.machine.hostname)
    deployed = facts.scripts.run_by(command_in(facts.intended(line)))
    has_moved = deployed and deployed is not script and facts.ownership(deployed).users_now
    cause = f"fleet's script moves to {script.path}" if has_moved and not facts.intended(script) else ""
    yield script, Wanted(replace(script.holding(text, "755"), recipe=recipe_of(host)), cause=cause)

    command = command_for(script.path, wrapped)
    members = status_line_members(spec, host.refresh_interval, command, kept_members if wrapped else None)
    content = line.holding(members)
    # Keep the user's spelling where possible, so that taking the wrap off gives back the same bytes.
    if kept and content.same_as(respelled := with_command(kept, command)):
        content = respelled
    is_new = kept and wrapped != wrapped_in(line.actual)
    yield line, Wanted(content, kept, f"{line.title} does not wrap your line yet" if is_new else "")


def _line_to_keep(host: Host, installation: Installation, facts: Facts) -> Content | None:
    if not (host.wrap and host.wrap.existing):
        return None
    line, script = facts.ownership(installation.status_line).users_latest, installation.script
    if line and facts.scripts.run_by(command_in(line)) is script:
        message = f"the line to wrap is {script.path}, which is also where fleet's script would go"
        hint = "give fleet's script another name: `fleet set HOST script=NAME`"
        raise Failed(Finding("wrap", "error", message, hint, script.agent))
    return line


def _plugin(host: Host, installation: Installation, facts: Facts) -> _Wishes:
    files, agent = installation.plugin, installation.agent
    is_foreign = all(
        facts.ownership(each).owner in ("absent", "user") and not facts.intended(each) for each in files
    )
    if files and installation.has_plugin_folder and is_foreign:
        folder = f"{installation.directory}/{PLUGIN_FOLDER}"
        message = f"{folder} is not fleet's, and the plugin of remind would go there"
        raise Failed(Finding("plugin", "error", message, "rename that folder", agent.name))
    texts = plugin_of(host, agent, installation.script.name)
    yield from ((each, Wanted(each.holding(texts[each.name], mode_of(each.name)))) for each in files)


def _frame(host: Host, installation: Installation, facts: Facts) -> _Wishes:
    member, file = installation.theme, installation.theme_file
    if not (member and file and host.frame):
        return
    chosen, deployed = facts.users_theme(installation), facts.intended(file)
    base = str(chosen) if chosen in BASES else DEFAULT_THEME
    content = replace(
        file.holding(theme_file(host.frame, base), "644"), recipe=Recipe({"color": host.frame.name})
    )
    is_rebased = deployed and base != base_in(deployed.text)
    yield file, Wanted(content, cause="another theme was chosen on the host" if is_rebased else "")
    if member.names_fleets_theme:
        yield member, Wanted(member.actual)
    else:
        yield member, Wanted(member.holding(THEME) if chosen in BASES else member.actual, member.actual)


def _rules(installation: Installation, facts: Facts) -> _Wishes:
    """Each new rule records that fleet made the list, so that whichever goes last takes the list along."""
    same_file = (each for each in facts.items if each.file is installation.status_line.file)
    made = max((each.original.no_parents for each in map(facts.record_of, same_file) if each), default=0)
    for rule in installation.rules:
        absent = replace(rule.actual, no_parents=max(made, rule.actual.no_parents))
        yield rule, Wanted(rule.spelled(json.dumps(rule.rule)), None if rule.actual.exists else absent)
