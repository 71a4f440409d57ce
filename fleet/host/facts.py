"""What was seen on a host."""

from collections.abc import Mapping
from dataclasses import dataclass

from fleet.agents import Agent
from fleet.host.dialogue import Answer
from fleet.host.outcome import Failed, Finding
from fleet.host.settings import InvalidSettings, Settings, parse_value
from fleet.host.state import Kind, Record, State, Version, digest, status_line_version

FILE_LIMIT = 8 * 2**20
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


@dataclass(frozen=True)
class File:
    path: str  # as people and the state name it, with `~/`
    seen: Answer  # from observe_file

    @property
    def absolute(self) -> str:
        return self.seen["path"]

    @property
    def real(self) -> str:
        """With the links on the way resolved; a script's own link is not followed."""
        return self.seen["real"]

    @property
    def content(self) -> str | None:
        return self.seen.get("content")

    @property
    def link(self) -> str | None:
        return self.seen.get("link")

    @property
    def mode(self) -> str:
        """From the letters of `ls -l`, the one way to learn it that every system has."""
        bits = sum(
            256 >> index for index, letter in enumerate(self.seen["mode"][1:10]) if letter not in "-ST"
        )
        return f"{bits:03o}"

    @property
    def unreadable_because(self) -> tuple[str, str] | None:
        """The cause and the fix."""
        if "closed" in self.seen:
            return f"{self.seen['closed']} is not a directory that can be entered", "mend that directory"
        if "special" in self.seen:
            return "it is not a regular file", "move it out of the way"
        if "too_large" in self.seen:
            return f"it is larger than {FILE_LIMIT // 2**20} MB, fleet's limit", "see what has filled it"
        if "unreadable" in self.seen:
            return "permission denied", "let this account read it, or set run_as to its owner"
        return None


@dataclass(frozen=True)
class Item:
    """A file that fleet manages: a whole script, or the `statusLine` in a settings file."""

    kind: Kind
    agent: str
    file: File
    actual: Version
    settings: Settings  # blank for a script

    @property
    def path(self) -> str:
        return self.file.path

    @property
    def title(self) -> str:
        return self.path if self.kind == "script" else f"statusLine in {self.path}"


@dataclass(frozen=True)
class Installation:
    """One config directory of one agent."""

    agent: Agent
    script: Item
    settings: Item
    moved: bool  # the client gets this directory from its variable

    @property
    def trust_file(self) -> str:
        in_home = self.agent.trust_file_in_home and not self.moved
        return f"{'~' if in_home else self.settings.path.rpartition('/')[0]}/{self.agent.trust_file}"


@dataclass(frozen=True)
class Facts:
    machine: Machine
    state_file: File
    state: State | None
    records: Mapping[str, Record]  # the state's, settled, under the paths of `items`
    resuming: bool  # a deploy was cut off when partly done
    installations: tuple[Installation, ...]
    items: tuple[Item, ...]  # those of the installations, and any other that has a record
    backups: Mapping[str, File]  # those that the others could need
    clients: Mapping[str, Client]

    def intended(self, item: Item) -> Version | None:
        record = self.records.get(item.path)
        return record.intended if record else None

    def is_deployed(self, agent: str) -> bool:
        return any(record.agent == agent and record.intended for record in self.records.values())


def script_version(file: File) -> Version:
    if file.link is not None:
        return Version(digest(f"\0link to {file.link}"))
    return Version() if file.content is None else Version(digest(file.content), file.mode)


def command_in(status_line: Version) -> object:
    value = parse_value(status_line.text or "null")
    return value.get("command") if isinstance(value, dict) else None


def read_item(kind: Kind, agent: str, file: File) -> Item:
    def failure(message: str, hint: str) -> Failed:
        return Failed(Finding(kind, "error", f"{file.path} {message}", hint, agent))

    if problem := file.unreadable_because:
        raise failure(f"cannot be read: {problem[0]}", problem[1])
    if kind == "script":
        return Item(kind, agent, file, script_version(file), Settings(""))
    if file.link is not None:
        raise failure("is a link that leads round in a circle", "point the link at a file, or remove it")
    if file.content is None and "linked" in file.seen:
        raise failure(
            f"is a link to {file.real}, which does not exist", "create that file, or remove the link"
        )
    try:
        settings = Settings(file.content or "")
    except InvalidSettings as error:
        hint = "mend it there; until then the client ignores the whole file, permission rules included"
        raise failure(f"is not valid JSON: {error}", hint) from None
    if settings.status_line is not None:
        return Item(kind, agent, file, status_line_version(settings.status_line), settings)
    none = Version(had_file=file.content is not None, blank_file=file.content if settings.blank else None)
    return Item(kind, agent, file, none, settings)
