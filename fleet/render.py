"""A host's status line script, from its templates."""

import re
from dataclasses import dataclass
from pathlib import Path

from fleet.agents import Agent
from fleet.catalogue import CUSTOM_KINDS, SEGMENTS
from fleet.catalogue.bundled import palette
from fleet.colors import DIM, NONE
from fleet.crowd import Crowd
from fleet.errors import InputError, Mistake
from fleet.inventory.model import Host, Look, Segment
from fleet.inventory.wording import Unknown
from fleet.templating.filters import drawing_style, identifier, shell_text

_HOSTNAME_LINE = re.compile(r"^deployed_hostname=''$", re.MULTILINE)
# For each feature, text that a script has only if its templates support that feature.
_MARKS = {
    "wrap": ("client_environment=", "draw_wrapped && return", "become_holder()", "take_payload()"),
    "a script for many machines": ("choose_machine()", "look_$own_look", "# Looks of many machines"),
}

# Shell variables, and the jq expressions that fill them.
_DIRECTORY_READS = {"dir": '(.workspace.current_dir? | strings | select(. != "")) // (.cwd | strings)'}
_PROJECT_READS = {"project_dir": ".workspace.project_dir | strings"}
_CACHE_READS = {"session_id": ".session_id | strings", "now": "now | floor"}


def render(host: Host, agent: Agent) -> str:
    """The script, with its hostname line empty. For a shared home it is the one for all members."""
    from fleet.templating.environment import template_mistake  # Jinja is slow to import

    try:
        if host.templates:
            _refuse_misnamed_segments(host.templates)
        script = _render(host, agent)
        _require_marks(script, host)
        return script
    except Exception as error:
        # A user's template is code, and can raise anything.
        if host.templates is None or isinstance(error, InputError):
            raise
        raise InputError(template_mistake(error, host.templates)) from error


def with_hostname(script: str, hostname: str) -> str:
    """The script, bound to the machine with this short hostname."""
    return _HOSTNAME_LINE.sub(lambda _: f"deployed_hostname={shell_text(hostname)}", script, count=1)


def client_margin(padding: int | None) -> int:
    """How many of the terminal's columns the client keeps for itself."""
    return 4 + 2 * (padding or 0)


def is_rendered_script(text: str) -> bool:
    """Whether some fleet made it, even if it was edited since."""
    return "\ndeployed_hostname=" in text


def _require_marks(script: str, host: Host) -> None:
    """An override that was copied from an older release would leave the feature out in silence."""
    for feature, is_used in (("wrap", host.wrap), ("a script for many machines", host.shared_home)):
        if is_used and not all(mark in script for mark in _MARKS[feature]):
            hint = "copy statusline.sh.j2 and parts/ from this release again, and redo your changes"
            raise InputError(Mistake(str(host.templates), f"overrides a template that {feature} needs", hint))


def _render(host: Host, agent: Agent) -> str:
    from fleet.templating.environment import as_module, rendered

    crowd = Crowd(host, host.shared_home) if host.shared_home else None
    names = ["host", *(f"project_{number}" for number in range(1, len(host.looks)))]
    if crowd:
        host, names = crowd.as_one_host, crowd.look_names
    reads = _DIRECTORY_READS | (_PROJECT_READS if host.projects else {})
    parts: list[str] = []
    bodies = []
    for segment in host.segments:
        values = {"name": identifier(segment), "options": segment.options, "host": host, "agent": agent}
        module = as_module(host.templates, f"segments/{segment.kind.name}.sh.j2", values)
        bodies.append(_under_own_name(str(module).strip(), segment))
        reads |= getattr(module, "reads", {})
        parts += getattr(module, "needs", ())
    if any("timeout_ms" in segment.options for segment in host.segments):
        reads |= _CACHE_READS
        parts.append("slow")
    if host.wrap:
        parts += ["slow", "wrap"]
    values = {
        "host": host,
        "crowd": crowd,
        "agent": agent,
        "looks": [(name, look, _Paints(look)) for name, look in zip(names, host.looks, strict=True)],
        "styles": sorted({drawing_style(look) for look in host.looks}),
        "segments": bodies,
        "parts": list(dict.fromkeys(parts)),
        "reads": reads,
        "margin": client_margin(host.padding),
    }
    return rendered(host.templates, "statusline.sh.j2", values)


def _under_own_name(code: str, segment: Segment) -> str:
    """A built-in's template names its functions after the built-in; a second instance needs its own."""
    if segment.kind.name in CUSTOM_KINDS:
        return code
    return re.sub(rf"\b(segment|job|result)_{segment.kind.name}\b", rf"\1_{identifier(segment)}", code)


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
