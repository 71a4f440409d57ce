"""A host's status line script, from its templates."""

import json
import re
import shlex
import traceback
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

import jinja2

from fleet.agents import Agent
from fleet.catalogue import CUSTOM_KINDS, SEGMENTS
from fleet.catalogue.bundled import palette
from fleet.colors import DIM, NONE, Color, luminance
from fleet.crowd import Crowd
from fleet.errors import InputError, Mistake
from fleet.inventory.files import read_text
from fleet.inventory.model import Host, Look, Segment
from fleet.inventory.wording import Unknown
from fleet.resources import TEMPLATES

_CLIENT_MARGIN = 4
_HOSTNAME_LINE = re.compile(r"^deployed_hostname=''$", re.MULTILINE)
_MARKS = {
    "wrap": ("client_environment=", "draw_wrapped && return", "become_holder()", "take_payload()"),
    "a script for many machines": ("choose_machine()", "look_$own_look", "# Looks of many machines"),
}
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")

# Shell variables, and the jq expressions that fill them.
_DIRECTORY_READS = {"dir": '(.workspace.current_dir? | strings | select(. != "")) // (.cwd | strings)'}
_PROJECT_READS = {"project_dir": ".workspace.project_dir | strings"}
_CACHE_READS = {"session_id": ".session_id | strings", "now": "now | floor"}


def render(host: Host, agent: Agent) -> str:
    """The script, with its hostname line empty. For a shared home it is the one for all members."""
    try:
        if host.templates:
            _refuse_misnamed_segments(host.templates)
        script = _render(_environment(host.templates), host, agent)
        _require_marks(script, host)
        return script
    except Exception as error:
        # A user's template is code, and can raise anything.
        if host.templates is None or isinstance(error, InputError):
            raise
        raise InputError(_template_mistake(error, host.templates)) from error


def with_hostname(script: str, hostname: str) -> str:
    """The script, bound to the machine with this short hostname."""
    return _HOSTNAME_LINE.sub(lambda _: f"deployed_hostname={_text(hostname)}", script, count=1)


def is_rendered_script(text: str) -> bool:
    """Whether some fleet made it, even if it was edited since."""
    return "\ndeployed_hostname=" in text


def _require_marks(script: str, host: Host) -> None:
    """An override that was copied from an older release would leave the feature out in silence."""
    for feature, is_used in (("wrap", host.wrap), ("a script for many machines", host.shared_home)):
        if is_used and not all(mark in script for mark in _MARKS[feature]):
            hint = "copy statusline.sh.j2 and parts/ from this release again, and redo your changes"
            raise InputError(Mistake(str(host.templates), f"overrides a template that {feature} needs", hint))


def _render(environment: jinja2.Environment, host: Host, agent: Agent) -> str:
    crowd = Crowd(host, host.shared_home) if host.shared_home else None
    names = ["host", *(f"project_{number}" for number in range(1, len(host.looks)))]
    if crowd:
        host, names = crowd.as_one_host, crowd.look_names
    reads = _DIRECTORY_READS | (_PROJECT_READS if host.projects else {})
    parts: list[str] = []
    bodies = []
    for segment in host.segments:
        module = _segment_module(environment, segment, host, agent)
        bodies.append(_under_own_name(str(module).strip(), segment))
        reads |= getattr(module, "reads", {})
        parts += getattr(module, "needs", ())
    if any("timeout_ms" in segment.options for segment in host.segments):
        reads |= _CACHE_READS
        parts.append("slow")
    if host.wrap:
        parts += ["slow", "wrap"]
    return environment.get_template("statusline.sh.j2").render(
        host=host,
        crowd=crowd,
        agent=agent,
        looks=[(name, look, _Paints(look)) for name, look in zip(names, host.looks, strict=True)],
        styles=sorted({_drawing_style(look) for look in host.looks}),
        segments=bodies,
        parts=list(dict.fromkeys(parts)),
        reads=reads,
        margin=_CLIENT_MARGIN + 2 * (host.padding or 0),
    )


def _segment_module(environment: jinja2.Environment, segment: Segment, host: Host, agent: Agent) -> object:
    """Its text is the segment's shell code; it may also set `reads` and `needs`."""
    template = environment.get_template(f"segments/{segment.kind.name}.sh.j2")
    try:
        return template.make_module(
            {"name": _identifier(segment), "options": segment.options, "host": host, "agent": agent}
        )
    except Exception:
        environment.handle_exception()  # as Template.render does: it puts template lines in the traceback


def _under_own_name(code: str, segment: Segment) -> str:
    """A built-in's template names its functions after the built-in; a second instance needs its own."""
    if segment.kind.name in CUSTOM_KINDS:
        return code
    return re.sub(rf"\b(segment|job|result)_{segment.kind.name}\b", rf"\1_{_identifier(segment)}", code)


