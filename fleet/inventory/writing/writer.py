"""The one writer of inventories.

    file = InventoryFile.open(path)
    text = edit(file.text, {("defaults", "layout"): "ops", ("segments", "clock"): None}, path)
    file = file.save(text)

Every refusal is an InputError, and leaves the file as it was.
"""

import codecs
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import Any, Self

from fleet.errors import InputError, Keys, Mistake
from fleet.inventory.load import parse, read_document
from fleet.inventory.toml_text import MOST_KEY_PARTS, newline_of
from fleet.inventory.wording import dotted
from fleet.inventory.writing.documents import exchange, plain, rename
from fleet.local_files import decoded, drafted, one_writer_of, read_bytes, within_limit

# The new value at each key path, applied in order: text, a number, a boolean, a list, or a dict that
# replaces a whole table. None deletes a key or a table.
Edits = Mapping[Keys, object]
# Each is a table's keys and its new name, applied in order. It replaces any table of that name.
Renames = Sequence[tuple[Keys, str]]


class ChangedMeanwhile(InputError):
    """The file is no longer what was read."""


@dataclass(frozen=True)
class InventoryFile:
    """An inventory as it was when it was read. It need not load, or exist."""

    path: Path
    stored: bytes | None = None

    @classmethod
    def open(cls, path: Path) -> Self:
        return cls(path, read_bytes(path) if os.path.lexists(path) else None)

    @property
    def text(self) -> str:
        """With its own line ends, and without a BOM."""
        return decoded(self.stored or b"", self.path)

    @property
    def version(self) -> str:
        """Differs whenever the content does; empty where there is no file."""
        return "" if self.stored is None else sha256(self.stored).hexdigest()

    def extended(self, tables: str) -> str:
        """The text with more TOML, which may hold comments, at its end."""
        text, newline = self.text, newline_of(self.text)
        gap = "" if not text else newline if text.endswith("\n") else newline * 2
        return text + gap + tables.replace("\n", newline)

    def save(self, text: str) -> Self:
        """Replace the file in one step, if the text loads and nobody changed the file since it was read."""
        mark = codecs.BOM_UTF8 if (self.stored or b"").startswith(codecs.BOM_UTF8) else b""
        data = within_limit(mark + text.encode(errors="surrogatepass"), self.path)
        parse(decoded(data, self.path), self.path)
        hint = "mend that, or name another file with -i FILE"
        with one_writer_of(self.path), drafted(self.path, data, hint) as (draft, target):
            if self.open(self.path) != self:
                message = "was changed by something else since fleet read it, so nothing was saved"
                raise ChangedMeanwhile(Mistake(str(self.path), message, "start again from the new file"))
            draft.replace(target)
        return type(self)(self.path, data)


def edit(text: str, edits: Edits, path: Path, renames: Renames = ()) -> str:
    """The text after the renames and then the edits. `load.parse` tells whether it is an inventory."""
    from fleet.inventory.writing.editing import Editor  # not at the top: only an edit needs tomlkit

    wanted = read_document(text, path)
    editor = Editor(text)
    for keys, name in renames:
        with _setting(keys, path):
            editor.change((*keys[:-1], name), rename(wanted, keys, name), None)
            editor.rename(keys, (*keys[:-1], name))
    for keys, value in edits.items():
        with _setting(keys, path):
            value = plain(value, MOST_KEY_PARTS - len(keys))
            editor.change(keys, exchange(wanted, keys, value), value)
    written = read_document(editor.text(), path)
    if vanished := _named_tables(wanted) - _named_tables(written):
        # A host that has no header of its own, as in `web.port = 22`, must not go with its last key.
        for keys in sorted(vanished):
            editor.change(keys, None, {})
        written = read_document(editor.text(), path)
    if _values(written) != _values(wanted):
        raise InputError(Mistake(str(path), "is laid out in a way that fleet cannot edit", "edit it by hand"))
    return editor.text()


def edited_document(
    document: Mapping[str, Any], edits: Edits, path: Path, renames: Renames = ()
) -> dict[str, Any]:
    """As `edit`, for TOML that is decoded, which is much quicker. The given document stays as it is."""
    document = dict(document)
    for keys, name in renames:
        with _setting(keys, path):
            rename(document, keys, name)
    for keys, value in edits.items():
        with _setting(keys, path):
            exchange(document, keys, plain(value, MOST_KEY_PARTS - len(keys)))
    return document


@contextmanager
def _setting(keys: Keys, path: Path) -> Iterator[None]:
    try:
        yield
    except (TypeError, ValueError) as error:
        raise InputError(Mistake(str(path), f"cannot set {dotted(*keys)[:100]}: {error}", "", keys)) from None


def _named_tables(document: Mapping[str, object]) -> set[Keys]:
    sections = ((name, document.get(name)) for name in ("groups", "hosts", "themes"))
    return {(section, name) for section, tables in sections if isinstance(tables, dict) for name in tables}


def _values(table: Mapping[str, object], above: Keys = ()) -> dict[Keys, str]:
    """Every value by its key path, so an empty table counts for nothing."""
    values: dict[Keys, str] = {}
    for key, value in table.items():
        values |= _values(value, (*above, key)) if isinstance(value, dict) else {(*above, key): repr(value)}
    return values
