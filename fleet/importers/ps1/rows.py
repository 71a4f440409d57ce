"""From what a prompt draws to rows: the text between segments becomes their prefixes and suffixes."""

import re
from collections.abc import Iterable

from fleet.importers.imported import Part, printable
from fleet.importers.ps1.escapes import Drawn

_PAIRS = {"(": ")", "[": "]", "{": "}", "<": ">", "\u2039": "\u203a", "«": "»"}
_OPENERS, _CLOSERS = (re.escape("".join(marks)) for marks in (_PAIRS, _PAIRS.values()))
_EMPTY_PAIR = re.compile("|".join(rf"[-─]*{re.escape(a)}[\s:@|]*{re.escape(b)}" for a, b in _PAIRS.items()))
_CLOSING_MARKS = "$#%>»→➜➤▶λ\u276f\u203a \t"
# Powerline's arrows, and lines that join a prompt's rows: with the host in front they would join nothing.
_FRAME = re.compile(r"[\u2500-\u257f\ue0b0-\ue0bf]+")
_SOMETIMES_HIDDEN = ("branch", "git_status", "commit", "command")


def rows_of(drawn: Iterable[Drawn]) -> list[list[Part]]:
    """The segments of each line of the prompt, without the host."""
    # Each line has a text before each of its parts, and one after the last.
    lines: list[tuple[list[str], list[Part]]] = [([""], [])]
    seen = []
    for each in drawn:
        texts, parts = lines[-1]
        if each.what == "\n":
            lines.append(([""], []))
        elif isinstance(each.what, str):
            texts[-1] += each.what
        elif each.what.kind == "host" or each.what not in seen:  # both arms of an `if` may add the same
            seen.append(each.what)
            color = {} if each.color is None else {"color": each.color}
            parts.append(Part(each.what.kind, each.what.keys | color))
            texts.append("")
    return [_row(texts, parts) for texts, parts in lines if parts]


def _row(texts: list[str], parts: list[Part]) -> list[Part]:
    texts = [_EMPTY_PAIR.sub("", printable(_FRAME.sub(" ", text))) for text in texts]
    closers = tuple(closer for opener, closer in _PAIRS.items() if opener in "".join(texts[-2:-1]))
    texts[-1] = texts[-1].rstrip(_CLOSING_MARKS) or texts[-1][:1] * texts[-1].startswith(closers)
    for at in reversed([at for at, part in enumerate(parts) if part.kind == "host"]):
        before = re.sub(rf"(\b(at|on) +|^[^\s{_OPENERS}{_CLOSERS}]|@ *|:)$", "", texts[at])
        after = re.sub(r"^ *[:@]", " ", texts[at + 1])
        gap = "" if re.search(f"[{_OPENERS}]$", before) or re.match(f"[{_CLOSERS}]", after) else " "
        texts[at : at + 2] = [_EMPTY_PAIR.sub("", before + gap + (after if gap else after.lstrip()))]
        del parts[at]
    for at, part in enumerate(parts):
        suffix, part.prefix = _divided(texts[at]) if at else ("", texts[0].lstrip(" -:@"))
        part.prefix = re.sub(r"\s+", " ", part.prefix)
        _attach(suffix, parts[:at])
    if parts:
        _attach(re.sub(r"\s+", " ", texts[-1]).rstrip(" :-"), parts)
    return parts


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
    expected = [_PAIRS[mark] for mark in last.prefix or "" if mark in _PAIRS]
    for mark in suffix:
        if mark in _PAIRS.values() and mark not in expected:
            steady[-1].suffix += mark
        else:
            last.suffix += mark
            expected = expected[:-1] if expected[-1:] == [mark] else expected
    last.suffix = last.suffix.rstrip()
