"""Where each segment landed in a line.

The script does not say, so it is run a second time with marks around each segment. They are combining
characters, which take no cell, so that run fits and drops segments exactly as the real one does.
"""

import re
from dataclasses import dataclass, replace
from itertools import count

from rich.cells import cell_len, set_cell_size

from fleet.inventory.model import Segment
from fleet.preview.scenes import Scene
from fleet.preview.stage import Preview, with_segments
from fleet.rendering.script import client_margin
from fleet.report.text import plain

_EDGE = "\u034f"
_DIGITS = "".join(chr(0x300 + digit) for digit in range(10))
_SPELL = str.maketrans("0123456789", _DIGITS)
_MARKED = re.compile(f"{_EDGE}([{_DIGITS}]{{1,6}}){_EDGE}(.*?){_EDGE}")
_CLIENT_INDENT = 2


@dataclass(frozen=True)
class Spot:
    segment: str
    nth: int  # which of the layout's segments of that name, from 0
    row: int
    column: int  # from the terminal's left edge
    cells: int


def marked(scene: Scene) -> Scene:
    numbers = count()

    def mark(segment: Segment) -> Segment:
        opening = _EDGE + str(next(numbers)).translate(_SPELL) + _EDGE
        return replace(segment, prefix=opening + segment.shown_prefix, suffix=(segment.suffix or "") + _EDGE)

    return replace(scene, host=with_segments(scene.host, mark))


def cut_off(scene: Scene, preview: Preview) -> str:
    """Which of "name" and "badge" does not fit. The script keeps both, but the client cuts a wide row."""
    row, badge = plain(preview.lines[0]), scene.look.badge if scene.look else ""
    room = preview.width - client_margin(scene.host.padding)
    shown = set_cell_size(row, room)
    if scene.host.label not in shown:
        return "name"
    return "" if badge in shown.partition(scene.host.label)[2] else "badge"


def spots(scene: Scene, real: Preview, probe: Preview) -> list[Spot]:
    """`scene` is a marked one, and `probe` its preview. The host takes no marks, so it has no spot."""
    by_mark = {}
    for look in scene.host.looks:
        names = [segment.name for segment in look.layout.segments]
        for at, segment in enumerate(look.layout.segments):
            by_mark[segment.shown_prefix.split(_EDGE)[1]] = segment.name, names[:at].count(segment.name)
    indent = _CLIENT_INDENT + (scene.host.padding or 0)
    rows = [plain(line) for line in probe.lines[: len(real.lines)]]
    return [
        Spot(*by_mark[found[1]], number, indent + cell_len(row[: found.start()]), cell_len(found[2]))
        for number, row in enumerate(rows)
        for found in _MARKED.finditer(row)
        if found[1] in by_mark
    ]
