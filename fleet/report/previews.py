"""Previews on a terminal, or as JSON."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from fleet.preview.stage import Preview
from fleet.report.text import colors_only, inert, paint, plain, show, show_json


def title(preview: Preview, previews: Sequence[Preview]) -> str:
    details = [preview.layout or "as the payload's directory decides"]
    if preview.theme not in (None, "default"):
        details.append(f"{preview.theme} theme")
    if preview.style not in (None, "plain"):
        details.append(preview.style)
    if any(other.width != preview.width for other in previews[:2]):
        details.append(f"{preview.width} columns")
    place = f"{preview.host} in {preview.project}" if preview.project else preview.host
    return inert(f"{place}: {', '.join(details)}")


def show_previews(previews: Iterator[Preview], *, verbose: bool) -> None:
    """Print each as it comes."""
    first = list(islice(previews, 2))  # they tell whether there are several widths
    for number, preview in enumerate(chain(first, previews)):
        lines = [""] if number else []
        lines.append(paint(title(preview, first), "2"))
        lines += [f"  {colors_only(row)}" for row in preview.lines]  # the client indents its rows by as much
        if verbose:
            lines.append(paint(f"  payload: {inert(preview.payload.strip())}", "2"))
        show(lines)


def show_previews_json(previews: Iterable[Preview]) -> None:
    described = [
        {
            "host": preview.host,
            "project": preview.project,
            "layout": preview.layout,
            "theme": preview.theme,
            "style": preview.style,
            "width": preview.width,
            "lines": [plain(row) for row in preview.lines],
        }
        for preview in previews
    ]
    show_json("preview", {"previews": described})
