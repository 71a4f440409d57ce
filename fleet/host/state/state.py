"""state.json: what fleet knows of the items that it touched on a host. docs/safety.md has the format."""

import json
from collections.abc import Mapping
from dataclasses import MISSING, dataclass, field, fields
from typing import Any

from pydantic import TypeAdapter, ValidationError

from fleet.host.items import KINDS
from fleet.host.items.content import Content, Fingerprint, Record
from fleet.host.outcome import Failed, Finding, Signature
from fleet.host.state.migration import in_latest_format

FORMAT = 3
STATE_DIR = "~/.local/state/fleet"
STATE_FILE = f"{STATE_DIR}/state.json"
BACKUP_DIR = f"{STATE_DIR}/backups"

Records = dict[str, Record]  # by the key of their item


@dataclass(frozen=True)
class Move:
    before: Fingerprint
    after: Fingerprint


@dataclass(frozen=True)
class Intent:
    """A transaction that has begun. It stays in the state only if it was cut off."""

    moves: dict[str, Move]
    items: Records  # once all moves are made
    resumes: bool = False  # it goes on from a deploy that was cut off


@dataclass(frozen=True)
class State:
    name: str
    hostname: str  # empty for a shared home
    deployed: Signature
    items: Records
    clients: dict[str, str] = field(default_factory=dict)
    unfinished: Intent | None = None

    @property
    def is_of_shared_home(self) -> bool:
        return not self.hostname

    def to_text(self) -> str:
        return _json({"format": FORMAT, **_members(self)})

    @property
    def every_record(self) -> dict[str, Record]:
        """Each item that is fleet's, or that a transaction which was cut off may have made so."""
        return (self.unfinished.items if self.unfinished else {}) | self.items


_READER = TypeAdapter(State)


def size_of(records: Mapping[str, Record]) -> int:
    return len(_json({"unfinished": {"items": records}}))


def parse_state(text: str) -> State:
    try:
        document = json.loads(text)
        found = document["format"]
    except (ValueError, TypeError, KeyError, RecursionError):
        raise _damaged("it is not JSON with a format number") from None
    if isinstance(found, int) and found > FORMAT:
        raise _newer(f"has format {found}, from a newer fleet; this one reads format {FORMAT}")
    if found not in range(1, FORMAT + 1):
        raise _damaged("its format number is not one that fleet writes")
    try:
        document = in_latest_format(document)
        for records in document["items"], document.get("unfinished", {}).get("items", {}):
            if unknown := {each["kind"] for each in records.values()} - KINDS.keys():
                raise _newer(f"has an item of the kind {str(unknown.pop())[:40]}, from a newer fleet")
        state = _READER.validate_python(document)
    except ValidationError as error:
        raise _damaged(f"{'.'.join(map(str, error.errors()[0]['loc']))} is missing or wrong") from None
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
        raise _damaged("a member of it is missing or wrong") from None
    for key, record in (*state.items.items(), *(state.unfinished.items.items() if state.unfinished else ())):
        if not key.startswith(("/", "~/")):
            raise _damaged("it names a file by a relative path")
        if KINDS[record.kind].split_key(key)[0] not in key:
            raise _damaged(f"{key} is no item of the kind {record.kind}")
        # A content's text may be written to the host again, so it must be the text that was there.
        if not all(map(KINDS[record.kind].matches_its_hash, record.contents)):
            raise _damaged(f"what it holds of {key} does not match its hash")
    if state.unfinished and not state.unfinished.moves.keys() <= state.every_record.keys():
        raise _damaged("its unfinished work names a file that has no record")
    return state


def settle(state: State, actual: Mapping[str, Content]) -> tuple[dict[str, Record], bool]:
    """The records that are true now, and whether a deploy that was cut off is partly done."""
    if not state.unfinished:
        return dict(state.items), False
    moves, records = state.unfinished.moves, dict(state.unfinished.items)
    not_made = [key for key, move in moves.items() if not _was_made(move, actual[key], records.get(key))]
    if len(not_made) == len(moves):
        return dict(state.items), state.unfinished.resumes
    deploying = state.deployed.command == "deploy"
    for key in not_made:
        records.pop(key, None)
        if old := state.items.get(key):
            records[key] = old.without_previous() if deploying else old
    return records, deploying


def _was_made(move: Move, actual: Content, record: Record | None) -> bool:
    if actual.fingerprint in (move.before, move.after):
        return actual.fingerprint == move.after
    # Someone has changed it since. Count it as fleet's, so that its original is not forgotten.
    return record is not None and record.intended is not None


def _json(document: object) -> str:
    return json.dumps(document, default=_members, indent=1) + "\n"


def _members(part: Any) -> dict[str, object]:
    """Those of a dataclass that are not at their defaults."""
    return {
        each.name: getattr(part, each.name)
        for each in fields(part)
        if getattr(part, each.name)
        != (each.default if each.default_factory is MISSING else each.default_factory())
    }


def _newer(cause: str) -> Failed:
    return Failed(Finding("state", "error", f"{STATE_FILE} {cause}", "upgrade fleet on this machine"))


def _damaged(cause: str) -> Failed:
    hint = (
        "restore it, or move it away and deploy again; fleet then takes the present files for the originals, "
        f"and the true ones stay in {BACKUP_DIR}"
    )
    return Failed(Finding("state", "error", f"{STATE_FILE} is damaged: {cause}", hint))
