"""A real payload that the user brings."""

import json
import re
from dataclasses import dataclass
from pathlib import Path

from fleet.catalogue.agents import AGENTS
from fleet.errors import InputError, Mistake
from fleet.local_files import read_text

_AGENT_FOLDERS = "|".join(re.escape(agent.folder) for agent in AGENTS.values())
_HOME_OF_TRANSCRIPT = re.compile(rf"(/.+?)/(?:{_AGENT_FOLDERS})[^/]*/projects/")
_USUAL_HOME = re.compile(r"(/root|(?:/var|/usr)?/home/[^/]+|/Users/[^/]+)(?:/|$)")


@dataclass(frozen=True)
class RealPayload:
    text: str
    home: str  # of the account whose session it came from; empty if nothing tells


def read_payload(path: Path) -> RealPayload:
    return parse_payload(read_text(Path("/dev/stdin") if str(path) == "-" else path), str(path))


def parse_payload(text: str, place: str) -> RealPayload:
    try:
        if isinstance(fields := json.loads(text), dict):
            return RealPayload(text, _home(fields))
        problem = "is not a JSON object"
    except (ValueError, RecursionError) as error:
        problem = f"is not valid JSON: {error}"
    raise InputError(Mistake(place, problem, "get a payload with `fleet capture HOST > FILE`"))


def _home(fields: dict[str, object]) -> str:
    """A payload does not name the home, but the client keeps its transcripts there."""
    workspace = fields.get("workspace")
    directory = workspace.get("current_dir") if isinstance(workspace, dict) else None
    transcript = fields.get("transcript_path")
    clues = [(_HOME_OF_TRANSCRIPT, transcript)]
    clues += [(_USUAL_HOME, path) for path in (transcript, directory, fields.get("cwd"))]
    for pattern, path in clues:
        if isinstance(path, str) and path[:4096].isprintable() and (found := pattern.match(path[:4096])):
            return found[1]
    return ""
