"""Other settings that switch our line off or put another in its place: managed, a project's, the user's."""

import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from fleet.host.dialogue import Answer
from fleet.host.facts import File, Installation, Machine
from fleet.host.outcome import Finding
from fleet.host.settings import KEY, InvalidSettings, Settings


@dataclass(frozen=True)
class Layer:
    """One settings file. Lists of them start with the one that wins."""

    path: str
    values: dict[str, Any]
    readable: bool = True


def read_layer(file: File) -> Layer:
    return Layer(file.path, _values(file.content or ""), readable=not file.unreadable_because)


def read_managed_layers(seen: Answer, machine: Machine) -> list[Layer]:
    return [
        Layer(
            each["file"].removeprefix(machine.system_root), _values(each["content"]), "unreadable" not in each
        )
        for each in reversed(seen.split("file"))
    ]


def check_managed(managed: Sequence[Layer], agent: str) -> Iterator[Finding]:
    yield from _unreadable("managed", managed, agent)
    hint = "ask whoever manages that file; no setting of a user can overrule it"
    if layer := _deciding(managed, KEY):
        yield Finding("managed", "error", f"{layer.path} sets a {KEY}, which wins over fleet's", hint, agent)
    elif (layer := _deciding(managed, "allowManagedHooksOnly")) and layer.values[
        "allowManagedHooksOnly"
    ] is True:
        message = f"{layer.path} sets allowManagedHooksOnly, which hides every line but a managed one"
        yield Finding("managed", "error", message, hint, agent)


def check_hooks(installation: Installation, above: Sequence[Layer] = ()) -> Iterator[Finding]:
    """`above` are the layers that beat the user's."""
    user = Layer(installation.settings.path, installation.settings.settings.values)
    layer = _deciding([*above, user], "disableAllHooks")
    if layer and layer.values["disableAllHooks"] is True:
        message = f"{layer.path} sets disableAllHooks, which also switches the status line off"
        yield Finding(
            "hooks", "error", message, "remove that key, or set it to false", installation.agent.name
        )


def check_shadowed(installation: Installation, project: Sequence[Layer]) -> Iterator[Finding]:
    """A statusLine merges key by key, so a project that only sets `padding` keeps our line."""
    agent = installation.agent.name
    yield from _unreadable("shadowed", project, agent)
    theirs = [
        Layer(each.path, each.values[KEY]) for each in project if isinstance(each.values.get(KEY), dict)
    ]
    layer = _deciding(theirs, "command")
    if layer and not _runs(str(layer.values["command"]), installation.script.file):
        message = f"{layer.path} has a {KEY} of its own, which hides fleet's there"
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


def _deciding(layers: Sequence[Layer], key: str) -> Layer | None:
    return next((layer for layer in layers if layer.values.get(key) is not None), None)


def _unreadable(check: str, layers: Sequence[Layer], agent: str) -> Iterator[Finding]:
    for layer in layers:
        if not layer.readable:
            message = f"{layer.path} cannot be read or is too large, so it was not checked"
            yield Finding(check, "warning", message, f"look in it for {KEY} and disableAllHooks", agent)
