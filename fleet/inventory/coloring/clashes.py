"""Machines whose colours can be taken for one another, and the pins that set them apart.

A pin is deliberate: it is never changed, and machines that are all pinned do not clash.
"""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from fleet.catalogue.colors import Color, rgb
from fleet.inventory.coloring.likeness import distance, look_alike
from fleet.inventory.coloring.machines import Coloring, Machine
from fleet.inventory.coloring.palette import LEGIBLE_COLORS, unlike

_MOST_PINS_TRIED = 64  # each colours the whole fleet anew


@dataclass(frozen=True)
class Clash:
    machines: list[Machine]  # in the inventory's order
    color: Color | None  # the one that they share; None where theirs differ, but look alike

    @property
    def names(self) -> list[str]:
        """Those of all their accounts."""
        return [name for machine in self.machines for name in machine.wishes]

    @property
    def fault(self) -> str:
        return f"share the colour {self.color.name}" if self.color else "have colours that look alike"


def clashes(coloring: Coloring, names: Collection[str] | None = None) -> list[Clash]:
    """All, or those that touch the hosts of these names. Shared colours come first."""
    found = [*_shared(coloring), *_look_alikes(coloring)]
    return [each for each in found if names is None or any(name in names for name in each.names)]


def mistaken_for_marks(coloring: Coloring) -> dict[str, Color]:
    """By label, the colour of another's badge or frame that a machine's own colour looks like."""
    return {
        label: mark
        for label, color in coloring.colors.items()
        for mark, labels in coloring.marks.items()
        if label not in labels and not coloring.machines[label].is_pinned and look_alike(color, mark)
    }


def helpful_pins(coloring: Coloring, pinnable: Collection[str]) -> dict[str, Color]:
    """Pins for some of these labels. With each, fewer pairs of machines can be taken for one another."""
    pins: dict[str, Color] = {}
    colors, tries = coloring.colors, 0
    # Nobody has learnt a colour that is not locked yet. Otherwise the newer machine gives way.
    unpinned = [
        label for label, each in coloring.machines.items() if label in pinnable and not each.is_pinned
    ]
    waiting = sorted(unpinned, key=lambda label: label not in coloring.locked)[::-1]
    better = _better_colors(coloring, colors, waiting)
    for label in waiting:
        if (pin := better.get(colors[label])) and (tries := tries + 1) <= _MOST_PINS_TRIED:
            # A pin can move the machines that are not locked, so only a trial shows that it helps.
            trial = coloring.with_pins(pins | {label: pin}).colors
            if _alike_pairs(trial) < _alike_pairs(colors):
                pins[label], colors = pin, trial
                better = _better_colors(coloring, colors, waiting)
    return {label: pins[label] for label in unpinned if label in pins}


def _shared(coloring: Coloring) -> list[Clash]:
    """However the colour is spelled: 1 is red, and 196 is #ff0000."""
    by_shade: dict[tuple[int, int, int], list[Machine]] = {}
    for label, color in coloring.colors.items():
        by_shade.setdefault(rgb(color), []).append(coloring.machines[label])
    return [
        Clash(sharing, coloring.colors[sharing[0].label])
        for sharing in by_shade.values()
        if len(sharing) > 1 and not all(each.is_pinned for each in sharing)
    ]


def _look_alikes(coloring: Coloring) -> list[Clash]:
    """Each is the machines around the colour of one that is not pinned."""
    colors, in_use = coloring.colors, set(coloring.colors.values())
    picked = dict.fromkeys(colors[label] for label, each in coloring.machines.items() if not each.is_pinned)
    near = {one: {other for other in in_use if look_alike(one, other)} for one in picked}
    found, covered = [], set[Color]()
    for centre in sorted(near, key=lambda color: -len(near[color])):
        if not near[centre] <= covered and len(set(map(rgb, near[centre]))) > 1:
            found.append(
                Clash(
                    [each for each in coloring.machines.values() if colors[each.label] in near[centre]], None
                )
            )
            covered |= near[centre]
    return found


def _better_colors(
    coloring: Coloring, colors: Mapping[str, Color], labels: Collection[str]
) -> dict[Color, Color]:
    """For the colours of these labels, an unused one that looks like fewer others, where there is one."""
    users = Counter(colors.values())
    taken = set(map(rgb, {*users, *coloring.lock.values()}))
    unused = [color for color in unlike(coloring.marks, LEGIBLE_COLORS) if rgb(color) not in taken]
    own_colors = {colors[label] for label in labels}
    alikes = {
        one: sum(users[other] for other in users if look_alike(one, other)) for one in {*unused, *own_colors}
    }
    clearance = {one: min(distance(one, other) for other in users) for one in unused if users}
    better = {}
    for own in own_colors:
        others = {one: alikes[one] - look_alike(one, own) for one in (*unused, own)}
        best = min(unused, key=lambda one: (others[one], -clearance[one]), default=own)
        if others[best] < others[own]:
            better[own] = best
    return better


def _alike_pairs(colors: Mapping[str, Color]) -> int:
    """Each pair twice, and each machine with itself: it is only compared."""
    users = Counter(colors.values())
    return sum(users[one] * users[other] for one in users for other in users if look_alike(one, other))
