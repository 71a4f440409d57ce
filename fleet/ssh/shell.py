"""The command that starts `sh` on a host, and the errors of every transport."""

# The login shell may be fish or csh, so the only command that ever passes through it is this constant.
# The greeting tells that the login scripts, which may read stdin, are done.
GREETING = "fleet-shell-ready"
NO_USABLE_SH = 86  # an exit status
# fleet's functions need `local`. Where sh lacks it, as ksh93 does, bash takes its place.
_BASH_IF_NEEDED = (
    "f() { local x; }; f 2>/dev/null || "
    f"{{ command -v bash >/dev/null && exec bash --posix -s; exit {NO_USABLE_SH}; }}"
)
REMOTE_COMMAND = f"sh -c 'echo {GREETING}; {_BASH_IF_NEEDED}; exec sh -s'"


class Unreachable(Exception):
    """No connection, a refused login or host key, a lost connection or a passed deadline."""

    def __init__(self, message: str, hint: str = "") -> None:
        super().__init__(message)
        self.message = message
        self.hint = hint


class NoAnswer(Unreachable):
    """Nothing is there, as when the host is switched off. A jump host's own silence is not this."""
