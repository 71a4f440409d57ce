"""From what a prompt draws to rows: the text between segments becomes their prefixes and suffixes."""

import re
from collections.abc import Iterable

from fleet.importers.imported import BRACKETS, Part, printable
from fleet.importers.ps1.escapes import Drawn
from fleet.inventory.wording import shown

_OPENERS, _CLOSERS = (re.escape("".join(marks)) for marks in (BRACKETS, BRACKETS.values()))
_EMPTY_PAIR = re.compile("|".join(rf"[-─]*{re.escape(a)}[\s:@|]*{re.escape(b)}" for a, b in BRACKETS.items()))
_CLOSING_MARKS = "$#%>»→➜➤▶λ\u276f\u203a \t"
# Powerline's arrows, and lines that join a prompt's rows: with the host in front they would join nothing.
_FRAME = re.compile(r"[\u2500-\u257f\ue0b0-\ue0bf]+")
_SOMETIMES_HIDDEN = ("branch", "git_status", "commit", "command")


def rows_of(drawn: Iterable[Drawn], notes: list[str]) -> list[list[Part]]:
    """The segments of each line of the prompt, without the host."""
    # Each line has a text before each of its parts, and one after the last.
    lines: list[tuple[list[str], list[Part]]] = [([""], [])]
    kept = []
    for each in drawn:
        texts, parts = lines[-1]
        if each.what == "\n":
            lines.append(([""], []))
        elif isinstance(each.what, str):
            texts[-1] += each.what
        elif each.what.kind != "host" and each.what in kept:  # two conditions may each add it
            notes.append(f"left out a second {each.what.kind}")
        else:
            kept.append(each.what)
            color = {} if each.color is None else {"color": each.color}
            parts.append(Part(each.what.kind, each.what.keys | color))
            texts.append("")
    rows = [(bool(parts), _row(texts, parts, notes)) for texts, parts in lines]
    return [row for had_parts, row in rows if row or had_parts]


def _row(texts: list[str], parts: list[Part], notes: list[str]) -> list[Part]:
    texts = [_EMPTY_PAIR.sub("", printable(_FRAME.sub(" ", text))) for text in texts]
    closers = tuple(closer for opener, closer in BRACKETS.items() if opener in "".join(texts[-2:-1]))
    texts[-1] = texts[-1].rstrip(_CLOSING_MARKS) or texts[-1][:1] * texts[-1].startswith(closers)
    for at in reversed([at for at, part in enumerate(parts) if part.kind == "host"]):
        before = re.sub(rf"(\b(at|on) +|^[^\w\s{_OPENERS}{_CLOSERS}]|@ *|:)$", "", texts[at])
        after = re.sub(r"^ *[:@]", " ", texts[at + 1])
        gap = "" if re.search(f"[{_OPENERS}]$", before) or re.match(f"[{_CLOSERS}]", after) else " "
        texts[at : at + 2] = [_EMPTY_PAIR.sub("", before + gap + (after if gap else after.lstrip()))]
        del parts[at]
    if not parts:
        return _text_alone(" ".join(texts[0].split()).strip(" -:@"), notes)
    for at, part in enumerate(parts):
        suffix, part.prefix = _divided(texts[at]) if at else ("", texts[0].lstrip(" -:@"))
        part.prefix = re.sub(r"\s+", " ", part.prefix)
        _attach(suffix, parts[:at])
    _attach(re.sub(r"\s+", " ", texts[-1]).rstrip(" :-"), parts)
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
    found = re.match(rf"(\s*[{_CLOSERS}])*[^\s{_OPENERS}]*", text)
    end = found.end() if found else 0
    suffix = text[:end] if text[end : end + 1].isspace() else text[:end].rstrip("-:")
    return suffix, text[end:].lstrip()


def _attach(suffix: str, parts: list[Part]) -> None:
    """Give the suffix to the last part.

    A part that may be hidden, such as the branch, takes only the closing brackets that it opened. The others
    go to the last part that always shows, so that they do not vanish with it.
    """
    if not parts:
        return
    last = parts[-1]
    steady = [part for part in parts if part.kind not in _SOMETIMES_HIDDEN]
    if last.kind not in _SOMETIMES_HIDDEN or not steady:
        last.suffix += suffix
        return
    expected = [BRACKETS[mark] for mark in last.prefix or "" if mark in BRACKETS]
    for mark in suffix:
        if mark in BRACKETS.values() and mark not in expected:
            steady[-1].suffix += mark
        else:
            last.suffix += mark
            expected = expected[:-1] if expected[-1:] == [mark] else expected
    last.suffix = last.suffix.rstrip()
