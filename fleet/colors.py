"""Terminal colours, as an inventory or a theme spells them."""

import re
from dataclasses import dataclass

_BASIC = ("black", "red", "green", "yellow", "blue", "magenta", "cyan", "white")
_CODES = {name: 30 + index for index, name in enumerate(_BASIC)}
_CODES |= {f"bright_{name}": 90 + index for index, name in enumerate(_BASIC)}
_CODES |= {"gray": 90, "grey": 90}
NAMES = tuple(_CODES)


@dataclass(frozen=True)
class Color:
    name: str
    foreground: str  # SGR parameters
    background: str


# For segments only: a host always has a real colour.
DIM = Color("dim", "2", "")
NONE = Color("none", "", "")


def parse_color(spelling: str | int) -> Color | None:
    """The colour for a name, 0-255 or #rrggbb; None for anything else."""
    name = re.sub(r"[ -]", "_", str(spelling).strip().lower())
    if name in _CODES:
        return Color(name, str(_CODES[name]), str(_CODES[name] + 10))
    if re.fullmatch(r"[0-9]{1,3}", name) and int(name) <= 255:
        return Color(str(int(name)), f"38;5;{int(name)}", f"48;5;{int(name)}")
    if re.fullmatch(r"#[0-9a-f]{6}", name):
        channels = ";".join(str(channel) for channel in bytes.fromhex(name[1:]))
        return Color(name, f"38;2;{channels}", f"48;2;{channels}")
    return None
