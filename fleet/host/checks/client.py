"""The agent's own program: whether it is there, new enough, and allowed to run the line in a project."""

from collections.abc import Iterator

from fleet.agents import Agent
from fleet.host.dialogue import Answer
from fleet.host.files.facts import Client, Facts, Installation, Machine
from fleet.host.outcome import Finding
from fleet.host.visit import Visit
from fleet.inventory.model import Segment


def is_older(version: str, than: str) -> bool:
    return [int(part) for part in version.split(".")] < [int(part) for part in than.split(".")]


def is_too_old_for(segment: Segment, agent: Agent, version: str | None) -> bool:
    since = segment.kind.since
    return bool(since and version and agent.shares_release_numbers and is_older(version, since))


def never_sends(agent: Agent, path: str) -> bool:
    return any(f"{path}.".startswith(f"{missing}.") for missing in agent.missing_fields)


def check_client(visit: Visit, agent: Agent, facts: Facts) -> Iterator[Finding]:
    client = facts.clients.get(agent.name)
    if client is None:
        message = f"{agent.title} is not on the PATH, nor in any of its usual places"
        hint = f"install it for this account, or take {agent.name} out of agents"
        yield Finding("client", "warning", message, hint, agent.name)
    elif client.version is None:
        message = f"{facts.machine.shorten(client.program)} does not tell its version"
        yield Finding("client", "warning", message, f"run {agent.name} --version on the host", agent.name)
    else:
        yield from _check_version(visit, agent, client.version, facts)
    blind = [
        each.name
        for each in visit.host.segments
        if each.kind.fields and all(never_sends(agent, field.path) for field in each.kind.fields)
    ]
    if blind:
        message = f"{agent.title} sends nothing for these segments, so they stay hidden: {', '.join(blind)}"
        yield Finding("client", "note", message, agent=agent.name)


def _check_version(visit: Visit, agent: Agent, version: str, facts: Facts) -> Iterator[Finding]:
    needs = [
        f"{each.name} needs {each.kind.since}"
        for each in visit.host.segments
        if is_too_old_for(each, agent, version)
    ]
    if agent.columns_since and is_older(version, agent.columns_since):
        needs.append(f"fitting to the width needs {agent.columns_since}")
    if needs:
        message = f"{agent.title} {version} is too old for part of the line: {', '.join(needs)}"
        yield Finding("client", "warning", message, f"upgrade {agent.title} on the host", agent.name)
    deployed_with = facts.state.clients.get(agent.name) if facts.state else None
    if deployed_with and deployed_with != version:
        message = f"{agent.title} went from {deployed_with} to {version} since the deploy"
        hint = f"{visit.suggest('verify', '--live')} checks that it still sends what the layout reads"
        worth_booting = agent.boots_offline and not visit.job.live
        yield Finding("client", "note", message, hint if worth_booting else "", agent.name)


def check_trust(
    installation: Installation, seen: Answer, client: Client | None, machine: Machine
) -> Iterator[Finding]:
    """`seen` is from observe_trust."""
    agent = installation.agent
    if "absent" in seen:
        message = f"the project {machine.shorten(seen['absent'])} is not a directory on this host"
        yield Finding("trust", "note", message, "if it should be, check its path in the inventory")
    # Trust in the home directory is never saved: the client asks each time.
    if "directory" not in seen or machine.shorten(seen["directory"]) == "~":
        return
    directory = machine.shorten(seen["directory"])
    if "unreadable" in seen:
        message = f"{installation.trust_file} cannot be read as JSON, so trust in {directory} was not checked"
        yield Finding(
            "trust", "warning", message, f"start {agent.name} there and see what it says", agent.name
        )
        return
    trusted = [path.rstrip("/") for path in seen["trusted"].splitlines()]
    until = agent.repositories_inherit_trust_until
    inherits = until is None or (client and client.version and is_older(client.version, until))
    if "repository" in seen and not inherits:
        trusted = [
            path
            for path in trusted
            if f"{path}/".startswith(f"{seen['repository']}/") or path == seen.get("main_worktree")
        ]
    if not trusted:
        message = (
            f"{directory} is not trusted in {installation.trust_file}, so the line does not run there yet"
        )
        hint = f"start {agent.name} in that directory and accept its trust dialog"
        yield Finding("trust", "warning", message, hint, agent.name)
