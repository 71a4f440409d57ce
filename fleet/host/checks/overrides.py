"""Other settings that switch our line off or put another in its place: managed, a project's, the user's."""

import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from fleet.host.dialogue import Answer
from fleet.host.files.facts import Installation, Machine
from fleet.host.files.seen import File
from fleet.host.files.settings import KEY, InvalidSettings, Settings
from fleet.host.outcome import Finding


@dataclass(frozen=True)
class Source:
    """One settings file. Lists of them start with the one that wins."""

    path: str
    values: dict[str, Any]
    readable: bool = True


def read_source(file: File) -> Source:
    return Source(file.path, _values(file.text or ""), readable=not file.unreadable_because)


def read_managed_sources(seen: Answer, machine: Machine) -> list[Source]:
    return [
        Source(
            each["file"].removeprefix(machine.system_root), _values(each["content"]), "unreadable" not in each
        )
        for each in reversed(seen.split("file"))
    ]


def check_managed(managed: Sequence[Source], agent: str) -> Iterator[Finding]:
    yield from _unreadable("managed", managed, agent)
    hint = "ask whoever manages that file; no setting of a user can overrule it"
    if source := _deciding(managed, KEY):
        yield Finding("managed", "error", f"{source.path} sets a {KEY}, which wins over fleet's", hint, agent)
    elif (source := _deciding(managed, "allowManagedHooksOnly")) and source.values[
        "allowManagedHooksOnly"
    ] is True:
        message = f"{source.path} sets allowManagedHooksOnly, which hides every line but a managed one"
        yield Finding("managed", "error", message, hint, agent)


def check_hooks(installation: Installation, above: Sequence[Source] = ()) -> Iterator[Finding]:
    """`above` are the sources that beat the user's."""
    user = Source(installation.settings.path, installation.settings.settings.values)
    source = _deciding([*above, user], "disableAllHooks")
    if source and source.values["disableAllHooks"] is True:
        message = f"{source.path} sets disableAllHooks, which also switches the status line off"
        yield Finding(
            "hooks", "error", message, "remove that key, or set it to false", installation.agent.name
        )


def check_shadowed(installation: Installation, project: Sequence[Source]) -> Iterator[Finding]:
    """A statusLine merges key by key, so a project that only sets `padding` keeps our line."""
    agent = installation.agent.name
    yield from _unreadable("shadowed", project, agent)
    theirs = [
        Source(each.path, each.values[KEY]) for each in project if isinstance(each.values.get(KEY), dict)
    ]
    source = _deciding(theirs, "command")
    if source and not _runs(str(source.values["command"]), installation.script):
        message = f"{source.path} has a {KEY} of its own, which hides fleet's there"
        hint = (
            f"remove {KEY} from that file; for another look there, give the project a layout in the inventory"
        )
        yield Finding("shadowed", "error", message, hint, agent)


def _runs(command: str, script: File) -> bool:
    """Whether it is that script and nothing else, however it is spelled."""
    try:
        words = [re.sub(r"^\$(HOME|\{HOME\})/", "~/", word) for word in shlex.split(command)]
    except ValueError:
        return False
    return any(words in ([path], ["bash", path]) for path in (script.path, script.absolute))


def _values(text: str) -> dict[str, Any]:
    try:
        return Settings(text).values
    except InvalidSettings:
        return {}  # the client skips such a file


def _deciding(sources: Sequence[Source], key: str) -> Source | None:
    return next((source for source in sources if source.values.get(key) is not None), None)


def _unreadable(check: str, sources: Sequence[Source], agent: str) -> Iterator[Finding]:
    for source in sources:
        if not source.readable:
            message = f"{source.path} cannot be read or is too large, so it was not checked"
            yield Finding(check, "warning", message, f"look in it for {KEY} and disableAllHooks", agent)
