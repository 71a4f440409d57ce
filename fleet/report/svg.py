"""Previews as a picture: one small terminal each, with every character in its cell."""

import re
from collections.abc import Iterator, Sequence
from html import escape

from rich.cells import cell_len

from fleet.preview.stage import Preview
from fleet.report.previews import title
from fleet.report.shades import DARK, LIGHT, Run, Terminal, runs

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


def picture(previews: Sequence[Preview]) -> str:
    elements, top = [], 0
    for preview in previews:
        terminal = LIGHT if preview.light else DARK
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


def footer(lines: Sequence[str], width: int, *, padding: int, terminal: Terminal) -> str:
    """Only the rows, placed as the client places them in a terminal of this width."""
    rows = [element for number, line in enumerate(lines) for element in _row(line, number * _ROW, terminal)]
    padded = [f'<g transform="translate({padding * _CELL})">', *rows, "</g>"]
    return _document(width * _CELL, len(lines) * _ROW, padded)


def _document(width: int, height: int, elements: Sequence[str]) -> str:
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" font-family="{_FONTS}" font-size="{_FONT_SIZE}">'
    )
    return "\n".join([opening, *elements, "</svg>\n"])


def _row(line: str, top: int, terminal: Terminal) -> Iterator[str]:
    for run in runs(line, terminal):
        yield from _run(run, _INDENT + _CELL * run.column, top)


def _run(run: Run, left: int, top: int) -> Iterator[str]:
    if run.paper:
        size = f'width="{_CELL * cell_len(run.text)}" height="{_ROW}"'
        yield f'<rect x="{left}" y="{top}" {size} fill="{run.paper}" shape-rendering="crispEdges"/>'
    paint = f'fill="{run.ink}"' + ' font-weight="bold"' * run.bold + ' opacity=".6"' * run.dim
    for piece in _PIECES.finditer(run.text):
        x = left + _CELL * cell_len(run.text[: piece.start()])
        if shape := _SHAPES.get(piece[0]):
            yield f'<g transform="translate({x} {top})" color="{run.ink}" {paint}>{shape}</g>'
        else:
            place = f'x="{x}" y="{top + _BASELINE}" textLength="{_CELL * cell_len(piece[0])}"'
            yield f"<text {place} {paint}>{escape(piece[0])}</text>"
