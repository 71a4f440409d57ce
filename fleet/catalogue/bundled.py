"""The presets and themes, read from their TOML files."""

import tomllib
from collections.abc import Mapping
from typing import Any

from fleet.catalogue.colors import BOLD, DIM, NONE, REVERSE, Color, parse_color
from fleet.catalogue.resources import TEMPLATES

_EFFECTS = {effect.name: effect for effect in (BOLD, DIM, NONE, REVERSE)}


def _read(name: str) -> dict[str, Any]:
    return tomllib.loads((TEMPLATES / name).read_text(encoding="utf-8"))


def _colors(table: Mapping[str, str | int]) -> dict[str, Color]:
    return {name: parse_color(spelling) or _EFFECTS[str(spelling)] for name, spelling in table.items()}


_themes = _read("themes.toml")
_roles: dict[str, list[str]] = _themes["roles"]

# Rows as a user would write them in `[layouts.NAME]`.
PRESETS: Mapping[str, tuple[str, ...]] = {
    name: tuple(table["rows"]) for name, table in _read("presets.toml").items()
}

# A colour for each role, and for the parts of a line that are not segments.
PALETTES: Mapping[str, Mapping[str, Color]] = {
    name: _colors(table) for name, table in _themes["themes"].items()
}

# Segment names to colours.
THEMES: Mapping[str, Mapping[str, Color]] = {
    name: {segment: palette[role] for role, segments in _roles.items() for segment in segments}
    for name, palette in PALETTES.items()
}


def palette(theme: str) -> Mapping[str, Color]:
    """A user's own theme colours segments only, and takes the rest from the default."""
    return PALETTES.get(theme, PALETTES["default"])
