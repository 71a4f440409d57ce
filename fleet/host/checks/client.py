"""The agent's own program: whether it is there, new enough, and the one that was last seen to work."""

from collections.abc import Iterator

from fleet.host.checks.check import Subject
from fleet.host.checks.live_passes import has_passed
from fleet.host.outcome import Finding
from fleet.inventory.model import Segment


def is_too_old_for(segment: Segment, subject: Subject) -> bool:
    return subject.agent.shares_release_numbers and subject.is_before(segment.kind.since)


def check_client(subject: Subject) -> Iterator[Finding]:
    visit, agent, client, facts = subject.visit, subject.agent, subject.client, subject.facts
    if client is None:
        message = f"{agent.title} is not on the PATH, nor in any of its usual places"
        instead = f"agents-={agent.name}" if len(visit.host.agents) > 1 else "accept+=client"
        hint = f"install it for this account, or run {visit.suggest_set(instead)}"
        yield subject.finding("client", "warning", message, hint)
    elif (version := client.version) is None:
        message = f"{facts.machine.shorten(client.program)} does not tell its version"
        yield subject.finding("client", "warning", message, f"run {agent.name} --version on the host")
    elif not has_passed(subject):
        known = facts.state.clients.get(agent.name) if facts.state else None
        if known != version and facts.is_deployed(agent.name) and (known or not visit.job.live):
            message = f"{agent.title} {version} was installed after the deploy"
            if known:
                message = f"{agent.title} went from {known} to {version} since the deploy"
            hint = f"{visit.suggest('verify', '--live')} checks that it sends what the layout reads"
            worth_booting = agent.boots_offline and not visit.job.live
            yield subject.finding("client", "note", message, hint if worth_booting else "")


def check_segments(subject: Subject) -> Iterator[Finding]:
    """Whether the client sends the fields that the segments read."""
    agent, segments = subject.agent, subject.visit.host.segments
    needs = [f"{each.name} needs {each.kind.since}" for each in segments if is_too_old_for(each, subject)]
    if subject.is_before(agent.columns_since):
        needs.append(f"fitting to the width needs {agent.columns_since}")
    if needs:
        message = f"{subject.client_title} is too old for part of the line: {', '.join(needs)}"
        yield subject.finding("client", "warning", message, f"upgrade {agent.title} on the host")
    blind = [
        each.name for each in segments if each.kind.fields and not any(map(agent.sends, each.kind.fields))
    ]
    if blind:
        message = f"{agent.title} sends nothing for these segments, so they stay hidden: {', '.join(blind)}"
        yield subject.finding("client", "note", message)
