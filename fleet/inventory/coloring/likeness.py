"""Colours that differ but look alike, and pins that set their hosts apart."""

from collections.abc import Iterable, Sequence
from functools import cache
from math import dist

from fleet.catalogue.colors import Color, luminance, oklab, parse_color, rgb
from fleet.inventory.coloring.palette import CKSUM_COLORS, Wish, assign_colors

# In Oklab, where 0.02 shows side by side. A host's name is seen alone, so it takes much more.
ALIKE_WITHIN = 0.11


def look_alike(one: Color, other: Color) -> bool:
    # Terminals choose the six cksum colours themselves, and keep them apart.
    if one in CKSUM_COLORS and other in CKSUM_COLORS:
        return one == other
    return dist(oklab(one), oklab(other)) < ALIKE_WITHIN


def look_alikes(wishes: Sequence[Wish]) -> list[list[int]]:
    """Sets of hosts, by index, whose colours are not all the same but look like one unpinned host's."""
    colors = assign_colors(wishes)
    picked = dict.fromkeys(color for color, wish in zip(colors, wishes, strict=True) if _is_unpinned(wish))
    in_use = set(colors)
    near = {one: {other for other in in_use if look_alike(one, other)} for one in picked}
    groups, covered = [], set[Color]()
    for centre in sorted(near, key=lambda color: -len(near[color])):
        if centre not in covered and len(set(map(rgb, near[centre]))) > 1:
            groups.append([index for index, color in enumerate(colors) if color in near[centre]])
            covered |= near[centre]
    return sorted(groups)


def furthest_from(taken: Iterable[Color]) -> Color | None:
    """The legible colour that looks least like any of these; None if each looks like one of them."""
    points = set(map(oklab, taken))
    room = {color: min((dist(oklab(color), each) for each in points), default=1.0) for color in _legible()}
    best = max(room, key=room.__getitem__)
    return best if room[best] >= ALIKE_WITHIN else None


def far_apart_pins(wishes: Sequence[Wish]) -> dict[int, Color]:
    """Pins, by index, after which no unpinned host looks like another. Empty if there are too few colours."""
    wishes, pins = list(wishes), dict[int, Color]()
    # A pin frees a colour, which can move the "distinct" hosts after it, so each round starts anew.
    while (index := _first_to_pin(wishes, colors := assign_colors(wishes))) is not None:
        # Unpinned hosts further on can still be moved, but it is better not to have to.
        settled = [color for at, color in enumerate(colors) if at < index or not _is_unpinned(wishes[at])]
        if not (pin := furthest_from(colors[:index] + colors[index + 1 :]) or furthest_from(settled)):
            return {}
        pins[index] = pin
        wishes[index] = (wishes[index][0], pin)
    return dict(sorted(pins.items()))


def _first_to_pin(wishes: Sequence[Wish], colors: Sequence[Color]) -> int | None:
    """The first unpinned host that looks like a pinned or an earlier one."""
    settled = {color for _, color in wishes if isinstance(color, Color)}
    for index, color in enumerate(colors):
        if _is_unpinned(wishes[index]) and any(look_alike(color, other) for other in settled):
            return index
        settled.add(color)
    return None


def _is_unpinned(wish: Wish) -> bool:
    return isinstance(wish[1], str)


@cache
def _legible() -> tuple[Color, ...]:
    """Of the colours that no terminal redefines, those with a contrast of 3 on white and on #1e1e1e."""
    cube = filter(None, map(parse_color, range(16, 232)))
    return tuple(color for color in cube if 0.139 <= luminance(color) <= 0.3 and len(set(rgb(color))) > 1)
