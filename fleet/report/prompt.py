"""A look in English, as a request to paste after the client's /statusline.

What it says of a segment comes from the catalogue, so a new segment needs nothing here.
"""

import re
from collections.abc import Iterator, Mapping, Sequence

from fleet.catalogue import Option, OptionValue
from fleet.catalogue.agents import Agent
from fleet.catalogue.colors import Color
from fleet.catalogue.kinds import JOB
from fleet.inventory.model import Host, Look, Row, Segment, Style
from fleet.inventory.wording import quoted
from fleet.rendering.script import client_margin

_STYLES: Mapping[Style, str] = {
    "plain": "Put {separator} between the items of a row.",
    "block": "Put {separator} between the items of a row. "
    "Draw the host and any badge as padded blocks, filled with their colour.",
    "powerline": "Draw it in powerline style: the host and any badge in blocks of their colour, "
    "and the other items on a neutral band, with powerline arrows between them.",
}
_ABSENT_FIELDS = (
    "Paths such as `a.b` are fields of the JSON on stdin. Any of them may be absent or null, above all "
    'before the first reply: never show "null", or a zero that was not sent. Leave out an item that has no '
    "value, with the text around it, and a row that has no item. Without `workspace.current_dir`, use `cwd`, "
    "or else the script's own working directory."
)
_FITTING = "If $COLUMNS is set, fit each row into {margin} cells less, and never drop the host."
_NO_LOCKS = (
    "Run git only as `git --no-optional-locks`, so that the line never holds a lock that my own git needs."
)
_ALWAYS_A_LINE = (
    "Whatever arrives on stdin, print at least the host, write nothing to stderr, and exit with 0."
)


def request_for(look: Look, host: Host | None, agent: Agent, on_empty_payload: Sequence[str]) -> str:
    """With a host, the request has its label and colour, and the looks of its projects.

    `on_empty_payload` holds the rows, without colours, that fleet's own script prints for `{}`.
    """
    paragraphs = [f"Write a status line script that shows {_described(look, host, agent)}"]
    for project in host.projects if host else ():
        where = f"When `workspace.current_dir` is {quoted(project.path)} or below it"
        paragraphs.append(f"{where}, show instead {_described(project.look, host, agent)}")
    wraps = bool(host and host.wrap and look.wraps)
    if host and host.wrap and wraps:
        other = "the status line that I have now" if host.wrap.existing else quoted(host.wrap.summary)
        paragraphs.append(
            f"But first run {other} with the same stdin. If it succeeds and prints something, "
            "show only the host and any badge, and then its output unchanged."
        )
    margin = client_margin(host.padding if host else None)
    fitting = [_FITTING.format(margin=margin)] if agent.columns_since else []
    rules = " ".join([_ABSENT_FIELDS, *fitting, _NO_LOCKS, _ALWAYS_A_LINE])
    paragraphs += [*_settings(look, host, agent), rules, _test(on_empty_payload, wraps=wraps)]
    return "\n\n".join(paragraphs) + "\n"


def _settings(look: Look, host: Host | None, agent: Agent) -> Iterator[str]:
    if host and host.padding is not None:
        yield f"Set the status line's `padding` to {host.padding}."
    if "refreshInterval" not in agent.status_line_keys:
        return
    looks = (look, *(host.looks[1:] if host else ()))
    if host and host.refresh_interval:
        yield f"Set the status line's `refreshInterval` to {host.refresh_interval}."
    elif any(segment.kind.counts_time for each in looks for segment in each.layout.segments):
        yield "The line changes with time alone, so give it a `refreshInterval`."


def _test(rows: Sequence[str], *, wraps: bool) -> str:
    condition = "Where the other line fails or prints nothing, and colours" if wraps else "Colours"
    text = f"Test it in `/`, with COLUMNS unset and `{{}}` on stdin. {condition} aside, it must print:\n\n"
    text += "\n".join(f"    {row}" for row in rows)
    if any(re.search(r"<[\w-]+>", row) for row in rows):
        text += "\n\nA name in angle brackets stands for that item's value on the machine, if it has one."
    return text


def _rows_for(agent: Agent, look: Look) -> list[Row]:
    """Without the segments that can never show in this agent. Without COLUMNS, nothing can be aligned."""
    rows = []
    for row in look.layout.rows:
        left, right = (tuple(each for each in side if _shows(each, agent)) for side in (row.left, row.right))
        if left or right:
            rows.append(Row(left, right) if agent.columns_since else Row(left + right))
    return rows


def _shows(segment: Segment, agent: Agent) -> bool:
    if segment.kind.name == "version":
        return agent.shares_release_numbers
    paths = list(segment.kind.fields)
    paths += [str(segment.options["field"])] if segment.kind.name == "field" else []
    return not paths or any(map(agent.sends, paths))


def _described(look: Look, host: Host | None, agent: Agent) -> str:
    rows = _rows_for(agent, look)
    separator = "a space" if look.layout.separator == " " else quoted(look.layout.separator)
    count = "one row" if len(rows) == 1 else f"{len(rows)} rows"
    lines = [f"{count}. {_STYLES[look.style].format(separator=separator)}"]
    for number, row in enumerate(rows, start=1):
        for side, segments in (("from the left", row.left), ("aligned to the right", row.right)):
            if segments:
                lines += ["", f"Row {number}, {side}:"]
                lines += [f"- {' '.join(_sentences(each, look, host, agent))}" for each in segments]
    return "\n".join(lines)


def _sentences(segment: Segment, look: Look, host: Host | None, agent: Agent) -> Iterator[str]:
    kind = segment.kind
    if kind.name == "host":
        yield f"The name {quoted(host.label)}, {_in(host.color)}." if host else "The short hostname, in bold."
        if look.badge:
            color = look.badge_color or (host and host.color)
            filling = f" {_in(color)}" if color else ""
            yield f"Then the badge {quoted(look.badge)}, as a filled block{filling}."
        return
    yield kind.summary
    if paths := [f"`{path}`" for path in kind.fields if agent.sends(path)]:
        yield f"Read {', '.join(paths)}."
    yield from _options(segment)
    prefix = segment.shown_prefix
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
    return value != option.default or (bool(value) and not option.choices and name not in JOB)


def _in(color: Color) -> str:
    if not color.background:  # an effect, such as dim
        return f"as {color.name} text (ANSI {color.foreground})"
    name = f"colour {color.name}" if color.name.isdigit() else color.name.replace("_", " ")
    return f"in {name} (ANSI {color.foreground})"
