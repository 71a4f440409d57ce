"""What the variables and commands in a prompt stand for. They are recognised by name, and never run."""

import re
from dataclasses import dataclass, field

from fleet.importers.imported import MOST_SEGMENTS, Part
from fleet.importers.ps1.escapes import GAP, clock
from fleet.importers.ps1.shell import commands, expanded, unquoted
from fleet.importers.ps1.startup import LONGEST_VALUE, ZSH_NAMES, Startup
from fleet.inventory.wording import shown

_MOST_EXPANSIONS = 2000
_DEEPEST = 20

# The first pattern that matches the whole of what stands in `${...}` gives the segment.
_VARIABLES = (
    (r"(USER|LOGNAME|USERNAME)\b.*", "user"),
    (r"(HOSTNAME|HOST|SHORT_HOST)\b.*", "host"),
    (r"PWD(##\*/|:t)", "folder"),
    (r"PWD\b.*", "dir"),
    (r"(?i:\w*branch\w*)", "branch"),
)
_COMMANDS = (
    (r"(whoami|logname|id -[un]{2}|id -[un] -[un])", "user"),
    (r"(hostname(?! +-(-ip|-all|-domain|[iIAd]))|uname -n|box_name)\b.*", "host"),
    (r"basename .*(PWD|pwd).*", "folder"),
    (r"(pwd|dirs)\b.*|\w*(collapsed?_p?wd|shrink_path|short_?p?wd)\b.*", "dir"),
    (r"git rev-parse --short.*|git_prompt_(short|long)_sha", "commit"),
    (r"git status.*|\w*git_(dirty|prompt_status|status)\w*", "git_status"),
    (r".*\bgit (branch|symbolic-ref|rev-parse --abbrev-ref).*", "branch"),
    (r"(?i:\w*(git_?(\w*branch|prompt|ps1|info)|(prompt|ps1)_?git)\w*( .*)?)", "branch"),
    (r"\w*(current_branch|vcs_info|scm_prompt)\w*( .*)?", "branch"),
)
# The spellings that show just what their segment does. The others are recognised too, and get a note.
_EXACT = re.compile(
    r"(?!\w*(collapse|shrink|short_?p?wd))\w+|(HOST(NAME)?|SHORT_HOST|hostname|uname|id)\b.*|PWD(##\*/|:t)"
    r"|basename \S+|git (branch|symbolic-ref|rev-parse) (?!.*\| *(wc|sort|tail|xargs)\b).*",
    re.DOTALL,
)
_MARKS = (
    (r"(?i).*chroot.*", "the chroot mark"),
    (r"(?i).*(virtual_?env|venv|conda).*", "the virtualenv mark"),
    (r"(?i)(\?|.*(\$\?|(exit|return)_?(code|status)|retval)).*", "the exit status"),
)
_GIT_PS1_MARKS = [
    f"GIT_PS1_SHOW{what}"
    for what in ("DIRTYSTATE", "STASHSTATE", "UNTRACKEDFILES", "UPSTREAM", "CONFLICTSTATE")
]
_TPUT = {"sgr0": "0", "sgr": "0", "reset": "0", "op": "39;49", "bold": "1", "dim": "2", "sitm": "3"}
_TPUT |= {"smul": "4", "blink": "5", "rev": "7", "smso": "7", "ritm": "23", "rmul": "24", "rmso": "27"}
_ZSH_COLOR = re.compile(r"((?:fg|bg|FG|BG|FX|terminfo)\w*)\[(\$?[\w-]+)\]")


class TooLong(ValueError):
    pass


