"""Which colour each host gets."""

import zlib
from collections import Counter
from collections.abc import Iterable, Sequence

from fleet.catalogue.colors import Color, parse_color, rgb
from fleet.inventory.model import Host

# A host's label, and its pinned colour or the rule that picks one.
Wish = tuple[str, Color | str]

_MIRRORED_BYTES = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))


def _colors(*spellings: str | int) -> tuple[Color, ...]:
    return tuple(color for color in map(parse_color, spellings) if color)


CKSUM_COLORS = _colors("red", "green", "yellow", "blue", "magenta", "cyan")

# Of the 256 colours with a contrast of 3 or more on white and on near black, those furthest from one
# another and from the six above. Changing this list changes the colour of deployed hosts.
SPARE_COLORS = _colors(
    *(28, 30, 33, 63, 68, 95, 97, 101, 103, 105, 129, 130),
    *(132, 136, 138, 162, 165, 167, 169, 171, 196, 198, 200, 202),
)


def cksum(data: bytes) -> int:
    """The CRC that POSIX `cksum` prints: zlib's polynomial in the other bit order, over data and length."""
    length = len(data).to_bytes((len(data).bit_length() + 7) // 8, "little")
    mirrored = zlib.crc32((data + length).translate(_MIRRORED_BYTES), 0xFFFFFFFF)
    return int(f"{mirrored:032b}"[::-1], 2)


def cksum_color(label: str) -> Color:
    return CKSUM_COLORS[cksum(label.encode()) % len(CKSUM_COLORS)]


def assign_colors(wishes: Sequence[Wish]) -> list[Color]:
    """A colour for each label, given its pinned colour or its rule."""
    users = Counter(rgb(wish) for _, wish in wishes if isinstance(wish, Color))
    shades = {color.name: rgb(color) for color in (*CKSUM_COLORS, *SPARE_COLORS)}
    assigned = []
    for label, wish in wishes:
        if isinstance(wish, Color):
            assigned.append(wish)
            continue
        color = cksum_color(label)
        if wish == "distinct" and users[shades[color.name]]:
            start = cksum(label.encode()) % len(SPARE_COLORS)
            color = min(
                SPARE_COLORS[start:] + SPARE_COLORS[:start], key=lambda spare: users[shades[spare.name]]
            )
        users[shades[color.name]] += 1
        assigned.append(color)
    return assigned


def clashes(hosts: Iterable[Host]) -> list[list[Host]]:
    """Each set of machines that share a colour, however it is spelled: 1 is red, and 196 is #ff0000."""
    by_shade: dict[tuple[int, int, int], list[Host]] = {}
    for host in hosts:
        by_shade.setdefault(rgb(host.color), []).append(host)
    return [sharing for sharing in by_shade.values() if len({host.label for host in sharing}) > 1]
