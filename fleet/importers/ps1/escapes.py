"""Reads the backslash escapes of bash, and the percent escapes of zsh."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from fleet.importers.imported import Part
from fleet.importers.ps1.colors import Pen
from fleet.importers.ps1.shell import decoded_escapes
from fleet.inventory.wording import shown

GAP = "\x1f"  # stands where a part was left out, so that its punctuation can go too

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
        \( -?[0-9]* (?P<test>.) (?P<divider>.) | (?P<cut> <[^<]{0,40}< | >[^>]{0,40}> )
      | (?P<escape>[DFK])\{(?P<argument>[^}]*)\} | (?P<letter>[^\0]) )""",
    re.VERBOSE | re.DOTALL,
)
_BASH_SIGN = re.compile(r"\\[uhHwWtTA@d\[]|\\D\{")
_ZSH_SIGN = re.compile(r"%-?[0-9]*[nmM~/cCdF{(#*Tv]|%D\{")

_BASH_SEGMENTS = {"h": "host", "H": "host", "u": "user", "w": "dir", "W": "folder"}
_ZSH_SEGMENTS = {"m": "host", "M": "host", "n": "user", **dict.fromkeys("~/d", "dir")}
_ZSH_SEGMENTS |= dict.fromkeys("cC.", "folder")
_BASH_CLOCKS = {"t": "%H:%M:%S", "T": "%I:%M:%S", "A": "%H:%M", "@": "%I:%M %p", "d": "%a %b %d"}
_ZSH_CLOCKS = {"*": "%H:%M:%S", "T": "%H:%M", "t": "%I:%M%p", "@": "%I:%M%p"}
_ZSH_CLOCKS |= {"D": "%y-%m-%d", "w": "%a %e", "W": "%m/%d/%y"}
_ZSH_DATE_FIELDS = {"%f": "%e", "%K": "%k", "%L": "%l"}  # zsh's own, and the nearest of strftime
_BASH_TEXT = {"n": "\n", "\\": "\\", "$": "", "[": "", "]": "", "a": "", "r": "", "e": ""}
_ZSH_TEXT = {"%": "%", ")": ")", **dict.fromkeys("#{}busEG ", "")}
_ZSH_EFFECTS = {"B": "1", "U": "4", "S": "7"}
_LEFT_OUT = {
    "?": "the exit status",
    "j": "the number of jobs",
    **dict.fromkeys("!#h", "the history number"),
    **dict.fromkeys("ly", "the terminal's name"),
    **dict.fromkeys("_^", "the parser's state"),
}


def has_escapes(text: str) -> bool:
    return bool(_BASH_SIGN.search(text) or _ZSH_SIGN.search(text))


def looks_like_zsh(prompt: str, *, presumed: bool = False) -> bool:
    undated = re.sub(r"\\D\{[^}]*", r"\\D{", prompt)  # bash's date format has percent signs too
    return len(_ZSH_SIGN.findall(undated)) + presumed > len(_BASH_SIGN.findall(undated))


def clock(format: str, notes: list[str]) -> Part:
    """zsh and GNU date add fractions of a second to strftime."""
    whole = re.sub(r"(%%)|[.,:]?%[0-9]*[.N]", r"\1", format)
    if whole != format:
        notes.append(f"left out the fractions of a second in {shown(format)}")
    return Part("clock", {"format": whole.strip() or "%H:%M:%S"})