@dataclass
class Expander:
    """Expands a prompt. Each segment goes into `parts`, and leaves its index between two NULs in the text."""

    startup: Startup
    notes: list[str]
    parts: list[Part] = field(default_factory=list)
    unknown: list[str] = field(default_factory=list)  # the variables that have no value here
    passed_over: set[int] = field(default_factory=set)  # as in `Value`, of all the variables used
    _within: list[str] = field(default_factory=list)
    _expansions: int = 0

    def expand(self, prompt: str) -> str:
        text = expanded(_not_too_long(prompt), self._substitute)
        return _not_too_long(re.sub(rf"{GAP}(?=[\w;}}])", "", text))  # or it would break a colour code

    def value_of(self, name: str, default: str = "") -> str:
        if not (value := self.startup.variables.get(name)):
            return default
        self.passed_over |= value.passed_over
        return value.text

    def _substitute(self, form: str, inner: str) -> str:
        self._expansions += 1
        if self._expansions > _MOST_EXPANSIONS or len(self._within) > _DEEPEST:
            raise TooLong
        if inner in self._within:
            return ""
        self._within.append(inner)
        text = self._variable(inner) if form == "$" else self._command(inner.strip())
        self._within.pop()
        return text

    def _variable(self, inner: str) -> str:
        if found := _ZSH_COLOR.fullmatch(inner):
            return self._zsh_color(found[1].lower(), self.expand(found[2]))
        if inner == "reset_color":
            return "\x1b[0m"
        if inner == "vcs_info_msg_0_":
            return self._branch(re.sub("%[rRsSacumi]", "", self.startup.branch_format), "%b")
        name, operator, word = re.split(r"(:?[-+]|$)", inner, maxsplit=1)
        word = unquoted(word, self._substitute) if word.startswith(("'", '"')) else word
        if name in ("PS1", *ZSH_NAMES):
            return self._leave_out("the earlier prompt, which is set in another file")
        if mark := _first(_MARKS, name):
            return self._leave_out(mark)
        kind = None if "+" in operator else _first(_VARIABLES, inner)
        value = self.value_of(name)
        if name in self.startup.variables and not (kind == "branch" and "$" not in value):
            return self.expand(value and word if "+" in operator else value or word)
        if kind:
            self._note_unless_exact(inner, f"${{{inner}}}", kind)
            return self._place(Part(kind))
        self.unknown.append(f"${name[:40]}")
        return self.expand(word) if "-" in operator else GAP

    def _command(self, command: str) -> str:
        if command.startswith("(") and command.endswith(")"):
            return self._leave_out(f"the arithmetic {shown(f'$({command})')}")
        simple = [words for _, words, _ in commands(command) if words]
        program, *words = simple[0] if simple else [""]
        if program == "__git_ps1":
            if marks := list(filter(self.value_of, _GIT_PS1_MARKS)):
                self.notes.append(f"left out the marks of {', '.join(marks)}: see git_status")
            return self._branch((self._arguments(words) or [" (%s)"])[0], "%s")
        if program == "git_prompt_info":
            return self._oh_my_zsh_branch()
        if program in ("tput", "echotc", "echoti"):
            return _tput(self._arguments(words)) or self._leave_out(shown(command))
        if program == "date" and len(simple) == 1 and all(word.lstrip("\"'")[:1] == "+" for word in words):
            format = "".join(self._arguments(words[:1]))[1:] or "%a %b %e %H:%M:%S %Y"
            return self._place(clock(format, self.notes))
        if program in ("echo", "printf", "print") and len(simple) == 1:
            return _printed(program, self._arguments(words))
        if not (kind := _first(_COMMANDS, command)):
            return self._foreign(command, program)
        self._note_unless_exact(re.sub(r" *2> */dev/null", "", command), command, kind)
        return self._branch(self._sed_format(command), "%s") if kind == "branch" else self._place(Part(kind))

    def _note_unless_exact(self, spelling: str, written: str, kind: str) -> None:
        if not _EXACT.fullmatch(spelling):
            self.notes.append(f"{shown(written)} is shown as a plain {kind}, without what it adds or changes")

    def _foreign(self, command: str, program: str) -> str:
        if mark := _first(_MARKS, command):
            return self._leave_out(mark)
        if program in self.startup.functions or re.search(r"^[(\[]|^$|_", program) or "\0" in command:
            return self._leave_out(f"{shown(command)}, which only your shell can run")
        return self._place(Part("command", {"command": command}))

    def _arguments(self, words: list[str]) -> list[str]:
        return [self.expand(unquoted(word, self._substitute)) for word in words]

    def _branch(self, format: str, placeholder: str) -> str:
        before, _, after = self.expand(format).partition(placeholder)
        return before + self._place(Part("branch")) + after

    def _oh_my_zsh_branch(self) -> str:
        before, clean, after = (
            self.value_of(f"ZSH_THEME_GIT_PROMPT_{name}", default)
            for name, default in (("PREFIX", "git:("), ("CLEAN", ""), ("SUFFIX", ")"))
        )
        # Of the theme's mark for a clean tree keep only the brackets, or every tree would look clean.
        brackets = re.sub(r"%\{.*?%\}|[%$]\w*\{.*?\}|[^)\]\u203a>]", "", clean[:300])
        if self.value_of("ZSH_THEME_GIT_PROMPT_DIRTY"):
            self.notes.append("left out the theme's marks for a clean and a dirty tree: see git_status")
        return self._branch(f"{before}%s{brackets}{after}", "%s")

    def _sed_format(self, command: str) -> str:
        r"""The brackets in the usual `git branch | sed 's/* \(.*\)/ (\1)/'`, here or in its function."""
        found = re.search(r"/( ?[(\[{<]?)\\1([)\]}>]? ?)/", self.startup.functions.get(command, command))
        return f"{found[1]}%s{found[2]}" if found else "%s"

    def _zsh_color(self, array: str, key: str) -> str:
        """An entry of the arrays of zsh's `colors`, as the prompt escape that does the same."""
        if array[:2] in ("fg", "bg"):
            return "%B" * (array[2:] == "_bold") + f"%{'F' if array[0] == 'f' else 'K'}{{{key}}}"
        return _tput([key]) or self._leave_out(f"the effect {shown(key)}")

    def _place(self, part: Part) -> str:
        self.parts.append(part)
        if len(self.parts) > MOST_SEGMENTS:
            raise TooLong
        return f"\0{len(self.parts) - 1}\0"

    def _leave_out(self, what: str) -> str:
        self.notes.append(f"left out {what}")
        return GAP


def _not_too_long(text: str) -> str:
    if len(text) > LONGEST_VALUE:
        raise TooLong
    return text


def _first(table: tuple[tuple[str, str], ...], text: str) -> str | None:
    return next((kind for pattern, kind in table if re.fullmatch(pattern, text[:300], re.DOTALL)), None)


def _tput(arguments: list[str]) -> str:
    match arguments:
        case ["setaf" | "setab" | "AF" | "AB" as name, number, *_] if re.fullmatch("[0-9]{1,3}", number):
            ground = 3 if name[-1] in "fF" else 4
            return f"\x1b[{ground}{int(number)}m" if int(number) < 8 else f"\x1b[{ground}8;5;{number}m"
        case [name, *_] if name in _TPUT:
            return f"\x1b[{_TPUT[name]}m"
    return ""


def _printed(program: str, arguments: list[str]) -> str:
    format, *rest = [each for each in arguments if not re.fullmatch("-[enrP]+|--", each)] or [""]
    if program != "printf":
        return " ".join([format, *rest])
    values = iter(rest)
    return re.sub("%[sbd%]", lambda found: "%" if found[0] == "%%" else next(values, ""), format)
