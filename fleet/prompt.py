"""A look in English, as a request to paste after the client's /statusline.

What it says of a segment comes from the catalogue, so a new segment needs nothing here.
"""

import re
from collections.abc import Iterator, Mapping

from fleet.catalogue import Option, OptionValue
from fleet.catalogue.kinds import slow
from fleet.colors import Color
from fleet.inventory.model import Host, Look, Segment, Style
from fleet.inventory.wording import quoted

_STYLES: Mapping[Style, str] = {
    "plain": "Put {separator} between the items of a row.",
    "block": "Put {separator} between the items of a row. "
    "Draw the host and any badge as padded blocks, filled with their colour.",
    "powerline": "Draw it in powerline style: the host and any badge in blocks of their colour, "
    "and the other items on a neutral band, with powerline arrows between them.",
}
_CLOSING = (
    "Paths such as `a.b` are fields of the JSON on stdin. Leave out an item that has no value, with the text "
    "around it, and a row that has no item. If $COLUMNS is set, fit each row into 4 cells less, and never "
    "drop the host. Whatever arrives on stdin, print at least the host and exit with 0."
)


def request_for(look: Look, host: Host | None = None) -> str:
    """With a host, the request has its label and colour, and the looks of its projects."""
    paragraphs = [f"Write a status line script that shows {_described(look, host)}"]
    for project in host.projects if host else ():
        where = f"When `workspace.current_dir` is {quoted(project.path)} or below it"
        paragraphs.append(f"{where}, show instead {_described(project.look, host)}")
    if host and host.wrap and look.wraps:
        other = "the status line that I have now" if host.wrap.existing else quoted(host.wrap.summary)
        paragraphs.append(
            f"But first run {other} with the same stdin. If it succeeds and prints something, "
            "show only the host and any badge, and then its output unchanged."
        )
    if host and host.padding is not None:
        paragraphs.append(f"Set the status line's `padding` to {host.padding}.")
    looks = (look, *(host.looks[1:] if host else ()))
    if host and host.refresh_interval:
        paragraphs.append(f"Set the status line's `refreshInterval` to {host.refresh_interval}.")
    elif any(segment.kind.ticks for each in looks for segment in each.layout.segments):
        paragraphs.append("The line changes with time alone, so give it a `refreshInterval`.")
    return "\n\n".join([*paragraphs, _CLOSING]) + "\n"


def _described(look: Look, host: Host | None) -> str:
    rows = look.layout.rows
    separator = "a space" if look.layout.separator == " " else quoted(look.layout.separator)
    count = "one row" if len(rows) == 1 else f"{len(rows)} rows"
    lines = [f"{count}. {_STYLES[look.style].format(separator=separator)}"]
    for number, row in enumerate(rows, start=1):
        for side, segments in (("from the left", row.left), ("aligned to the right", row.right)):
            if segments:
                lines += ["", f"Row {number}, {side}:"]
                lines += [f"- {' '.join(_sentences(segment, look, host))}" for segment in segments]
    return "\n".join(lines)


def _sentences(segment: Segment, look: Look, host: Host | None) -> Iterator[str]:
    kind = segment.kind
    if kind.name == "host":
        yield f"The name {quoted(host.label)}, {_in(host.color)}." if host else "The short hostname, in bold."
        if look.badge:
            color = look.badge_color or (host and host.color)
            filling = f" {_in(color)}" if color else ""
            yield f"Then the badge {quoted(look.badge)}, as a filled block{filling}."
        return
    yield kind.summary
    if kind.fields:
        yield f"Read {', '.join(f'`{field.path}`' for field in kind.fields)}."
    yield from _options(segment)
    prefix = kind.prefix if segment.prefix is None else segment.prefix
    for text, place in ((prefix, "before"), (segment.suffix, "after")):
        if text:
            yield f"Put {quoted(text)} {place} it."
    if (color := segment.color or look.theme.colors.get(segment.name)) and color.foreground:
        yield f"Show it {_in(color)}."
    if kind.example and all(segment.options[name] == each.default for name, each in kind.options.items()):
        example = prefix + kind.example.removeprefix(kind.prefix) + (segment.suffix or "")
        yield f"For example: {quoted(example)}."


def _options(segment: Segment) -> Iterator[str]:
    switched_off = tuple(f"{name}_" for name, value in segment.options.items() if value is False)
    for name, option in segment.kind.options.items():
        value = segment.options[name]
        if name.startswith(switched_off) or not _is_worth_saying(name, option, value):
            continue
        if isinstance(value, bool):
            yield option.summary if value else f"Do not {option.summary[0].lower()}{option.summary[1:]}"
        else:
            # A summary's first clause names the option; the rest is advice for the inventory.
            subject = re.split(r"[.;:] |\.$|, such as", option.summary)[0]
            yield f"{subject}: {quoted(value) if isinstance(value, str) else value}."


def _is_worth_saying(name: str, option: Option, value: OptionValue) -> bool:
    """Of the defaults, only those that the reader could not guess, such as a threshold or a format."""
    return value != option.default or (bool(value) and not option.choices and name not in slow(cache=0))


def _in(color: Color) -> str:
    if not color.background:  # an effect, such as dim
        return f"as {color.name} text (ANSI {color.foreground})"
    name = f"colour {color.name}" if color.name.isdigit() else color.name.replace("_", " ")
    return f"in {name} (ANSI {color.foreground})"
