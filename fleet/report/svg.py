"""Previews as a picture: one small terminal each, with every character in its cell."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from html import escape
from itertools import pairwise

from rich.cells import cell_len
from rich.color import Color as RichColor
from rich.style import Style
from rich.text import Text

from fleet.catalogue.colors import parse_color, rgb
from fleet.preview import Preview
from fleet.report.previews import title
from fleet.report.text import colors_only

_CELL, _ROW, _BASELINE, _FONT_SIZE = 9, 22, 16, 15
_TITLE, _FOOT, _GAP, _INDENT = 26, 10, 8, 2 * _CELL
_FONTS = "ui-monospace, SFMono-Regular, Menlo, Consolas, 'DejaVu Sans Mono', monospace"

# Few viewers have a font with the powerline arrows, so those and the bars are drawn.
_OUTLINE = 'fill="none" stroke="currentColor"'
_SHAPES = {
    "\ue0b0": f'<path d="M-.5 0H0L{_CELL} {_ROW // 2}L0 {_ROW}H-.5Z"/>',
    "\ue0b1": f'<path d="M1 0L{_CELL - 1} {_ROW // 2}L1 {_ROW}" {_OUTLINE}/>',
    "\ue0b2": f'<path d="M{_CELL + 0.5} 0H{_CELL}L0 {_ROW // 2}L{_CELL} {_ROW}h.5Z"/>',
    "\ue0b3": f'<path d="M{_CELL - 1} 0L1 {_ROW // 2}L{_CELL - 1} {_ROW}" {_OUTLINE}/>',
    "█": f'<rect y="4" width="{_CELL}" height="{_ROW - 8}"/>',
    "░": f'<rect y="4" width="{_CELL}" height="{_ROW - 8}" opacity=".25"/>',
}
_PIECES = re.compile(f"[{''.join(_SHAPES)}]|[^ \ufffe\uffff{''.join(_SHAPES)}]+")


@dataclass(frozen=True)
class _Terminal:
    background: str
    foreground: str
    title: str


_DARK = _Terminal("#16181d", "#b4b9c2", "#737a87")
_LIGHT = _Terminal("#fafafa", "#555555", "#808080")


def picture(previews: Sequence[Preview]) -> str:
    elements, top = [], 0
    for preview in previews:
        terminal = _LIGHT if preview.light else _DARK
        height = _TITLE + _ROW * len(preview.lines) + _FOOT
        elements += [
            f'<rect y="{top}" width="{preview.width * _CELL}" height="{height}" rx="6" '
            f'fill="{terminal.background}"/>',
            f'<text x="{_INDENT}" y="{top + 18}" font-size="11" fill="{terminal.title}">'
            f"{escape(title(preview, previews))}</text>",
        ]
        for number, line in enumerate(preview.lines):
            elements += _row(line, top + _TITLE + number * _ROW, terminal)
        top += height + _GAP
    width, height = _CELL * max(preview.width for preview in previews), top - _GAP
    return _document(width, height, elements)


def footer(lines: Sequence[str], width: int, *, padding: int, light: bool) -> str:
    """Only the rows, placed as the client places them in a terminal of this width."""
    terminal = _LIGHT if light else _DARK
    rows = [element for number, line in enumerate(lines) for element in _row(line, number * _ROW, terminal)]
    padded = [f'<g transform="translate({padding * _CELL})">', *rows, "</g>"]
    return _document(width * _CELL, len(lines) * _ROW, padded)


def _document(width: int, height: int, elements: Sequence[str]) -> str:
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" font-family="{_FONTS}" font-size="{_FONT_SIZE}">'
    )
    return "\n".join([opening, *elements, "</svg>\n"])


def _row(line: str, top: int, terminal: _Terminal) -> Iterator[str]:
    text = Text.from_ansi(colors_only(line))
    styles = {span.start: span.style for span in text.spans if isinstance(span.style, Style)}
    edges = sorted({0, len(text), *(edge for span in text.spans for edge in (span.start, span.end))})
    for start, end in pairwise(edges):
        left = _INDENT + _CELL * cell_len(text.plain[:start])
        yield from _run(text.plain[start:end], styles.get(start, Style()), left, top, terminal)


def _run(text: str, style: Style, left: int, top: int, terminal: _Terminal) -> Iterator[str]:
    """Text of one style."""
    ink, paper = _hex(style.color) or terminal.foreground, _hex(style.bgcolor)
    if style.reverse:
        ink, paper = paper or terminal.background, ink
    if paper:
        size = f'width="{_CELL * cell_len(text)}" height="{_ROW}"'
        yield f'<rect x="{left}" y="{top}" {size} fill="{paper}" shape-rendering="crispEdges"/>'
    paint = f'fill="{ink}"' + ' font-weight="bold"' * bool(style.bold) + ' opacity=".6"' * bool(style.dim)
    for piece in _PIECES.finditer(text):
        x = left + _CELL * cell_len(text[: piece.start()])
        if shape := _SHAPES.get(piece[0]):
            yield f'<g transform="translate({x} {top})" color="{ink}" {paint}>{shape}</g>'
        else:
            place = f'x="{x}" y="{top + _BASELINE}" textLength="{_CELL * cell_len(piece[0])}"'
            yield f"<text {place} {paint}>{escape(piece[0])}</text>"


def _hex(color: RichColor | None) -> str | None:
    if color is None:
        return None
    ours = parse_color(color.triplet.hex if color.triplet else str(color.number))
    return f"#{bytes(rgb(ours)).hex()}" if ours else None
