"""The variables of a startup file, across its conditions. None is tested: one arm's value is chosen."""

import re
from dataclasses import dataclass, field, replace

_MANY_COLOURS = re.compile(r"[34]8[;:][25][;:]|seta[fb] +(1[6-9]|[2-9]\d|\d{3})|%[FK]\{(#|\d\d)|[FB]G\[")
_COLOURS = re.compile(r"(\x1b|\\e|\\033)\[|tput|%[FK]|\$\{?fg")


@dataclass(frozen=True)
class Value:
    """Its numbers are positions in the file."""

    text: str  # what cannot be known stays as `${x}` or `$(x)`
    begun_at: int = 0  # the last assignment that did not add to the value before it
    set_at: int = 0
    passed_over: frozenset[int] = frozenset()  # the assignments in other arms that could have shaped it


@dataclass
class _Condition:
    kind: str  # "if", "case", or "&&" for a list of commands joined by && and ||
    braces: int  # how many were open at its start
    before: dict[str, Value | None] = field(default_factory=dict)  # of what the current arm has set
    arms: dict[str, list[Value]] = field(default_factory=dict)


class Variables:
    """Each arm starts from the values before its condition, so `PS1+=` in two arms adds only one part."""

    def __init__(self, values: dict[str, Value]) -> None:
        self._values = values
        self._open: list[_Condition] = []
        self._braces = 0

    def set(self, name: str, value: Value) -> None:
        if self._open:
            self._open[-1].before.setdefault(name, self._values.get(name))
        self._values[name] = value

    def follow_word(self, word: str) -> None:
        """Take a word at the start of a command."""
        if word in ("if", "case"):
            self._open.append(_Condition(word, self._braces))
        elif word in ("elif", "else") and self._open:
            self._end_arm()
        elif word in ("fi", "esac") and self._open:
            self._close()
        self._braces += (word == "{") - (word == "}")

    def follow_mark(self, mark: str) -> None:
        """Take the mark that ends a command."""
        in_list = bool(self._open) and self._open[-1].kind == "&&" and self._open[-1].braces >= self._braces
        if mark in ("&&", "||") and not in_list:
            self._open.append(_Condition("&&", self._braces))
        elif mark == "||":
            self._end_arm()
        elif in_list and mark in ("\n", ";", ";;", "&"):
            self._close()
        if mark == ";;" and self._open:
            self._end_arm()

    def finish(self) -> None:
        while self._open:
            self._close()

    def _end_arm(self) -> None:
        condition = self._open[-1]
        for name, old in condition.before.items():
            condition.arms.setdefault(name, []).append(self._values.pop(name))
            if old:
                self._values[name] = old
        condition.before = {}

    def _close(self) -> None:
        self._end_arm()
        condition = self._open.pop()
        for name, arms in condition.arms.items():
            # Among equals, an `else` is for everyone but root, and a `case` ends with its fallback.
            preferred = arms if condition.kind == "case" else arms[::-1]
            old = self._values.get(name)
            chosen = max([*preferred, old] if old else preferred, key=_richness)
            others = {each.set_at for each in arms if each.text != chosen.text}
            self.set(name, replace(chosen, passed_over=chosen.passed_over | others))


def _richness(value: Value) -> tuple[bool, ...]:
    """Many colours beat eight, those beat none, and any text beats its empty fallback."""
    return bool(_MANY_COLOURS.search(value.text)), bool(_COLOURS.search(value.text)), bool(value.text)
