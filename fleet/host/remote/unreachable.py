"""Why a host was given up, in words."""

from fleet.host.outcome import Finding
from fleet.ssh.deadline import Deadline
from fleet.ssh.shell import NoAnswer, Unreachable


class NoShellAfterLogin(Unreachable):
    """The host accepted the login, and `sh` never said its greeting."""


def nothing_answered(error: Unreachable, deadline: Deadline) -> bool:
    """Whether the host may be off, given an error before the shell. One that refuses a login is on."""
    return isinstance(error, NoAnswer) or (deadline.expired and not isinstance(error, NoShellAfterLogin))


def why_unreachable(error: Unreachable, deadline: Deadline, *, has_shell: bool) -> Finding:
    if deadline.expired and isinstance(error, NoShellAfterLogin):
        return Finding(
            "ssh",
            "error",
            f"no shell on the host within {deadline.seconds:g} s: "
            "logged in, but the account's start-up files did not let the command run",
            "look in ~/.bashrc or ~/.zshenv for a line that waits, or starts another shell as `exec fish` "
            "does, and keep it to terminals: `[ -t 0 ] && exec fish`",
        )
    if deadline.expired:
        stage = "the host did not finish its work" if has_shell else "no shell on the host"
        hint = "see whether plain ssh gets through; for a slow host, raise --timeout"
        return Finding("ssh", "error", f"{stage} within {deadline.seconds:g} s", hint)
    if deadline.closed:
        return Finding("ssh", "error", "interrupted")
    return Finding("ssh", "error", error.message, error.hint)


def path_without(programs: list[str], path: str) -> Finding:
    return Finding(
        "ssh",
        "error",
        f"the PATH of an SSH command has no {', '.join(programs)}: {path}",
        "install coreutils, or mend the start-up file that sets PATH so that it keeps /usr/bin and /bin",
    )
