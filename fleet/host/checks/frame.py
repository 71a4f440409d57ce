"""Whether the client will draw the `frame`."""

import json
from collections.abc import Iterator, Sequence

from fleet.host.checks.check import Subject
from fleet.host.facts.sources import Source, deciding
from fleet.host.items.theme import BASES, Theme
from fleet.host.outcome import Finding
from fleet.rendering.plugin import THEME


def check_frame(subject: Subject) -> Iterator[Finding]:
    agent = subject.agent
    if not (member := subject.installation.theme):
        return
    if subject.is_before(agent.themes_since):
        cause = f"{subject.client_title} is older than {agent.themes_since}"
        yield _no_frame(subject, cause, f"upgrade {agent.title} on the host")
    chosen = subject.facts.users_theme(subject.installation)
    if not member.names_fleets_theme and chosen not in BASES:
        without_frame = subject.visit.suggest_set("frame=false")
        hint = f"choose a dark or a light one with /theme and deploy, or run {without_frame}"
        yield _no_frame(subject, f"your theme, {json.dumps(chosen)[:80]}, cannot be built on", hint)
    yield from check_other_theme(subject, subject.managed.sources)


def check_other_theme(subject: Subject, above: Sequence[Source]) -> Iterator[Finding]:
    source = deciding(above, Theme.kind)
    if subject.installation.theme and source and source.values[Theme.kind] != THEME:
        yield _no_frame(
            subject, f"{source.path} sets a theme of its own", "have theme removed from that file"
        )


def _no_frame(subject: Subject, cause: str, hint: str) -> Finding:
    return subject.finding("frame", "warning", f"{cause}, so there is no frame", hint)
