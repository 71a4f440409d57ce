"""TOML as text: where its tables start, its comments, how long its keys are, and how to spell it."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

from fleet.errors import Keys
from fleet.inventory.wording import dotted, header, quoted

MOST_KEY_PARTS = 32  # tomllib needs memory by the square of a key's parts

_KEY_PART = r"""(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"?|'[^'\n]*+'?)"""
_TOKEN = re.compile(
    r"(?P<comment>#[^\n]*+)"
    r'''|"""(?:[^"\\]|\\[\s\S]|"(?!""))*+"{0,5}'''
    r"""|'''(?:[^']|'(?!''))*+'{0,5}"""
    rf"|(?P<words>{_KEY_PART}(?:[ \t]*+\.[ \t]*+{_KEY_PART})*+)"
    r"|[\[\]{}=]"
)


def line_of_overlong_key(text: str) -> int | None:
    """The first line with a key of too many dotted parts. The text need not be valid."""
    if re.search(rf"(?:\.[^.\n]*+){{{MOST_KEY_PARTS}}}", text):  # nearly every file is spared the slow scan
        for token in _TOKEN.finditer(text):
            if token["words"] and len(re.findall(_KEY_PART, token["words"])) > MOST_KEY_PARTS:
                return text.count("\n", 0, token.start()) + 1
    return None


def table_spans(text: str) -> Iterator[tuple[int, int, int]]:
    """For each table of valid TOML, where its header's line starts, its keys' lines start, and those end.

    The first is the root table, whose header is empty.
    """
    start = keys_start = end = depth = 0
    for token in _TOKEN.finditer(text):
        if token["comment"]:
            continue
        if token[0] == "[" and depth == 0 and token.start() >= end:
            yield start, keys_start, end
            start = text.rfind("\n", 0, token.start()) + 1
            keys_start = _end_of_line(text, token.end())
        depth += _nesting(token)
        if token.end() > end:
            end = _end_of_line(text, token.end())
    yield start, keys_start, end


def with_repeated_pairs(lines: str, name: str, new_names: Sequence[str], newline: str) -> str:
    """Each `KEY = VALUE` that has this quoted name in its key, once for each new name."""
    if name not in lines:
        return lines
    tokens, depth = _TOKEN.finditer(lines), 0
    for key, token in pairwise(tokens):
        depth += _nesting(key)
        if token[0] == "=" and (start := max(key[0].find(f'"{name}"'), key[0].find(f"'{name}'"))) >= 0:
            inner = 0
            end = next(each.end() for each in tokens if not (inner := inner + _nesting(each)))
            before, after = key[0][:start], lines[key.start() + start + len(name) + 2 : end]
            pairs = (", " if depth else newline).join(before + dotted(each) + after for each in new_names)
            return with_repeated_pairs(lines[: key.start()] + pairs + lines[end:], name, new_names, newline)
    return lines


def comments_in(text: str) -> list[str]:
    return [token["comment"].rstrip() for token in _TOKEN.finditer(text) if token["comment"]]


def newline_of(text: str) -> str:
    return "\r\n" if text.partition("\n")[0].endswith("\r") else "\n"


def spelled(value: object) -> str:
    """A value on one line. tomlkit's own spelling may be TOML 1.1, which tomllib does not read."""
    match value:
        case str():
            return quoted(value)
        case bool() | int() | float():
            return str(value).lower()
        case list() | tuple():
            return f"[{', '.join(map(spelled, value))}]"
        case Mapping():
            pairs = ", ".join(f"{dotted(key)} = {spelled(each)}" for key, each in value.items())
            return f"{{ {pairs} }}" if pairs else "{}"
    raise TypeError(f"TOML has no {type(value).__name__}")


def table_text(table: Keys, keys: Mapping[str, object]) -> str:
    return f"{header(*table)}\n" + "".join(f"{dotted(key)} = {spelled(each)}\n" for key, each in keys.items())


def _nesting(token: re.Match[str]) -> int:
    return (token[0] in ("[", "{")) - (token[0] in ("]", "}"))


def _end_of_line(text: str, position: int) -> int:
    return text.find("\n", position) + 1 or len(text)
