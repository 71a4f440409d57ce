"""Talk to the `sh` on a host: calls of the functions in templates/remote go in, framed records come back."""

import io
import re
import secrets
import shlex
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from fleet.host.outcome import Failed
from fleet.host.remote.library import definitions_for
from fleet.host.remote.unreachable import NoShellAfterLogin, path_without
from fleet.ssh.shell import GREETING, REMOTE_COMMAND, Unreachable
from fleet.ssh.streams import Shell

REPLY_LIMIT = 32 * 2**20
NOISE_LIMIT = 2**20
LARGE_REPLY = 2**20

_GREETING = f"{GREETING}\n".encode()
# JSON can spell these, and the client passes each on as U+FFFD.
_HALF_A_PAIR = re.compile(r"[\ud800-\udc7f\udd00-\udfff]")


class Call:
    """One call of a remote function. Its arguments arrive as they are, but for NUL, which sh cannot hold."""

    def __init__(self, function: str, *arguments: str | int) -> None:
        # As in `in_bash NAME`, the first argument may name a function too.
        self.names = (function, *(each for each in map(str, arguments[:1]) if each.isidentifier()))
        self.text = shlex.join([function, *(str(argument).replace("\0", "") for argument in arguments)])


@dataclass
class Answer:
    """The records that one call said, in order."""

    records: list[tuple[str, str]] = field(default_factory=list)

    @property
    def succeeded(self) -> bool:
        return "succeeded" in self

    def __contains__(self, name: str) -> bool:
        return self.get(name) is not None

    def __getitem__(self, name: str) -> str:
        return self.get(name) or ""

    def get(self, name: str) -> str | None:
        return next((value for key, value in self.records if key == name), None)

    def all(self, name: str) -> list[str]:
        return [value for key, value in self.records if key == name]

    def split(self, name: str) -> list["Answer"]:
        """One answer for each record of that name, with those that follow it."""
        parts: list[Answer] = []
        for record in self.records:
            if record[0] == name:
                parts.append(Answer())
            if parts:
                parts[-1].records.append(record)
        return parts


Reply = dict[Call, Answer]


