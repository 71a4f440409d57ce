"""How many hosts are worked on at a time, and when to stop."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Pace:
    """In its methods, `failures` says of each finished host, in the order of finishing, whether it failed."""

    parallel: int = 64
    timeout: float = 60
    canary: int = 0
    max_fail: int | None = None

    def room(self, failures: Sequence[bool]) -> int:
        """How many hosts may be under way now."""
        if self._canary_failed(failures):
            return 0
        room = self.parallel
        if len(failures) < self.canary:
            room = min(room, self.canary - len(failures))
        if self.max_fail is not None:
            # Every host under way may fail too, and must then still be within the limit.
            room = min(room, self.max_fail - sum(failures))
        return room

    def why_held_back(self, failures: Sequence[bool]) -> str:
        if self._canary_failed(failures):
            return "held back, since a canary failed"
        return f"held back by --max-fail {self.max_fail}"

    def _canary_failed(self, failures: Sequence[bool]) -> bool:
        return any(failures[: self.canary])
