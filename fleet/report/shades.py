"""How a dark and a light terminal show a line's colours."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import pairwise

from rich.cells import cell_len
from rich.color import Color as RichColor
from rich.style import Style
from rich.text import Text

from fleet.catalogue.colors import Color, luminance, parse_color, rgb
from fleet.report.text import colors_only

_LEAST_CONTRAST = 2.5  # as WCAG measures it
# A light terminal has darker shades of the sixteen named colours.
_ON_LIGHT = (
    *("000000", "cd3131", "107c10", "946f00", "0451a5", "a626a4", "0b7f9b", "bbbbbb"),
    *("666666", "e0383e", "1a9a1a", "a88600", "2472c8", "bc05bc", "0598bc", "ffffff"),
)


@dataclass(frozen=True)
class Terminal:
    background: str
    foreground: str
    title: str
    named: Mapping[int | None, str] = field(default_factory=dict)  # where it departs from the typical shades

    def shade(self, color: Color) -> str:
        return f"#{self.named.get(color.number) or bytes(rgb(color)).hex()}"

    def hex(self, color: RichColor | None) -> str | None:
        ours = color and parse_color(color.triplet.hex if color.triplet else str(color.number))
        return self.shade(ours) if ours else None


DARK = Terminal("#16181d", "#b4b9c2", "#737a87")
LIGHT = Terminal("#fafafa", "#333333", "#808080", dict(enumerate(_ON_LIGHT)))


@dataclass(frozen=True)
class Run:
    """Text of one style."""

    text: str
    column: int
    ink: str
    paper: str | None  # None is the terminal's
    bold: bool
    dim: bool


def runs(line: str, terminal: Terminal) -> Iterator[Run]:
    text = Text.from_ansi(colors_only(line))
    styles = {span.start: span.style for span in text.spans if isinstance(span.style, Style)}
    edges = sorted({0, len(text), *(edge for span in text.spans for edge in (span.start, span.end))})
    for start, end in pairwise(edges):
        style = styles.get(start, Style())
        ink, paper = terminal.hex(style.color) or terminal.foreground, terminal.hex(style.bgcolor)
        if style.reverse:
            ink, paper = paper or terminal.background, ink
        column = cell_len(text.plain[:start])
        yield Run(text.plain[start:end], column, ink, paper, bool(style.bold), bool(style.dim))


def faint_words(line: str, terminal: Terminal) -> list[str]:
    """The runs with a letter or a digit whose colour is too close to what lies behind them."""
    return [
        run.text.strip()
        for run in runs(line, terminal)
        if any(map(str.isalnum, run.text))
        and _contrast(run.ink, run.paper or terminal.background) < _LEAST_CONTRAST
    ]


def _contrast(*shades: str) -> float:
    darker, lighter = sorted(luminance(color) for color in map(parse_color, shades) if color)
    return (lighter + 0.05) / (darker + 0.05)
