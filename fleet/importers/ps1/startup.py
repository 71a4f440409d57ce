"""What a shell's startup file says of the prompt: its variables, read from top to bottom."""

import re
from dataclasses import dataclass, field, replace
from functools import cached_property

from fleet.importers.ps1.conditions import Value, Variables
from fleet.importers.ps1.escapes import looks_like_zsh
from fleet.importers.ps1.shell import Unclosed, commands, unquoted

LONGEST_VALUE = 20_000

_ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)(\+?)=(.*)", re.DOTALL | re.ASCII)
_FUNCTION = re.compile(r"(?m)^[ \t]*+(?:function +(\w+)|(\w++) *+\(\))")
ZSH_NAMES = {"PROMPT": "PS1", "RPROMPT": "RPROMPT", "RPS1": "RPROMPT"}
_OPENING_WORDS = ("if", "then", "elif", "else", "do", "{", "!", "builtin")
_DECLARATIONS = ("export", "local", "declare", "typeset", "readonly")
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
    variables: dict[str, Value] = field(default_factory=dict)
    is_zsh: bool = False
    prompt_starts: list[int] = field(default_factory=list)  # of each command that sets a whole new prompt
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
    reading = _Reading(startup)
    try:
        reading.read(startup.text)
    except Unclosed as unclosed:
        [startup.unclosed] = unclosed.args
    reading.variables.finish()
    return startup


class _Reading:
    def __init__(self, startup: Startup) -> None:
        self.startup = startup
        self.variables = Variables(startup.variables)
        self.start = 0

    def read(self, text: str) -> None:
        last_mark = ""
        for self.start, words, mark in commands(text):
            rest = words[words.index("{") :] if words[:1] == ["function"] and "{" in words[:3] else words
            first = next((at for at, word in enumerate(rest) if word not in _OPENING_WORDS), len(rest))
            for word in rest[: first + 1]:
                self.variables.follow_word(word)
            if rest[first:]:
                self._command(rest[first:])
            if words or mark != "\n" or last_mark not in ("&&", "||"):  # a list goes on in the next line
                self.variables.follow_mark(mark)
                last_mark = mark

    def _command(self, words: list[str]) -> None:
        self._note_maker(" ".join(words[:9])[:300])
        if words[0] == "zstyle" and words[2:3] == ["formats"] and words[3:]:
            self.startup.branch_format = self._value(words[3]).text
        if words[0] == "__git_ps1" and len(words) > 2:  # given the prompt's two halves, it sets PS1 itself
            self._assign("PS1", f"{words[1]}$(__git_ps1 {' '.join(words[3:4])}){words[2]}", adds=False)
        for word in words:
            if parts := _ASSIGNMENT.fullmatch(word):
                name, plus, written = parts.groups()
                self.startup.is_zsh |= name in ZSH_NAMES or (name == "prompt" and looks_like_zsh(written))
                adds = bool(plus or re.search(rf"\$\{{?{name}\b", written))
                self._assign(self._known_as(name), f"${{{name}}}" * bool(plus) + written, adds=adds)
            elif words[0] not in _DECLARATIONS:
                break

    def _known_as(self, name: str) -> str:
        """To zsh `prompt` is the prompt; to bash it is a variable like any other."""
        return "PS1" if name == "prompt" and self.startup.is_zsh else ZSH_NAMES.get(name, name)

    def _assign(self, name: str, written: str, *, adds: bool) -> None:
        value, old = self._value(written), self.startup.variables.get(name)
        if name == "PROMPT_COMMAND" and re.match(r"\s*(PS1=|__git_ps1 )", value.text):
            for _, words, _ in commands(value.text.replace("PROMPT_COMMAND", "")):
                if words:
                    self._command(words)
            return
        if name == "PS1" and not adds and value.text:
            self.startup.prompt_starts.append(self.start)
        self.variables.set(
            name, replace(value, begun_at=old.begun_at) if adds and old and old.text else value
        )

    def _value(self, word: str) -> Value:
        length = 0
        passed_over: set[int] = set()

        def substitute(form: str, inner: str) -> str:
            nonlocal length
            text = f"$({inner})" if form == "(" else f"${{{inner}}}"
            if form == "$" and (known := self.startup.variables.get(self._known_as(inner))):
                text = known.text
                passed_over.update(known.passed_over)
            length += len(text)
            # Stop at the limit: `a=$a$a`, repeated, would fill any memory.
            return text if length - len(text) <= LONGEST_VALUE else ""

        text = unquoted(word, substitute)[: LONGEST_VALUE + 1]
        return Value(text, self.start, self.start, frozenset(passed_over))

    def _note_maker(self, command: str) -> None:
        for pattern, name, preset in _MAKERS:
            if found := re.match(pattern, command):
                self.startup.maker = (name + found.groupdict().get("theme", ""), preset)
                return
