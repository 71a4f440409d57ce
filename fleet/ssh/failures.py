"""The wording of each way to fail, which is the same whichever transport met it."""

import re
import shlex
from collections.abc import Sequence

from fleet.ssh.shell import NO_USABLE_SH, NoAnswer, Unreachable

_COLOR_CODE = re.compile(r"\x1b\[[0-9;]*m")
# How PowerShell and cmd.exe say that there is no such program.
_WINDOWS_LACKS_PROGRAM = re.compile("cmdlet|internal or external command", re.IGNORECASE)


def printable(text: str) -> str:
    return "".join(character if character.isprintable() else " " for character in text)


def last_words(text: str) -> str:
    """The end of a program's complaint, as one harmless line."""
    lines = [printable(line).strip() for line in _COLOR_CODE.sub("", text).splitlines()]
    return "; ".join([line for line in lines if line][-3:])[-400:]


def unknown_name(name: str) -> Unreachable:
    return NoAnswer(
        f"the name {name} does not resolve",
        "run `fleet set HOST address=ADDRESS`, or give it a HostName in your SSH configuration",
    )


def no_answer(place: str, seconds: float) -> Unreachable:
    return NoAnswer(
        f"no answer from {place} in {seconds:g} s",
        "check that the host is up, and that no firewall or missing VPN is in the way",
    )


def no_connection(place: str, cause: str) -> Unreachable:
    return NoAnswer(
        f"cannot connect to {place}: {cause.lower()}",
        "check the address and the port, and that sshd runs there",
    )


def no_greeting(place: str) -> Unreachable:
    return Unreachable(
        f"{place} closed the connection without an SSH greeting",
        "after failed logins, sshd blocks an address for up to ten minutes (PerSourcePenalties), so wait; "
        "a busy sshd (MaxStartups) needs a lower --parallel; or this is not sshd's port",
    )


def no_tunnel(jump: str, place: str, cause: str) -> Unreachable:
    kind = Unreachable if re.search("prohibited|refused the tunnel", cause, re.IGNORECASE) else NoAnswer
    return kind(
        f"the jump host {jump} cannot connect to {place}: {last_words(cause).lower().rstrip('.')}",
        "check the address as the jump host sees it, and AllowTcpForwarding there",
    )


def no_session(place: str) -> Unreachable:
    return Unreachable(
        f"{place} took the login but refused to run a command", "check MaxSessions in its sshd_config"
    )


def lost_connection(place: str) -> Unreachable:
    return Unreachable(f"the connection to {place} was lost", "run the command again")


def shell_ended(status: int | None, said: str) -> Unreachable:
    if status == NO_USABLE_SH:
        return Unreachable(
            "the host's sh has no `local` (it may be ksh93), and bash is not installed to take its place",
            "install bash on the host; the status line needs it too",
        )
    if _WINDOWS_LACKS_PROGRAM.search(said):
        return Unreachable(
            "this looks like Windows: the login shell is PowerShell or cmd.exe, and finds no `sh`",
            "run the agent and sshd inside WSL, and deploy there; "
            "or copy the files of `fleet export` to the host, where they need Git Bash and jq",
        )
    how = f" with status {status}" if status is not None and status >= 0 else ""
    words = last_words(said)
    return Unreachable(
        f"the host's shell ended early{how}" + (f": {words}" if words else ""),
        "the account must be able to run `sh`: check its login shell, login scripts and any forced command",
    )


def login_refused(user: str, place: str, methods: Sequence[str], obstacle: str = "") -> Unreachable:
    hint = "check `user` and `identity_file`, and that the key is in the account's authorized_keys"
    if {"password", "keyboard-interactive"} & set(methods):
        hint += "; for a password, use --ask-pass"
    takes = f" (it takes {printable(', '.join(methods))})" if methods else ""
    return Unreachable(f"{place} refused the login as {user}{takes}" + (obstacle and f"; {obstacle}"), hint)


def password_refused(user: str, place: str) -> Unreachable:
    return Unreachable(f"{place} refused the password for {user}", "check the password and `user`")


def unknown_key(name: str, fingerprint: str) -> Unreachable:
    return Unreachable(
        f"the host key of {name} is not trusted yet: {fingerprint}",
        "if that is the host's fingerprint, run again with --accept-new",
    )


def changed_key(name: str, offered: str, known: str, file: str, line: int) -> Unreachable:
    mend = shlex.join(["ssh-keygen", "-f", file, "-R", name])
    return Unreachable(
        f"the host key of {name} has changed: it offers {offered}, but {file}:{line} has {known}",
        f"someone may be in between; only if you know why it changed, run: {mend}",
    )


def short_host_key(place: str, required_bits: int) -> Unreachable:
    return Unreachable(
        f"the RSA host key of {place} has fewer than the {required_bits} bits of RequiredRSASize",
        "give the host a new key, or lower RequiredRSASize for it in your SSH configuration",
    )


def revoked_key(name: str) -> Unreachable:
    return Unreachable(
        f"the host key of {name} is revoked",
        "the key may be stolen: the host needs a new one before any login",
    )
