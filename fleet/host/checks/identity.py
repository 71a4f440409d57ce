"""Whether this is the machine and the account that the state was written for."""

from collections.abc import Iterator

from fleet.host.facts.facts import Facts
from fleet.host.outcome import Finding
from fleet.host.state.state import State
from fleet.host.visit import Visit
from fleet.inventory.model import Host


def name_in_state(host: Host) -> str:
    """Without the account, whose own home holds the state: `run_as` can become a list and back."""
    return f"the shared home {host.shared_home.name}" if host.shared_home else host.listed_name


def identity_of(host: Host, facts: Facts) -> tuple[str, str]:
    """The name and the hostname for its state."""
    return name_in_state(host), "" if host.shared_home else facts.machine.hostname


def check_identity(visit: Visit, facts: Facts) -> Iterator[Finding]:
    # Without a state, only `hostname` can stop `remove` from calling the wrong machine clean.
    goes_by_hostname = visit.scope.goes_by_inventory or (visit.host.hostname and not facts.state)
    if goes_by_hostname and (wrong_machine := check_hostname(visit, facts.machine.hostname)):
        yield wrong_machine
    elif facts.state and not visit.job.adopt:
        yield from _check_state(visit, facts, facts.state)


def check_hostname(visit: Visit, hostname: str) -> Finding | None:
    """Whether the address has led to another machine than the inventory means."""
    host = visit.host
    if host.hostname or host.shared_home:
        is_wrong, cause = hostname != host.machine_name, f"not {host.machine_name}"
    else:
        named = host.origin.machines.get(hostname.lower(), {}) if host.origin else {}
        is_wrong = bool(named) and host.label not in (*named, hostname)
        cause = f"which is the hostname of another host in the inventory, {next(iter(named.values()), '')}"
    hint = f"check its address; if that is right, run {visit.suggest_set(f'hostname={hostname}')}"
    message = f"the machine that answered for {host.name} calls itself {hostname}, {cause}"
    return Finding("identity", "error", message, hint) if is_wrong else None


def note_hostname(host: Host, facts: Facts) -> Iterator[Finding]:
    """Before the first deploy, only the operator can tell whether it is the right machine."""
    if not (facts.state or host.hostname) and facts.machine.hostname != host.machine_name:
        yield Finding("identity", "note", f"{host.label} calls itself {facts.machine.hostname}")


def other_owner_in(state: State | None, host: Host) -> str | None:
    """The host of the same inventory, or the shared home, that has these files in place of this host."""
    if state is None or state.name in (name_in_state(host), *_names_of_home(host)):
        return None
    return (
        state.name
        if state.is_of_shared_home or (host.origin and state.name in host.origin.host_names)
        else None
    )


def taken_from(visit: Visit, other: str) -> Finding:
    message = f"these files were deployed for {other}; if that has this same home, its line is now wrong"
    return Finding("identity", "warning", message, _share_with(visit, other))


def _check_state(visit: Visit, facts: Facts, state: State) -> Iterator[Finding]:
    host, hostname, adopt = visit.host, facts.machine.hostname, visit.suggest("deploy", "--adopt")
    name = name_in_state(host)
    if state.name not in (name, *_names_of_home(host)):
        hint = f"check the address of {host.name}; if the host was renamed or cloned, run {adopt}"
        if other := other_owner_in(state, host):
            hint = f"{_share_with(visit, other)}; else {hint}"
        yield Finding("identity", "error", f"this account was deployed as {state.name}, not as {name}", hint)
    elif state.hostname != hostname and host.check_identity and not host.shared_home:
        message = f"the machine that answered is {hostname}, but its files were deployed on {state.hostname}"
        unchecked = visit.suggest_set("check_identity=false")
        hint = f"for a clone or a new hostname, run {adopt}; if its hostname keeps changing, run {unchecked}"
        yield Finding("identity", "error", message, hint)


def _names_of_home(host: Host) -> list[str]:
    return [each.listed_name for each in (host.shared_home.members if host.shared_home else [host])]


def _share_with(visit: Visit, other: str) -> str:
    command = visit.suggest_set("shared_home=NAME")
    return f"if it has one home with {other}, give both the same shared_home, as with {command}"
