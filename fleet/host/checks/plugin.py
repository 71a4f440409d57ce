"""Whether the client will load the plugin of `remind`."""

import json
from collections.abc import Iterator, Sequence

from fleet.host.checks.check import ASK_THE_MANAGER, Subject
from fleet.host.checks.environment import where_switched_on
from fleet.host.facts.sources import Source, deciding
from fleet.host.facts.variables import SIMPLE
from fleet.host.outcome import Finding
from fleet.rendering.plugin import MODULE, NAME

PLUGIN_ID = f"{NAME}@skills-dir"

_SKILLS_FOLDER = {"source": "skills-dir"}

_Obstacles = Iterator[tuple[str, str, str]]  # the check, the cause and the fix


def check_plugin(subject: Subject, project: Sequence[Source] = ()) -> Iterator[Finding]:
    for check, cause, hint in _obstacles(subject, project) if subject.installation.plugin else ():
        yield subject.finding(check, "warning", f"{cause}, so remind cannot work", hint)


def reminds(subject: Subject, project: Sequence[Source] = ()) -> bool:
    """Whether the plugin is as fleet wrote it, with nothing in its way."""
    owners = {subject.facts.ownership(each).owner for each in subject.installation.plugin}
    return owners == {"fleet"} and not any(_obstacles(subject, project))


def _obstacles(subject: Subject, project: Sequence[Source]) -> _Obstacles:
    if subject.is_before(since := subject.agent.plugins_since):
        cause = f"{subject.client_title} is older than {since}"
        yield "client", cause, f"upgrade {subject.agent.title} on the host"
    for file in subject.installation.plugin:
        if file.name == MODULE and "in_linked_folder" in file.file.answer:
            cause = f"{file.path.rpartition('/')[0]} is a link, and the client follows none out of a plugin"
            yield "plugin", cause, f"remove the link, and run {subject.visit.suggest('deploy')}"
    yield from _managed_obstacles(subject.managed.sources)
    switches = [each.inside("enabledPlugins") for each in (*project, subject.user)]
    if (source := deciding(switches, PLUGIN_ID)) and source.values[PLUGIN_ID] is False:
        cause = f"{source.path} switches fleet's plugin off"
        yield "plugin", cause, f"remove {PLUGIN_ID} from enabledPlugins there"
    for where, _ in where_switched_on(SIMPLE, subject.in_order(), subject.facts):
        yield "plugin", f"{where} sets {SIMPLE}", "remove it there"


def _managed_obstacles(managed: Sequence[Source]) -> _Obstacles:
    for key in ("strictKnownMarketplaces", "allowedMarketplaces"):
        # The lists of several managed files add up.
        is_listed = any(_SKILLS_FOLDER in each.list_at(key) for each in managed)
        if (source := deciding(managed, key)) and not is_listed:
            hint = f"ask whoever manages that file to add {json.dumps(_SKILLS_FOLDER)} to that list"
            yield "managed", f"{key} in {source.path} leaves fleet's plugin out", hint
    for source in managed:
        for cause in _what_keeps_it_out(source):
            yield "managed", f"{source.path} {cause}", ASK_THE_MANAGER


def _what_keeps_it_out(managed: Source) -> Iterator[str]:
    if _SKILLS_FOLDER in managed.list_at("blockedMarketplaces"):
        yield "lists skills-dir in blockedMarketplaces"
    if managed.values.get("strictPluginOnlyCustomization"):
        yield "sets strictPluginOnlyCustomization"
    # Even as true, and from any marketplace: the client then takes no plugin of that name from a folder.
    for plugin in managed.inside("enabledPlugins").values:
        if plugin.partition("@")[0] == NAME:
            yield f"names {plugin} in enabledPlugins"
    guard = managed.inside("pluginConfigs").inside("cc-plugin-sec-default@builtin").inside("options")
    if guard.values.get("allowManagedModsOnly") is True:
        yield "sets allowManagedModsOnly"