class Dialogue:
    def __init__(self, shell: Shell, before_large_reply: Callable[[], object] = lambda: None) -> None:
        """`before_large_reply` is called once at most, and may wait until there is memory to spare."""
        self._shell = shell
        self._before_large_reply: Callable[[], object] | None = before_large_reply
        self._defined: set[str] = set()  # the functions that the current shell has
        self._markers: list[str] = []  # one for the login's shell, and one for a shell of another account
        self._preamble = ""
        self._unread = bytearray()
        # A login script that reads a line gets one of these, and never a part of a request.
        shell.send(b"\n" * 16)
        try:
            self._read_until([_GREETING], NOISE_LIMIT)
        except Unreachable as error:
            if shell.logged_in:
                raise NoShellAfterLogin(error.message, error.hint) from error
            raise
        self._meet_shell()

    def ask(
        self, calls: Sequence[Call], *, stop_at_failure: bool = False, meanwhile: Sequence[Call] = ()
    ) -> Reply:
        """One exchange. A call that did not run has an empty answer.

        The calls in `meanwhile` run in a subshell beside the others, whatever becomes of those.
        """
        if not (calls or meanwhile):
            return {}
        every_call = [*calls, *meanwhile]
        functions = [
            *_function("request", calls, 0, " || return" if stop_at_failure else ""),
            *_function("meanwhile", meanwhile, len(calls), ""),
        ]
        start = Call("run_side_by_side" if meanwhile else "request")
        # Nothing runs until all has arrived, nothing can read what follows, and only the right shell acts.
        run = f'[ "$marker" = {self._markers[-1]} ] && {start.text} </dev/null; end_request\n'
        self._send([*functions, run], [start, *every_call])
        reply = self._read_reply()
        if "lacks_program" in reply:
            raise Failed(path_without(reply.all("lacks_program"), reply["ssh_path"]))
        # Whatever a call prints by itself comes after the colon.
        answers = {answer["call"].partition(":")[0]: answer for answer in reply.split("call")}
        return {call: answers.get(str(number), Answer()) for number, call in enumerate(every_call)}

    def ask_one(self, call: Call) -> Answer:
        return self.ask([call])[call]

    def enter(self, account: str, password: str | None = None) -> Answer:
        """Go on in a shell of that account. If there is no way to it, the answer is what the host said."""
        prompt = secrets.token_hex(16)
        call = Call("become", account, REMOTE_COMMAND, "" if password is None else prompt)
        self._send([f"{call.text}; end_request\n"], [call])
        awaited = [_GREETING, prompt.encode(), _end(self._markers[-1])]
        said, ending = self._read_until(awaited, NOISE_LIMIT)
        if ending == prompt.encode():
            self._send([f"{password}\n"])
            more, ending = self._read_until(awaited, NOISE_LIMIT)
            said += more
        if ending == prompt.encode():
            self._shell.close()  # so that a wrong password costs one attempt
            return Answer([("wrong_password", "")])
        if ending != _GREETING:
            return parse_records(said, self._markers[-1])
        self._meet_shell()
        return Answer([("succeeded", "")])

    def leave(self) -> None:
        """Go back to the login's shell."""
        self._markers.pop()
        self._preamble, self._defined = "", set()
        self._send(["exit\n"])
        self._read_reply()

    def _meet_shell(self) -> None:
        self._markers.append(f"fleet{secrets.token_hex(16)}")
        self._preamble, self._defined = f"marker={self._markers[-1]}\nstart_session\n", set()

    def _send(self, parts: Sequence[str], calls: Sequence[Call] = ()) -> None:
        """With the functions that the calls need and this shell lacks."""
        names = [name for call in calls for name in call.names]
        needed = definitions_for(["start_session", "end_request", *names] if names else [])
        new = "".join(f"{code}\n" for name, code in needed.items() if name not in self._defined)
        self._defined |= needed.keys()
        data = io.BytesIO()  # a part may be a whole settings file, so it is copied only once
        data.writelines(map(to_bytes, [new, self._preamble, *parts]))
        self._preamble = ""
        self._shell.send(data.getvalue())

    def _read_reply(self) -> Answer:
        said, ending = self._read_until([_end(marker) for marker in self._markers], REPLY_LIMIT)
        if ending != _end(self._markers[-1]):
            raise Unreachable("the shell of the run_as account ended early", "see the host's sudo log")
        return parse_records(said, self._markers[-1])

    def _read_until(self, endings: Sequence[bytes], limit: int) -> tuple[bytes, bytes]:
        """What came before the first of these endings, and which one it was."""
        pattern = re.compile(b"|".join(map(re.escape, endings)))
        searched = 0
        while not (found := pattern.search(self._unread, searched)):
            if len(self._unread) > limit:
                raise Unreachable(
                    f"the host sent more than {limit // 2**20} MB without finishing its reply",
                    "look for a login script that keeps printing",
                )
            if len(self._unread) > LARGE_REPLY and self._before_large_reply:
                self._before_large_reply()
                self._before_large_reply = None
            searched = max(0, len(self._unread) - max(map(len, endings)))
            self._unread += self._shell.receive()
        said, ending = bytes(self._unread[: found.start()]), bytes(found[0])
        self._unread = self._unread[found.end() :]
        return said, ending


def _function(name: str, calls: Sequence[Call], first_number: int, otherwise: str) -> Iterator[str]:
    yield f"{name}() {{\n:\n"
    for number, call in enumerate(calls, first_number):
        yield from (f"say call {number}:; ", call.text, f" && say succeeded{otherwise}\n")
    yield "}\n"


def parse_records(said: bytes, marker: str) -> Answer:
    """Whatever precedes the first record is a login script's noise."""
    records = said.decode(errors="surrogateescape").split(f"\n{marker} ")[1:]
    return Answer([(name, value) for name, _, value in (record.partition("\n") for record in records)])


def to_bytes(text: str) -> bytes:
    """The bytes that a host's text came from, also where they were not UTF-8."""
    return (text if text.isascii() else _HALF_A_PAIR.sub("\ufffd", text)).encode(errors="surrogateescape")


def _end(marker: str) -> bytes:
    return f"\n{marker} end\n".encode()
