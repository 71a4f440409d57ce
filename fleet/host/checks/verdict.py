"""What a check returns."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from fleet.host.outcome import Finding
from fleet.host.remote.dialogue import Answer, Call


@dataclass(frozen=True)
class Verdict:
    findings: Sequence[Finding]
    lines: Mapping[str, str] = field(default_factory=dict)  # by agent, where its script passed the test
    drawn_by: Mapping[str, str] = field(default_factory=dict)  # each agent's version that passed `--live`


@dataclass(frozen=True)
class Question:
    """A check that needs to ask the host. Many travel in one exchange."""

    call: Call
    judge: Callable[[Answer], Iterable[Finding]]
