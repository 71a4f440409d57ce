"""What a check returns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from fleet.host.outcome import Finding


@dataclass(frozen=True)
class Verdict:
    findings: Sequence[Finding]
    lines: Mapping[str, str] = field(default_factory=dict)  # by agent, where its script passed the test
