"""Edit the members of a JSON object, and leave every other byte as it is."""

import json
import re
from collections.abc import Iterator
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
class _Member:
    key: str
    start: int
    value_start: int
    end: int


class JsonText:
    def __init__(self, text: str) -> None:
        self.text = text
        self._opening = _skip(_BLANK, text, 0)
        self.blank = self._opening == len(text)
        try:
            self.values = {} if self.blank else _parse(text)
            self._members = [] if self.blank else list(self._scan())
        except RecursionError:
            raise TooDeep from None
        if _is_too_deep(self.values):
            raise TooDeep

    def spelling_of(self, key: str) -> str | None:
        """The member's value, as the text spells it."""
        member = self._member(key)
        return self.text[member.value_start : member.end] if member else None

    def spell(self, key: str, value: object) -> str:
        """A value for the member, laid out like the rest of the text."""
        lead = self._lead(key)
        if "\n" not in lead:
            return json.dumps(value)
        indent = lead.rpartition("\n")[2]
        newline = "\r\n" if "\r\n" in lead else "\n"
        return json.dumps(value, indent=indent).replace("\n", newline + indent)

    def with_member(self, key: str, spelled: str) -> str:
        if old := self._member(key):
            return self._splice(old.value_start, old.end, spelled)
        member = f'{self._lead(key)}"{key}": {spelled}'
        if self.blank:
            return f"{self.text}{{{member}\n}}\n"
        if not self._members:
            return self._splice(self._opening + 1, self._opening + 1, f"{member}\n")
        return self._splice(self._members[-1].end, self._members[-1].end, f",{member}")

    def without_member(self, key: str) -> str:
        """The exact inverse of adding it to an object."""
        if not (old := self._member(key)):
            return self.text
        if index := self._members.index(old):
            return self._splice(self._members[index - 1].end, old.end, "")
        if len(self._members) > 1:
            return self._splice(old.start, self._members[1].start, "")
        return self.text[: self._opening + 1] + self.text[old.end :].removeprefix("\n")

    def _member(self, key: str) -> _Member | None:
        """Of two with one key, the last counts."""
        return next((member for member in reversed(self._members) if member.key == key), None)

    def _lead(self, key: str) -> str:
        """The white space in front of a member."""
        if not self._members:
            return "\n  "
        before = self.text[: (self._member(key) or self._members[-1]).start]
        return before[len(before.rstrip(" \t\r\n")) :]

    def _splice(self, start: int, end: int, text: str) -> str:
        return self.text[:start] + text + self.text[end:]

    def _scan(self) -> Iterator[_Member]:
        start = _skip(_SEPARATOR, self.text, self._opening + 1)
        while self.text[start] != "}":
            key, key_end = _DECODER.raw_decode(self.text, start)
            value_start = _skip(_SEPARATOR, self.text, key_end)
            _, end = _DECODER.raw_decode(self.text, value_start)
            yield _Member(key, start, value_start, end)
            start = _skip(_SEPARATOR, self.text, end)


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
