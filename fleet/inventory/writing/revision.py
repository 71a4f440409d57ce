"""What `add`, `set` and `remove --forget` change in an inventory, saved in one step or not at all."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fleet.errors import InputError, Keys, Mistake
from fleet.inventory.load import from_document, parse, read_document
from fleet.inventory.model import Host, Inventory
from fleet.inventory.reading.names import checked_names
from fleet.inventory.writing.caveats import Caveat
from fleet.inventory.writing.documents import value_at
from fleet.inventory.writing.editing import Editor
from fleet.inventory.writing.ranges import pieces
from fleet.inventory.writing.writer import InventoryFile, edit, edited_document

DEFAULTS_TABLE: Keys = ("defaults",)
_RED_BADGES = ("PROD", "PRODUCTION")


@dataclass(frozen=True)
class Revised:
    before: Inventory
    after: Inventory
    old_text: str
    new_text: str
    caveats: Sequence[Caveat] = ()
    named: Sequence[Host] = ()  # the hosts that `add` was asked for

    @property
    def new(self) -> list[Host]:
        return [host for host in self.named if host.listed_name not in self.before.layers]

    @property
    def present(self) -> list[Host]:
        return [host for host in self.named if host.listed_name in self.before.layers]


class Revision:
    def __init__(self, file: InventoryFile, opening: str = "") -> None:
        """`opening` is the text to start from where there is no file."""
        self._file, self._text = file, opening if file.stored is None else file.text
        self._document = read_document(self._text, file.path)
        self.before = _without_mistaken_keys(self._document, file.path)
        self._patterns = {name: layers[-1].keys[-1] for name, layers in self.before.layers.items()}
        self._pieces = {pattern: [pattern] for pattern in self._patterns.values()}  # by pattern in the file

    def get(self, keys: Keys) -> Any:
        """As it is written, with the changes so far. None where there is none."""
        return value_at(self._document, keys)

    def list_at(self, keys: Keys) -> list[str]:
        """The only item of a list may be written without the brackets."""
        if (value := self.get(keys)) is None:
            return []
        return [str(each) for each in value] if isinstance(value, list) else [str(value)]

    def put(self, keys: Keys, value: object) -> None:
        """None deletes a key or a table."""
        self._document = edited_document(self._document, {keys: value}, self._file.path)

    def put_badge(self, table: Keys, badge: str | None) -> None:
        """Red comes and goes with the word PROD. Beside a red frame, as from --prod, it stays."""
        old, color, frame = (self.get((*table, key)) for key in ("badge", "badge_color", "frame"))
        self.put((*table, "badge"), badge)
        if str(badge).upper() in _RED_BADGES:
            if not self.source_of(table, ("badge_color",)):
                self.put((*table, "badge_color"), "red")
        elif str(old).upper() in _RED_BADGES and color == "red" != frame:
            self.put((*table, "badge_color"), None)

    def add_table(self, pattern: str, keys: dict[str, Any]) -> None:
        self.put(("hosts", pattern), keys)
        self._patterns |= dict.fromkeys(checked_names(pattern), pattern)

    def table_of(self, name: str) -> Keys:
        return ("hosts", self._patterns[name])

    def tables_of(self, names: Iterable[str]) -> list[Keys]:
        """Tables that hold these hosts and no others. A range is split for that."""
        chosen, tables = dict.fromkeys(names), list[Keys]()
        for pattern in dict.fromkeys(self._patterns[name] for name in chosen):
            found = pieces(pattern, chosen)
            tables += [("hosts", piece) for piece, is_chosen in found if is_chosen]
            if len(found) > 1:
                self._split(pattern, [piece for piece, _ in found])
        return tables

    def inherited_by(self, table: Keys) -> list[Keys]:
        """The tables whose values this one inherits. The last wins."""
        known = self.get(("groups",)) or ()
        names = self.list_at((*table, "groups"))
        groups = [("groups", name if name in known else name.strip().lower()) for name in names]
        return [] if table == DEFAULTS_TABLE else [DEFAULTS_TABLE, *groups]

    def source_of(self, table: Keys, key: Keys) -> Keys | None:
        """This table if it has the key, else the one that it inherits the value from."""
        tables = reversed([*self.inherited_by(table), table])
        return next((each for each in tables if self.get((*each, *key)) is not None), None)

    def value_for(self, name: str, key: str) -> Any:
        """A host's own value, or the one that it inherits."""
        source = self.source_of(self.table_of(name), (key,))
        return source and self.get((*source, key))

    def save(self) -> Revised:
        path = self._file.path
        editor, hosts = Editor(self._text), self.get(("hosts",))
        for pattern, parts in self._pieces.items():
            kept = [each for each in parts if each in hosts]
            if kept == parts and all(hosts[each] == hosts[parts[0]] for each in parts):
                # The parts are all alike, so the range stays whole.
                hosts[pattern] = [hosts.pop(each) for each in parts].pop()
            elif kept:
                editor.split(pattern, kept)
        text = edit(editor.text(), {(name,): keys for name, keys in self._document.items()}, path)
        if re.search("[\ud800-\udfff]", text):  # how Python passes on such bytes
            raise InputError(Mistake("", "an argument is not UTF-8", "check your terminal's encoding"))
        after = parse(text, path)
        if text != self._text:
            self._file.save(text)
        return Revised(self.before, after, self._text, text)

    def _split(self, pattern: str, parts: list[str]) -> None:
        keys = self._document["hosts"].pop(pattern)
        for part in parts:
            self.add_table(part, keys)
        for siblings in self._pieces.values():
            if pattern in siblings:
                siblings[siblings.index(pattern) : siblings.index(pattern) + 1] = parts


def _without_mistaken_keys(document: dict[str, Any], path: Path) -> Inventory:
    """So that `set` can mend a typo. Only its result has to load."""
    try:
        return from_document(document, path)
    except InputError as error:
        in_tables = (each.keys for each in error.mistakes if each.keys[2:] or "defaults" in each.keys[:1])
        with suppress(InputError):
            return from_document(edited_document(document, dict.fromkeys(in_tables), path), path)
        raise
