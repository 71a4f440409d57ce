"""The inventory as the page has edited it: checked, compared with the file, and saved."""

import json
from dataclasses import dataclass
from difflib import unified_diff
from functools import cached_property
from pathlib import Path
from threading import Lock
from typing import Any

from fleet.designer.questions import AboutDraft
from fleet.designer.scopes import Places
from fleet.errors import InputError, Keys, Mistake
from fleet.importers.starter import Found, starter_text
from fleet.inventory.files import LOCAL_INVENTORY, find_inventory
from fleet.inventory.load import from_document, parse, read_document
from fleet.inventory.model import Inventory
from fleet.inventory.writer import ChangedMeanwhile, Edits, InventoryFile, edit, edited_document

_MOST_VERSIONS = 8  # each open tab may be on another


@dataclass(frozen=True)
class Draft:
    """It always loads: edits that are mistakes are left out, so that the preview can go on."""

    path: Path
    document: dict[str, Any]
    inventory: Inventory
    mistakes: tuple[Mistake, ...]

    @cached_property
    def places(self) -> Places:
        return Places(self.document, self.inventory)


class Drafts:
    def __init__(self, named: Path | None) -> None:
        self.named = named  # with -i
        self.path = named or find_inventory() or LOCAL_INVENTORY
        self._files: dict[str, InventoryFile] = {}
        self._latest: tuple[str, Draft] | None = None
        self._lock = Lock()

    def open(self) -> tuple[str, dict[str, Any]]:
        """The version and the tables of the file as it is now. Without a file, those of a starter."""
        file = InventoryFile.open(self.path)
        document = read_document(_text(file), self.path)
        from_document(document, self.path)
        with self._lock:
            self._files.pop(file.version, None)
            self._files = dict([*self._files.items(), (file.version, file)][-_MOST_VERSIONS:])
        return file.version, document

    def draft(self, question: AboutDraft) -> Draft:
        """The last is kept, because the page asks several questions about each."""
        identity = json.dumps([question.version, list(question.changes.items())])
        text = _text(self._file(question))
        with self._lock:
            if not self._latest or self._latest[0] != identity:
                self._latest = identity, _loadable(text, question.changes, self.path)
            return self._latest[1]

    def version_on_disk(self) -> str:
        return InventoryFile.open(self.path).version

    def diff(self, question: AboutDraft) -> list[str]:
        """What saving would do, as the hunks of a unified diff."""
        file = self._file(question)
        lines = unified_diff(file.text.splitlines(), self._edited(question).splitlines(), lineterm="")
        return list(lines)[2:]

    def save(self, question: AboutDraft) -> None:
        self._file(question).save(self._edited(question))

    def _edited(self, question: AboutDraft) -> str:
        if self.version_on_disk() != question.version:
            raise self._changed()
        text = edit(_text(self._file(question)), question.changes, self.path)
        parse(text, self.path)
        return text

    def _file(self, question: AboutDraft) -> InventoryFile:
        if file := self._files.get(question.version):
            return file
        raise self._changed()

    def _changed(self) -> ChangedMeanwhile:
        return ChangedMeanwhile(Mistake(str(self.path), "has changed on disk since this page read it"))


def _text(file: InventoryFile) -> str:
    return starter_text(Found(file.path)) if file.stored is None else file.text


def _loadable(text: str, edits: Edits, path: Path) -> Draft:
    mistakes: tuple[Mistake, ...] = ()
    while True:
        try:
            document = edited_document(text, edits, path)
            return Draft(path, document, from_document(document, path), mistakes)
        except InputError as error:
            if not edits:
                raise
            # Later rounds only find what depended on the edits that were left out.
            mistakes = mistakes or error.mistakes
            places = [mistake.keys for mistake in error.mistakes]
        sound = {keys: value for keys, value in edits.items() if not any(_overlap(keys, at) for at in places)}
        edits = sound if len(sound) < len(edits) else {}


def _overlap(one: Keys, other: Keys) -> bool:
    return one[: len(other)] == other[: len(one)]
