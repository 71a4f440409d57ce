"""All that was observed of a host."""

from collections.abc import Mapping
from dataclasses import dataclass

from fleet.catalogue.agents import Agent
from fleet.host.files.content import Content
from fleet.host.files.seen import File, ScriptFile, SettingsFile, TrackedFile
from fleet.host.files.state import Record, State
from fleet.host.files.variables import Variables

NEEDED_PROGRAMS = ("bash", "jq")


@dataclass(frozen=True)
class Machine:
    home: str
    hostname: str
    system_root: str
    programs: Mapping[str, str]  # where each of NEEDED_PROGRAMS is
    off_path: tuple[str, ...]  # those that an SSH command would not find by itself
    has_lock: bool  # a transaction is under way, or was killed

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

    def is_older_than(self, release: str) -> bool:
        return self.version is not None and is_older(self.version, release)


def is_older(version: str, than: str) -> bool:
    return [int(part) for part in version.split(".")] < [int(part) for part in than.split(".")]


@dataclass(frozen=True)
class Installation:
    """One config directory of one agent."""

    agent: Agent
    script: ScriptFile
    settings: SettingsFile
    moved: bool  # the client gets this directory from its variable
    wrapped: ScriptFile | None = None  # the copy of the inventory's `wrap.file`

    @property
    def scripts(self) -> tuple[ScriptFile, ...]:
        return (self.wrapped, self.script) if self.wrapped else (self.script,)

    @property
    def files(self) -> tuple[TrackedFile, ...]:
        return (*self.scripts, self.settings)

    @property
    def directory(self) -> str:
        return self.settings.path.rpartition("/")[0]

    @property
    def trust_file(self) -> str:
        in_home = self.agent.trust_file_in_home and not self.moved
        return f"{'~' if in_home else self.directory}/{self.agent.trust_file}"


@dataclass(frozen=True)
class Facts:
    machine: Machine
    state_file: File
    state: State | None
    records: Mapping[str, Record]  # the state's, corrected for a transaction that was cut off
    resuming: bool  # a deploy was cut off when partly done
    installations: tuple[Installation, ...]  # those that the inventory asks for
    other_files: tuple[TrackedFile, ...]  # those with a record that belong to none of the installations
    backups: Mapping[str, File]  # those that could bring one of `other_files` back
    clients: Mapping[str, Client]
    variables: Variables

    @property
    def files(self) -> tuple[TrackedFile, ...]:
        return (*(file for each in self.installations for file in each.files), *self.other_files)

    @property
    def client_versions(self) -> dict[str, str]:
        return {agent: client.version for agent, client in self.clients.items() if client.version}

    def intended(self, file: TrackedFile) -> Content | None:
        record = self.records.get(file.path)
        return record.intended if record else None

    def is_deployed(self, agent: str) -> bool:
        return any(record.agent == agent and record.intended for record in self.records.values())
