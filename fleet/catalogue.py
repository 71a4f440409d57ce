"""The segments, presets and themes that exist."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from fleet.colors import Color

OptionValue = bool | int | str


@dataclass(frozen=True)
class Option:
    """A setting in `[segments.NAME]`. Its type is that of its default."""

    default: OptionValue
    summary: str
    choices: tuple[str, ...] = ()
    bounds: tuple[int, int] | None = None


@dataclass(frozen=True)
class PayloadField:
    """A part of the client's payload that a segment reads."""

    path: str
    type: Literal["string", "number", "boolean", "array", "object"]
    at_startup: bool = False  # every session has it, not null, before the first reply


@dataclass(frozen=True)
class SegmentKind:
    name: str
    summary: str
    priority: int  # the lowest is dropped first from a row that is too wide
    fields: tuple[PayloadField, ...] = ()
    options: Mapping[str, Option] = field(default_factory=dict)
    ticks: bool = False  # it changes with time alone, so the line needs a timer
    since: str | None = None  # the first Claude Code release that sends its fields


SEGMENTS: Mapping[str, SegmentKind] = {}

# What a user's own segment can be: each is named after the key that defines it.
CUSTOM_KINDS: Mapping[str, SegmentKind] = {}

# Rows as a user would write them in `[layouts.NAME]`.
PRESETS: Mapping[str, tuple[str, ...]] = {}

# Segment names to colours.
THEMES: Mapping[str, Mapping[str, Color]] = {}
