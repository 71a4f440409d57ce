"""Many machines as one script sees them: each look once, and for each machine which of them are its own."""

from dataclasses import dataclass, replace

from fleet.colors import NONE, Color
from fleet.inventory.model import Host, Look, Project, SharedHome


@dataclass(frozen=True)
class Machine:
    hostname: str
    label: str
    color: Color
    look: int  # an index into the looks
    projects: int  # an index into the project sets


class Crowd:
    def __init__(self, host: Host, home: SharedHome) -> None:
        """`host` gives what all have in common, such as `wrap`."""
        self._looks: dict[object, tuple[int, Look]] = {}
        self.project_sets: dict[tuple[tuple[str, int], ...], int] = {}
        self.stranger = self._machine(home.stranger)
        self.machines = [self._machine(member) for member in home.members]
        first, *others = (look for _, look in self._looks.values())
        # The templates ask a host which looks and segments the script needs, so this one has them all.
        # They also leave out the project lookup for a host without projects, so it must then have one.
        others += [first] if any(self.project_sets) and not others else []
        projects = tuple(Project("", look) for look in others)
        self.as_one_host = replace(
            host, label="", color=NONE, look=first, projects=projects, shared_home=None
        )
        self.look_names = [str(index) for index in range(len(self.as_one_host.looks))]

    def _machine(self, host: Host) -> Machine:
        look = self._index(host.look)
        projects = tuple((each.path, self._index(each.look)) for each in host.projects)
        project_set = self.project_sets.setdefault(projects, len(self.project_sets))
        return Machine(host.machine_name, host.label, host.color, look, project_set)

    def _index(self, look: Look) -> int:
        key = (look.layout.name, look.theme.name, look.style, look.badge, look.badge_color, look.wraps)
        return self._looks.setdefault(key, (len(self._looks), look))[0]
