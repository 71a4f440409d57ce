"""Changes values in the text of an inventory, and leaves every other byte as it is.

tomlkit is given one table at a time. Given the whole file, it takes the comment above a header for the end
of the table before, deletes it with that table, and puts new keys below it.
"""

import re
import tomllib
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import tomlkit
from tomlkit.items import Array

from fleet.errors import Keys
from fleet.inventory.toml_text import newline_of, spelled, table_spans, with_repeated_pairs
from fleet.inventory.wording import dotted, header
from fleet.inventory.writing.documents import value_at
from fleet.inventory.writing.lists import changed_list

_WIDEST_LIST = 100  # a longer one gets a line for each item


@dataclass
class _Block:
    """A table as it stands in the file."""

    table: Keys
    above: str  # the blank lines and comments before it
    header: str
    lines: str  # from its header to its last key


class Editor:
    """The text must be valid TOML."""

    def __init__(self, text: str) -> None:
        self._newline = newline_of(text)
        self._unended = bool(text) and not text.endswith("\n")
        text += self._newline * self._unended
        self._blocks: list[_Block] = []
        self._new_names: dict[str, str] = {}
        last = 0
        for start, keys_start, end in table_spans(text):
            line = text[start:keys_start]
            self._blocks.append(_Block(_table_of(line), text[last:start], line, text[keys_start:end]))
            last = end
        self._below = text[last:]

    def text(self) -> str:
        text = "".join(block.above + block.header + block.lines for block in self._blocks) + self._below
        return text.removesuffix(self._newline) if self._unended else text

    def change(self, keys: Keys, old: object, new: object) -> None:
        """None stands for no value. Of a table, only the keys that differ are touched."""
        if (
            _is_wrap(keys)
            and new
            and not _same(old, new)
            and all(each.table != keys for each in self._blocks)
        ):
            self._set(keys, new)
        elif isinstance(old, Mapping) and isinstance(new, Mapping):
            for key in {**new, **old}:
                self.change((*keys, key), old.get(key), new.get(key))
        elif _same(old, new):
            return
        elif new is None:
            self._delete(keys)
        else:
            if isinstance(old, Mapping):
                self._delete(keys)
            self._set(keys, new)

    def rename(self, old: Keys, new: Keys) -> None:
        """Respell a table's name in each header and dotted key, so that it keeps its place and comments."""
        self._new_names = {was: new[-1] if now == old[-1] else now for was, now in self._new_names.items()}
        self._new_names.setdefault(old[-1], new[-1])
        for block in self._blocks:
            if block.table[: len(old)] == old:
                block.header = _respelled(block.header, old, new)
                block.table = _table_of(block.header)
            elif old[: len(block.table)] == block.table:
                block.lines = _respelled(block.lines, old[len(block.table) :], new[len(block.table) :])

    def split(self, pattern: str, names: Sequence[str]) -> None:
        """Repeat a range's table for each name. The hosts keep their order, on which colours depend."""
        blocks = []
        for is_own, run in groupby(self._blocks, key=lambda block: block.table[:2] == ("hosts", pattern)):
            found = list(run)
            for block in found:
                block.lines = with_repeated_pairs(block.lines, pattern, names, self._newline)
            blocks += found
            for name in names[1:] if is_own else ():
                for block in found:
                    table = ("hosts", name, *block.table[2:])
                    blocks.append(_Block(table, self._newline, header(*table) + self._newline, block.lines))
        self._blocks = blocks
        self.rename(("hosts", pattern), ("hosts", names[0]))

    def _set(self, keys: Keys, value: object) -> None:
        block = self._holder(keys)
        inner = keys[len(block.table) :]
        if inner[0] in tomllib.loads(block.lines):
            self._rewrite(block, inner, value)
        elif isinstance(value, Mapping) and not _is_wrap(keys):
            if not value:
                self._add_block(keys)
            for key, each in value.items():
                self._set((*keys, key), each)
        else:
            self._rewrite(block if len(inner) == 1 else self._add_block(keys[:-1]), keys[-1:], value)

    def _delete(self, keys: Keys) -> None:
        holder = self._holder(keys)
        if keys[len(holder.table)] in tomllib.loads(holder.lines):
            self._rewrite(holder, keys[len(holder.table) :], None)
        kept, comments = [], ""
        for block in self._blocks:
            if block.table[: len(keys)] == keys:
                comments = self._apart(comments, block.above) if block.above.strip() else comments
            else:
                block.above, comments = self._apart(comments, block.above), ""
                kept.append(block)
        self._blocks, self._below = kept, _without_blank_end(comments) + self._below

    def _apart(self, comments: str, following: str) -> str:
        """One blank line between them, or a deleted table's comment would seem to be about the next."""
        if not comments:
            return following
        return _without_blank_end(comments) + self._newline + following.lstrip("\r\n")

    def _holder(self, keys: Keys) -> _Block:
        """The innermost table with a header that the key lies in."""
        around = (each for each in self._blocks if keys[:-1][: len(each.table)] == each.table)
        return max(around, key=lambda each: len(each.table))

    def _add_block(self, table: Keys) -> _Block:
        """A new table goes after its nearest relative, or at the end of the file."""
        block = _Block(table, self._newline, header(*table) + self._newline, "")
        for length in range(len(table) - 1, 0, -1):
            places = [at for at, each in enumerate(self._blocks) if each.table[:length] == table[:length]]
            if places and places[-1] + 1 < len(self._blocks):
                self._blocks.insert(places[-1] + 1, block)
                return block
            if places:
                break
        block.above, self._below = self._below + self._newline * bool(self.text()), ""
        self._blocks.append(block)
        return block

    def _rewrite(self, block: _Block, keys: Keys, value: object) -> None:
        document = tomlkit.parse(block.lines)
        _put(document, keys, value, self._new_names)
        before = set(block.lines.split("\n"))
        block.lines = "".join(
            f"{line}\n" if line in before else line.removesuffix("\r") + self._newline
            for line in document.as_string().split("\n")[:-1]
        )


