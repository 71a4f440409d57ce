"""What the page may send."""

from typing import Annotated

from pydantic import BaseModel, Field, JsonValue

from fleet.errors import Keys
from fleet.inventory.writing.writer import Edits, Renames
from fleet.preview.payloads import parse_payload
from fleet.preview.scenarios import SCENARIOS
from fleet.preview.stage import Session
from fleet.report.shades import DARK, LIGHT, Terminal

MOST_LINES_AT_ONCE = 60

_Keys = Annotated[Keys, Field(min_length=1, max_length=8)]


class Edit(BaseModel):
    keys: _Keys
    value: JsonValue  # null deletes


class Rename(BaseModel):
    keys: _Keys
    name: str


class Question(BaseModel):
    """One version of the file with the page's unsaved edits, and what the page is looking at."""

    version: str
    renames: tuple[Rename, ...] = ()
    edits: tuple[Edit, ...] = ()  # by the names after the renames
    scope: _Keys = ("defaults",)
    host: str | None = None  # which of the scope's hosts to show
    width: Annotated[int, Field(ge=30, le=200)] = 100
    light: bool = False
    scenario: Annotated[str, Field(pattern=f"^({'|'.join(SCENARIOS)})$")] = "working"
    payload: str | None = None  # a pasted one, which replaces the scenario
    titles: Annotated[frozenset[str], Field(max_length=MOST_LINES_AT_ONCE)] = frozenset()  # of lines to draw
    text: str = ""  # to import

    @property
    def new_names(self) -> Renames:
        return [(rename.keys, rename.name) for rename in self.renames]

    @property
    def changes(self) -> Edits:
        return {edit.keys: edit.value for edit in self.edits}

    @property
    def terminal(self) -> Terminal:
        return LIGHT if self.light else DARK

    def session(self) -> Session:
        if self.payload is None:
            return SCENARIOS[self.scenario]
        return parse_payload(self.payload, "The pasted payload")
