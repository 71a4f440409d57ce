"""What a shell's startup file says of the prompt: its variables, read from top to bottom."""

import re
from dataclasses import dataclass, field
from functools import cached_property

from fleet.importers.ps1.shell import Unclosed, commands, unquoted

LONGEST_VALUE = 20_000

_ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)(\+?)=(.*)", re.DOTALL | re.ASCII)
_FUNCTION = re.compile(r"(?m)^[ \t]*+(?:function +(\w+)|(\w++) *+\(\))")
_ALIASES = {"PROMPT": "PS1", "RPS1": "RPROMPT"}
_OPENING_WORDS = ("if", "then", "elif", "else", "do", "{", "!", "builtin")
_DECLARATIONS = ("export", "local", "declare", "typeset", "readonly")
_COLOURED = re.compile(r"(\x1b|\\e|\\033)\[|tput|%[FK]|\$\{?(fg|FG)")
# A command that hands the prompt to another program: its name, and the preset nearest to its usual look.
_MAKERS = (
    (r"eval .*starship['\"]? init|(source|\.) .*starship", "starship", "standard"),
    (
        r"(source|\.|zinit|antigen|zplug) .*(powerlevel10k|p10k)|ZSH_THEME=.?powerlevel",
        "powerlevel10k",
        "dashboard",
    ),
    (r"eval .*oh-my-posh", "oh-my-posh", "dashboard"),
    (r"(source|\.) .*liquidprompt", "liquidprompt", "ops"),
    (r"(source|\.) .*powerline|PS1=.*powerline-(shell|go)", "powerline", "standard"),
    (r"(export )?(ZSH|OSH|BASH_IT)_THEME=[\"']?(?P<theme>[\w/.-]+)", "the theme ", "standard"),
    (r"prompt (?P<theme>(?!off)\w+)", "the theme ", "standard"),
)


@dataclass
class Startup:
    text: str
    variables: dict[str, str] = field(default_factory=dict)  # what cannot be known stays as `${x}` or `$(x)`
    is_zsh: bool = False
    prompt_starts: list[int] = field(default_factory=list)  # of each command that sets a whole new prompt
    chosen_start: int = 0
    maker: tuple[str, str] | None = None  # the program or theme that makes the prompt, and the nearest preset
    branch_format: str = " (%b)"  # of zsh's vcs_info
    unclosed: int | None = None  # where a quote that never ends stopped the reading

    @cached_property
    def functions(self) -> dict[str, str]:
        """The first lines of each function that the file defines."""
        return {
            found[1] or found[2]: self.text[found.end() : found.end() + 1000].partition("\n}")[0]
            for found in _FUNCTION.finditer(self.text)
        }

    def line_of(self, position: int) -> int:
        return self.text.count("\n", 0, position) + 1


def read_startup(text: str) -> Startup:
    startup = Startup(re.sub("\r\n?", "\n", text).replace("\0", ""))
    try:
        _Reading(startup).read(startup.text)
    except Unclosed as unclosed:
        startup.unclosed = unclosed.position
    return startup


class _Reading:
    """No condition is tested. A variable's last value wins, except where `_keeps` prefers the old one."""

    def __init__(self, startup: Startup) -> None:
        self.startup = startup
        self.variables = startup.variables
        self.start = 0
        self.conditions = 0  # how many `if` and `case` are open
        self.in_this_arm: set[str] = set()  # the variables that the current arm of a `case` sets
        self.in_earlier_arms: set[str] = set()

    def read(self, text: str) -> None:
        after = ""
        for self.start, words, mark in commands(text):
            first = next((at for at, word in enumerate(words) if word not in _OPENING_WORDS), len(words))
            self.conditions += words[:first].count("if")
            if words := words[first:]:
                self._command(words, conditional=self.conditions > 0 or after in ("&&", "||"))
            if mark == ";;":
                self.in_earlier_arms |= self.in_this_arm
                self.in_this_arm = set()
            after = mark

    def _command(self, words: list[str], *, conditional: bool) -> None:
        if words[0] in ("case", "esac", "fi"):
            self.conditions = max(0, self.conditions + (1 if words[0] == "case" else -1))
        if words[0] in ("case", "esac"):
            self.in_this_arm, self.in_earlier_arms = set(), set()
        if words[0] == "function" and "{" in words[:3]:
            words = words[words.index("{") + 1 :] or words
        self._note_maker(" ".join(words[:9])[:300])
        if words[0] == "zstyle" and words[2:3] == ["formats"] and words[3:]:
            self.startup.branch_format = self._value(words[3])
        if words[0] == "__git_ps1" and len(words) > 2:  # given the prompt's two halves, it sets PS1 itself
            before, after = map(self._value, words[1:3])
            self._assign(
                "PS1", f"{before}$(__git_ps1 {' '.join(words[3:4])}){after}", conditional, whole=True
            )
        for word in words:
            if parts := _ASSIGNMENT.fullmatch(word):
                name = _ALIASES.get(parts[1], parts[1])
                self.startup.is_zsh |= parts[1] in ("PROMPT", "RPROMPT")
                value = (self.variables.get(name, "") if parts[2] else "") + self._value(parts[3])
                whole = not parts[2] and not re.search(rf"\$\{{?{parts[1]}\b", parts[3])
                self._assign(name, value, conditional, whole=whole)
            elif words[0] not in _DECLARATIONS:
                break

    def _assign(self, name: str, value: str, conditional: bool, *, whole: bool) -> None:
        if name == "PS1" and whole and value:
            self.startup.prompt_starts.append(self.start)
        if conditional and self._keeps(name, value):
            return
        self.variables[name] = value[: LONGEST_VALUE + 1]
        self.in_this_arm.add(name)
        if name == "PS1" and whole:
            self.startup.chosen_start = self.start
        if name == "PROMPT_COMMAND" and re.match(r"\s*(PS1=|__git_ps1 )", value):
            start, self.variables[name] = self.start, ""
            for _, words, _ in commands(value[:LONGEST_VALUE].replace("PROMPT_COMMAND", "")):
                self.start = start
                if words:
                    self._command(words, conditional=conditional)

    def _keeps(self, name: str, value: str) -> bool:
        """A colour or a command beats its plain fallback, and the first arm of a `case` beats the others."""
        old = self.variables.get(name, "")
        if (was_coloured := bool(_COLOURED.search(old))) != bool(_COLOURED.search(value)):
            return was_coloured
        return name in self.in_earlier_arms or (not value and "$(" in old)

    def _value(self, word: str) -> str:
        length = 0

        def substitute(form: str, inner: str) -> str:
            nonlocal length
            kept = f"$({inner})" if form == "(" else f"${{{inner}}}"
            value = self.variables.get(_ALIASES.get(inner, inner), kept) if form == "$" else kept
            length += len(value)
            # Stop at the limit: `a=$a$a`, repeated, would fill any memory.
            return value if length - len(value) <= LONGEST_VALUE else ""

        return unquoted(word, substitute)

    def _note_maker(self, command: str) -> None:
        for pattern, name, preset in _MAKERS:
            if found := re.match(pattern, command):
                self.startup.maker = (name + found.groupdict().get("theme", ""), preset)
                return
