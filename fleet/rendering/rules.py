"""The rules of `confirm`, as `permissions.ask` in the user's settings must spell them."""

import re
from collections.abc import Iterator

from fleet.catalogue.agents import Agent
from fleet.inventory.model import Host

_EDITING_TOOLS = ("Edit", "Write", "NotebookEdit")
_FROM_A_PLUGIN = "mcp__plugin_"


def ask_rules(host: Host, agent: Agent) -> list[str]:
    rules = host.confirm if agent.asks_by_rule else ()
    return list(dict.fromkeys(entry for rule in rules for entry in entries_for(rule)))


def entries_for(rule: str) -> Iterator[str]:
    """Where the settings would read a rule more narrowly than people mean it, it becomes several."""
    tool, _, pattern = rule.removesuffix(")").partition("(")
    pattern = pattern.strip()
    if tool.startswith("mcp__"):
        yield rule
        server, _, its_tool = tool.removeprefix("mcp__").partition("__")
        # A server that a plugin brings has the plugin's name in front of its own.
        # The client takes no argument after a name with a star, so this one asks for any.
        if server != "*" and not tool.startswith(_FROM_A_PLUGIN):
            yield f"{_FROM_A_PLUGIN}*_{server}__{its_tool or '*'}"
    elif tool == "Monitor" and pattern not in ("", "*"):
        yield f"Bash({pattern})"  # only these match a command, also that of a monitor
    elif tool not in (*_EDITING_TOOLS, "Read"):
        yield rule
    elif pattern in ("", "*"):
        yield from _EDITING_TOOLS if tool == "Edit" else [tool]
    else:
        # In `app/[id]`, the brackets are as often a folder's name as a choice of letters.
        literal = re.sub(r"(?<!\\)[][]", r"\\\g<0>", pattern)
        for path in dict.fromkeys((*_paths_for(pattern), *_paths_for(literal))):
            yield f"{'Read' if tool == 'Read' else 'Edit'}({path})"  # only these two match a path


def _paths_for(pattern: str) -> list[str]:
    if pattern.startswith("*"):  # alone, it would hold only below the session's directory
        return [pattern, f"//**/{pattern.removeprefix('**/')}"]
    if pattern.startswith("/") and not pattern.startswith("//"):
        # The client takes one slash for the config directory; people mean the project, or the root.
        return [f".{pattern}", f"/{pattern}"]
    return [pattern]
