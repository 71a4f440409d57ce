"""How a mistake names its place, its value and the word that was probably meant."""

import json
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from difflib import get_close_matches

_LONGEST_QUOTE = 60
_MOST_RULES_NAMED = 3
_BARE_KEY = re.compile(r"[A-Za-z0-9_-]+")


class Refusal(ValueError):
    """What is wrong with one value. Whoever catches it knows the place."""

    def __init__(self, message: str, hint: str = "") -> None:
        super().__init__(message)
        self.message = message
        self._hint = hint

    @property
    def hint(self) -> str:
        return self._hint


class Unknown(Refusal):
    """A word that is none of the known ones."""

    def __init__(self, what: str, word: object, known: Collection[str], otherwise: str = "") -> None:
        super().__init__(f"unknown {what} {shown(word)}", otherwise)
        self._word, self._known = word, known

    @property
    def hint(self) -> str:
        # Searched only when shown: many mistakes against many names would take quadratic time.
        if isinstance(self._word, str) and (meant := nearest(self._word, self._known)):
            return f"did you mean {shown(meant)}?"
        return self._hint or f"choose from {listed(self._known)}"


def nearest(word: str, known: Collection[str]) -> str | None:
    spellings = {each.lower(): each for each in known}
    word = word[:_LONGEST_QUOTE].strip().lower()
    # In a short word, two swapped letters are more than difflib allows.
    swapped = (word[:at] + word[at + 1] + word[at] + word[at + 2 :] for at in range(len(word) - 1))
    matches = (*get_close_matches(word, spellings, n=1, cutoff=0.7), *swapped)
    return next((spellings[each] for each in matches if each in spellings), None)


def listed(words: Collection[str], most: int | None = None) -> str:
    names = list(words)
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if most and len(names) > most else "")


def taken_off(lost_by_host: Iterable[tuple[str, Sequence[str]]], verb: str) -> Iterator[str]:
    """A sentence for each set of badges and rules, with the hosts that lose it."""
    hosts: dict[tuple[str, ...], dict[str, None]] = {}
    for name, lost in lost_by_host:
        if lost:
            hosts.setdefault(tuple(lost), {})[name] = None
    for lost, names in hosts.items():
        rules = [each for each in lost if each.startswith("the rule ")]
        badges = [each for each in lost if each not in rules]
        what = [*badges, *(rules if len(rules) <= _MOST_RULES_NAMED else [f"{len(rules)} rules of confirm"])]
        yield f"{verb} {' and '.join(what)} off {listed(names, most=20)}"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def shown(value: object) -> str:
    """A value for a message: short, and spelled as in TOML."""
    match value:
        case str():
            return quoted(value if len(value) <= _LONGEST_QUOTE else f"{value[:_LONGEST_QUOTE]}...")
        case bool():
            return str(value).lower()
        case int() if value.bit_length() > 64:
            return "a huge number"
        case list():
            return "a list"
        case dict():
            return "a table"
    return str(value)


def quoted(text: str) -> str:
    """A TOML string: JSON's escapes are TOML's too, but JSON leaves DEL bare."""
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")


def dotted(*keys: str) -> str:
    return ".".join(key if _BARE_KEY.fullmatch(key) else quoted(key) for key in keys)


def header(*keys: str) -> str:
    return f"[{dotted(*keys)}]"
