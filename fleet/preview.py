"""Run hosts' real scripts on this machine, to see their lines before a deploy."""

import json
import os
import shutil
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

from fleet.catalogue import CUSTOM_KINDS
from fleet.catalogue.bundled import palette
from fleet.colors import luminance
from fleet.errors import InputError, Mistake
from fleet.inventory.files import read_text
from fleet.inventory.load import parse
from fleet.inventory.model import Host, Inventory, Look, Row, Segment, Style
from fleet.inventory.wording import Unknown
from fleet.render import render
from fleet.samples import full_payload

T = TypeVar("T")

_SAMPLE_DIRECTORY = "~/api"
_HANG_SECONDS = 10
_PASSED_ON = ("PATH", "TZ", "TMUX", "TMUX_PANE")
_TEMPLATE_HINT = "mend your override in templates/; `fleet render HOST` shows the script"


@dataclass(frozen=True)
class Choices:
    """What the command line asks to see in place of the inventory's own. Names may be globs."""

    layouts: Sequence[str] = ()
    themes: Sequence[str] = ()
    styles: Sequence[Style] = ()

    def __bool__(self) -> bool:
        return bool(self.layouts or self.themes or self.styles)


@dataclass(frozen=True)
class Scene:
    host: Host
    look: Look | None  # None where a payload's directory decides among the host's projects
    project: str | None = None


@dataclass(frozen=True)
class Preview:
    host: str
    project: str | None
    layout: str | None
    theme: str | None
    style: Style | None
    width: int
    light: bool  # its theme is meant for a light terminal
    payload: str
    lines: tuple[str, ...]


def host_scenes(inventory: Inventory, hosts: Sequence[Host], choices: Choices) -> list[Scene]:
    """Each host and each of its projects; with choices, each host in every look that they make."""
    scenes = []
    for host in hosts:
        if choices:
            scenes += [_alone(host, look) for look in _looks(inventory, host.look, choices)]
        else:
            scenes += [Scene(host, host.look), *(Scene(host, each.look, each.path) for each in host.projects)]
    return scenes


def gallery_scenes(inventory: Inventory, choices: Choices) -> list[Scene]:
    """A sample host, in every layout and every theme unless there are choices."""
    look = Look(inventory.layouts["standard"], inventory.themes["default"])
    sample = parse("[hosts.web-01]", Path(os.devnull)).hosts[0]
    host = replace(sample, look=look, templates=inventory.templates)
    tour = (Choices(layouts=["*"]), Choices(["compact"], ["*"], ["plain", "powerline"]))
    return [
        scene for each in ([choices] if choices else tour) for scene in host_scenes(inventory, [host], each)
    ]


def read_payload(path: Path) -> str:
    text = read_text(Path("/dev/stdin") if str(path) == "-" else path)
    try:
        if isinstance(json.loads(text), dict):
            return text
        problem = "is not a JSON object"
    except (ValueError, RecursionError) as error:
        problem = f"is not valid JSON: {error}"
    raise InputError(Mistake(str(path), problem, "get a payload with `fleet capture HOST > FILE`"))


def run_scenes(scenes: Sequence[Scene], widths: Sequence[int], payload: str | None = None) -> list[Preview]:
    """Without a payload, the scripts get a sample one, and a throw-away home and repository to match."""
    for program in ("bash", "jq"):
        if not shutil.which(program):
            message = f"preview runs the real scripts, which need {program}, and it is not on the PATH"
            raise InputError(Mistake("", message, f"install {program} with this machine's package manager"))
    if payload is not None:
        scenes = [
            Scene(each.host, None) if each.host.projects else each for each in scenes if not each.project
        ]
    with TemporaryDirectory(prefix="fleet-preview-") as name:
        scratch = Path(name)
        script = scratch / "statusline.sh"
        environment = {key: os.environ[key] for key in _PASSED_ON if key in os.environ}
        environment |= {"FLEET_STATE": os.devnull, "HOME": str(Path.home())}
        if payload is None:
            environment |= _sample_home(scratch / "home")
        previews = []
        for scene in scenes:
            host = scene.host if payload or scene.project else replace(scene.host, projects=())
            script.write_text(render(_with_placeholders(host), host.agents[0].agent), encoding="utf-8")
            directory = scene.project or _SAMPLE_DIRECTORY
            if directory.startswith("~"):
                directory = environment["HOME"] + directory[1:]
            stdin = payload or json.dumps(full_payload(directory))
            for width in widths:
                lines = _run(host, script, stdin, environment | {"COLUMNS": str(width)})
                previews.append(_preview(scene, width, stdin, lines))
        return previews


