"""Other settings that switch our line off or put another in its place: managed, a project's, the user's."""

from collections.abc import Iterator, Sequence

from fleet.host.checks.check import ASK_THE_MANAGER, Subject
from fleet.host.facts.sources import Source, deciding, switching_on
from fleet.host.outcome import Finding
from fleet.rendering.command import KEY


def check_managed(subject: Subject) -> Iterator[Finding]:
    managed = subject.managed.sources
    yield from _unreadable(subject, "managed", managed)
    if source := deciding(managed, KEY):
        message = f"{source.path} sets a {KEY}, which wins over fleet's"
        yield subject.finding("managed", "error", message, ASK_THE_MANAGER)
    elif source := switching_on(managed, "allowManagedHooksOnly"):
        message = f"{source.path} sets allowManagedHooksOnly, which hides every line but a managed one"
        yield subject.finding("managed", "error", message, ASK_THE_MANAGER)
    if source := deciding(managed, "policyHelper"):
        message = f"{source.path} sets a policyHelper, whose policy may hide the line or switch confirm off"
        yield subject.finding(
            "managed", "warning", message, f"start {subject.agent.name} on the host and look"
        )


def check_hooks(subject: Subject, sources: Sequence[Source]) -> Iterator[Finding]:
    if source := switching_on(sources, "disableAllHooks"):
        message = f"{source.path} sets disableAllHooks, which also switches the status line off"
        yield subject.finding("hooks", "error", message, "remove that key, or set it to false")


def check_shadowed(subject: Subject, project: Sequence[Source], *, reminds: bool) -> Iterator[Finding]:
    """A statusLine merges key by key, so a project that only sets `padding` keeps our line."""
    yield from _unreadable(subject, "shadowed", project)
    source = deciding([each.inside(KEY) for each in project], "command")
    if not source or subject.facts.scripts.run_by(source.values["command"]):
        return
    if reminds:
        message = f"{source.path} has a {KEY} of its own; remind puts the host's name in front of it"
        yield subject.finding("shadowed", "note", message)
    else:
        message = f"{source.path} has a {KEY} of its own, which hides fleet's there"
        remind = subject.visit.suggest_set("remind=true")
        hint = f"remove {KEY} from that file; or put the host's name in front of it with {remind}"
        yield subject.finding("shadowed", "error", message, hint)


def _unreadable(subject: Subject, check: str, sources: Sequence[Source]) -> Iterator[Finding]:
    for source in sources:
        if not source.readable:
            message = f"{source.path} cannot be read or is too large, so it was not checked"
            yield subject.finding(check, "warning", message, f"look in it for {KEY} and disableAllHooks")
