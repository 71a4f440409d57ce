"""The inventory as the page has edited it: checked, compared with the file, and saved."""

import json
from contextlib import suppress
from dataclasses import dataclass, replace
from difflib import unified_diff
from functools import cached_property
from pathlib import Path
from threading import Lock
from typing import Any, NamedTuple

from fleet.designer.questions import AboutDraft
from fleet.designer.scopes import Places
from fleet.errors import InputError, Keys, Mistake
from fleet.importers.starter import Found, starter_text
from fleet.inventory.load import from_document, parse, read_document
from fleet.inventory.model import Inventory
from fleet.inventory.places import LOCAL_INVENTORY, find_inventory
from fleet.inventory.writing.writer import ChangedMeanwhile, Edits, InventoryFile, edit, edited_document

_MOST_VERSIONS = 8  # of the file; each open tab may have read a different one
_CAN_CONFLICT = ("wrap", "color", "groups")
_MOST_SUSPECTS = 20  # each costs a load of the inventory


@dataclass(frozen=True)
class Draft:
    """A valid inventory. Edits that are mistakes are left out, so that the preview can go on."""

    path: Path
    document: dict[str, Any]
    inventory: Inventory
    mistakes: tuple[Mistake, ...]

    @cached_property
    def places(self) -> Places:
        return Places(self.document, self.inventory)


class _Version(NamedTuple):
    file: InventoryFile
    document: dict[str, Any]


class Drafts:
    def __init__(self, named: Path | None) -> None:
        self.named = named  # the path given with -i, if any
        self.path = named or find_inventory() or LOCAL_INVENTORY
        self._versions: dict[str, _Version] = {}
        self._latest: tuple[str, Draft] | None = None
        self._lock = Lock()

    def open(self) -> tuple[str, dict[str, Any]]:
        """The version and the tables of the file as it is now. Without a file, those of a starter."""
        file = InventoryFile.open(self.path)
        document = read_document(_text(file), self.path)
        from_document(document, self.path)
        with self._lock:
            self._versions.pop(file.version, None)
            self._versions = dict(
                [*self._versions.items(), (file.version, _Version(file, document))][-_MOST_VERSIONS:]
            )
        return file.version, document

    def draft(self, question: AboutDraft) -> Draft:
        """The latest draft is cached, because the page sends several requests after each edit."""
        identity = json.dumps([question.version, list(question.changes.items())])
        document = self._version(question).document
        with self._lock:
            if not self._latest or self._latest[0] != identity:
                self._latest = identity, _loadable(document, question.changes, self.path)
            return self._latest[1]

    def version_on_disk(self) -> str:
        return InventoryFile.open(self.path).version

    def diff(self, question: AboutDraft) -> list[str]:
        """What saving would do, as the hunks of a unified diff."""
        file = self._version(question).file
        lines = unified_diff(file.text.splitlines(), self._edited(question).splitlines(), lineterm="")
        return list(lines)[2:]

    def save(self, question: AboutDraft) -> None:
        self._version(question).file.save(self._edited(question))

    def _edited(self, question: AboutDraft) -> str:
        if self.version_on_disk() != question.version:
            raise self._changed()
        text = edit(_text(self._version(question).file), question.changes, self.path)
        parse(text, self.path)
        return text

    def _version(self, question: AboutDraft) -> _Version:
        if version := self._versions.get(question.version):
            return version
        raise self._changed()

    def _changed(self) -> ChangedMeanwhile:
        return ChangedMeanwhile(Mistake(str(self.path), "has changed on disk since this page read it"))


def _text(file: InventoryFile) -> str:
    return starter_text(Found(file.path)) if file.stored is None else file.text


def _loadable(saved: dict[str, Any], edits: Edits, path: Path) -> Draft:
    mistakes: tuple[Mistake, ...] = ()
    while True:
        try:
            return _loaded(saved, edits, path, mistakes)
        except InputError as error:
            if not edits:
                raise
            if not mistakes and (draft := _without_the_conflict(saved, edits, path, error.mistakes)):
                return draft
            # Later rounds only find what depended on the edits that were left out.
            mistakes = mistakes or error.mistakes
            places = [mistake.keys for mistake in error.mistakes]
        sound = {keys: value for keys, value in edits.items() if not any(_overlap(keys, at) for at in places)}
        edits = sound if len(sound) < len(edits) else {}


def _loaded(saved: dict[str, Any], edits: Edits, path: Path, mistakes: tuple[Mistake, ...]) -> Draft:
    document = edited_document(saved, edits, path)
    return Draft(path, document, from_document(document, path), mistakes)


def _without_the_conflict(
    saved: dict[str, Any], edits: Edits, path: Path, mistakes: tuple[Mistake, ...]
) -> Draft | None:
    """Where two tables disagree, as on the `wrap` of a shared home, the mistake is at no edited key.

    Find the edit that causes it, and move the mistake there, so that it shows beside its field.
    """
    if any(mistake.keys[: len(keys)] == keys for mistake in mistakes for keys in edits):
        return None
    suspects = [keys for keys in edits if keys[-1] in _CAN_CONFLICT]
    for suspect in suspects[:_MOST_SUSPECTS]:
        others = {keys: value for keys, value in edits.items() if keys != suspect}
        with suppress(InputError):
            return _loaded(saved, others, path, tuple(replace(each, keys=suspect) for each in mistakes))
    return None


def _overlap(one: Keys, other: Keys) -> bool:
    return one[: len(other)] == other[: len(one)]