def _alone(host: Host, look: Look) -> Scene:
    return Scene(replace(host, look=look, projects=()), look)


def _looks(inventory: Inventory, own: Look, choices: Choices) -> list[Look]:
    layouts = _matching("layout", choices.layouts, inventory.layouts) or [own.layout]
    themes = _matching("theme", choices.themes, inventory.themes) or [own.theme]
    return [
        replace(own, layout=layout, theme=theme, style=style)
        for layout, theme, style in product(layouts, themes, choices.styles or [own.style])
    ]


def _matching(what: str, patterns: Sequence[str], known: Mapping[str, T]) -> list[T]:
    found = []
    for pattern in patterns:
        matches = [value for name, value in known.items() if fnmatchcase(name.lower(), pattern.lower())]
        if not matches:
            unknown = Unknown(what, pattern, known)
            raise InputError(Mistake(f"--{what}", unknown.message, unknown.hint))
        found += matches
    return found


def _with_placeholders(host: Host) -> Host:
    """A `command` segment is meant for the host, and must not run here."""

    def segment(old: Segment) -> Segment:
        if old.kind.name != "command":
            return old
        return replace(old, kind=CUSTOM_KINDS["text"], options={"text": f"<{old.name}>"})

    def look(old: Look) -> Look:
        rows = (Row(tuple(map(segment, row.left)), tuple(map(segment, row.right))) for row in old.layout.rows)
        return replace(old, layout=replace(old.layout, rows=tuple(rows)))

    projects = tuple(replace(project, look=look(project.look)) for project in host.projects)
    return replace(host, look=look(host.look), projects=projects)


def _sample_home(home: Path) -> dict[str, str]:
    """The variables that put every directory, even a project's that is not here, in one repository."""
    tree = home / _SAMPLE_DIRECTORY.removeprefix("~/")
    for folder in ("objects", "refs"):
        (tree / ".git" / folder).mkdir(parents=True)
    (tree / ".git/HEAD").write_text("ref: refs/heads/main\n")
    (tree / "untracked").touch()
    return {"HOME": str(home), "GIT_DIR": str(tree / ".git"), "GIT_WORK_TREE": str(tree)}


def _run(host: Host, script: Path, payload: str, environment: Mapping[str, str]) -> tuple[str, ...]:
    try:
        done = subprocess.run(
            ["bash", script.name],
            input=f"{payload}\n",
            env=environment,
            cwd=script.parent,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=_HANG_SECONDS,
        )
    except subprocess.TimeoutExpired:
        problem = f"did not finish within {_HANG_SECONDS} s"
    else:
        if done.returncode == 0 and not done.stderr and done.stdout.strip():
            return tuple(done.stdout.removesuffix("\n").split("\n"))
        problem = f"exited with code {done.returncode}: {done.stderr.strip()[:500] or 'no line is shown'}"
    raise InputError(Mistake(host.name, f"its script {problem}", _TEMPLATE_HINT if host.templates else ""))


def _preview(scene: Scene, width: int, payload: str, lines: tuple[str, ...]) -> Preview:
    look = scene.look
    return Preview(
        host=scene.host.name,
        project=scene.project,
        layout=look.layout.name if look else None,
        theme=look.theme.name if look else None,
        style=look.style if look else None,
        light=luminance(palette((look or scene.host.look).theme.name)["band"]) > 0.5,
        width=width,
        payload=payload,
        lines=lines,
    )
