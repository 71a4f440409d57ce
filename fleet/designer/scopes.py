"""Which tables decide each line of the fleet, and so whom a change to one table reaches.

A scope is the keys of a table that can set a look: the defaults, a group, a host, or a project of one.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

from fleet.errors import Keys
from fleet.inventory.model import Host, Inventory, Layer, Look
from fleet.inventory.reading.inheritance import deciders, project_layers
from fleet.preview.scenes import Scene, alone, payload_scenes

DEFAULTS: Keys = ("defaults",)
_deciders = lru_cache(maxsize=256)(deciders)  # most hosts inherit from the same tables


@dataclass(frozen=True)
class Place:
    """Where a line shows: on a host, or in one of its projects."""

    host: Host
    project: str | None
    look: Look
    layers: tuple[Layer, ...]

    @cached_property
    def chain(self) -> tuple[Keys, ...]:
        """Its scopes, from the defaults to its own."""
        return tuple(layer.keys for layer in self.layers)

    @property
    def title(self) -> str:
        return f"{self.host.name} in {self.project}" if self.project else self.host.name

    @property
    def is_wrapped(self) -> bool:
        return bool(self.host.wrap) and self.look.wraps

    def scene(self, *, real_payload: bool = False) -> Scene:
        """A real payload's directory picks the project, as it would on the host."""
        if real_payload:
            return payload_scenes([self.host])[0]
        return Scene(self.host, self.look, self.project) if self.project else alone(self.host, self.look)

    def overridden(self, scope: Keys) -> set[str]:
        """The keys that a table after the scope decides here. Later rules only add, unless they are none."""
        later = self.layers[self.chain.index(scope) + 1 :]
        keeps_rules = all(layer.values.get("confirm") != () for layer in later)
        return set(deciders(later)) - ({"confirm"} if keeps_rules else set())

    def origin(self, key: str, *, before: Keys | None = None) -> Keys | None:
        """The table that decides the key here; with `before`, the one that this scope inherits it from."""
        layer = _deciders(self.layers[: self.chain.index(before) if before else None]).get(key)
        return layer.keys if layer else None


class Places:
    def __init__(self, document: Mapping[str, Any], inventory: Inventory) -> None:
        self.tables: dict[Keys, Mapping[str, Any]] = {DEFAULTS: document.get("defaults", {})}
        for section in ("groups", "hosts"):
            self.tables |= {(section, name): table for name, table in document.get(section, {}).items()}
        for scope, table in list(self.tables.items()):
            self.tables |= {
                (*scope, "projects", path): each for path, each in table.get("projects", {}).items()
            }
        self.all: list[Place] = []
        for host in inventory.hosts:
            layers = inventory.layers[host.name]
            own = project_layers(layers)
            self.all.append(Place(host, None, host.look, layers))
            self.all += [
                Place(host, each.path, each.look, (*layers, *own[each.path])) for each in host.projects
            ]

    def under(self, scope: Keys) -> list[Place]:
        """The hosts that the scope applies to; for a project's scope, that project on each."""
        return [each for each in self.all if scope in each.chain and bool(each.project) == is_project(scope)]

    def outsiders(self, scope: Keys) -> Iterator[Place]:
        """The places whose layout this scope does not decide."""
        return (each for each in self.all if scope not in each.chain or "layout" in each.overridden(scope))


def is_project(scope: Keys) -> bool:
    return len(scope) > 2


def host_list(places: Iterable[Place]) -> dict[str, object]:
    """How many, and the first few by name."""
    listed = list(places)
    return {"count": len(listed), "names": [place.title for place in listed[:6]]}
