"""The segments, presets and themes that exist."""

from collections.abc import Mapping

from fleet.catalogue import custom, directory, server, session, usage
from fleet.catalogue.bundled import PRESETS, THEMES
from fleet.catalogue.kinds import Option, OptionValue, SegmentKind

__all__ = ["CUSTOM_KINDS", "GROUPS", "PRESETS", "SEGMENTS", "THEMES", "Option", "OptionValue", "SegmentKind"]

GROUPS: Mapping[str, tuple[SegmentKind, ...]] = {
    "The server": server.KINDS,
    "The directory": directory.KINDS,
    "The model and the session": session.KINDS,
    "Usage": usage.KINDS,
}

SEGMENTS: Mapping[str, SegmentKind] = {kind.name: kind for kinds in GROUPS.values() for kind in kinds}

# What a user's own segment can be: each is named after the key that defines it.
CUSTOM_KINDS: Mapping[str, SegmentKind] = {kind.name: kind for kind in custom.KINDS}
