"""What the catalogue says of a segment, and the options that several share."""

from collections.abc import Mapping
from dataclasses import dataclass, field

OptionValue = bool | int | str


@dataclass(frozen=True)
class Option:
    """A setting in `[segments.NAME]`. Its type is that of its default."""

    default: OptionValue
    summary: str
    choices: tuple[str, ...] = ()
    bounds: tuple[int, int] | None = None
    length: int | None = None  # of text that must have exactly this many characters


@dataclass(frozen=True)
class SegmentKind:
    name: str
    summary: str
    priority: int  # the lowest is dropped first from a row that is too wide
    fields: tuple[str, ...] = ()  # the paths that it reads in the client's payload
    options: Mapping[str, Option] = field(default_factory=dict)
    counts_time: bool = False  # it changes with time alone
    since: str | None = None  # the first Claude Code release that sends its fields
    prefix: str = ""
    example: str = ""
    shared: bool = False  # its job's result depends on the directory alone, so sessions share it

    @property
    def redraw_seconds(self) -> int | None:
        """How often it needs the client to redraw in an idle session."""
        # A job catches up within three: one while its last run ends, one that starts it, one that shows it.
        if "timeout_ms" in self.options:
            return 10
        return 30 if self.counts_time else None


MAX_WIDTH = {"max_width": Option(0, "Cut it to this many cells; 0 leaves it whole.", bounds=(0, 500))}


def gauge(warn: int, critical: int) -> dict[str, Option]:
    """The options of a percentage."""
    return {
        "bar": Option(False, "Draw a bar before the figure."),
        "bar_width": Option(10, "Cells in the bar.", bounds=(1, 50)),
        "bar_chars": Option("█░", "The bar's two characters: filled, then empty.", length=2),
        "show": Option("used", "Show what is used, or what is left.", choices=("used", "left")),
        "warn": Option(warn, "The percentage used from which it is yellow.", bounds=(0, 1000)),
        "critical": Option(critical, "The percentage used from which it is red.", bounds=(0, 1000)),
    }


# The options of a segment that runs as a job.
JOB = {
    "cache": Option(
        5, "Seconds for which a result is reused. Unless you set it, only a slow job's is.", bounds=(0, 86400)
    ),
    "timeout_ms": Option(
        200, "Milliseconds that the line waits; a later result shows at the next redraw.", bounds=(10, 5000)
    ),
}
