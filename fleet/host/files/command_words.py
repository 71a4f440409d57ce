"""What a statusLine command runs, as far as its words tell."""

import posixpath
import re
import shlex
from dataclasses import dataclass
from itertools import dropwhile

from fleet.host.files.seen import File

_LONGEST_PLAIN_COMMAND = 4096  # shlex is quadratic
_INTERPRETER = re.compile(r"(ba|da|z|k|fi)?sh|python[\d.]*|node|bun|ruby|perl|php|lua")


@dataclass(frozen=True)
class Invocation:
    program: str  # with `~/` for $HOME
    interpreter: str | None  # as in `bash ~/line.sh`, whose program is the script
    is_whole_command: bool  # no variables, arguments or further commands go with it

    @property
    def is_path(self) -> bool:
        return self.program.startswith(("/", "~/"))


def command_for(path: str) -> str:
    """The path as a word for `sh`, which expands `~` only outside quotes."""
    return f"~/{shlex.quote(path[2:])}" if path.startswith("~/") else shlex.quote(path)


def invocation_in(command: object) -> Invocation | None:
    """None where only a shell could tell."""
    if len(str(command)) > _LONGEST_PLAIN_COMMAND:
        return None
    try:
        every_word = [re.sub(r"^\$(HOME|\{HOME\})/", "~/", word) for word in shlex.split(str(command))]
    except ValueError:
        return None
    words = list(dropwhile(re.compile(r"\w+=").match, every_word))
    if re.search(r"\$\(|[`;|&]", " ".join(every_word[: len(every_word) - len(words)])):
        return None  # the assignments are commands of their own
    interpreter = None
    if len(words) > 1 and _INTERPRETER.fullmatch(posixpath.basename(words[0])) and words[1][:1] in ("/", "~"):
        interpreter = words.pop(0)
    if not words or re.search(r"[$`;|&(){}<>*]", words[0]):
        return None
    return Invocation(words[0], interpreter, len(every_word) == (2 if interpreter else 1))


def runs(command: object, script: File) -> bool:
    """Whether it is that script and nothing else, however it is spelled."""
    invocation = invocation_in(command)
    return bool(
        invocation and invocation.is_whole_command and invocation.program in (script.path, script.absolute)
    )
