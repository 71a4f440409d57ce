"""state.json: what fleet knows of the files that it touched on a host. docs/safety.md has the format."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

from pydantic import TypeAdapter, ValidationError

from fleet.host.dialogue import to_bytes
from fleet.host.outcome import Failed, Finding, Signature
from fleet.host.settings import InvalidSettings, Settings, parse_value

FORMAT = 1
STATE_DIR = "~/.local/state/fleet"
STATE_FILE = f"{STATE_DIR}/state.json"
BACKUP_DIR = f"{STATE_DIR}/backups"

Kind = Literal["script", "settings"]


@dataclass(frozen=True)
class Version:
    """A script, or the `statusLine` of a settings file, at one time. With no hash, there was none."""

    sha256: str | None = None
    mode: str | None = None  # of a script that is no link
    text: str | None = None  # a statusLine, or a script that fleet wrote; anyone else's is in its backup
    backup: str | None = None
    label: str | None = None  # the name that fleet's script prints,
    look: dict[str, str] | None = None  # and the inventory's other choices that it was made from
    had_file: bool = True  # where there was no statusLine: whether there was a settings file,
    blank_file: str | None = None  # and its text if that was only white space

    @property
    def exists(self) -> bool:
        return self.sha256 is not None

    def same_as(self, other: "Version") -> bool:
        return (self.sha256, self.mode) == (other.sha256, other.mode)


@dataclass(frozen=True)
class Record:
    kind: Kind
    agent: str
    original: Version  # before fleet; `remove` brings it back
    intended: Version | None  # what fleet last wrote; None once a deploy has given the file back
    previous: Version | None = None  # what the last changing deploy replaced; `rollback` brings it back
    previously_intended: Version | None = None

    def without_previous(self) -> "Record":
        return replace(self, previous=None, previously_intended=None)


@dataclass(frozen=True)
class Move:
    before: Version
    after: Version


@dataclass(frozen=True)
class Intent:
    """A transaction that has begun. It stays in the state only if it was cut off."""

    moves: dict[str, Move]
    files: dict[str, Record]  # the records once all moves are made
    resumes: bool = False  # it goes on from a deploy that was cut off


@dataclass(frozen=True)
class State:
    name: str
    hostname: str
    deployed: Signature
    files: dict[str, Record]
    clients: dict[str, str] = field(default_factory=dict)
    unfinished: Intent | None = None

    def to_text(self) -> str:
        return json.dumps({"format": FORMAT, **_members(self)}, default=_members, indent=1) + "\n"

    @property
    def every_record(self) -> dict[str, Record]:
        """Each file that is fleet's, or that a transaction which was cut off may have made so."""
        return (self.unfinished.files if self.unfinished else {}) | self.files


_ADAPTER = TypeAdapter(State)


def digest(text: str) -> str:
    return hashlib.sha256(to_bytes(text)).hexdigest()


def status_line_version(spelled: str) -> Version:
    """The hash is of the value, since the client lays the file out anew whenever it saves."""
    return Version(digest(json.dumps(parse_value(spelled), sort_keys=True)), text=spelled)


def parse_state(text: str) -> State:
    try:
        document = json.loads(text)
        found = document["format"]
    except (ValueError, TypeError, KeyError, RecursionError):
        raise _damaged("it is not JSON with a format number") from None
    if isinstance(found, int) and found > FORMAT:
        message = f"{STATE_FILE} has format {found}, from a newer fleet; this one reads format {FORMAT}"
        raise Failed(Finding("state", "error", message, "upgrade fleet on this machine"))
    if found != FORMAT:
        raise _damaged("its format number is not one that fleet writes")
    try:
        state = _ADAPTER.validate_python(document)
    except ValidationError as error:
        raise _damaged(f"{'.'.join(map(str, error.errors()[0]['loc']))} is missing or wrong") from None
    if not all(path.startswith(("/", "~/")) for path in state.every_record):
        raise _damaged("it names a file by a relative path")
    for path, record in (*state.files.items(), *(state.unfinished.files.items() if state.unfinished else ())):
        versions = record.original, record.intended, record.previous, record.previously_intended
        if not all(_is_sound(record.kind, version) for version in versions if version):
            raise _damaged(f"what it holds of {path} does not match its hash")
    if state.unfinished and not state.unfinished.moves.keys() <= state.every_record.keys():
        raise _damaged("its unfinished work names a file that has no record")
    return state


def settle(state: State, actual: Mapping[str, Version]) -> tuple[dict[str, Record], bool]:
    """The records that are true now, and whether a deploy that was cut off is partly done."""
    if not state.unfinished:
        return dict(state.files), False
    moves, records = state.unfinished.moves, dict(state.unfinished.files)
    not_made = [path for path, move in moves.items() if not _was_made(move, actual[path], records.get(path))]
    if len(not_made) == len(moves):
        return dict(state.files), state.unfinished.resumes
    deploying = state.deployed.command == "deploy"
    for path in not_made:
        records.pop(path, None)
        if old := state.files.get(path):
            records[path] = old.without_previous() if deploying else old
    return records, deploying


def _is_sound(kind: Kind, version: Version) -> bool:
    """Its text may be written to the host again, so it must be the text that was there."""
    try:
        if kind == "script":
            return version.text is None or digest(version.text) == version.sha256
        if version.text is None:
            return not version.exists and Settings(version.blank_file or "").blank
        return status_line_version(version.text).sha256 == version.sha256
    except (ValueError, RecursionError, InvalidSettings):
        return False


def _was_made(move: Move, actual: Version, record: Record | None) -> bool:
    if actual.same_as(move.after) or actual.same_as(move.before):
        return actual.same_as(move.after)
    # Someone has changed it since. Count it as fleet's, so that its original is not forgotten.
    return record is not None and record.intended is not None


def _members(part: object) -> dict[str, object]:
    return {key: value for key, value in vars(part).items() if value is not None or key == "intended"}


def _damaged(cause: str) -> Failed:
    hint = (
        "restore it, or move it away and deploy again; fleet then takes the present files for the originals, "
        f"and the true ones stay in {BACKUP_DIR}"
    )
    return Failed(Finding("state", "error", f"{STATE_FILE} is damaged: {cause}", hint))
