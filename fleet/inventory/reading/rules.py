"""The rules of `confirm`. The client takes many a rule without a word, and then never asks for it."""

import re
from itertools import accumulate

from fleet.inventory.reading.values import filled_text
from fleet.inventory.wording import Refusal, Unknown, quoted, shown

_COMMAND_TOOLS = ("Bash", "Monitor")
_FILE_TOOLS = ("Read", "Edit", "Write", "NotebookEdit")
# What the pattern of each must start with.
_PARAMETERS = {"WebFetch": "domain", "Agent": "subagent_type", "Skill": "skill"}
TOOLS = (*_COMMAND_TOOLS, *_FILE_TOOLS, *_PARAMETERS, "WebSearch", "Workflow")

_RULE = re.compile(r"(?P<tool>[^()\s]+)(\((?P<pattern>.*)\))?")
_MCP_TOOLS = re.compile(r"mcp__[\w*-]+", re.ASCII)
_ANY_TOOL = rf"(?i:{'|'.join(TOOLS)}|{_MCP_TOOLS.pattern})"
_BETWEEN_RULES = re.compile(rf"(?<=\))(?:[\s,;|&+]|(?i:and|or))*(?={_ANY_TOOL}(?:[(,]|$))")
_LONGEST_RULE = 1000

# Each is what to look for in a pattern, what to write in its place, and why.
_Slip = tuple[str, str, str]
_NO_REGULAR_EXPRESSION = "it is no regular expression, and * stands for any text"
_SLIPS_IN_A_COMMAND: tuple[_Slip, ...] = (
    (r"^command:(?!\*$)", "", "the pattern is the command itself"),
    (r"""^(["'])([^"']*\*[^"']*)\1$""", r"\2", "quotes are a part of the command"),
    (r"\*?\$(?:HOME\b|\{HOME\})\*?", "*", "it sees the value of $HOME"),
    (r"^\^|(?<=[\w*+])\$$", "", _NO_REGULAR_EXPRESSION),
    (r"^\.\*(.*?)(?:\.\*|\*)?$", r"*\1*", _NO_REGULAR_EXPRESSION),
    (r"(\.\*.*\w)\.\*$", r"\1*", _NO_REGULAR_EXPRESSION),
    (r"(?<= )\.\*(?=.)|(?<=\w)\.\*(?=\w)", "*", _NO_REGULAR_EXPRESSION),
    (r"(?:\.\+|\\[dsw][+*]|\[[^][]+\]\+)\*?", "*", _NO_REGULAR_EXPRESSION),
    (r"^([\w./-]+):\*(?= )", r"\1*", '":*" has its meaning only at the end'),
    (r"(\*.*):\*$", r"\1*", 'an ending ":*" switches the other stars off'),
)
_SLIPS_IN_A_PATH: tuple[_Slip, ...] = (
    (r'"|^\'|\'$|(?<=/)\'|\'(?=/)', "", "a path takes no quotes, even with a space in it"),
    (r"^/?\$(?:HOME\b|\{HOME\})", "~", "a path takes no variables"),
    (r"^\$(?:PWD\b|CLAUDE_PROJECT_DIR\b|\{PWD\}|\{CLAUDE_PROJECT_DIR\})", ".", "a path takes no variables"),
    (r"^\$(?:[A-Z_]{2,}\w*|\{\w+\})", "//FULL/PATH", "a path takes no variables"),
    (r"\$(?:[A-Z_]{2,}\w*|\{\w+\})", "*", "a path takes no variables"),
    (r"^~([\w.-]+)/", r"//home/\1/", "only ~/ stands for a home"),
    (r"^(?:\./)?(?:\.\.(?:/|$))+", "//FULL/PATH/", 'a path cannot hold ".."'),
    (r"[^/]*/\.\.(?:/|$)", "", 'a path cannot hold ".."'),
    (r"/\.(?=/)", "", 'a path cannot hold "/./"'),
    (r"^(~|\.|/|)/?$", r"\1/**", "that is no file"),
    (r"^\^|(?<=[\w*+])\$$", "", _NO_REGULAR_EXPRESSION),
    (r"^\.\*(.*\w.*)\.\*$", r"*\1*", _NO_REGULAR_EXPRESSION),
    (r"\.[*+](?=\\\.)|\.\+|\[[^][]+\]\+", "*", _NO_REGULAR_EXPRESSION),
    (r"\\\.", ".", _NO_REGULAR_EXPRESSION),
    (r":\*", "*", 'only a command takes ":*"'),
)
_CHOICE = re.compile(r"\{([^{},\s\"']*(?:,[^{},\s\"']*)+)\}|\((\w+(?:\|\w+)+)\)")
# What other pattern languages use for a choice. fleet cannot tell if it is meant as text, so refuses it.
_NOT_PLAIN = r",|\[[^][]*\]|\{[^{}]+\}"
_QUOTED = re.compile(r""""[^"]*("|$)|'[^']*('|$)""")


