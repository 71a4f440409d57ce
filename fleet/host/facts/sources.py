"""The settings files that a client reads beside the user's: the managed ones, and those of a directory."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from fleet.catalogue.agents import Agent
from fleet.host.items.file import FILE_LIMIT
from fleet.host.items.json_text import InvalidJson, JsonText, TooDeep
from fleet.host.remote.dialogue import Answer, Call


@dataclass(frozen=True)
class Source:
    """One settings file. A list of them starts with the one that wins."""

    path: str
    values: dict[str, Any]
    readable: bool = True

    def inside(self, key: str) -> "Source":
        """The members of that object, which merge one by one."""
        value = self.values.get(key)
        return Source(self.path, value if isinstance(value, dict) else {})

    def list_at(self, key: str) -> list[Any]:
        value = self.values.get(key)
        return value if isinstance(value, list) else []


@dataclass(frozen=True)
class Managed:
    sources: Sequence[Source]
    starts_programs: str | None = None  # the path of a file that lists MCP servers


def deciding(sources: Sequence[Source], key: str) -> Source | None:
    return next((source for source in sources if source.values.get(key) is not None), None)


def switching_on(sources: Sequence[Source], key: str) -> Source | None:
    source = deciding(sources, key)
    return source if source and source.values[key] is True else None


def ask_for_managed(agent: Agent) -> Call:
    return Call("observe_managed", FILE_LIMIT, *agent.managed_dirs)


def read_managed(answer: Answer, system_root: str) -> Managed:
    files = reversed(answer.split("file"))
    sources = [read_source(each["file"].removeprefix(system_root), each) for each in files]
    return Managed(sources, answer["starts_programs"].removeprefix(system_root) or None)


def read_source(path: str, answer: Answer) -> Source:
    try:
        return Source(path, JsonText(answer["content"]).values, readable="unreadable" not in answer)
    except TooDeep:
        return Source(path, {}, readable=False)
    except InvalidJson:
        return Source(path, {})  # the client skips such a file
