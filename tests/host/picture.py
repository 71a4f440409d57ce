"""Draw docs/images/permission.svg from the real client's screen: python -m tests.host.picture, as root."""

import os
import tempfile
from itertools import groupby

from pyte.graphics import FG_ANSI, FG_BG_256

from fleet.report.shades import DARK
from fleet.report.svg import footer
from tests.support.hosts import Lab
from tests.support.mock_api import MockApi, call
from tests.support.needs import REPOSITORY
from tests.support.real_client import install, start

PROMPT = "Apply the pending migrations"
REPLY = [
    "Two are pending. One of them drops the table legacy_orders.",
    call("Bash", command="./manage.py migrate", description="Apply the database migrations"),
]
COLUMNS, CELL, ROW, TITLE_BAR = 80, 9, 22, 36
WINDOW = """\
<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}">
<rect width="{width}" height="{height}" rx="8" fill="#16181d"/>
<path d="M0 {bar}V8a8 8 0 0 1 8-8H{corner}a8 8 0 0 1 8 8V{bar}Z" fill="#262a33"/>
<text x="50%" y="23" text-anchor="middle" font-family="system-ui, sans-serif" font-size="13" \
fill="#b4b9c2">{title}</text>
<g transform="translate(0 {top})">
{rows}</g>
</svg>
"""


def sgr(cell):
    named = {name: code for code, name in FG_ANSI.items()}

    def color(value, offset):
        if value in named:
            return named[value] + offset
        if value in FG_BG_256[:8]:  # each terminal has its own shades of these
            return 30 + offset + FG_BG_256.index(value)
        return f"{38 + offset};2;{';'.join(map(str, bytes.fromhex(value)))}"

    return f"{color(cell.fg, 0)};{color(cell.bg, 10)}" + ";1" * cell.bold + ";7" * cell.reverse


def with_codes(line):
    runs = groupby((line[x] for x in range(COLUMNS)), sgr)
    return "".join(f"\x1b[{codes}m{''.join(cell.data for cell in cells)}\x1b[0m" for codes, cells in runs)


def picture_of(terminal):
    first, last = terminal.wait_for(PROMPT), terminal.wait_for("esc to cancel")
    # Few fonts have the client's own corner.
    lines = [with_codes(terminal.screen.buffer[y]).replace("⎿", "└") for y in range(first, last + 1)]
    width, top = (COLUMNS + 4) * CELL, TITLE_BAR + 14
    return WINDOW.format(
        width=width,
        height=top + len(lines) * ROW + 14,
        bar=TITLE_BAR,
        corner=width - 8,
        top=top,
        title=terminal.screen.title,
        rows=footer(lines, COLUMNS + 4, padding=0, terminal=DARK),
    )


with tempfile.TemporaryDirectory() as folder, Lab(folder) as lab, MockApi({PROMPT: REPLY}) as api:
    os.environ["HOME"] = folder
    host = lab.host("db")
    install(host, "latest")
    lab.inventory("")
    assert lab.fleet("add", "db", "--prod").code == 0
    assert lab.fleet("deploy").code == 0
    arguments = ["--permission-mode", "default"]
    with start(
        lab, host, "api", COLUMNS, "COLORTERM=truecolor", api=api, arguments=arguments, rows=24
    ) as terminal:
        terminal.answer("db PROD", PROMPT)
        terminal.answer(PROMPT, "\r")
        terminal.wait_until(lambda: terminal.screen.title == "db PROD", "the title")
        terminal.wait_for(" db  PROD")
        terminal.wait_for("● Applying")  # it blinks
        (REPOSITORY / "docs/images/permission.svg").write_text(picture_of(terminal))
