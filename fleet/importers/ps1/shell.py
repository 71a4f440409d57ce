"""Splits shell text into commands and words, and runs nothing.

A prompt means something else in each kind of quotes, which shlex forgets, and the parsers for bash lose
their way in zsh. So this reads only what the two shells share: quotes, `$` forms and here-documents.
"""

import re
from collections.abc import Callable, Iterator

_CLOSERS = {"'": "'", "$'": "'", '"': '"', "`": "`", "$(": ")", "(": ")", "${": "}"}
# For each opening mark, the marks that count inside it.
_INSIDE = {
    opener: re.compile(marks, re.DOTALL)
    for openers, marks in {
        ("'",): r"'",
        ("$'",): r"\\.|'",
        ("`",): r"\\.|`",
        ('"',): r'\\.|\$[({]|["`]',
        ("${",): r'\\.|\$[({]|["`}]',
        ("$(", "("): r"""\\.|(?<=\s)#[^\n)]*|\$[({']|["'`()]""",
    }.items()
    for opener in openers
}
_BETWEEN_WORDS = re.compile(r"(?:[^\S\n]|\\\n)++|#[^\n]*+|(?P<mark>;;|&&|\|\||<<<|<<-?|[\n;&|()<>])")
_IN_WORD = re.compile(r"""(?P<opener>\$[({']|["'`]|(?<==)\()|\\.?|[^\s;&|()<>\\$"'`]++|\$""", re.DOTALL)
_EXPANSION = (
    r"(?P<opener>\$[({]|`)|"
    r"\$(?P<name>(?:(?:fg|bg|FG|BG|FX|terminfo)\w*\[\$?[\w-]+\])|[A-Za-z_]\w*|\?|\$(?![({]))"
)
_UNQUOTED = re.compile(rf"""\\.|\$?["']|{_EXPANSION}""", re.DOTALL | re.ASCII)
_QUOTED = re.compile(rf"\\.|{_EXPANSION}", re.DOTALL | re.ASCII)
_CODE = re.compile(r"(?:\\[0-3]?[0-7]{1,2}|\\x[0-9a-fA-F]{1,2})+|\\u[0-9a-fA-F]{4}|\\U[0-9a-fA-F]{8}|\\.")
_LETTERS = {"e": "\x1b", "E": "\x1b", "a": "\a", "n": "\n", "t": " ", "\\": "\\", "'": "'", '"': '"'}

# Is given "$" and what stands in `${...}`, or "(" and a command, and returns the text to put there.
Substitute = Callable[[str, str], str]


class Unclosed(ValueError):
    """Its argument is where the quote or bracket opens."""


def commands(text: str) -> Iterator[tuple[int, list[str], str]]:
    """Each simple command: where it starts, its words as written, and the mark that ends it."""
    words: list[str] = []
    documents: list[str] = []  # the last lines of the here-documents that start after this line
    position = start = 0
    last_mark = ""
    while position < len(text):
        if not (gap := _BETWEEN_WORDS.match(text, position)):
            start = start if words else position
            word = text[position : _end_of_word(text, position)]
            position += len(word)
            (documents if last_mark in ("<<", "<<-") else words).append(word)
            last_mark = ""
            continue
        position, last_mark = gap.end(), gap["mark"] or last_mark
        if gap["mark"] and gap["mark"][0] not in "<>":
            yield start, words, gap["mark"]
            words = []
        if gap["mark"] == "\n":
            position, documents = _after_documents(text, position, documents), []
    yield start, words, ""


def unquoted(word: str, substitute: Substitute) -> str:
    """The value of a word."""
    return _rewritten(word, _UNQUOTED, substitute, lambda escape: escape[1].strip("\n"))


def expanded(prompt: str, substitute: Substitute) -> str:
    """A prompt as the shell expands it before each command. Quotes and backslashes stay."""
    return _rewritten(prompt, _QUOTED, substitute, lambda escape: "" if escape == "\\\n" else escape)


def decoded_escapes(text: str) -> str:
    r"""As in `$'...'`. Escapes that only a prompt knows, such as \w, stay."""

    def decode(code: re.Match[str]) -> str:
        kind, digits = code[0][1], code[0][2:]
        if kind in "uU" and digits:
            return chr(min(int(digits, 16), 0x10FFFF))
        if kind in "01234567" or (kind == "x" and digits):
            numbers = (
                int(each[1:], 16) if each[0] == "x" else int(each, 8) for each in code[0].split("\\")[1:]
            )
            return bytes(numbers).decode(errors="replace")
        return _LETTERS.get(kind, code[0])

    return _CODE.sub(lambda code: decode(code).replace("\0", ""), text)


def _rewritten(
    text: str, marks: re.Pattern[str], substitute: Substitute, escape: Callable[[str], str]
) -> str:
    pieces, position = [], 0
    while mark := marks.search(text, position):
        pieces.append(text[position : mark.start()])
        position = mark.end()
        if mark["name"]:
            pieces.append(substitute("$", mark["name"]))
        elif mark[0].startswith("\\"):
            pieces.append(escape(mark[0]))
        else:
            opener = mark[0].replace('$"', '"')
            position = _end_of(opener, text, position)
            pieces.append(_inside(opener, text[mark.end() : position - 1], substitute))
    return "".join(pieces) + text[position:]


def _inside(opener: str, text: str, substitute: Substitute) -> str:
    match opener:
        case "'":
            return text
        case "$'":
            return decoded_escapes(text)
        case '"':
            return _rewritten(text, _QUOTED, substitute, _in_double_quotes)
    return substitute("$" if opener == "${" else "(", text)


def _in_double_quotes(escape: str) -> str:
    return escape[1].strip("\n") if escape[1] in '$`"\\\n' else escape


def _end_of_word(text: str, position: int) -> int:
    while piece := _IN_WORD.match(text, position):
        position = _end_of(piece[0], text, piece.end()) if piece["opener"] else piece.end()
    return position


def _end_of(opener: str, text: str, start: int) -> int:
    """The position after the mark that closes `opener`, which ends at `start`."""
    still_open, position = [opener], start
    while still_open:
        if not (mark := _INSIDE[still_open[-1]].search(text, position)):
            raise Unclosed(start)
        position = mark.end()
        if mark[0] == _CLOSERS[still_open[-1]]:
            still_open.pop()
        elif mark[0] in _CLOSERS:
            still_open.append(mark[0])
    return position


def _after_documents(text: str, position: int, last_lines: list[str]) -> int:
    for word in last_lines:
        if not re.fullmatch(r"[A-Za-z_][\w-]*", last := re.sub(r"""["'\\]""", "", word)):
            continue  # a shift in arithmetic
        end = re.compile(rf"^\t*{last}$", re.MULTILINE).search(text, position)
        position = end.end() if end else len(text)
    return position
