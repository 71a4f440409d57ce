"""What became of one host: all that the report knows of it."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace
from typing import Literal, get_args

# A host has the first of these that applies.
Status = Literal["unreachable", "failed", "skipped", "missing", "drifted", "outdated", "changed", "ok"]
STATUSES: tuple[Status, ...] = get_args(Status)
Level = Literal["error", "warning", "note"]
Action = Literal["create", "update", "chmod", "delete", "install"]


@dataclass(frozen=True)
class Finding:
    check: str
    level: Level
    message: str
    hint: str = ""
    agent: str | None = None


def worst_first(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda finding: get_args(Level).index(finding.level))


@dataclass(frozen=True)
class Change:
    agent: str | None
    path: str
    action: Action
    backup: str | None = None
    diff: str = ""
    reason: str = ""  # what changed in the inventory, as in `badge STAGING -> PROD`
    edit: str = ""  # the part of `diff` that undoes a hand edit of fleet's script
    restores: bool = False  # it brings back what was there before
    summary: str = ""  # what became of its feature, as in `added remind`; the same for all of that feature
    is_rule: bool = False  # of `confirm`


@dataclass(frozen=True)
class Signature:
    """Who last changed a host, and when."""

    command: str
    by: str
    at: str
    run: str = ""  # nanoseconds by the operator's clock, which tell apart two runs within one second
    host_time: int = 0  # seconds by the host's own clock
    undid: "Signature | None" = None  # the deploy that a rollback undid


@dataclass(frozen=True)
class LastDeploy:
    """The deploy that last changed a host, even if it has been rolled back since."""

    signature: Signature
    when: float  # by the clock of the machine that runs fleet now
    can_be_undone: bool


NOTHING_TO_ROLL_BACK = Finding(
    "state", "note", "nothing to roll back: only the last deploy can be, and only once"
)


@dataclass(frozen=True)
class OwnLine:
    """A host's own status line, from `pull`."""

    command: str
    saved_as: str  # relative to the inventory
    is_script: bool  # else the saved file only runs the command


class Failed(Exception):
    """The work on this host stops here, for these reasons."""

    def __init__(self, *findings: Finding) -> None:
        super().__init__(*findings)
        self.findings = findings


@dataclass
class Outcome:
    """An operation fills it as it goes, so that what was done is still reported after a lost connection."""

    name: str
    marks: set[Status] = field(default_factory=set)
    lines: dict[str, str] = field(default_factory=dict)  # by agent, as the host printed them
    changes: list[Change] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    clients: dict[str, str] = field(default_factory=dict)  # each agent's version
    deployed: Signature | None = None
    route: str | None = None
    hostname: str | None = None  # what the machine calls itself
    payload: object = None  # from `capture`
    own_line: OwnLine | None = None
    last_deploy: LastDeploy | None = None  # for a rollback of many hosts
    lines_before: dict[str, str] = field(default_factory=dict)  # from `diff`, by agent
    lines_after: dict[str, str] = field(default_factory=dict)
    taken_off: list[str] = field(default_factory=list)  # the badges and rules that the host lost, or would
    shared_home: str | None = None  # its name; a change holds for all of its members
    switched_off: bool = False  # it is optional, and nothing answered
    taken_from: str | None = None  # the host or shared home of the inventory whose files it adopted
    renamed_from: str | None = None  # the retired name whose colour it took over

    @property
    def status(self) -> Status:
        marks = {*self.marks, "ok"}
        if any(finding.level == "error" for finding in self.findings):
            marks.add("failed")
        return next(status for status in STATUSES if status in marks)

    @property
    def exit_code(self) -> int:
        if self.switched_off:
            return 0
        return {"ok": 0, "changed": 0, "missing": 3, "drifted": 3, "outdated": 3}.get(self.status, 1)

    def add(self, *findings: Finding) -> None:
        for finding in findings:
            if finding not in self.findings:
                self.findings.append(finding)

    def weigh_warnings(self, accepted_checks: Collection[str], *, strict: bool) -> None:
        """Accepted ones become notes. So does one error, a project's own line, which may be on purpose."""
        self.findings = [
            replace(each, level="note")
            if each.check in accepted_checks and (each.level == "warning" or each.check == "shadowed")
            else each
            for each in self.findings
        ]
        if strict and any(each.level == "warning" for each in self.findings):
            self.marks.add("failed")
