"""Writes docs/segments.md from the catalogue: `.venv/bin/python -m tests.script.reference`."""

import json
from pathlib import Path

from fleet.catalogue import CUSTOM_KINDS, GROUPS, SEGMENTS

PAGE = Path(__file__).parents[2] / "docs/segments.md"

OPENING = """\
<!-- Made from fleet/catalogue by `.venv/bin/python -m tests.script.reference`. Edit those, not this. -->

# Segments

A segment with nothing to say is hidden. [Layouts](layouts.md) explains rows and priority. In brackets are the
payload's fields that a segment reads, and the first Claude Code release known to send them.
"""

COMMON = """\
## Options

Options go in `[segments.NAME]`. Every segment but `host` takes `color`, `prefix`, `suffix` and `priority`.
"""


def table(heading, *rows):
    return "".join(f"| {' | '.join(map(str, row))} |\n" for row in (heading, ["---"] * len(heading), *rows))


def names(words):
    return ", ".join(f"`{word}`" for word in words)


def reads(kind):
    since = f"; {kind.since}" if kind.since else ""
    return f" ({names(kind.fields)}{since})" if kind.fields else ""


def options():
    """One row for the segments that share an option and its default."""
    users = {}
    for kind in (*SEGMENTS.values(), *CUSTOM_KINDS.values()):
        for name, option in kind.options.items():
            if name != kind.name:
                users.setdefault((name, option), []).append(kind.name)
    for (name, option), kinds in sorted(users.items(), key=lambda item: item[0][0]):
        bounds = " {}\u2013{}.".format(*option.bounds) if option.bounds else ""
        choices = f" One of {names(option.choices)}." if option.choices else ""
        default = json.dumps(option.default, ensure_ascii=False)
        yield f"`{name}`", names(kinds), f"`{default}`", option.summary + bounds + choices


def reference():
    sections = [OPENING]
    for title, kinds in GROUPS.items():
        rows = (
            (
                f"`{kind.name}`",
                f"`{kind.example}`",
                kind.summary + reads(kind),
                "kept" if kind.name == "host" else kind.priority,
            )
            for kind in kinds
        )
        sections += [f"## {title}\n", table(("Segment", "Example", "Shows", "Priority"), *rows)]
    custom = (
        (f"`{name}`", kind.summary, kind.options[name].summary, kind.priority)
        for name, kind in CUSTOM_KINDS.items()
    )
    sections += [
        "## Your own\n",
        table(("Defining key", "Shows", "Its value", "Priority"), *custom),
        COMMON,
        table(("Option", "Of", "Default", "Meaning"), *options()),
    ]
    return "\n".join(sections)


if __name__ == "__main__":
    PAGE.write_text(reference())
