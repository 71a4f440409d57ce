"""The rules of `confirm`. Hooks take only a part of the permission syntax, and ignore the rest."""

import re

from fleet.inventory.reading.values import filled_text
from fleet.inventory.wording import Refusal, Unknown, shown

_COMMAND_TOOLS = ("Bash", "Monitor")
_FILE_TOOLS = ("Read", "Edit", "Write", "NotebookEdit")
_TOOLS_WITHOUT_PATTERNS = ("WebFetch", "WebSearch", "Agent", "Skill", "Workflow")
TOOLS = (*_COMMAND_TOOLS, *_FILE_TOOLS, *_TOOLS_WITHOUT_PATTERNS)

_RULE = re.compile(r"(?P<tool>[^()\s]+)(\((?P<pattern>.*)\))?")
_MCP_TOOLS = re.compile(r"mcp__(\*|[\w-]+\*?)", re.ASCII)
# What a hook does not see of a command, and what to write instead.
_NOT_IN_A_COMMAND = {
    # `timeout:*` is not one of these: it stands for the commands that start with that word.
    r"^(command|description|timeout|run_in_background|dangerouslyDisableSandbox):(?!\*$)": (
        'its hooks match only the command itself, as in "Bash(rm *)"'
    ),
    r"[|;&<>]": (
        "its hooks see each command of a line alone, without its redirections: name one command, "
        "and write * for a |, ;, &, < or > inside an argument"
    ),
    r"[\"']": "its hooks see a command without its quotes: write * in their place",
    r"\$HOME\b": "its hooks see the value of $HOME: write * in its place",
    r"^\w+=": "its hooks do not see a variable in front of a command: name the command",
    r"\*.*:\*$": 'an ending ":*" switches the other stars off: end in " *", or for a real colon in ":**"',
}


def permission_rule(value: object) -> str:
    rule = filled_text(value)
    if not (parts := _RULE.fullmatch(rule)):
        hint = 'write Tool or Tool(pattern), such as "Bash(*migrate*)"'
        raise Refusal(f"{shown(rule)} is not a permission rule", hint)
    tool, pattern = parts["tool"], parts["pattern"]
    if tool not in TOOLS and not _MCP_TOOLS.fullmatch(tool):
        hint = (
            f'start with one of {", ".join(TOOLS)} or mcp__SERVER; for a command, "Bash(*{tool.strip("*")}*)"'
        )
        raise Unknown("tool", tool, TOOLS, hint)
    if pattern not in (None, "*") and (hint := _why_ignored(tool, pattern.strip())):
        raise Refusal(f"the client would ignore {shown(rule)}", hint)
    return rule


def _why_ignored(tool: str, pattern: str) -> str:
    if pattern in ("", ":*"):
        return f'give it a pattern, or write "{tool}" for every call'
    if tool not in (*_COMMAND_TOOLS, *_FILE_TOOLS):
        return f'its hooks match no pattern for this tool: write "{tool}" for every call'
    if tool in _FILE_TOOLS:
        return 'only a command ends in ":*": for files, write * or **' if ":*" in pattern else ""
    return next((hint for unseen, hint in _NOT_IN_A_COMMAND.items() if re.search(unseen, pattern)), "")
