"""The checks of single directories: the home, the inventory's projects, and all that the client trusts."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from fleet.host.checks.check import Check, Question, Subject, calls_of, findings_of
from fleet.host.checks.confirm import check_answering_hooks
from fleet.host.checks.environment import ask_about_bash_env, ask_about_path, ask_about_prefix
from fleet.host.checks.frame import check_other_theme
from fleet.host.checks.overrides import check_hooks, check_shadowed
from fleet.host.checks.plugin import check_plugin, reminds
from fleet.host.checks.trust import ask_about_trust
from fleet.host.facts.sources import Source, read_source
from fleet.host.facts.variables import SHELL_PREFIX
from fleet.host.items.file import FILE_LIMIT
from fleet.host.outcome import Finding
from fleet.host.remote.dialogue import Answer, Call


def ask_about_projects(subject: Subject) -> Iterator[Question]:
    installation, listed = subject.installation, ["~", *(each.path for each in subject.visit.host.projects)]
    places = subject.agent.folder, installation.status_line.file.absolute, FILE_LIMIT
    trust_file = subject.facts.machine.expand(installation.trust_file)
    call = Call("observe_directories", *places, trust_file, *listed)
    yield Question(call, lambda answer: _judge(subject, answer))
    yield from ask_about_trust(subject)


def _judge(subject: Subject, answer: Answer) -> Iterator[Finding]:
    """A directory that sets PATH or a shell prefix takes a further exchange."""
    listed: list[Check] = []
    unlisted: list[Check] = []
    for directory in answer.split("directory"):
        checks = _checks_in(subject, _sources_in(subject, directory))
        (listed if directory["directory"] == "listed" else unlisted).extend(checks)
    reply = subject.visit.dialogue.ask(calls_of([*listed, *unlisted]))
    found = list(findings_of(listed, reply))
    yield from found
    for each in (each for each in findings_of(unlisted, reply) if each not in found):
        # Outside the inventory's projects a fault is only a warning. A project's own line stays an error,
        # since it looks right and yet names no host.
        yield replace(each, level="warning") if each.level == "error" and each.check != "shadowed" else each


def _sources_in(subject: Subject, directory: Answer) -> list[Source]:
    """The files that count when the client starts there."""
    since = subject.agent.reads_checkout_settings_since
    with_checkout = since is not None and not subject.is_before(since)
    return [
        read_source(subject.facts.machine.shorten(each["file"]), each)
        for each in directory.split("file")
        if with_checkout or "of_checkout" not in each
    ]


def _checks_in(subject: Subject, project: Sequence[Source]) -> Iterator[Check]:
    """Only what the directory's own files decide; the rest was checked for the whole host."""
    sources, variables = (
        subject.in_order(project),
        {name for each in project for name in each.inside("env").values},
    )
    yield from check_shadowed(subject, project, reminds=reminds(subject, project))
    yield from check_plugin(subject, project)
    yield from check_answering_hooks(subject, project)
    yield from check_other_theme(subject, project)
    yield from ask_about_bash_env(subject, project, may_run=False)
    if any("disableAllHooks" in source.values for source in project):
        yield from check_hooks(subject, sources)
    if "PATH" in variables:
        yield from ask_about_path(subject, sources)
    if SHELL_PREFIX in variables:
        yield from ask_about_prefix(subject, sources, may_run=False)
