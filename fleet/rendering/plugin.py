"""The plugin of `remind`, and the theme of `frame`, as files of a config directory."""

import json
from collections.abc import Mapping
from functools import lru_cache

from fleet.catalogue.agents import Agent
from fleet.catalogue.colors import Color, rgb
from fleet.catalogue.resources import TEMPLATES
from fleet.inventory.model import Host
from fleet.local_files import read_text
from fleet.rendering.reaches import reaches_table

NAME = "fleet-host"
PLUGIN_FOLDER = f"skills/{NAME}"
MANIFEST = f"{PLUGIN_FOLDER}/.claude-plugin/plugin.json"
HOOKS = f"{PLUGIN_FOLDER}/hooks/hooks.json"
ANSWER = f"{PLUGIN_FOLDER}/hooks/answer.sh"
MODULE = f"{PLUGIN_FOLDER}/hooks/remind.js"
REACHES = f"{PLUGIN_FOLDER}/hooks/reaches.tsv"
PLUGIN_FILES = (ANSWER, MODULE, REACHES, HOOKS, MANIFEST)
THEME_FILE = f"themes/{NAME}.json"
THEME = f"custom:{NAME}"
MARK = "fleet wrote it, and its next deploy replaces any edit."


def has_plugin(host: Host, agent: Agent) -> bool:
    return bool(agent.plugins_since and host.remind)


def has_frame(host: Host, agent: Agent) -> bool:
    return bool(agent.themes_since and host.frame)


def plugin_of(host: Host, agent: Agent, script_name: str = "") -> Mapping[str, str]:
    """By their paths in the config directory. None says which host it is on, so machines can share them."""
    if not has_plugin(host, agent):
        return {}
    files = plugin_files(script_name or host.script)
    if not (host.origin and host.reaches):  # an export has no origin
        return files
    return {REACHES: reaches_table(host.origin, frozenset(host.reaches), MARK), **files}


def mode_of(name: str) -> str:
    return "600" if name == REACHES else "644"


@lru_cache(maxsize=64)
def plugin_files(script_name: str) -> Mapping[str, str]:
    from fleet.rendering.environment import rendered  # Jinja is slow to import

    hooks = {event: [_hook(event)] for event in ("SessionStart", "SubagentStart", "PermissionRequest")}
    # Some seconds into a question, in case the client has set its own title again.
    hooks["Notification"] = [{"matcher": "permission_prompt", **_hook("Notification")}]
    return {
        ANSWER: str(rendered(None, "plugin/answer.sh.j2", {"script_name": script_name, "mark": MARK})),
        MODULE: read_text(TEMPLATES / "plugin/remind.js"),
        HOOKS: _json({"description": MARK, "modules": ["./remind.js"], "hooks": hooks}),
        MANIFEST: _json({"name": NAME, "description": f"Names the host when it matters. {MARK}"}),
    }


def theme_file(color: Color, base: str) -> str:
    spelled = "rgb({},{},{})".format(*rgb(color)) if color.number is None else f"ansi256({color.number})"
    overrides = dict.fromkeys(("promptBorder", "permission"), spelled)
    return _json({"name": NAME, "description": MARK, "base": base, "overrides": overrides})


def _hook(event: str) -> dict[str, object]:
    return {"hooks": [{"type": "command", "command": f'bash "$CLAUDE_PLUGIN_ROOT/hooks/answer.sh" {event}'}]}


def _json(value: object) -> str:
    return json.dumps(value, indent=2) + "\n"
