"""Previews on a terminal, or as JSON."""

from collections.abc import Sequence

from fleet.preview import Preview
from fleet.report.text import colors_only, inert, paint, show, show_json, without_colors


def title(preview: Preview, previews: Sequence[Preview]) -> str:
    details = [preview.layout or "as the payload's directory decides"]
    if preview.theme not in (None, "default"):
        details.append(f"{preview.theme} theme")
    if preview.style == "powerline":
        details.append("powerline")
    if any(other.width != preview.width for other in previews[:2]):
        details.append(f"{preview.width} columns")
    place = f"{preview.host} in {preview.project}" if preview.project else preview.host
    return inert(f"{place}: {', '.join(details)}")


def show_previews(previews: Sequence[Preview], *, verbose: bool) -> None:
    lines = []
    for preview in previews:
        # The client indents its rows by as much.
        lines += [
            "",
            paint(title(preview, previews), "2"),
            *(f"  {colors_only(row)}" for row in preview.lines),
        ]
        if verbose:
            lines.append(paint(f"  payload: {inert(preview.payload.strip())}", "2"))
    show(lines[1:])


def show_previews_json(previews: Sequence[Preview]) -> None:
    described = [
        {
            "host": preview.host,
            "project": preview.project,
            "layout": preview.layout,
            "theme": preview.theme,
            "style": preview.style,
            "width": preview.width,
            "lines": [without_colors(colors_only(row)) for row in preview.lines],
        }
        for preview in previews
    ]
    show_json("preview", {"previews": described})
