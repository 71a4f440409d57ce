"""A host's status line script, from its templates."""

import re
from dataclasses import dataclass
from pathlib import Path

from fleet.catalogue import CUSTOM_KINDS, SEGMENTS
from fleet.catalogue.bundled import palette
from fleet.catalogue.colors import DIM, NONE
from fleet.errors import InputError, Mistake
from fleet.inventory.model import Look, Segment
from fleet.inventory.wording import Unknown
from fleet.local_files import read_text
from fleet.rendering.filters import drawing_style, identifier, shell_text
from fleet.rendering.spec import ScriptSpec

_HOSTNAME_LINE = re.compile(r"^deployed_hostname=''$", re.MULTILINE)
# Copies from 0.3.0 are of this version too. They have no such line, but use names that came with it.
_VERSION_LINE = re.compile(r"\{## fleet templates, version 1 ##\}|\bscript\.[a-z]|\bwrapped_line\b")

# Shell variables, and the jq expressions that fill them.
_DIRECTORY_READS = {"dir": '(.workspace.current_dir? | strings | select(. != "")) // (.cwd | strings)'}
_PROJECT_READS = {"project_dir": ".workspace.project_dir | strings"}
_CACHE_READS = {"session_id": ".session_id | strings", "now": "now | floor"}


def render(spec: ScriptSpec) -> str:
    """The script, with its hostname line empty."""
    from fleet.rendering.environment import template_mistake  # Jinja is slow to import

    if (overrides := spec.host.templates) is None:
        return _render(spec)
    _refuse_misnamed_segments(overrides)
    _refuse_outdated_copies(overrides, spec)
    try:
        return _render(spec)
    except InputError:
        raise
    except Exception as error:  # a user's template is code, and can raise anything
        raise InputError(template_mistake(error, overrides)) from error


def with_hostname(script: str, hostname: str) -> str:
    """The script, bound to the machine with this short hostname."""
    return _HOSTNAME_LINE.sub(lambda _: f"deployed_hostname={shell_text(hostname)}", script, count=1)


def client_margin(padding: int | None) -> int:
    """How many of the terminal's columns the client keeps for itself."""
    return 4 + 2 * (padding or 0)


def is_rendered_script(text: str) -> bool:
    """Whether some fleet made it, even if it was edited since."""
    return "\ndeployed_hostname=" in text


def _render(spec: ScriptSpec) -> str:
    from fleet.rendering.environment import rendered

    overrides, everywhere = spec.host.templates, {"script": spec, "host": spec.host, "agent": spec.agent}
    reads = _DIRECTORY_READS | (_PROJECT_READS if spec.has_projects else {})
    parts = ["hostname"]
    bodies = []
    for segment in spec.segments:
        values = everywhere | {"name": identifier(segment), "options": segment.options}
        module = rendered(overrides, f"segments/{segment.kind.name}.sh.j2", values)
        bodies.append(_under_own_name(str(module).strip(), segment))
        reads |= getattr(module, "reads", {})
        parts += getattr(module, "needs", ())
    if any("timeout_ms" in segment.options for segment in spec.segments):
        reads |= _CACHE_READS
        parts.append("slow")
    if spec.wrap:
        parts.append("wrap")
    if spec.gives_name:
        parts.append("name")
    values = everywhere | {
        "looks": [(name, look, _Paints(look)) for name, look in spec.named_looks.items()],
        "styles": sorted({drawing_style(look) for look in spec.looks}),
        "segments": bodies,
        "parts": list(dict.fromkeys(parts)),
        "reads": reads,
        "margin": client_margin(spec.padding),
    }
    return str(rendered(overrides, "statusline.sh.j2", values))


def _under_own_name(code: str, segment: Segment) -> str:
    """A built-in's template names its functions after the built-in; a second instance needs its own."""
    if segment.kind.name in CUSTOM_KINDS:
        return code
    return re.sub(rf"\b(segment|job|skip|result)_{segment.kind.name}\b", rf"\1_{identifier(segment)}", code)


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


def _refuse_misnamed_segments(overrides: Path) -> None:
    """Other files may be the user's own includes, but a segment is only ever found by its name."""
    bundled = [f"{name}.sh.j2" for name in (*SEGMENTS, *CUSTOM_KINDS)]
    for path in sorted(overrides.glob("segments/*.j2")):
        if path.name not in bundled:
            unknown = Unknown("segment template", path.name, bundled, "name it after a bundled one")
            raise InputError(Mistake(str(path), "overrides no bundled template", unknown.hint))


def _refuse_outdated_copies(overrides: Path, spec: ScriptSpec) -> None:
    """A template from before a feature would leave that feature out, and the script would still run."""
    for name, is_needed in {
        "statusline.sh.j2": spec.wrap or spec.gives_name or spec.is_for_many,
        "parts/looks.sh.j2": spec.wrap or (spec.is_for_many and spec.has_projects),
        "parts/payload.sh.j2": spec.wrap,
        "parts/wrap.sh.j2": spec.wrap,
    }.items():
        path = overrides / name
        if is_needed and path.is_file() and not _VERSION_LINE.search(read_text(path)):
            message = "is too old for wrap, remind, confirm, a shared home or an export"
            hint = f"copy {name} from this release again, and redo your changes"
            raise InputError(Mistake(str(path), message, hint))
