"""Whether the client will load the plugin of `remind` and `confirm`."""

import json
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from fleet.host.checks.environment import where_switched_on
from fleet.host.checks.sources import Source, deciding, users_source
from fleet.host.facts.facts import Facts, Installation
from fleet.host.facts.variables import SIMPLE
from fleet.host.outcome import Finding, Level
from fleet.inventory.model import Host
from fleet.rendering.plugin import MODULE, NAME, has_plugin

PLUGIN_ID = f"{NAME}@skills-dir"

_ASK_THE_MANAGER = "ask whoever manages that file; no setting of a user can overrule it"
_SKILLS_FOLDER = {"source": "skills-dir"}


class _Obstacle(NamedTuple):
    check: str
    cause: str
    hint: str
    only_for_modules: bool = False
    level: Level = "error"  # where `confirm` is lost


def check_plugin(
    host: Host, installation: Installation, facts: Facts, managed: Sequence[Source] = ()
) -> Iterator[Finding]:
    return _findings(host, installation, _obstacles(installation, facts, managed, ()))


def check_plugin_files(
    host: Host, installation: Installation, facts: Facts, deploy_command: str
) -> Iterator[Finding]:
    obstacles = (
        _Obstacle("plugin", f"{each.path} is missing", f"run {deploy_command}", each.name == MODULE)
        for each in installation.plugin
        if facts.intended(each) and not each.actual.exists
    )
    return _findings(host, installation, obstacles)


def check_plugin_switch(
    host: Host, installation: Installation, project: Sequence[Source]
) -> Iterator[Finding]:
    return _findings(host, installation, _switched_off(project))


def _findings(host: Host, installation: Installation, obstacles: Iterable[_Obstacle]) -> Iterator[Finding]:
    """People rely on being asked, so to lose `confirm` is an error. To lose `remind` is a warning."""
    agent = installation.agent
    for check, cause, hint, only_for_modules, level in obstacles if has_plugin(host, agent) else ():
        loses_confirm = bool(host.confirm) and not only_for_modules
        if lost := [*["remind"] * host.remind, *["confirm"] * loses_confirm]:
            message = f"{cause}, so {' and '.join(lost)} cannot work"
            yield Finding(check, level if loses_confirm else "warning", message, hint, agent.name)


def reminds(
    host: Host, installation: Installation, facts: Facts, managed: Sequence[Source], project: Sequence[Source]
) -> bool:
    """Whether the plugin puts the host's name in front of a project's own line."""
    obstacles = _obstacles(installation, facts, managed, project)
    return host.remind and _is_whole(installation, facts) and not any(obstacles)


def sign_of_loading(host: Host, installation: Installation, facts: Facts, managed: Sequence[Source]) -> str:
    """The file that answer.sh leaves in a booted client. Empty where the plugin is known not to load."""
    obstacles = list(_obstacles(installation, facts, managed, ()))
    if not _is_whole(installation, facts) or not all(each.only_for_modules for each in obstacles):
        return ""
    return "plugin-module" if host.remind and not obstacles else "plugin-hooks"


def _is_whole(installation: Installation, facts: Facts) -> bool:
    files = installation.plugin
    return bool(files) and all(each.actual.same_as(facts.intended(each)) for each in files)


def _obstacles(
    installation: Installation, facts: Facts, managed: Sequence[Source], project: Sequence[Source]
) -> Iterator[_Obstacle]:
    agent, client = installation.agent, facts.clients.get(installation.agent.name)
    for since, only_for_modules in (agent.plugins_since, False), (agent.plugin_modules_since, True):
        if client and since and client.is_older_than(since):
            cause = f"{agent.title} {client.version} is older than {since}"
            yield _Obstacle("client", cause, f"upgrade {agent.title} on the host", only_for_modules)
            break
    yield from _managed_obstacles(managed)
    yield from _switched_off([*project, users_source(installation)])
    for where, level in where_switched_on(SIMPLE, [*managed, users_source(installation)], facts):
        yield _Obstacle("plugin", f"{where} sets {SIMPLE}", "remove it there", level=level)


def _switched_off(sources: Sequence[Source]) -> Iterator[_Obstacle]:
    switches = [each.inside("enabledPlugins") for each in sources]
    if (source := deciding(switches, PLUGIN_ID)) and source.values[PLUGIN_ID] is False:
        cause = f"{source.path} switches fleet's plugin off"
        yield _Obstacle("plugin", cause, f"remove {PLUGIN_ID} from enabledPlugins there")


def _managed_obstacles(managed: Sequence[Source]) -> Iterator[_Obstacle]:
    for key in ("strictKnownMarketplaces", "allowedMarketplaces"):
        if (source := deciding(managed, key)) and not _lists_skills_folder(managed, key):
            hint = f"ask whoever manages that file to add {json.dumps(_SKILLS_FOLDER)} to that list"
            yield _Obstacle("managed", f"{key} in {source.path} leaves fleet's plugin out", hint)
    for source in managed:
        for cause in _what_keeps_it_out(source):
            yield _Obstacle("managed", f"{source.path} {cause}", _ASK_THE_MANAGER)
        guard = source.inside("pluginConfigs").inside("cc-plugin-sec-default@builtin").inside("options")
        if guard.values.get("allowManagedModsOnly") is True:
            yield _Obstacle("managed", f"{source.path} sets allowManagedModsOnly", _ASK_THE_MANAGER, True)


def _what_keeps_it_out(managed: Source) -> Iterator[str]:
    if _lists_skills_folder([managed], "blockedMarketplaces"):
        yield "lists skills-dir in blockedMarketplaces"
    if managed.values.get("strictPluginOnlyCustomization"):
        yield "sets strictPluginOnlyCustomization"
    # Even as true, and from any marketplace: the client then takes no plugin of that name from a folder.
    for plugin in managed.inside("enabledPlugins").values:
        if plugin.partition("@")[0] == NAME:
            yield f"names {plugin} in enabledPlugins"


def _lists_skills_folder(sources: Sequence[Source], key: str) -> bool:
    """The lists of several managed files add up."""
    lists = (source.values.get(key) for source in sources)
    return any(isinstance(each, list) and _SKILLS_FOLDER in each for each in lists)
