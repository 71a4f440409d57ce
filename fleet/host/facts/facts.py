"""All that was observed of a host."""

from collections.abc import Mapping
from dataclasses import dataclass

from fleet.catalogue.agents import Agent
from fleet.host.facts.variables import Variables
from fleet.host.items.file import File
from fleet.host.items.item import Holdings, Item
from fleet.host.items.script import Script
from fleet.host.items.status_line import StatusLine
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
    script: Script
    status_line: StatusLine
    moved: bool  # the client gets this directory from its variable
    others: tuple[Item, ...] = ()

    @property
    def items(self) -> tuple[Item, ...]:
        return (*self.others, self.script, self.status_line)

    @property
    def directory(self) -> str:
        return self.status_line.directory

    @property
    def trust_file(self) -> str:
        return self.agent.trust_file_for(self.directory, moved=self.moved)


@dataclass(frozen=True, kw_only=True)
class Facts(Holdings):
    machine: Machine
    state_file: File
    state: State | None
    resuming: bool  # a deploy was cut off when partly done
    installations: tuple[Installation, ...]  # those that the inventory asks for
    dropped: tuple[Item, ...]  # fleet's items that belong to none of them
    clients: Mapping[str, Client]
    variables: Variables

    @property
    def client_versions(self) -> dict[str, str]:
        return {agent: client.version for agent, client in self.clients.items() if client.version}

    def is_deployed(self, agent: str) -> bool:
        return any(record.agent == agent and record.intended for record in self.records.values())
