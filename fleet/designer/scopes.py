"""Which tables decide each line of the fleet, and so whom a change to one table reaches.

A scope is the keys of a table that can set a look: the defaults, a group, a host, or a project of one.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from fleet.errors import Keys
from fleet.inventory.model import Host, Inventory, Look
from fleet.inventory.reading.values import remote_dir
from fleet.preview.scenes import Scene, alone

DEFAULTS: Keys = ("defaults",)


@dataclass(frozen=True)
class Place:
    """Where a line shows: on a host, or in one of its projects."""

    host: Host
    project: str | None
    look: Look
    chain: tuple[Keys, ...]  # its scopes; the last that sets a key wins

    @property
    def title(self) -> str:
        return f"{self.host.name} in {self.project}" if self.project else self.host.name

    @property
    def is_wrapped(self) -> bool:
        return bool(self.host.wrap) and self.look.wraps

    @property
    def scene(self) -> Scene:
        return Scene(self.host, self.look, self.project) if self.project else alone(self.host, self.look)


class Places:
    def __init__(self, document: Mapping[str, Any], inventory: Inventory) -> None:
        self.tables: dict[Keys, Mapping[str, Any]] = {DEFAULTS: document.get("defaults", {})}
        for section in ("groups", "hosts"):
            self.tables |= {(section, name): table for name, table in document.get(section, {}).items()}
        projects: dict[tuple[Keys, str], Keys] = {}
        for scope in list(self.tables):
            for spelling, table in self.tables[scope].get("projects", {}).items():
                projects[scope, remote_dir(spelling)] = (*scope, "projects", spelling)
                self.tables[*scope, "projects", spelling] = table
        self.all: list[Place] = []
        for host in inventory.hosts:
            chain = tuple(layer.keys for layer in inventory.layers[host.name])
            self.all.append(Place(host, None, host.look, chain))
            for project in host.projects:
                own = filter(None, (projects.get((scope, project.path)) for scope in chain))
                self.all.append(Place(host, project.path, project.look, (*chain, *own)))

    def under(self, scope: Keys) -> list[Place]:
        """The hosts that the scope applies to; for a project's scope, that project on each."""
        return [each for each in self.all if scope in each.chain and bool(each.project) == is_project(scope)]

    def overridden(self, place: Place, scope: Keys) -> set[str]:
        """The keys that a later table decides in that place, which is one of the scope's."""
        return {key for later in place.chain[place.chain.index(scope) + 1 :] for key in self.tables[later]}

    def origin(self, place: Place, key: str) -> Keys | None:
        return self._last(place.chain, key)

    def inherited(self, place: Place, scope: Keys, key: str) -> Keys | None:
        """The scope that the key comes from, if this one does not set it."""
        return self._last(place.chain[: place.chain.index(scope)], key)

    def outsiders(self, scope: Keys) -> Iterator[Place]:
        """The places whose layout this scope does not decide."""
        return (
            each for each in self.all if scope not in each.chain or "layout" in self.overridden(each, scope)
        )

    def _last(self, chain: tuple[Keys, ...], key: str) -> Keys | None:
        return next((each for each in reversed(chain) if key in self.tables[each]), None)


def is_project(scope: Keys) -> bool:
    return len(scope) > 2


def crowd(places: Iterable[Place]) -> dict[str, object]:
    """How many, and the first few by name."""
    listed = list(places)
    return {"count": len(listed), "names": [place.title for place in listed[:6]]}
