"""Whether this is the machine and the account that the state was written for."""

from collections.abc import Iterator

from fleet.host.files.facts import Facts
from fleet.host.outcome import Finding
from fleet.host.visit import Visit


def check_identity(visit: Visit, facts: Facts) -> Iterator[Finding]:
    state, name, hostname = facts.state, visit.host.name, facts.machine.hostname
    if state is None:
        return
    adopt = visit.suggest("deploy", "--adopt")
    if state.name != name:
        message = f"this account was deployed as {state.name}, not as {name}"
        hint = f"check the address of {name}; if the host was renamed or cloned, run {adopt}"
        yield Finding("identity", "error", message, hint)
    elif state.hostname != hostname and visit.host.check_identity:
        message = f"this machine is {hostname}, but its files were deployed on {state.hostname}"
        hint = (
            f"for a clone or a new hostname, run {adopt}; if its hostname wanders, set check_identity = false"
        )
        yield Finding("identity", "error", message, hint)