class EscapeReader:
    def __init__(self, parts: Sequence[Part], notes: list[str], *, is_zsh: bool) -> None:
        self._parts, self._notes, self._is_zsh = parts, notes, is_zsh
        self._pen = Pen(notes)

    def read(self, prompt: str) -> Iterator[str | Part]:
        """Text and coloured segments, in the order of the prompt."""
        if self._is_zsh:  # its backslashes come from `echo` and `print`, or protect a dollar sign
            prompt = decoded_escapes(prompt).replace("\\$", "$")
        else:  # several octal escapes may be one character
            prompt = re.sub(r"(\\[23][0-7]{2})+", lambda codes: decoded_escapes(codes[0]), prompt)
        seen = []
        for piece in self._pieces(prompt):
            if isinstance(piece, str) or piece.kind == "host":
                yield piece
            elif piece in seen:  # two conditions may each add it
                self._notes.append(f"left out a second {piece.kind}")
                yield GAP
            else:
                seen.append(piece)
                color = self._pen.draw()
                yield piece if color is None else Part(piece.kind, piece.keys | {"color": color})

    def _pieces(self, prompt: str) -> Iterator[str | Part]:
        tokens = _ZSH if self._is_zsh else _BASH
        arms = [_Arm("", True, False)]  # the last is being read, and the first is the prompt itself
        unshown = ""  # of the open questions, as it is written
        position = 0
        while position < len(prompt):
            token = tokens.match(prompt, position)
            character, position = prompt[position], token.end() if token else position + 1
            arm = arms[-1]
            if not token and character == arm.end:
                unshown += " "
                arms.pop()
            elif token and token.groupdict().get("test"):
                is_yes = token["test"] == "?"
                for end, is_taken in (")", not is_yes), (token["divider"], is_yes):
                    arms.append(_Arm(end, arm.applies and is_taken, arm.is_about_status or is_yes))
                if is_yes:
                    self._notes.append("left out the exit status")
            elif not arm.applies:
                unshown += self._as_written(token) if token else character
            elif piece := self._meaning(token) if token else character:
                if arm.is_about_status and isinstance(piece, str):
                    unshown += piece
                else:
                    yield piece
            if unshown and (len(arms) == 1 or position == len(prompt)):
                if re.search(r"\w|%[~/*@.]", unshown):
                    self._notes.append(
                        f"left out {shown(' '.join(unshown.split()))}, which depends on a condition"
                    )
                unshown = ""

    def _as_written(self, token: re.Match[str]) -> str:
        """What a token shows, for a note. A colour shows nothing."""
        if token["part"]:
            return "".join(f"<{part.kind}>" for part in self._parts[int(token["part"]) :][:1])
        return "" if re.match(r"\x1b|%[0-9]*[FfKkBbUuSs{}]", token[0]) else token[0]

    def _meaning(self, token: re.Match[str]) -> str | Part:
        found = token.groupdict()
        if found["part"]:
            return next(iter(self._parts[int(found["part"]) :]), "")
        if found["action"] == "m":
            self._pen.select(found["parameters"])
        elif found["action"] not in (None, "K"):  # K erases the rest of the line
            self._notes.append("left out the codes that move the cursor")
        elif found["title"]:
            self._notes.append("left out the window title")
        elif found.get("cut") and found["count"]:
            self._notes.append(f"left out the truncation {token[0]}: fleet shortens a row that is too wide")
        elif found["escape"] == "D":
            format = found["argument"]
            if self._is_zsh:
                format = re.sub("%.", lambda field: _ZSH_DATE_FIELDS.get(field[0], field[0]), format)
            return clock(format, self._notes)
        elif found["escape"]:
            self._pen.paint(found["escape"], found["argument"])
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
            if kind in ("dir", "folder") and count not in ("", "0"):
                kind = "folder" if count == "1" else "dir"
                if kind == "dir":
                    self._notes.append(f"{written} is shown as the whole directory")
            return Part(kind)
        if letter in clocks:
            return Part("clock", {"format": clocks[letter]})
        if self._is_zsh and letter in "FfKk":
            self._pen.paint(letter.upper(), count if letter.isupper() else "")
        elif self._is_zsh and letter in _ZSH_EFFECTS:
            self._pen.select(_ZSH_EFFECTS[letter])
        elif letter in texts or not (letter.isalnum() or letter in _LEFT_OUT):
            return texts.get(letter, letter)
        else:
            what = _LEFT_OUT.get(letter, f"{written}, for which fleet has no segment")
            self._notes.append(f"left out {what}")
            return GAP
        return ""


class _Arm(NamedTuple):
    """Of zsh's `%(x.yes.no)`, which is answered for a non-root user whose last command succeeded."""

    end: str
    applies: bool
    is_about_status: bool
