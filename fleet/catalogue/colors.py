"""Terminal colours, as an inventory or a theme spells them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from math import cbrt

_BASIC = ("black", "red", "green", "yellow", "blue", "magenta", "cyan", "white")
_NUMBERS = {name: number for number, name in enumerate((*_BASIC, *(f"bright_{each}" for each in _BASIC)))}
_NUMBERS |= {"gray": 8, "grey": 8}
NAMES = tuple(_NUMBERS)

_TYPICAL = (
    *("000000", "e5484d", "0dbc79", "d7ba3d", "3b8eea", "c960c9", "11a8cd", "e5e5e5"),
    *("767676", "ff6b6b", "23d18b", "f5f543", "6cb0ff", "e08ae0", "29c8eb", "ffffff"),
)
_CUBE = (0, 95, 135, 175, 215, 255)
_RGB_TO_CONES = (
    (0.4122214708, 0.5363325363, 0.0514459929),
    (0.2119034982, 0.6806995451, 0.1073969566),
    (0.0883024619, 0.2817188376, 0.6299787005),
)
_CONES_TO_OKLAB = (
    (0.2104542553, 0.7936177850, -0.0040720468),
    (1.9779984951, -2.4285922050, 0.4505937099),
    (0.0259040371, 0.7827717662, -0.8086757660),
)


@dataclass(frozen=True)
class Color:
    name: str
    foreground: str  # SGR parameters
    background: str
    number: int | None = None  # among the terminal's 256; #rrggbb has none


# For segments only: a host always has a real colour.
DIM = Color("dim", "2", "")
NONE = Color("none", "", "")
BOLD = Color("bold", "1", "")
REVERSE = Color("reverse", "7", "")


def parse_color(spelling: str | int) -> Color | None:
    """The colour for a name, 0-255 or #rrggbb; None for anything else."""
    name = re.sub(r"[ -]", "_", str(spelling).strip().lower())
    if (number := _NUMBERS.get(name)) is not None:
        code = 30 + number if number < 8 else 90 + number - 8
        return Color(name, str(code), str(code + 10), number)
    if re.fullmatch(r"[0-9]{1,3}", name) and (number := int(name)) <= 255:
        return Color(str(number), f"38;5;{number}", f"48;5;{number}", number)
    if re.fullmatch(r"#[0-9a-f]{6}", name):
        channels = ";".join(str(channel) for channel in bytes.fromhex(name[1:]))
        return Color(name, f"38;2;{channels}", f"48;2;{channels}")
    return None


def rgb(color: Color) -> tuple[int, int, int]:
    """A real colour's channels. Terminals choose the first sixteen themselves; these are typical."""
    if color.number is None or color.number < 16:
        red, green, blue = bytes.fromhex(color.name[1:] if color.number is None else _TYPICAL[color.number])
    elif color.number < 232:
        red, green, blue = (_CUBE[(color.number - 16) // step % 6] for step in (36, 6, 1))
    else:
        red = green = blue = 8 + 10 * (color.number - 232)
    return red, green, blue


def luminance(color: Color) -> float:
    """Relative luminance as WCAG defines it, from 0 for black to 1 for white."""
    return _weighted((0.2126, 0.7152, 0.0722), _linear(color))


@lru_cache(maxsize=1024)
def oklab(color: Color) -> tuple[float, ...]:
    """Its place in the Oklab space, in which equal distances look about equally different."""
    cones = [cbrt(_weighted(row, _linear(color))) for row in _RGB_TO_CONES]
    return tuple(_weighted(row, cones) for row in _CONES_TO_OKLAB)


def _linear(color: Color) -> list[float]:
    channels = [value / 255 for value in rgb(color)]
    return [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels]


def _weighted(weights: Sequence[float], values: Sequence[float]) -> float:
    return sum(weight * value for weight, value in zip(weights, values, strict=True))
