"""The filters of the templates, which make the inventory's values safe to stand in shell and jq."""

import json
import re
import zlib

from fleet.catalogue import CUSTOM_KINDS
from fleet.catalogue.colors import Color, luminance
from fleet.inventory.model import Look, Segment

_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    return _CONTROLS.sub("", text)


def shell_text(text: str) -> str:
    """One shell word. Always quoted, so that `done` or `a=b` is text like any other."""
    return "'" + printable(text).replace("'", "'\\''") + "'"


def shell_path(path: str) -> str:
    if path == "~" or path.startswith("~/"):
        rest = path[1:].rstrip("/")
        return '"${HOME%/}"' + (shell_text(rest) if rest else "")
    return shell_text(path)


def jq_string(text: str) -> str:
    """A jq string that can stand inside the shell's single quotes."""
    return json.dumps(text).replace("'", "\\u0027")


def jq_path(dotted: str) -> str:
    """A number is an index into an array, or a key of an object."""
    return " | ".join(
        f'(if type == "array" then .[{int(key)}] else .["{key}"] end)'
        if re.fullmatch(r"[0-9]{1,6}", key)
        else f".[{jq_string(key)}]"
        for key in dotted.split(".")
    )


def identifier(segment: Segment) -> str:
    """The segment's name in the shell, where a user's own must not clash with the script's."""
    is_built_in = segment.name == segment.kind.name and segment.name not in CUSTOM_KINDS
    return segment.name if is_built_in else f"custom_{segment.name}"


def fingerprint(segment: Segment) -> str:
    """Names its cache file, so that a changed command does not show the old one's result."""
    return checksum(repr((segment.kind.name, sorted(segment.options.items()))))


def checksum(text: str) -> str:
    return f"{zlib.crc32(text.encode(errors='backslashreplace')):08x}"


def lettering(background: Color) -> int:
    """Black or white, of the 256 colours, whichever has more contrast."""
    return 16 if luminance(background) > 0.179 else 231


def drawing_style(look: Look) -> str:
    """The part that draws its rows. `block` is `plain` with another host segment."""
    return "plain" if look.style == "block" else look.style
