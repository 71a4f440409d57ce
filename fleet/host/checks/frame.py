"""Whether the client will draw the `frame`."""

import json
from collections.abc import Iterator, Sequence

from fleet.host.checks.sources import Source, deciding
from fleet.host.facts.facts import Facts, Installation
from fleet.host.items.theme import BASES, Theme
from fleet.host.outcome import Finding
from fleet.rendering.plugin import THEME


def check_frame(
    installation: Installation, facts: Facts, managed: Sequence[Source] = ()
) -> Iterator[Finding]:
    agent, client = installation.agent, facts.clients.get(installation.agent.name)
    if not (member := installation.theme):
        return
    if client and agent.themes_since and client.is_older_than(agent.themes_since):
        cause = f"{agent.title} {client.version} is older than {agent.themes_since}"
        yield _no_frame(member, cause, f"upgrade {agent.title} on the host")
    if not member.names_fleets_theme and (chosen := facts.users_theme(installation)) not in BASES:
        hint = "choose a dark or a light one with /theme and deploy, or set frame = false"
        yield _no_frame(member, f"your theme, {json.dumps(chosen)[:80]}, cannot be built on", hint)
    yield from check_other_theme(installation, managed)


def check_other_theme(installation: Installation, above: Sequence[Source]) -> Iterator[Finding]:
    member, source = installation.theme, deciding(above, Theme.kind)
    if member and source and source.values[Theme.kind] != THEME:
        yield _no_frame(member, f"{source.path} sets a theme of its own", "have theme removed from that file")


def _no_frame(member: Theme, cause: str, hint: str) -> Finding:
    return Finding("frame", "warning", f"{cause}, so there is no frame", hint, member.agent)
