"""The settings files that a client reads beside the user's: the managed ones, and those of a directory."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from fleet.host.facts.facts import Client, Installation, Machine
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


@dataclass(frozen=True)
class Managed:
    sources: Sequence[Source]
    starts_programs: str | None  # the path of a file that lists MCP servers


def deciding(sources: Sequence[Source], key: str) -> Source | None:
    return next((source for source in sources if source.values.get(key) is not None), None)


def users_source(installation: Installation) -> Source:
    return Source(installation.status_line.path, installation.status_line.settings)


def ask_for_managed(installation: Installation) -> Call:
    return Call("observe_managed", FILE_LIMIT, *installation.agent.managed_dirs)


def read_managed(answer: Answer, machine: Machine) -> Managed:
    root = machine.system_root
    sources = [_source(each["file"].removeprefix(root), each) for each in reversed(answer.split("file"))]
    return Managed(sources, answer["starts_programs"].removeprefix(root) or None)


def ask_for_directories(installation: Installation, directories: Sequence[str]) -> Call:
    return Call("observe_directories", *_places(installation), *directories)


def ask_for_trusted_directories(installation: Installation, machine: Machine) -> Call:
    trust_file = machine.expand(installation.trust_file)
    return Call("observe_trusted_directories", *_places(installation), trust_file)


def read_directories(
    answer: Answer, installation: Installation, client: Client | None, machine: Machine
) -> Iterator[list[Source]]:
    """For each directory, the files that count when the client starts there."""
    since = installation.agent.reads_checkout_settings_since
    with_checkout = since is not None and not (client and client.is_older_than(since))
    for directory in answer.split("directory"):
        yield [
            _source(machine.shorten(each["file"]), each)
            for each in directory.split("file")
            if with_checkout or "of_checkout" not in each
        ]


def _places(installation: Installation) -> tuple[str, str, int]:
    return installation.agent.folder, installation.status_line.file.absolute, FILE_LIMIT


def _source(path: str, answer: Answer) -> Source:
    try:
        return Source(path, JsonText(answer["content"]).values, readable="unreadable" not in answer)
    except TooDeep:
        return Source(path, {}, readable=False)
    except InvalidJson:
        return Source(path, {})  # the client skips such a file
