"""Which colour each machine gets."""

import zlib
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import lru_cache

from fleet.catalogue.colors import Color, luminance, parse_color, rgb
from fleet.inventory.coloring.likeness import ALIKE_WITHIN, distance

Wish = Color | str  # a pinned colour, or the rule that picks one

_FROM_A_MARK = 0.17  # further than between hosts: beside a red PROD, a pinkish red still reads as red
_MIRRORED_BYTES = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))


def _colors(*spellings: str | int) -> tuple[Color, ...]:
    return tuple(color for color in map(parse_color, spellings) if color)


CKSUM_COLORS = _colors("red", "green", "yellow", "blue", "magenta", "cyan")

# Of the colours that no terminal redefines, those with a contrast of 3 on white and on #1e1e1e, but no gray.
LEGIBLE_COLORS = tuple(
    color
    for color in _colors(*range(16, 232))
    if 0.139 <= luminance(color) <= 0.3 and len(set(rgb(color))) > 1
)
# The legible colours that a label picks from. Changing this list moves hosts that are not locked.
SPARE_COLORS = _colors(
    *(28, 30, 33, 63, 68, 95, 97, 101, 103, 105, 129, 130),
    *(132, 136, 138, 162, 165, 167, 169, 171, 196, 198, 200, 202),
)
_PALETTE = (*CKSUM_COLORS, *LEGIBLE_COLORS)


@lru_cache(maxsize=10_000)  # the search for pins asks again for every label
def cksum(data: bytes) -> int:
    """The CRC that POSIX `cksum` prints: zlib's polynomial in the other bit order, over data and length."""
    length = len(data).to_bytes((len(data).bit_length() + 7) // 8, "little")
    mirrored = zlib.crc32((data + length).translate(_MIRRORED_BYTES), 0xFFFFFFFF)
    return int(f"{mirrored:032b}"[::-1], 2)


def cksum_color(label: str) -> Color:
    return CKSUM_COLORS[cksum(label.encode()) % len(CKSUM_COLORS)]


def unlike(marks: Collection[Color], colors: Sequence[Color]) -> Sequence[Color]:
    """Those of the colours that are far from all of the marks, or all if that leaves none."""
    return [each for each in colors if all(distance(each, mark) >= _FROM_A_MARK for mark in marks)] or colors


def assign_colors(
    wishes: Mapping[str, Wish],
    locked: Mapping[str, Color],
    ever_given: Iterable[Color],
    marks: Collection[Color],
) -> dict[str, Color]:
    """A colour for each label. Those in `locked` keep theirs, and others avoid what was `ever_given`.

    Hosts would sooner share a colour than take one of the `marks`, the colours of badges and frames.
    """
    palette = unlike(marks, _PALETTE)
    by_label = _colors_from_labels(wishes, palette, unlike(marks, SPARE_COLORS))
    colors = {label: by_label[label] for label, wish in wishes.items() if wish != "distinct"} | dict(locked)
    if waiting := [label for label in wishes if label not in colors]:
        in_use = _Clearance(palette, colors.values())
        ever_used = _Clearance(palette, [*colors.values(), *ever_given])

        def give(label: str, color: Color) -> None:
            colors[label] = color
            in_use.take(color)
            ever_used.take(color)

        # All try their own colour before any takes a free one, so that one clash cannot cause another.
        for own_color in cksum_color, by_label.__getitem__:
            for label in waiting:
                if label not in colors and ever_used.is_clear(own_color(label)):
                    give(label, own_color(label))
        for label in waiting:
            if label not in colors:
                give(label, _furthest(in_use, ever_used, by_label[label]))
    return {label: colors[label] for label in wishes}


class _Clearance:
    """The colours of the palette that are not taken, each with its distance from the nearest taken one."""

    def __init__(self, palette: Iterable[Color], taken: Iterable[Color]) -> None:
        self.free = dict.fromkeys(palette, 1.0)
        for color in set(taken):
            self.take(color)

    def take(self, color: Color) -> None:
        nearest = ((each, min(far, distance(each, color))) for each, far in self.free.items())
        self.free = {each: far for each, far in nearest if far}

    def is_clear(self, color: Color) -> bool:
        return self.free.get(color, 0) >= ALIKE_WITHIN


def _furthest(in_use: _Clearance, ever_used: _Clearance, own: Color) -> Color:
    """A retired colour comes last. Where none is clear, only twice the distance is worth leaving its own."""
    free = ever_used.free or in_use.free or {own: 0}
    clear = [color for color in free if in_use.is_clear(color)]
    best = max(clear or free, key=free.__getitem__)
    return best if clear or free[best] > 2 * free.get(own, 0) else own


def _colors_from_labels(
    wishes: Mapping[str, Wish], palette: Sequence[Color], spares: Sequence[Color]
) -> dict[str, Color]:
    """Each machine's own colour, look-alikes or not: its cksum colour, or a spare one if that is taken.

    A spare one comes from the label too, so two people who each add a host seldom pick the same.
    """
    shades = {color.name: rgb(color) for color in (*CKSUM_COLORS, *SPARE_COLORS)}
    users = Counter(rgb(wish) for wish in wishes.values() if isinstance(wish, Color))
    colors = {}
    for label, wish in wishes.items():
        if isinstance(wish, Color):
            colors[label] = wish
            continue
        color = cksum_color(label)
        if wish == "distinct" and (users[shades[color.name]] or color not in palette):
            start = cksum(label.encode()) % len(spares)
            color = min([*spares[start:], *spares[:start]], key=lambda each: users[shades[each.name]])
        users[shades[color.name]] += 1
        colors[label] = color
    return colors
