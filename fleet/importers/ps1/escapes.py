"""Reads the backslash escapes of bash, the percent escapes of zsh, and the colours of both."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from fleet.catalogue.colors import NAMES, parse_color
from fleet.importers.imported import Part
from fleet.importers.ps1.shell import decoded_escapes

_SHARED = r"""
    \0(?P<part>[0-9]{1,3})\0
  | (?:\x1b|\\[eE]|\\033|\\x1[bB]) (?:
        \[ \?? (?P<parameters>[0-9;:]*) (?P<action>[A-Za-z])
      | (?P<title>[\]k]) .*? (?:\a|\\a|\\007|(?:\x1b|\\e|\\033)\\{1,2}|(?=\\\]|%\})|$)
      | [()][A-Z0-9] | [78] )
"""
_BASH = re.compile(
    _SHARED + r"| \\(?P<escape>D)\{(?P<argument>[^}]*)\} | (?P<codes>\\[0-7]{3}) | \\(?P<letter>[^\0])",
    re.VERBOSE | re.DOTALL,
)
_ZSH = re.compile(
    _SHARED
    + r"""| %(?P<count>-?[0-9]{0,3}) (?:
        \( -?[0-9]* (?P<test>.) (?P<divider>.) | <[^<]{0,40}< | >[^>]{0,40}>
      | (?P<escape>[DFK])\{(?P<argument>[^}]*)\} | (?P<letter>[^\0]) )""",
    re.VERBOSE | re.DOTALL,
)

_BASH_SEGMENTS = {"h": "host", "H": "host", "u": "user", "w": "dir", "W": "folder"}
_ZSH_SEGMENTS = {"m": "host", "M": "host", "n": "user", **dict.fromkeys("~/d", "dir")}
_ZSH_SEGMENTS |= dict.fromkeys("cC.", "folder")
_BASH_CLOCKS = {"t": "%H:%M:%S", "T": "%I:%M:%S", "A": "%H:%M", "@": "%I:%M %p", "d": "%a %b %d"}
_ZSH_CLOCKS = {"*": "%H:%M:%S", "T": "%H:%M", "t": "%I:%M%p", "@": "%I:%M%p"}
_ZSH_CLOCKS |= {"D": "%y-%m-%d", "w": "%a %e", "W": "%m/%d/%y"}
_ZSH_DATE_FIELDS = {"%f": "%e", "%K": "%k", "%L": "%l"}  # zsh's own, and the nearest of strftime
_BASH_TEXT = {"n": "\n", "\\": "\\", "$": "", "[": "", "]": "", "a": "", "r": "", "e": ""}
_ZSH_TEXT = {"%": "%", ")": ")", **dict.fromkeys("#{}BbUuSsEG ", "")}
_LEFT_OUT = {
    "?": "the exit status",
    "j": "the number of jobs",
    **dict.fromkeys("!#h", "the history number"),
    **dict.fromkeys("ly", "the terminal's name"),
}

Color = str | int | None


@dataclass
class Drawn:
    """Text or a segment, in the order of the prompt."""

    what: str | Part
    color: Color = None


class EscapeReader:
    def __init__(self, parts: Sequence[Part], notes: list[str], *, is_zsh: bool) -> None:
        self._parts, self._notes, self._is_zsh = parts, notes, is_zsh
        self._foreground: Color = None
        self._background: Color = None

    def read(self, prompt: str) -> Iterator[Drawn]:
        if self._is_zsh:  # its backslashes come from `echo` and `print`, or protect a dollar sign
            prompt = decoded_escapes(prompt).replace("\\$", "$")
        else:  # several octal escapes may be one character
            prompt = re.sub(r"(\\[23][0-7]{2})+", lambda codes: decoded_escapes(codes[0]), prompt)
        for what in self._pieces(prompt):
            # Segments have no background, so use its colour for the text. Black text would be invisible.
            colors = (each for each in (self._background, self._foreground) if each not in (None, "black"))
            yield Drawn(what, next(colors, None))

    def _pieces(self, prompt: str) -> Iterator[str | Part]:
        tokens = _ZSH if self._is_zsh else _BASH
        questions: list[_Question] = []
        position = 0
        while position < len(prompt):
            token = tokens.match(prompt, position)
            character, position = prompt[position], token.end() if token else position + 1
            if not token and questions and character == questions[-1].end:
                if not questions[-1].advance():
                    questions.pop()
            elif token and token.groupdict().get("test"):
                questions.append(
                    _Question(token["test"], token["divider"], questions[-1] if questions else None)
                )
                if token["test"] == "?":
                    self._notes.append("left out the exit status")
            elif not questions or questions[-1].applies:
                piece = self._meaning(token) if token else character
                if piece and not (questions and questions[-1].is_about_status and isinstance(piece, str)):
                    yield piece

    def _meaning(self, token: re.Match[str]) -> str | Part:
        found = token.groupdict()
        if found["part"]:
            return next(iter(self._parts[int(found["part"]) :]), "")
        if found["action"] == "m":
            self._select(found["parameters"])
        elif found["title"]:
            self._notes.append("left out the window title")
        elif found["escape"] == "D":
            format = found["argument"] or "%H:%M:%S"
            if self._is_zsh:
                format = re.sub("%.", lambda field: _ZSH_DATE_FIELDS.get(field[0], field[0]), format)
            return Part("clock", {"format": format})
        elif found["escape"]:
            self._paint(found["escape"], _named(found["argument"]))
        elif found.get("codes"):
            return decoded_escapes(found["codes"])
        elif found["letter"]:
            return self._letter(found["letter"], found.get("count") or "", token[0])
        return ""

    def _letter(self, letter: str, count: str, written: str) -> str | Part:
        segments, clocks, texts = (
            (_ZSH_SEGMENTS, _ZSH_CLOCKS, _ZSH_TEXT)
            if self._is_zsh
            else (_BASH_SEGMENTS, _BASH_CLOCKS, _BASH_TEXT)
        )
        if kind := segments.get(letter):
            if kind in ("dir", "folder") and count:
                kind = "folder" if count == "1" else "dir"
            return Part(kind)
        if letter in clocks:
            return Part("clock", {"format": clocks[letter]})
        if self._is_zsh and letter in "FfKk":
            self._paint(letter.upper(), _named(count) if letter.isupper() else None)
        elif letter in texts or not (letter.isalnum() or letter in _LEFT_OUT):
            return texts.get(letter, letter)
        else:
            what = _LEFT_OUT.get(letter, f"{written}, for which fleet has no segment")
            self._notes.append(f"left out {what}")
        return ""

    def _paint(self, ground: str, color: Color) -> None:
        if ground == "F":
            self._foreground = color
        else:
            self._background = color

    def _select(self, parameters: str) -> None:
        """Apply the codes of `ESC [ ... m`."""
        codes = (int(each[:9] or 0) for each in re.split("[;:]", parameters))
        for code in codes:
            tens, digit = divmod(code, 10)
            ground = "F" if tens in (3, 9) else "K"
            if code == 0:
                self._foreground = self._background = None
            elif code in (38, 48):
                if next(codes, 0) == 2:
                    self._paint(ground, _named("#" + "".join(f"{next(codes, 0):02x}" for _ in "rgb")))
                else:
                    self._paint(ground, _named(str(next(codes, 0))))
            elif tens in (3, 4, 9, 10):
                self._paint(ground, NAMES[digit + 8 * (tens > 4)] if digit < 8 else None)


class _Question:
    """An open `%(x.yes.no)` of zsh. It is answered for a non-root user whose last command succeeded."""

    def __init__(self, test: str, divider: str, outer: "_Question | None") -> None:
        self.end = divider
        self.is_about_status: bool = test == "?" or bool(outer and outer.is_about_status)
        self._reached: bool = outer.applies if outer else True
        self._answer, self._in_yes = test == "?", True

    @property
    def applies(self) -> bool:
        return self._reached and self._in_yes == self._answer

    def advance(self) -> bool:
        """Go from the yes to the no; false when that has ended too."""
        was_in_yes, self._in_yes, self.end = self._in_yes, False, ")"
        return was_in_yes


def _named(spelling: str) -> Color:
    if not (color := parse_color(re.sub(r"^#(\w)(\w)(\w)$", r"#\1\1\2\2\3\3", spelling))):
        return None
    if not color.name.isdigit():
        return color.name
    return NAMES[int(color.name)] if int(color.name) < 16 else int(color.name)