def _drawing_style(look: Look) -> str:
    """The part that draws its rows. `block` is `plain` with another host segment."""
    return "plain" if look.style == "block" else look.style


@dataclass(frozen=True)
class _Paints:
    """The SGR parameters of everything in a look."""

    look: Look

    def of(self, segment: Segment) -> str:
        color = segment.color or self.look.theme.colors.get(segment.name, NONE)
        # The terminal's own text colour, dimmed, may be that of the band.
        return "" if color == DIM and self.look.style == "powerline" else color.foreground

    def part(self, name: str) -> str:
        return palette(self.look.theme.name)[name].foreground


@cache
def _environment(overrides: Path | None) -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FunctionLoader(partial(_source, overrides)),
        undefined=jinja2.StrictUndefined,
        # Jinja's own `{#` is how bash asks for a length.
        comment_start_string="{##",
        comment_end_string="##}",
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        auto_reload=overrides is not None,
    )
    environment.filters |= {
        "printable": _printable,
        "text": _text,
        "code": shlex.quote,
        "path": _path,
        "jq": _jq_string,
        "jq_path": _jq_path,
        "identifier": _identifier,
        "fingerprint": _fingerprint,
        "checksum": _checksum,
        "drawing_style": _drawing_style,
    }
    environment.globals["lettering"] = _lettering
    return environment


def _refuse_misnamed_segments(overrides: Path) -> None:
    """Other files may be the user's own includes, but a segment is only ever found by its name."""
    bundled = [f"{name}.sh.j2" for name in (*SEGMENTS, *CUSTOM_KINDS)]
    for path in sorted(overrides.glob("segments/*.j2")):
        if path.name not in bundled:
            unknown = Unknown("segment template", path.name, bundled, "name it after a bundled one")
            raise InputError(Mistake(str(path), "overrides no bundled template", unknown.hint))


def _source(overrides: Path | None, name: str) -> tuple[str, str, Callable[[], bool]] | None:
    """A template's text, its path, and whether it is still current: an override may come, change or go."""
    path = overrides / name if overrides else None

    def override() -> str | None:
        return read_text(path) if path and path.is_file() else None

    if (text := override()) is not None:
        return text, str(path), lambda: override() == text
    if (bundled := TEMPLATES / name).is_file():
        return read_text(bundled), str(bundled), lambda: override() is None
    return None


def _template_mistake(error: Exception, folder: Path) -> Mistake:
    # Jinja gives each template a frame of its own in the traceback.
    frames = traceback.extract_tb(error.__traceback__)
    places = [
        f"{each.filename}:{each.lineno}" for each in frames if Path(each.filename).is_relative_to(folder)
    ]
    message = f"no template named {error}" if isinstance(error, jinja2.TemplateNotFound) else str(error)
    return Mistake(
        places[-1] if places else str(folder),
        message,
        "mend the template, or delete it to use the bundled one",
    )


def _printable(text: str) -> str:
    return _CONTROLS.sub("", text)


def _text(text: str) -> str:
    """One shell word. Always quoted, so that `done` or `a=b` is text like any other."""
    return "'" + _printable(text).replace("'", "'\\''") + "'"


def _path(path: str) -> str:
    if path == "~" or path.startswith("~/"):
        rest = path[1:].rstrip("/")
        return '"${HOME%/}"' + (_text(rest) if rest else "")
    return _text(path)


def _jq_string(text: str) -> str:
    """A jq string that can stand inside the shell's single quotes."""
    return json.dumps(text).replace("'", "\\u0027")


def _jq_path(dotted: str) -> str:
    """A number is an index into an array, or a key of an object."""
    return " | ".join(
        f'(if type == "array" then .[{int(key)}] else .["{key}"] end)'
        if re.fullmatch(r"[0-9]{1,6}", key)
        else f".[{_jq_string(key)}]"
        for key in dotted.split(".")
    )


def _identifier(segment: Segment) -> str:
    """The segment's name in the shell, where a user's own must not clash with the script's."""
    is_built_in = segment.name == segment.kind.name and segment.name not in CUSTOM_KINDS
    return segment.name if is_built_in else f"custom_{segment.name}"


def _fingerprint(segment: Segment) -> str:
    """Names its cache file, so that a changed command does not show the old one's result."""
    return _checksum(repr((segment.kind.name, sorted(segment.options.items()))))


def _checksum(text: str) -> str:
    return f"{zlib.crc32(text.encode(errors='backslashreplace')):08x}"


def _lettering(background: Color) -> int | str:
    """Black or white, of the 256 colours, whichever has more contrast."""
    if background == NONE:  # in a script for many machines, each has a colour of its own
        return "$host_lettering"
    return 16 if luminance(background) > 0.179 else 231
