"""Runs the scripts of scenes, in a scratch folder and on all cores."""

import json
import os
import shutil
import subprocess
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import NamedTemporaryFile, TemporaryDirectory
from threading import Lock

from fleet.catalogue import CUSTOM_KINDS
from fleet.catalogue.bundled import palette
from fleet.catalogue.colors import luminance
from fleet.errors import InputError, Mistake
from fleet.inventory.model import Host, Look, Row, Segment, Style
from fleet.preview.payloads import RealPayload
from fleet.preview.sample_home import SampleHome
from fleet.preview.scenarios import WORKING, Scenario
from fleet.preview.scenes import Scene
from fleet.rendering.samples import payload_for
from fleet.rendering.script import render
from fleet.rendering.spec import ScriptSpec

NO_WIDTH = 0  # as a width: COLUMNS is not set

_HANG_SECONDS = 10
_PASSED_ON = ("PATH", "TZ", "TMUX", "TMUX_PANE")
_TEMPLATE_HINT = "mend your override in templates/; `fleet render HOST` shows the script"

Session = Scenario | RealPayload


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


class Stage:
    """Safe to share between threads."""

    def __init__(self, scratch: Path) -> None:
        self._scratch = scratch
        self._homes: dict[Scenario, SampleHome] = {}
        self._furnishing = Lock()

    def run(
        self, scenes: Sequence[Scene], widths: Sequence[int], session: Session = WORKING
    ) -> Generator[Preview, None, None]:
        """Each scene at each width, in their order, as soon as it is ready."""
        with ThreadPoolExecutor((os.cpu_count() or 1) + 1) as pool:
            try:
                for previews in pool.map(lambda scene: self._play(scene, widths, session), scenes):
                    yield from previews
            finally:
                pool.shutdown(cancel_futures=True)

    def _play(self, scene: Scene, widths: Sequence[int], session: Session) -> list[Preview]:
        agent = scene.host.agents[0].agent
        environment = {key: os.environ[key] for key in _PASSED_ON if key in os.environ}
        # In a trial the script shows a placeholder for a wrapped line, which is meant for the host.
        environment |= {"FLEET_STATE": os.devnull, "FLEET_TRIAL": "1"}
        directory = Path("/")
        if isinstance(session, RealPayload):
            payload = session.text
            environment["HOME"] = session.home or str(Path.home())
        else:
            home = self._home(session)
            directory = home.repository
            place = scene.project or str(directory)
            sample = payload_for(agent, f"{home.path}{place[1:]}" if place.startswith("~") else place)
            payload = json.dumps(session.payload(sample | {"transcript_path": str(home.transcript)}))
            environment |= home.variables
        previews = []
        spec = ScriptSpec.alone(with_segments(scene.host, _for_preview), agent, wraps=scene.wraps)
        options = ["--wrap", ":"] if spec.wrap else []
        with NamedTemporaryFile(dir=self._scratch, suffix=".sh", buffering=0) as script:
            script.write(render(spec).encode())
            for width in widths:
                columns = {"COLUMNS": str(width)} if agent.columns_since and width != NO_WIDTH else {}
                lines = _run(scene.host, script.name, options, payload, directory, environment | columns)
                previews.append(_preview(scene, width, payload, lines))
        return previews

    def _home(self, scenario: Scenario) -> SampleHome:
        with self._furnishing:
            if scenario not in self._homes:
                self._homes[scenario] = SampleHome(self._scratch / f"home-{len(self._homes)}")
                self._homes[scenario].furnish(scenario)
            return self._homes[scenario]


@contextmanager
def open_stage(programs: Sequence[str] = ("bash", "jq")) -> Iterator[Stage]:
    for program in programs:
        if not shutil.which(program):
            message = f"the real scripts run here and need {program}, which is not on the PATH"
            raise InputError(Mistake("", message, f"install {program} with this machine's package manager"))
    with TemporaryDirectory(prefix="fleet-preview-", ignore_cleanup_errors=True) as name:
        yield Stage(Path(name).resolve())


def with_segments(host: Host, change: Callable[[Segment], Segment]) -> Host:
    """The host with each segment of each of its looks changed."""

    def look(old: Look) -> Look:
        rows = (Row(tuple(map(change, row.left)), tuple(map(change, row.right))) for row in old.layout.rows)
        return replace(old, layout=replace(old.layout, rows=tuple(rows)))

    projects = tuple(replace(project, look=look(project.look)) for project in host.projects)
    return replace(host, look=look(host.look), projects=projects)


def placeholder(segment: Segment) -> Segment:
    """The segment with `<name>` in place of its value."""
    options = {"text": f"<{segment.name}>"}
    return replace(segment, kind=CUSTOM_KINDS["text"], options=options, prefix=segment.shown_prefix)


def _for_preview(segment: Segment) -> Segment:
    if segment.kind.name == "command":  # it is meant for the host, and must not run here
        return placeholder(segment)
    if (timeout := segment.kind.options.get("timeout_ms")) and timeout.bounds:
        # A preview has no next redraw at which a late result could show.
        return replace(segment, options={**segment.options, "timeout_ms": timeout.bounds[1]})
    return segment


def _run(
    host: Host,
    script: str,
    options: Sequence[str],
    payload: str,
    directory: Path,
    environment: Mapping[str, str],
) -> tuple[str, ...]:
    try:
        done = subprocess.run(
            ["bash", script, *options],
            input=f"{payload}\n",
            env=environment,
            cwd=directory,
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
        complaint = done.stderr.replace(script, host.script).strip()[:500]
        problem = f"exited with code {done.returncode}: {complaint or 'no line is shown'}"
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
