"""A config directory: which of its files are looked at, and the installation that they make."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import TypeVar

from fleet.catalogue.agents import Agent
from fleet.host.facts.facts import Installation, Machine
from fleet.host.facts.ownership import Ownership
from fleet.host.items.file import FILE_LIMIT, File
from fleet.host.items.item import Item
from fleet.host.items.member import SETTINGS
from fleet.host.items.plugin import PluginFile, PluginManifest
from fleet.host.items.rule import Rule
from fleet.host.items.script import Script, WrappedFile
from fleet.host.items.status_line import StatusLine
from fleet.host.items.theme import Theme, ThemeFile
from fleet.host.outcome import Failed, Finding
from fleet.host.remote.dialogue import Answer, Call
from fleet.inventory.model import Host
from fleet.inventory.reading.inheritance import SCRIPT_BESIDE_WRAPPED
from fleet.rendering.command import WRAPPED_STEM, wrapped_file
from fleet.rendering.plugin import MANIFEST, PLUGIN_FILES, PLUGIN_FOLDER, THEME_FILE, has_frame, plugin_of
from fleet.rendering.rules import ask_rules

_Kind = TypeVar("_Kind", bound=Item)

# Whatever the inventory says, a file of such a name is looked at: an earlier deploy may have left it.
_FLEETS_NAMES: dict[str, type[Item]] = {
    SCRIPT_BESIDE_WRAPPED: Script,
    SCRIPT_BESIDE_WRAPPED.replace(".", "-[2-9]."): Script,
    WRAPPED_STEM: WrappedFile,
    f"{WRAPPED_STEM}.*": WrappedFile,
    THEME_FILE: ThemeFile,
    **dict.fromkeys(PLUGIN_FILES, PluginFile),
    MANIFEST: PluginManifest,
}


@dataclass(frozen=True)
class _Place:
    kind: type[Item]
    name: str  # in the config directory
    part: str = ""


@dataclass(frozen=True)
class Directory:
    agent: Agent
    answer: Answer
    asked_for: Sequence[Item]  # by the inventory
    others: Sequence[Item]

    @property
    def trust_file(self) -> str:
        return self.agent.trust_file_for(self.asked_for[0].directory, moved="moved" in self.answer)

    @property
    def needs_saved_theme(self) -> bool:
        """Older clients saved the user's theme in their trust file, where newer ones still look."""
        return any(not theme.actual.exists for theme in _of_kind(Theme, self.asked_for))


def ask_for_directory(host: Host, agent: Agent, directory: str) -> Call:
    """With no directory, it is the one that the agent would choose."""
    names = dict.fromkeys(place.name for place in _asked_for(host, agent))
    place = directory, agent.config_variable, agent.folder
    return Call(
        "observe_config_directory", *place, FILE_LIMIT, PLUGIN_FOLDER, " ".join(_FLEETS_NAMES), *names
    )


def read_directory(host: Host, agent: Agent, answer: Answer, machine: Machine) -> Directory:
    if "relative" in answer:
        message = f"{agent.config_variable} is a relative path on the host: {answer['relative']}"
        hint = f"make it absolute, or run `fleet set HOST config_dir.{agent.name}=DIRECTORY`"
        raise Failed(Finding("settings", "error", message, hint, agent.name))
    files = {each["name"]: File(machine.shorten(each["path"]), each) for each in answer.split("name")}
    places = list(_asked_for(host, agent))
    asked_for = [each.kind.read(agent.name, files[each.name], each.part) for each in places]
    files = {name: files[host.script].absent_beside(name) for name in _script_names(host)} | files
    others = []
    for place in (each for each in _found(files) if each not in places):
        with suppress(Failed):  # an unreadable one matters only if it has a record, which reads it again
            others.append(place.kind.read(agent.name, files[place.name], place.part))
    return Directory(agent, answer, asked_for, others)


def without_twins(directories: Sequence[Directory], *, refuse: bool) -> dict[str, Item]:
    """For each item's key, the one item that stands for all those that links have joined."""
    items = [item for each in directories for item in (*each.asked_for, *each.others)]
    asked_for = {item for each in directories for item in each.asked_for}
    by_real_key: dict[tuple[str, str], Item] = {}
    # In a shared folder, prefer the path through the link: undoing then never removes the folder itself.
    for item in sorted(
        items, key=lambda item: not item.can_be_shared or item.file.real == item.file.absolute
    ):
        first = by_real_key.setdefault(item.real_key, item)
        if refuse and first is not item and item in asked_for and not item.can_be_shared:
            message = f"{first.path} and {item.path} are one file, which cannot serve two config directories"
            hint = "list only one of them in the inventory; the other shows its line through the shared file"
            raise Failed(Finding("settings", "error", message, hint, item.agent))
    return {item.key: by_real_key[item.real_key] for item in items}


def installations_in(
    directories: Sequence[Directory], host: Host, items: Mapping[str, Item], owners: Mapping[str, Ownership]
) -> Iterator[Installation]:
    """`items` are those of `without_twins`."""
    scripts = [_of_kind(Script, (*each.asked_for, *each.others)) for each in directories]
    taken = {script.name for own in scripts for script in own if owners[items[script.key].key].users_latest}
    free = [name for name in _script_names(host) if name not in taken]
    for directory, own in zip(directories, scripts, strict=True):
        by_name = {script.name: script for script in own}
        asked_for = [items[item.key] for item in directory.asked_for]
        [line] = _of_kind(StatusLine, asked_for)
        yield Installation(
            directory.agent,
            by_name[next((name for name in free if name in by_name), host.script)],
            line,
            moved="moved" in directory.answer or line.directory != f"~/{directory.agent.folder}",
            trust_file=directory.trust_file,
            wrapped=next(iter(_of_kind(WrappedFile, asked_for)), None),
            plugin=_of_kind(PluginFile, asked_for),
            has_plugin_folder="plugin_folder" in directory.answer,
            theme=next(iter(_of_kind(Theme, asked_for)), None),
            theme_file=next(iter(_of_kind(ThemeFile, asked_for)), None),
            rules=_of_kind(Rule, asked_for),
        )


def _asked_for(host: Host, agent: Agent) -> Iterator[_Place]:
    yield _Place(Script, host.script)
    yield _Place(StatusLine, SETTINGS, StatusLine.kind)
    for name in (*wrapped_file(host.wrap), *plugin_of(host, agent)):
        yield from _named(name)
    if has_frame(host, agent):
        yield from (_Place(ThemeFile, THEME_FILE), _Place(Theme, SETTINGS, Theme.kind))
    yield from (_Place(Rule, SETTINGS, Rule.part_for(rule)) for rule in ask_rules(host, agent))


def _found(names: Iterable[str]) -> Iterator[_Place]:
    yield _Place(Theme, SETTINGS, Theme.kind)
    yield from (place for name in names for place in _named(name))


def _named(name: str) -> Iterator[_Place]:
    return (_Place(kind, name) for pattern, kind in _FLEETS_NAMES.items() if fnmatchcase(name, pattern))


def _script_names(host: Host) -> list[str]:
    """Where the user has written the line to wrap into fleet's script, that takes the next free name."""
    may_move = host.wrap and host.wrap.existing and host.script == SCRIPT_BESIDE_WRAPPED
    spare = (host.script.replace(".", f"-{number}.") for number in range(2, 10))
    return [host.script, *(spare if may_move else ())]


def _of_kind(kind: type[_Kind], items: Iterable[Item]) -> tuple[_Kind, ...]:
    return tuple(item for item in items if isinstance(item, kind))
