"""All that was observed of a host."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from fleet.catalogue.agents import Agent
from fleet.host.facts.ownership import Ownership, ScriptsByPath
from fleet.host.facts.sources import Managed
from fleet.host.facts.variables import Variables
from fleet.host.items.content import Content, Record
from fleet.host.items.file import File
from fleet.host.items.item import Item
from fleet.host.items.plugin import PluginFile
from fleet.host.items.rule import Rule
from fleet.host.items.script import Script, WrappedFile
from fleet.host.items.status_line import StatusLine
from fleet.host.items.theme import DEFAULT_THEME, Theme, ThemeFile, base_in
from fleet.host.outcome import Signature
from fleet.host.state.state import State

NEEDED_PROGRAMS = ("bash", "jq")


@dataclass(frozen=True)
class Machine:
    home: str
    hostname: str
    system_root: str
    programs: Mapping[str, str]  # where each of NEEDED_PROGRAMS is
    off_path: tuple[str, ...]  # those that an SSH command would not find by itself
    has_lock: bool  # a transaction is under way, or was killed
    now: int = 0  # by its own clock, if that was observed

    @property
    def missing_programs(self) -> list[str]:
        return [name for name in NEEDED_PROGRAMS if name not in self.programs]

    def shorten(self, path: str) -> str:
        home = self.home.rstrip("/")
        return f"~{path.removeprefix(home)}" if f"{path}/".startswith(f"{home}/") else path

    def expand(self, path: str) -> str:
        return self.home.rstrip("/") + path[1:] if f"{path}/".startswith("~/") else path


@dataclass(frozen=True)
class Client:
    program: str
    version: str | None


@dataclass(frozen=True)
class Installation:
    """One config directory of one agent, with the items that the inventory asks of it."""

    agent: Agent
    script: Script
    status_line: StatusLine
    moved: bool  # the client gets this directory from its variable
    trust_file: str
    wrapped: WrappedFile | None
    plugin: tuple[PluginFile, ...]
    has_plugin_folder: bool  # with files in it, whoever's they are
    theme: Theme | None
    theme_file: ThemeFile | None
    rules: tuple[Rule, ...]

    @property
    def items(self) -> tuple[Item, ...]:
        optional = (self.wrapped, *self.plugin, self.theme_file, self.theme, *self.rules)
        return (self.script, self.status_line, *filter(None, optional))

    @property
    def directory(self) -> str:
        return self.status_line.directory


@dataclass(frozen=True, kw_only=True)
class Facts:
    machine: Machine
    state_file: File
    state: State | None
    last_change: Signature | None  # also known after a rollback that left nothing of fleet's
    records: Mapping[str, Record]  # by key: the state's, corrected for a transaction that was cut off
    resuming: bool  # a deploy was cut off when partly done
    items: tuple[Item, ...]  # all that the inventory or the state names, or that has a name of fleet's
    scripts: ScriptsByPath
    owners: Mapping[str, Ownership]  # by key
    files: Mapping[str, File]  # by path: the backups and programs that items name
    installations: tuple[Installation, ...]  # none for a command that undoes
    saved_themes: Mapping[str, str]  # by trust file
    clients: Mapping[str, Client]
    managed: Mapping[str, Managed]  # by agent
    variables: Variables

    def ownership(self, item: Item) -> Ownership:
        return self.owners[item.key]

    def intended(self, item: Item) -> Content | None:
        record = self.records.get(item.key)
        return record.intended if record else None

    def record_of(self, item: Item) -> Record | None:
        """Only while the item is fleet's."""
        return self.records[item.key] if self.intended(item) else None

    def is_unrecorded(self, item: Item) -> bool:
        """Whether it is fleet's by its content alone."""
        return self.ownership(item).owner == "fleet" and not self.intended(item)

    def users_theme(self, installation: Installation) -> object:
        member, file = installation.theme, installation.theme_file
        assert member
        assert file
        if member.names_fleets_theme:
            return base_in((self.intended(file) or file.file).text)
        saved = self.saved_themes.get(installation.trust_file)
        return member.settings.get(member.kind, saved or DEFAULT_THEME)

    @cached_property
    def status_lines(self) -> list[StatusLine]:
        return [item for item in self.items if isinstance(item, StatusLine)]

    @cached_property
    def undoable(self) -> list[Item]:
        """The items that fleet holds. Where the state is gone, those are known by their content."""
        return list(filter(self.intended if self.state else self.is_unrecorded, self.items))

    @cached_property
    def asked_for(self) -> list[Item]:
        return list(dict.fromkeys(item for each in self.installations for item in each.items))

    @cached_property
    def dropped(self) -> list[Item]:
        """Those that fleet holds, and the inventory no longer asks for."""
        return [item for item in self.undoable if item not in self.asked_for]

    @property
    def client_versions(self) -> dict[str, str]:
        return {agent: client.version for agent, client in self.clients.items() if client.version}

    def is_deployed(self, agent: str) -> bool:
        return any(record.agent == agent and record.intended for record in self.records.values())