def permission_rule(value: object) -> str:
    if len(rule := filled_text(value)) > _LONGEST_RULE:
        raise Refusal(f"has a rule of more than {_LONGEST_RULE:,} characters", "write * for a part of it")
    if len(several := _BETWEEN_RULES.split(rule)) > 1:
        several = [each if each.startswith("mcp__") else each[0].upper() + each[1:] for each in several]
        raise Refusal(f"{shown(rule)} is several rules in one string", f"write {_as_list(several)}")
    if not (parts := _RULE.fullmatch(rule)) or _closes_early(parts["pattern"] or ""):
        hint = 'write Tool or Tool(pattern), one in each string: ["Bash(*migrate*)", "Edit"]'
        raise Refusal(f"{shown(rule)} is not a permission rule", hint)
    tool, pattern = parts["tool"], parts["pattern"]
    if tool not in TOOLS and not _MCP_TOOLS.fullmatch(tool):
        hint = (
            f'start with one of {", ".join(TOOLS)} or mcp__SERVER; for a command, "Bash(*{tool.strip("*")}*)"'
        )
        raise Unknown("tool", tool, TOOLS, hint)
    if pattern is not None and (hint := _advice(tool, pattern.strip())):
        raise Refusal(f"the client would not ask as {shown(rule)} means it to", hint)
    return rule


def _closes_early(pattern: str) -> bool:
    """Whether a ) comes before its (, outside quotes and without a backslash."""
    marks = re.findall(r"(?<!\\)[()]", _QUOTED.sub("", pattern))
    return -1 in accumulate(1 if each == "(" else -1 for each in marks)


def _advice(tool: str, pattern: str) -> str:
    """Empty where the rule works as it is."""
    if pattern in ("", ":*"):
        return f'give it a pattern, or write "{tool}" for every call'
    if pattern.replace("\\\\", "").endswith("\\"):
        return "a backslash at the end hides the closing parenthesis: write * in its place"
    if pattern == "*" and tool in TOOLS:
        return ""
    if tool in _COMMAND_TOOLS:
        return (
            _respelled(tool, pattern, _SLIPS_IN_A_COMMAND, r"(?<=\*),\s*")
            or _compound(tool, pattern)
            or _not_plain(tool, pattern, _NOT_PLAIN)
        )
    if tool in _FILE_TOOLS:
        if pattern.startswith("!"):
            return "a rule cannot leave files out: name those that it should ask for"
        return _respelled(tool, pattern, _SLIPS_IN_A_PATH, r",\s+|,(?=[*.~/])|\s*\|\s*")
    if parameter := _PARAMETERS.get(tool):
        wanted = pattern.removeprefix(f"{parameter}:").strip()
        if tool == "WebFetch":
            wanted = re.sub(r"^\w+://|[:/].*", "", wanted)
        right = f"{parameter}:{wanted or 'NAME'}"
        if pattern != right:
            return f"write {quoted(f'{tool}({right})')}"
    if parameter or re.fullmatch(r"mcp__[\w-]+__[\w-]+\(\w+:.+\)", f"{tool}({pattern})"):
        return _not_plain(tool, pattern, rf"{_NOT_PLAIN}|\.[*+]|[|^]")
    for_one = ', or "mcp__SERVER__TOOL(ARGUMENT:VALUE)" for some' if tool not in TOOLS else ""
    return f'write "{tool}" for every call{for_one}'


def _respelled(tool: str, pattern: str, slips: tuple[_Slip, ...], between_choices: str) -> str:
    reasons = []
    for slip, replacement, reason in slips:
        pattern, count = re.subn(slip, replacement, pattern)
        reasons += [reason] * count
    if choice := _CHOICE.search(pattern):
        choices = re.split("[,|]", choice[1] or choice[2])
        patterns = [pattern[: choice.start()] + each + pattern[choice.end() :] for each in choices]
    else:
        patterns = re.split(between_choices, pattern)
    if len(patterns) > 1:
        reasons.append("a rule has one pattern")
    return f"{reasons[0]}: write {_as_list([f'{tool}({each})' for each in patterns])}" if reasons else ""


def _compound(tool: str, pattern: str) -> str:
    """Such a rule holds at best a line that has nothing else in it."""
    if not re.search(r"[|;&<>]", _QUOTED.sub("", pattern)):
        return ""
    commands = [each.strip() for each in re.split(r"[|;&]+", re.sub(r"[<>][^|;&]*", "", pattern))]
    example = next((each for each in reversed(commands) if each.strip("*")), "COMMAND *")
    return (
        "it sees each command of a line alone, without its redirections: name one command, as in "
        f"{quoted(f'{tool}({example})')}, and write * for a |, ;, &, < or > inside an argument"
    )


def _not_plain(tool: str, pattern: str, signs: str) -> str:
    """A star in the place of such a sign matches whatever was meant, unless that was a list."""
    if not re.search(signs, _QUOTED.sub("", pattern)):
        return ""
    starred = re.sub(rf"\*?(?:{signs})\*?", "*", pattern)
    as_one = quoted(f"{tool}({starred})")
    return f"a pattern is plain text and *: for a list, write a rule for each choice; otherwise {as_one}"


def _as_list(rules: list[str]) -> str:
    return quoted(rules[0]) if len(rules) == 1 else f"[{', '.join(map(quoted, rules))}]"
