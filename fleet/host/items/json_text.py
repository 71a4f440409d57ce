"""Edit the members of a JSON object or the entries of a list, and leave every other byte as it is."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NoReturn

MOST_LEVELS = 500

_BLANK = re.compile(r"\ufeff?[ \t\r\n]*")
_SEPARATOR = re.compile(r"[ \t\r\n]*[:,]?[ \t\r\n]*")
_STRING_OR_CONSTANT = re.compile(r'"(?:[^"\\]|\\.)*+"|(NaN|-?Infinity)')


class InvalidJson(Exception):
    """Its message says where, and never quotes the file, which can hold secrets."""


class TooDeep(InvalidJson):
    """Nested past fleet's limit, though it may be valid JSON."""

    def __init__(self) -> None:
        super().__init__("it is nested too deeply")


class _NotANumber(ValueError):
    pass


def _refuse_constant(_: str) -> NoReturn:
    raise _NotANumber


# The clients are JavaScript, where every number is a float: 1 and 1.0 are one value.
_DECODER = json.JSONDecoder(parse_int=float, parse_constant=_refuse_constant)


def parse_value(text: str) -> Any:
    return _DECODER.decode(text)


@dataclass(frozen=True)
class _Entry:
    key: str  # empty in a list
    start: int
    value_start: int
    end: int


@dataclass(frozen=True)
class _Layout:
    """The white space for the first entry of an object or a list that has none."""

    lead: str = "\n  "
    closing: str = "\n"


class _Entries:
    """What objects and lists have in common. Taking an entry out is the exact inverse of adding it."""

    def __init__(self, text: str, layout: _Layout) -> None:
        self.text, self._layout = text, layout
        self._opening = _skip(_BLANK, text, 0)
        self.blank = self._opening == len(text)
        self._entries = [] if self.blank else list(self._scan())

    def _appended(self, spelled: Iterable[str]) -> str:
        lead = self._lead(None)
        added = ",".join(lead + each for each in spelled)
        if not self._entries:
            return self._splice(self._opening + 1, self._opening + 1, added + self._layout.closing)
        return self._splice(self._entries[-1].end, self._entries[-1].end, added and f",{added}")

    def _without(self, old: _Entry) -> str:
        if index := self._entries.index(old):
            return self._splice(self._entries[index - 1].end, old.end, "")
        if len(self._entries) > 1:
            return self._splice(old.start, self._entries[1].start, "")
        return self.text[: self._opening + 1] + self.text[old.end :].removeprefix(self._layout.closing)

    def _lead(self, entry: _Entry | None) -> str:
        """The white space in front of that entry, or of a new one."""
        if not self._entries:
            return self._layout.lead
        before = self.text[: (entry or self._entries[-1]).start]
        return before[len(before.rstrip(" \t\r\n")) :]

    def _splice(self, start: int, end: int, text: str) -> str:
        return self.text[:start] + text + self.text[end:]

    def _scan(self) -> Iterator[_Entry]:
        has_keys, start = self.text[self._opening] == "{", _skip(_SEPARATOR, self.text, self._opening + 1)
        while self.text[start] not in "}]":
            key, key_end = _DECODER.raw_decode(self.text, start) if has_keys else ("", start)
            value_start = _skip(_SEPARATOR, self.text, key_end)
            _, end = _DECODER.raw_decode(self.text, value_start)
            yield _Entry(key, start, value_start, end)
            start = _skip(_SEPARATOR, self.text, end)


class JsonList(_Entries):
    def __init__(self, text: str, layout: _Layout) -> None:
        self.values: list[Any] = parse_value(text)
        super().__init__(text, layout)

    def with_entries(self, values: Iterable[str]) -> str:
        return self._appended(json.dumps(value, ensure_ascii=False) for value in values)

    def without(self, value: str) -> "JsonList":
        """Of two equal ones the first goes, since the client adds at the end."""
        return JsonList(self._without(self._entries[self.values.index(value)]), self._layout)


class JsonText(_Entries):
    """An object; or only white space, which the client takes for an empty one."""

    def __init__(self, text: str, layout: _Layout | None = None) -> None:
        try:
            self.values = {} if _skip(_BLANK, text, 0) == len(text) else _parse(text)
            super().__init__(text, layout or _Layout())
        except RecursionError:
            raise TooDeep from None
        if _is_too_deep(self.values):
            raise TooDeep

    def spelling_of(self, key: str) -> str | None:
        """The member's value, as the text spells it."""
        member = self._member(key)
        return self.text[member.value_start : member.end] if member else None

    def object_at(self, key: str) -> "JsonText":
        return JsonText(self.spelling_of(key) or "{}", self._layout_inside(key))

    def list_at(self, key: str) -> JsonList:
        return JsonList(self.spelling_of(key) or "[]", self._layout_inside(key))

    def spell(self, key: str, value: object) -> str:
        """A value for the member, laid out like the rest of the text."""
        layout = self._layout_inside(key)
        if not layout.lead:
            return json.dumps(value)
        return json.dumps(value, indent=layout.lead.removeprefix(layout.closing)).replace(
            "\n", layout.closing
        )

    def with_member(self, key: str, spelled: str) -> str:
        if old := self._member(key):
            return self._splice(old.value_start, old.end, spelled)
        return (JsonText(f"{self.text}{{}}\n") if self.blank else self)._appended([f'"{key}": {spelled}'])

    def without_member(self, key: str) -> str:
        return self._without(old) if (old := self._member(key)) else self.text

    def _member(self, key: str) -> _Entry | None:
        """Of two with one key, the last counts."""
        return next((member for member in reversed(self._entries) if member.key == key), None)

    def _layout_inside(self, key: str) -> _Layout:
        """One level deeper than the member; or on one line, if the member shares a line."""
        before, newline, indent = self._lead(self._member(key)).rpartition("\n")
        if not newline:
            return _Layout("", "")
        closing = ("\r\n" if before.endswith("\r") else "\n") + indent
        return _Layout(closing + indent.removeprefix(self._layout.closing.rpartition("\n")[2]), closing)


def _is_too_deep(values: dict[str, Any]) -> bool:
    level: list[Any] = [values]
    for _ in range(MOST_LEVELS):
        inside = (each.values() if isinstance(each, dict) else each for each in level)
        if not (level := [each for members in inside for each in members if isinstance(each, dict | list)]):
            return False
    return True


def _skip(pattern: re.Pattern[str], text: str, start: int) -> int:
    found = pattern.match(text, start)
    return found.end() if found else start


def _parse(text: str) -> dict[str, Any]:
    text = text.removeprefix("\ufeff")
    try:
        values = _DECODER.decode(text)
    except json.JSONDecodeError as error:
        raise _invalid_at(text, error.pos, error.msg.removesuffix(" at").removesuffix(" starting")) from None
    except _NotANumber:
        position = next(found.start() for found in _STRING_OR_CONSTANT.finditer(text) if found[1])
        raise _invalid_at(text, position, "JSON has no NaN or Infinity") from None
    if not isinstance(values, dict):
        raise _invalid_at(text, _skip(_BLANK, text, 0), "the top level must be an object")
    return values


def _invalid_at(text: str, position: int, cause: str) -> InvalidJson:
    before = text[:position]
    if text.startswith(("//", "/*"), position):
        cause = "JSON has no comments"
    elif before.rstrip().endswith(",") and text.startswith(("}", "]"), position):
        cause = "JSON allows no trailing comma"
    elif "\0" in text[:4]:
        cause = "it is not saved as UTF-8"
    line, column = before.count("\n") + 1, position - before.rfind("\n")
    return InvalidJson(f"line {line}, column {column}: {cause}")