def _without_blank_end(lines: str) -> str:
    return re.sub(r"(?<=\n)\s+\Z", "", lines)


def _is_wrap(keys: Keys) -> bool:
    """`wrap = { ... }` is written on one line, since it is one setting and no table of its own."""
    return keys == ("defaults", "wrap") or (keys[0] in ("groups", "hosts") and keys[2:] == ("wrap",))


def _same(old: object, new: object) -> bool:
    """Equal in TOML, where 1 is not true."""
    return old == new and isinstance(old, bool) == isinstance(new, bool)


def _table_of(header_line: str) -> Keys:
    keys, inner = [], tomllib.loads(header_line)
    while inner and isinstance(inner, dict):
        ((key, inner),) = inner.items()
        keys.append(key)
    return tuple(keys)


def _respelled(text: str, old: Keys, new: Keys) -> str:
    """The name may also stand in a comment, a value or another key, so each place is tried."""
    places = re.finditer(rf"""(?<![\w-])(["']?){re.escape(old[-1])}\1(?=[ \t]*[.=\]])""", text)
    for place in reversed(list(places)):
        tried = text[: place.start()] + dotted(new[-1]) + text[place.end() :]
        with suppress(tomllib.TOMLDecodeError):
            before, after = tomllib.loads(text), tomllib.loads(tried)
            if all(value_at(before, keys) != value_at(after, keys) for keys in (old, new)):
                text = tried
    return text


def _put(table: Any, keys: Keys, value: object, new_names: Mapping[str, str]) -> None:
    key, *rest = keys
    if rest and key in table:
        _put(table[key], tuple(rest), value, new_names)
    elif value is None:
        table.pop(key, None)
    elif isinstance(value, list) and isinstance(items := table.get(key), Array):
        table[key] = changed_list(items, value, new_names)
    else:
        for inner in reversed(rest):
            value = {inner: value}
        written = spelled(value)
        if isinstance(value, list) and len(written) > _WIDEST_LIST:
            written = "[\n" + "".join(f"  {spelled(each)},\n" for each in value) + "]"
        table[key] = tomlkit.value(written)
