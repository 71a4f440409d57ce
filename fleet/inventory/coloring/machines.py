"""The machines of an inventory, and their colours. Hosts that share a label are accounts on one machine."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from fleet.catalogue.colors import Color
from fleet.inventory.coloring.palette import Wish, assign_colors


@dataclass(frozen=True)
class Machine:
    label: str
    wishes: Mapping[str, Wish]  # the `color` of each account, by its host's listed name

    @cached_property
    def name(self) -> str:
        """The host whose `color` holds for all: the first that is pinned, else the first."""
        return min(self.wishes, key=lambda name: not isinstance(self.wishes[name], Color))

    @property
    def wish(self) -> Wish:
        return self.wishes[self.name]

    @property
    def is_pinned(self) -> bool:
        return isinstance(self.wish, Color)


@dataclass(frozen=True)
class Coloring:
    machines: Mapping[str, Machine]  # by label, in the inventory's order
    lock: Mapping[str, Color]  # by listed name, retired hosts included
    # The colours of badges and frames, each with the labels of the machines that show it outside projects.
    marks: Mapping[Color, Collection[str]] = field(default_factory=dict)

    @cached_property
    def colors(self) -> dict[str, Color]:
        """By label."""
        wishes = {label: machine.wish for label, machine in self.machines.items()}
        return assign_colors(wishes, self.locked, self.lock.values(), self.marks)

    @cached_property
    def locked(self) -> dict[str, Color]:
        """By label, the colours that the lock decides."""
        return {
            machine.label: self.lock[name]
            for machine in self.machines.values()
            for name in reversed([*machine.wishes])
            if machine.wish == "distinct" and name in self.lock
        }

    def with_pins(self, pins: Mapping[str, Color]) -> "Coloring":
        """`pins` is by label."""
        pinned = {
            label: Machine(label, dict.fromkeys(self.machines[label].wishes, pins[label])) for label in pins
        }
        return replace(self, machines={**self.machines, **pinned})
