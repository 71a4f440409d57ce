"""The plugin of `remind` and `confirm`, and the theme of `frame`, as files of a config directory."""

import json
from collections.abc import Iterator, Mapping
from functools import lru_cache

from fleet.catalogue.agents import Agent
from fleet.catalogue.colors import Color
from fleet.catalogue.resources import TEMPLATES
from fleet.inventory.model import Host
from fleet.local_files import read_text

NAME = "fleet-host"
PLUGIN_FOLDER = f"skills/{NAME}"
MANIFEST = f"{PLUGIN_FOLDER}/.claude-plugin/plugin.json"
HOOKS = f"{PLUGIN_FOLDER}/hooks/hooks.json"
ANSWER = f"{PLUGIN_FOLDER}/hooks/answer.sh"
MODULE = f"{PLUGIN_FOLDER}/hooks/remind.js"
PLUGIN_FILES = (ANSWER, MODULE, HOOKS, MANIFEST)
THEME_FILE = f"themes/{NAME}.json"
THEME = f"custom:{NAME}"
MARK = "fleet wrote it, and its next deploy replaces any edit."

_EDITING_TOOLS = ("Edit", "Write", "NotebookEdit")


def has_plugin(host: Host, agent: Agent) -> bool:
    return bool(agent.plugins_since and (host.remind or host.confirm))


def has_frame(host: Host, agent: Agent) -> bool:
    return bool(agent.themes_since and host.frame)


def plugin_of(host: Host, agent: Agent, script_name: str = "") -> Mapping[str, str]:
    """By their paths in the config directory. They hold no host's name, so machines can share them."""
    if not has_plugin(host, agent):
        return {}
    return plugin_files(script_name or host.script, host.remind, host.confirm)


@lru_cache(maxsize=64)
def plugin_files(script_name: str, remind: bool, confirm: tuple[str, ...]) -> Mapping[str, str]:
    from fleet.rendering.environment import rendered  # Jinja is slow to import

    hooks: dict[str, object] = {}
    if remind:
        hooks |= {event: [_hook(event)] for event in ("SessionStart", "SubagentStart", "PermissionRequest")}
        # Some seconds into a question, in case the client has set its own title again.
        hooks["Notification"] = [_hook("Notification", matcher="permission_prompt")]
    else:
        hooks["SessionStart"] = [_hook("loaded")]  # answers nothing, but lets `verify --live` see the plugin
    if confirm:
        hooks["PreToolUse"] = [hook for rule in sorted(confirm) for hook in _hooks_for(rule)]
    modules = {"modules": ["./remind.js"]} if remind else {}
    return {
        ANSWER: rendered(None, "plugin/answer.sh.j2", {"script_name": script_name, "mark": MARK}),
        **({MODULE: read_text(TEMPLATES / "plugin/remind.js")} if remind else {}),
        HOOKS: _json({"description": MARK, **modules, "hooks": hooks}),
        MANIFEST: _json({"name": NAME, "description": f"Names the host when it matters. {MARK}"}),
    }


def theme_file(color: Color, base: str) -> str:
    overrides = dict.fromkeys(("promptBorder", "permission"), _as_the_client_spells(color))
    return _json({"name": NAME, "description": MARK, "base": base, "overrides": overrides})


def _hooks_for(rule: str) -> Iterator[dict[str, object]]:
    """A hook's `if` names exactly one tool, where a permission rule may stand for several."""
    tool, parenthesis, pattern = rule.partition("(")
    if tool.startswith("mcp__"):
        is_server = tool.count("__") == 1 and not tool.endswith("*")
        yield _hook("PreToolUse", matcher=f"^{tool}{'__*' if is_server else ''}$".replace("*", ".*"))
    else:
        for each in _EDITING_TOOLS if tool == "Edit" else [tool]:
            yield _hook("PreToolUse", condition=each + parenthesis + pattern)


def _hook(event: str, matcher: str = "", condition: str = "") -> dict[str, object]:
    command = {"type": "command", "command": f'bash "$CLAUDE_PLUGIN_ROOT/hooks/answer.sh" {event}'}
    hooks = [command | ({"if": condition} if condition else {})]
    return {"matcher": matcher, "hooks": hooks} if matcher else {"hooks": hooks}


def _as_the_client_spells(color: Color) -> str:
    code, *rest = map(int, color.foreground.split(";"))
    if len(rest) == 4:
        return f"rgb({rest[1]},{rest[2]},{rest[3]})"
    return f"ansi256({rest[1] if rest else code - 30 if code < 90 else code - 82})"


def _json(value: object) -> str:
    return json.dumps(value, indent=2) + "\n"
