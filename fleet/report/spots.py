"""Where each segment landed in a line.

The script does not say, so it is run a second time with marks around each segment. They are combining
characters, which take no cell, so that run fits and drops segments exactly as the real one does.
"""

import re
from dataclasses import dataclass, replace

from rich.cells import cell_len

from fleet.inventory.model import Segment
from fleet.preview.scenes import Scene
from fleet.preview.stage import Preview, with_segments
from fleet.rendering.script import client_margin
from fleet.report.text import plain

_EDGE = "\u034f"
_DIGITS = "".join(chr(0x300 + digit) for digit in range(10))
_SPELL, _READ = str.maketrans("0123456789", _DIGITS), str.maketrans(_DIGITS, "0123456789")
_MARKED = re.compile(f"{_EDGE}([{_DIGITS}]{{1,6}}){_EDGE}(.*?){_EDGE}")
_CLIENT_INDENT = 2


@dataclass(frozen=True)
class Spot:
    segment: str
    row: int
    column: int  # from the terminal's left edge
    cells: int


def marked(scene: Scene) -> Scene:
    numbers = {segment.name: number for number, segment in enumerate(scene.host.segments)}

    def mark(segment: Segment) -> Segment:
        opening = _EDGE + str(numbers[segment.name]).translate(_SPELL) + _EDGE
        return replace(segment, prefix=opening + segment.shown_prefix, suffix=(segment.suffix or "") + _EDGE)

    return replace(scene, host=with_segments(scene.host, mark))


def cuts_the_badge(scene: Scene, preview: Preview) -> bool:
    """The script never drops the name or the badge, but the client cuts a row that is too wide."""
    row, badge = plain(preview.lines[0]), scene.look.badge if scene.look else ""
    room = preview.width - client_margin(scene.host.padding)
    return bool(badge) and (badge not in row or cell_len(row[: row.rindex(badge)] + badge) > room)


def spots(scene: Scene, real: Preview, probe: Preview) -> list[Spot]:
    """`probe` is the preview of `marked(scene)`. The host takes no marks, so it has no spot."""
    names = dict(enumerate(segment.name for segment in scene.host.segments))
    indent = _CLIENT_INDENT + (scene.host.padding or 0)
    rows = [plain(line) for line in probe.lines[: len(real.lines)]]
    return [
        Spot(name, number, indent + cell_len(row[: found.start()]), cell_len(found[2]))
        for number, row in enumerate(rows)
        for found in _MARKED.finditer(row)
        if (name := names.get(int(found[1].translate(_READ))))
    ]
