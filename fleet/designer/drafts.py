"""The inventory as the page has edited it: checked, compared with the file, and saved."""

import json
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from threading import Lock
from typing import Any

from fleet.catalogue import CUSTOM_KINDS
from fleet.designer.questions import Question
from fleet.designer.scopes import Places
from fleet.errors import InputError, Keys, Mistake
from fleet.importers.starter import Found, starter_text
from fleet.inventory.load import from_document, read_document
from fleet.inventory.model import Inventory
from fleet.inventory.places import LOCAL_INVENTORY, find_inventory
from fleet.inventory.wording import shown
from fleet.inventory.writing.documents import value_at
from fleet.inventory.writing.writer import ChangedMeanwhile, Edits, InventoryFile, edit, edited_document

_CAN_CONFLICT = ("wrap", "color", "groups", "label", "remind", "confirm", "frame", "reaches")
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


class Drafts:
    def __init__(self, named: Path | None) -> None:
        self.named = named  # the path given with -i, if any
        self.path = named or find_inventory() or LOCAL_INVENTORY
        # The browser keeps its work under this. An editor may replace a link, so that is not followed.
        self.identity = self.path.parent.resolve() / self.path.name
        self._open(InventoryFile.open(self.path))
        self._latest: tuple[str, Draft] | None = None
        self._lock = Lock()

    def _open(self, file: InventoryFile) -> None:
        """`opened` is the latest version that loads. It is one pair, because other threads read it."""
        self.opened = file, _loaded(read_document(_text(file), file.path), {}, file.path, ())

    def follow(self) -> tuple[Mistake, ...]:
        """Open the file again if it has changed, or say why it cannot be followed."""
        with self._lock:
            try:
                known, file = self.opened[0], InventoryFile.open(self.path)
                # An editor may take the file away for a moment as it saves.
                if known.text.strip() and not file.text.strip():
                    hint = "put it back, or start fleet design again for a new one"
                    return (Mistake(str(self.path), "is gone or empty", hint),)
                if file != known:
                    self._open(file)
            except InputError as error:
                return error.mistakes
        return ()

    def draft(self, question: Question) -> Draft:
        """The latest draft is cached, because the page sends several requests after each edit."""
        asked = json.dumps([question.version, question.new_names, list(question.changes.items())])
        _, saved = self.version(question)
        with self._lock:
            if not self._latest or self._latest[0] != asked:
                self._latest = asked, _drafted(saved, question)
            return self._latest[1]

    def mistakes(self, question: Question) -> list[Mistake]:
        """Also a new name that is a host's and a group's. The file would load, but no command could tell."""
        draft, (_, saved) = self.draft(question), self.version(question)
        now, before = (each.layers.keys() & set(each.groups) for each in (draft.inventory, saved.inventory))
        messages = (f"a host and a group would both be {shown(name)}" for name in now - before)
        return [*draft.mistakes, *(Mistake("", message, "pick another name") for message in messages)]

    def save(self, question: Question) -> None:
        file, _ = self.version(question)
        file.save(edited_text(file, question))

    def version(self, question: Question) -> tuple[InventoryFile, Draft]:
        """The file that the question is about, and what it holds."""
        file, saved = self.opened
        if file.version != question.version:
            raise ChangedMeanwhile(Mistake(str(self.path), "has changed on disk since this page read it"))
        return file, saved


def edited_text(file: InventoryFile, question: Question) -> str:
    return edit(_text(file), question.changes, file.path, question.new_names)


def _text(file: InventoryFile) -> str:
    return starter_text(Found(file.path)) if file.stored is None else file.text


def _drafted(saved: Draft, question: Question) -> Draft:
    try:
        renamed = edited_document(saved.document, {}, saved.path, question.new_names)
        return _loadable(renamed, question.changes, saved.path)
    except InputError as error:  # a rename cannot stand without the edits that go with it
        return replace(saved, mistakes=error.mistakes)


def _loadable(saved: dict[str, Any], edits: Edits, path: Path) -> Draft:
    mistakes: tuple[Mistake, ...] = ()
    while True:
        try:
            return _loaded(saved, edits, path, mistakes)
        except InputError as error:
            if not edits:
                raise InputError(*(mistakes or error.mistakes)) from None
            if not mistakes and (draft := _without_the_conflict(saved, edits, path, error.mistakes)):
                return draft
            # Later rounds only find what depended on the edits that were left out.
            mistakes = mistakes or error.mistakes
            places = [mistake.keys for mistake in error.mistakes]
        sound = {keys: value for keys, value in edits.items() if not any(_overlap(keys, at) for at in places)}
        sound = _stand_ins(saved, [at for at in places if at in edits]) | sound
        edits = sound if sound != edits else {}


def _stand_ins(saved: dict[str, Any], left_out: list[Keys]) -> dict[Keys, object]:
    """Edits that make a new table exist without its mistaken keys, so that the page can still show it."""
    edits: dict[Keys, object] = {}
    for keys in left_out:
        table, key = keys[:-1], keys[-1]
        if value_at(saved, table) is not None:
            continue
        if keys[0] == "segments" and key in CUSTOM_KINDS:
            edits[*table, "text"] = f"<{table[-1]}>"
        elif keys[0] in ("defaults", "groups", "hosts") and len(table) > 1:
            edits[table] = {}
    return edits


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
        others = _stand_ins(saved, [suspect]) | {
            keys: value for keys, value in edits.items() if keys != suspect
        }
        with suppress(InputError):
            return _loaded(saved, others, path, tuple(replace(each, keys=suspect) for each in mistakes))
    return None


def _overlap(one: Keys, other: Keys) -> bool:
    return one[: len(other)] == other[: len(one)]
