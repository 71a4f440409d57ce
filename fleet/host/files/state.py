"""state.json: what fleet knows of the files that it touched on a host. docs/safety.md has the format."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, TypeAdapter, ValidationError

from fleet.host.files.content import Content, Fingerprint, Script, StatusLine, digest
from fleet.host.files.settings import InvalidSettings, Settings
from fleet.host.outcome import Failed, Finding, Signature
from fleet.inventory.git.checkout import Revision

FORMAT = 1
STATE_DIR = "~/.local/state/fleet"
STATE_FILE = f"{STATE_DIR}/state.json"
BACKUP_DIR = f"{STATE_DIR}/backups"

Kind = Literal["script", "settings"]

_CONTENT_TYPES = {"script": Script, "settings": StatusLine}
_CONTENT_MEMBERS = ("original", "intended", "previous", "previously_intended", "theirs")


@dataclass(frozen=True)
class Record:
    """The history of one file."""

    kind: Kind
    agent: str
    original: Content  # before fleet; `remove` brings it back
    intended: Content | None  # what fleet last wrote; None once a deploy has given the file back
    previous: Content | None = None  # what the last changing deploy replaced; `rollback` brings it back
    previously_intended: Content | None = None
    theirs: Content | None = None  # someone's own line that a later deploy replaced; `wrap` takes it up

    def without_previous(self) -> "Record":
        return replace(self, previous=None, previously_intended=None)


def _with_contents_of_its_kind(record: Any) -> Any:
    if isinstance(record, dict) and (kind := _CONTENT_TYPES.get(str(record.get("kind")))):
        return record | {
            key: _reader(kind).validate_python(record[key])
            for key in _CONTENT_MEMBERS
            if record.get(key) is not None
        }
    return record


Records = dict[str, Annotated[Record, BeforeValidator(_with_contents_of_its_kind)]]  # by path


@dataclass(frozen=True)
class Move:
    before: Fingerprint
    after: Fingerprint


@dataclass(frozen=True)
class Intent:
    """A transaction that has begun. It stays in the state only if it was cut off."""

    moves: dict[str, Move]
    files: Records  # once all moves are made
    resumes: bool = False  # it goes on from a deploy that was cut off


@dataclass(frozen=True)
class State:
    name: str
    hostname: str
    deployed: Signature
    files: Records
    clients: dict[str, str] = field(default_factory=dict)
    unfinished: Intent | None = None
    revision: Revision | None = None  # of the inventory, where the last deploy came from a git checkout

    @property
    def is_of_shared_home(self) -> bool:
        return not self.hostname

    def to_text(self) -> str:
        return json.dumps({"format": FORMAT, **_members(self)}, default=_members, indent=1) + "\n"

    @property
    def every_record(self) -> dict[str, Record]:
        """Each file that is fleet's, or that a transaction which was cut off may have made so."""
        return (self.unfinished.files if self.unfinished else {}) | self.files


@cache
def _reader(kind: type) -> TypeAdapter[Any]:
    """Built when first needed, since that is slow and a new host has no state."""
    return TypeAdapter(kind)


def size_of(records: Mapping[str, Record]) -> int:
    return len(json.dumps(records, default=_members))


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
        state: State = _reader(State).validate_python(document)
    except ValidationError as error:
        raise _damaged(f"{'.'.join(map(str, error.errors()[0]['loc']))} is missing or wrong") from None
    if not all(path.startswith(("/", "~/")) for path in state.every_record):
        raise _damaged("it names a file by a relative path")
    for path, record in (*state.files.items(), *(state.unfinished.files.items() if state.unfinished else ())):
        contents = (getattr(record, member) for member in _CONTENT_MEMBERS)
        if not all(_matches_its_hash(content) for content in contents if content):
            raise _damaged(f"what it holds of {path} does not match its hash")
    if state.unfinished and not state.unfinished.moves.keys() <= state.every_record.keys():
        raise _damaged("its unfinished work names a file that has no record")
    return state


def settle(state: State, actual: Mapping[str, Content]) -> tuple[dict[str, Record], bool]:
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


def _matches_its_hash(content: Content) -> bool:
    """Its text may be written to the host again, so it must be the text that was there."""
    try:
        if not isinstance(content, StatusLine):
            return content.text is None or digest(content.text) == content.sha256
        if content.text is None:
            return not content.exists and Settings(content.blank_file or "").blank
        return StatusLine.spelled(content.text).same_as(content)
    except (ValueError, RecursionError, InvalidSettings):
        return False


def _was_made(move: Move, actual: Content, record: Record | None) -> bool:
    if actual.fingerprint in (move.before, move.after):
        return actual.fingerprint == move.after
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
