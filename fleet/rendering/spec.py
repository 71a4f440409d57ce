"""What a script is rendered from."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

from fleet.catalogue.agents import Agent
from fleet.inventory.model import Host, Look, Segment, Wrap
from fleet.rendering.plugin import has_plugin

ProjectLooks = tuple[tuple[str, str], ...]  # each project's path, and the name of its look


class MachineRow(NamedTuple):
    """One machine in a script for many."""

    host: Host
    look: str
    projects: int  # an index into `project_sets`


@dataclass(frozen=True)
class ScriptSpec:
    host: Host  # in a script for many machines, how one looks that is not listed
    agent: Agent
    wrap: Wrap | None
    padding: int | None
    listed: tuple[Host, ...] | None = None  # the machines that it tells apart; None in one host's script

    @classmethod
    def deployed(cls, host: Host, agent: Agent) -> Self:
        """The script that the host gets, which on a shared home is that of all the members."""
        if home := host.shared_home:
            return cls(home.unlisted, agent, host.wrap, host.padding, home.members)
        return cls.alone(host, agent)

    @classmethod
    def alone(cls, host: Host, agent: Agent, *, wraps: bool = True) -> Self:
        """A script that shows this host's line on any machine."""
        return cls(host, agent, host.wrap if wraps else None, host.padding)

    @property
    def is_for_many(self) -> bool:
        return self.listed is not None

    @cached_property
    def gives_name(self) -> bool:
        """Whether fleet's plugin will ask it for the host's name."""
        return any(has_plugin(host, self.agent) for host in self._hosts)

    @cached_property
    def named_looks(self) -> dict[str, Look]:
        """By their names in the script. Machines that look the same share one."""
        if self.is_for_many:
            return dict(self._distinct_looks.values())
        projects = {f"project_{number}": each.look for number, each in enumerate(self.host.projects, 1)}
        return {"host": self.host.look, **projects}

    @property
    def looks(self) -> list[Look]:
        return list(self.named_looks.values())

    @cached_property
    def segments(self) -> list[Segment]:
        return list({each.name: each for look in self.looks for each in look.layout.segments}.values())

    @property
    def aligns_right(self) -> bool:
        return any(row.right for look in self.looks for row in look.layout.rows)

    @property
    def has_affixes(self) -> bool:
        return any(each.prefix or each.suffix or each.kind.prefix for each in self.segments)

    @cached_property
    def has_projects(self) -> bool:
        return any(host.projects for host in self._hosts)

    @cached_property
    def project_sets(self) -> dict[ProjectLooks, int]:
        distinct = dict.fromkeys(map(self._project_looks, self._hosts))
        return {projects: index for index, projects in enumerate(distinct)}

    def row_of(self, host: Host) -> MachineRow:
        return MachineRow(host, self._name_of(host.look), self.project_sets[self._project_looks(host)])

    @property
    def _hosts(self) -> tuple[Host, ...]:
        return (self.host, *(self.listed or ()))

    @cached_property
    def _distinct_looks(self) -> dict[object, tuple[str, Look]]:
        found: dict[object, tuple[str, Look]] = {}
        for look in (look for host in self._hosts for look in host.looks):
            found.setdefault(_identity(look), (str(len(found)), look))
        return found

    def _name_of(self, look: Look) -> str:
        return self._distinct_looks[_identity(look)][0]

    def _project_looks(self, host: Host) -> ProjectLooks:
        return tuple((each.path, self._name_of(each.look)) for each in host.projects)


def _identity(look: Look) -> object:
    return *look.by_key.values(), look.wraps
