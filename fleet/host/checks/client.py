"""The agent's own program: whether it is there, new enough, and the one that was last seen to work."""

from collections.abc import Iterator

from fleet.catalogue.agents import Agent
from fleet.host.checks.live_passes import has_passed
from fleet.host.facts.facts import Facts, is_older
from fleet.host.outcome import Finding
from fleet.host.visit import Visit
from fleet.inventory.model import Segment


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
    known = facts.state.clients.get(agent.name) if facts.state else None
    if has_passed(visit.host.name, facts.machine.hostname, agent.name, version):
        return
    if known != version and facts.is_deployed(agent.name) and (known or not visit.job.live):
        message = f"{agent.title} {version} was installed after the deploy"
        if known:
            message = f"{agent.title} went from {known} to {version} since the deploy"
        hint = f"{visit.suggest('verify', '--live')} checks that it sends what the layout reads"
        worth_booting = agent.boots_offline and not visit.job.live
        yield Finding("client", "note", message, hint if worth_booting else "", agent.name)
