"""From what a prompt draws to rows: the text between segments becomes their prefixes and suffixes."""

import re
from collections.abc import Iterable
from itertools import groupby

from fleet.importers.imported import BRACKETS, Part, printable
from fleet.importers.ps1.escapes import GAP
from fleet.inventory.wording import shown

_OPENERS, _CLOSERS = (re.escape("".join(marks)) for marks in (BRACKETS, BRACKETS.values()))
_OPENER_OF = {closer: opener for opener, closer in BRACKETS.items()}
_EMPTY_PAIR = re.compile("|".join(rf"-*{re.escape(a)} *{re.escape(b)}" for a, b in BRACKETS.items()))
_CLOSING_MARKS = "$#%>»→➜➤▶λ\u276f\u203a \t"
# Powerline's arrows, and lines that join a prompt's rows: with the host in front they would join nothing.
_FRAME = re.compile(r"[\u2500-\u257f\ue0b0-\ue0bf]")
_JOINERS = r" @:/|,=+·•\-"
# What leads up to a part: a small word, a sign that ties it to the segment before, or punctuation.
_LEAD_IN = rf" ?\b(at|on|in) {{1,9}}|(?<=\0)[^\w\s\0{_OPENERS}{_CLOSERS}]|[{_JOINERS}]{{0,9}}"
_SOMETIMES_HIDDEN = ("branch", "git_status", "commit", "command")


def rows_of(pieces: Iterable[str | Part], notes: list[str]) -> list[list[Part]]:
    """The segments of each line of the prompt, without the host."""
    lines = [list(line) for is_break, line in groupby(pieces, lambda piece: piece == "\n") if not is_break]
    rows = [(_row(line, notes), any(isinstance(piece, Part) for piece in line)) for line in lines]
    return [row for row, had_parts in rows if row or had_parts]


def _texts_around_parts(line: list[str | Part]) -> list[str]:
    """One before each part and one after the last. A gap, or the host, takes its punctuation with it."""
    text = ""
    for piece in line:
        if isinstance(piece, Part):
            text += f"{GAP} " if piece.kind == "host" else "\0"
        else:
            text += piece if piece == GAP else printable(_FRAME.sub(" ", piece))
    # Right before a word or a segment, a gap was a colour or a mark of its own, and has no punctuation.
    text = re.sub(rf"{GAP}(?=[^{_JOINERS}{_CLOSERS}{GAP}])", "", re.sub(f"{GAP}+", GAP, text))
    # At the start of a row or a bracket, its punctuation is what follows it.
    text = re.sub(rf"(?<![^{_OPENERS}]){GAP}[{_JOINERS}{GAP}]*", "", text)
    text = re.sub(rf"({_LEAD_IN}){GAP}( *[:@]| *(?=[{_CLOSERS}]))?", "", text)
    return re.sub(r"\s+", " ", _EMPTY_PAIR.sub("", text)).split("\0")


def _row(line: list[str | Part], notes: list[str]) -> list[Part]:
    parts = [piece for piece in line if isinstance(piece, Part) and piece.kind != "host"]
    texts = _texts_around_parts(line)
    closers = tuple(closer for closer, opener in _OPENER_OF.items() if opener in "".join(texts[-2:-1]))
    texts[-1] = texts[-1].rstrip(_CLOSING_MARKS) or texts[-1][:1] * texts[-1].startswith(closers)
    if not parts:
        return _text_alone(texts[0].strip(" -:@"), notes)
    for at, part in enumerate(parts):
        suffix, part.prefix = _divided(texts[at]) if at else ("", texts[0].lstrip(" -:@"))
        _attach(suffix, parts[:at], notes)
    _attach(texts[-1].rstrip(" :-"), parts, notes)
    return parts


def _text_alone(text: str, notes: list[str]) -> list[Part]:
    """Words are worth a segment. A sign by itself is where the typing starts."""
    if re.search(r"[^\W_]", text):
        return [Part("text", {"text": text})]
    if not text.isascii():
        notes.append(f"left out the sign {shown(text)}, which stands beside no segment")
    return []


def _divided(text: str) -> tuple[str, str]:
    """Split the text between two segments into the first one's suffix and the second one's prefix."""
    _, suffix, rest = re.split(rf"^((?: ?[{_CLOSERS}])*[^ {_OPENERS}]*)", text, maxsplit=1)
    return suffix if rest.startswith(" ") else suffix.rstrip("-:"), rest.lstrip()


def _attach(suffix: str, parts: list[Part], notes: list[str]) -> None:
    """Give the suffix to the last part. If that may be hidden, it closes only the brackets that it opened."""
    steady = [part for part in parts if part.kind not in _SOMETIMES_HIDDEN] or parts
    for mark in suffix:
        last = parts[-1]
        own = f"{last.prefix}{last.suffix}"
        if last is not steady[-1] and mark in _OPENER_OF and own.count(_OPENER_OF[mark]) <= own.count(mark):
            notes.append(f"moved {last.kind} out of its bracket, which must close while that is hidden")
            last.suffix = last.suffix.rstrip()
            steady[-1].suffix += mark
        else:
            last.suffix += mark
