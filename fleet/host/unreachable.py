"""Why a host was given up, in words."""

from fleet.host.outcome import Finding
from fleet.ssh.deadline import Deadline
from fleet.ssh.shell import Unreachable


def why_unreachable(error: Unreachable, deadline: Deadline, *, has_shell: bool) -> Finding:
    if deadline.passed:
        stage = "the host did not finish its work" if has_shell else "no shell on the host"
        hint = "see whether plain ssh gets through; for a slow host, raise --timeout"
        return Finding("ssh", "error", f"{stage} within {deadline.seconds:g} s", hint)
    if deadline.closed:
        return Finding("ssh", "error", "interrupted")
    return Finding("ssh", "error", error.message, error.hint)
