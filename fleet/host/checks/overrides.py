"""Other settings that switch our line off or put another in its place: managed, a project's, the user's."""

from collections.abc import Iterator, Sequence

from fleet.host.checks.sources import Source, deciding, users_source
from fleet.host.facts.facts import Facts, Installation
from fleet.host.outcome import Finding
from fleet.rendering.command import KEY


def check_managed(managed: Sequence[Source], agent: str) -> Iterator[Finding]:
    yield from _unreadable("managed", managed, agent)
    hint = "ask whoever manages that file; no setting of a user can overrule it"
    if source := deciding(managed, KEY):
        yield Finding("managed", "error", f"{source.path} sets a {KEY}, which wins over fleet's", hint, agent)
    elif source := _switching_on(managed, "allowManagedHooksOnly"):
        message = f"{source.path} sets allowManagedHooksOnly, which hides every line but a managed one"
        yield Finding("managed", "error", message, hint, agent)
    if source := deciding(managed, "policyHelper"):
        message = f"{source.path} sets a policyHelper, and fleet cannot see whether its policy hides the line"
        yield Finding("managed", "warning", message, f"start {agent} on the host and look", agent)


def check_hooks(installation: Installation, above: Sequence[Source] = ()) -> Iterator[Finding]:
    """`above` are the files that beat the user's."""
    if source := _switching_on([*above, users_source(installation)], "disableAllHooks"):
        message = f"{source.path} sets disableAllHooks, which also switches the status line off"
        yield Finding(
            "hooks", "error", message, "remove that key, or set it to false", installation.agent.name
        )


def check_shadowed(
    installation: Installation, project: Sequence[Source], facts: Facts, *, reminds: bool
) -> Iterator[Finding]:
    """A statusLine merges key by key, so a project that only sets `padding` keeps our line."""
    agent = installation.agent.name
    yield from _unreadable("shadowed", project, agent)
    source = deciding([each.inside(KEY) for each in project], "command")
    if not source or facts.script_run_by(source.values["command"]):
        return
    if reminds:
        message = f"{source.path} has a {KEY} of its own; remind puts the host's name in front of it"
        yield Finding("shadowed", "note", message, agent=agent)
    else:
        message = f"{source.path} has a {KEY} of its own, which hides fleet's there"
        hint = (
            f"remove {KEY} from that file, and for another look there give the project a layout in the "
            "inventory; or set remind = true, which puts the host's name in front of it"
        )
        yield Finding("shadowed", "error", message, hint, agent)


def _switching_on(sources: Sequence[Source], key: str) -> Source | None:
    source = deciding(sources, key)
    return source if source and source.values[key] is True else None


def _unreadable(check: str, sources: Sequence[Source], agent: str) -> Iterator[Finding]:
    for source in sources:
        if not source.readable:
            message = f"{source.path} cannot be read or is too large, so it was not checked"
            yield Finding(check, "warning", message, f"look in it for {KEY} and disableAllHooks", agent)
