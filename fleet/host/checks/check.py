"""What a check looks at, and what it returns."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from fleet.catalogue.agents import Agent
from fleet.host.facts.facts import Client, Facts, Installation
from fleet.host.facts.sources import Managed, Source
from fleet.host.items.json_text import parse_value
from fleet.host.outcome import Finding, Level
from fleet.host.planning.plan import Plan, Step
from fleet.host.remote.dialogue import Answer, Call, Reply
from fleet.host.visit import Visit

ASK_THE_MANAGER = "ask whoever manages that file; no setting of a user can overrule it"


@dataclass(frozen=True, eq=False)
class Subject:
    """One installation, as a plan leaves it. For verify, that plan changes nothing."""

    visit: Visit
    plan: Plan
    installation: Installation

    @property
    def facts(self) -> Facts:
        return self.plan.facts

    @property
    def agent(self) -> Agent:
        return self.installation.agent

    @property
    def client(self) -> Client | None:
        return self.facts.clients.get(self.agent.name)

    @property
    def version(self) -> str | None:
        return self.client.version if self.client else None

    @property
    def client_title(self) -> str:
        return f"{self.agent.title} {self.version or ''}".strip()

    def is_before(self, release: str | None) -> bool:
        """Whether the client is known to be older than that release."""
        return bool(release and self.version and _numbers(self.version) < _numbers(release))

    @property
    def managed(self) -> Managed:
        return self.facts.managed[self.agent.name]

    @property
    def settings_step(self) -> Step | None:
        """One of the steps that write the user's settings."""
        path = self.installation.status_line.path
        return next((step for step in self.plan.writes if step.item.path == path), None)

    @cached_property
    def user(self) -> Source:
        """The user's settings."""
        line, step = self.installation.status_line, self.settings_step
        text = self.plan.writes[step].text if step else None
        return Source(line.path, parse_value(text.removeprefix("\ufeff")) if text else line.settings)

    def in_order(self, project: Iterable[Source] = ()) -> list[Source]:
        """All the settings, starting with those that win."""
        return [*self.managed.sources, *project, self.user]

    def finding(self, check: str, level: Level, message: str, hint: str = "") -> Finding:
        return Finding(check, level, message, hint, self.agent.name)


@dataclass(frozen=True)
class Question:
    """A check that needs to ask the host. Many travel in one exchange."""

    call: Call
    judge: Callable[[Answer], Iterable[Finding]]
    waits_for_files: bool = False  # it looks at what a deploy may write, so it cannot run beside that


Check = Finding | Question


def subjects_of(visit: Visit, plan: Plan) -> list[Subject]:
    return [Subject(visit, plan, each) for each in plan.facts.installations]


def calls_of(checks: Iterable[Check], *, waiting_for_files: bool = False) -> list[Call]:
    questions = (each for each in checks if isinstance(each, Question))
    return [each.call for each in questions if each.waits_for_files == waiting_for_files]


def findings_of(checks: Iterable[Check], reply: Reply) -> Iterator[Finding]:
    for each in checks:
        yield from each.judge(reply[each.call]) if isinstance(each, Question) else [each]


def _numbers(version: str) -> list[int]:
    return [int(part) for part in version.split(".")]
