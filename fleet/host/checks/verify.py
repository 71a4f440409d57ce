"""Ask a host about every known cause of a blank line, in one exchange, and judge the answers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from fleet.host.checks.client import check_client, check_trust
from fleet.host.checks.degradation import DegradationTest, degradation_test_of
from fleet.host.checks.overrides import (
    check_hooks,
    check_managed,
    check_shadowed,
    read_managed_sources,
    read_source,
)
from fleet.host.checks.own_files import (
    check_other_settings,
)
from fleet.host.checks.verdict import Verdict
from fleet.host.dialogue import Call, Reply
from fleet.host.files.facts import Facts, Installation
from fleet.host.files.plan import no_change
from fleet.host.files.seen import FILE_LIMIT, File, ask_for_file
from fleet.host.outcome import Finding
from fleet.host.visit import Visit


@dataclass(frozen=True)
class _Questions:
    installation: Installation
    test: DegradationTest | None
    managed: Call
    places: list[dict[str, Call]]  # for each directory where a client may start: its settings files by path
    trust: list[Call]
    on_own_path: dict[str, Call]  # whether each program is on the PATH that the settings give the client

    @property
    def calls(self) -> list[Call]:
        files = [call for place in self.places for call in place.values()]
        test = [self.test.call] if self.test else []
        return [*test, self.managed, *files, *self.trust, *self.on_own_path.values()]


def run_checks(
    visit: Visit, facts: Facts, sound: Sequence[Installation], installations: Sequence[Installation]
) -> Iterator[Verdict]:
    """Of the `installations`, only the `sound` ones have a script and a statusLine that may be run."""
    asked = [_questions(visit, facts, each, can_run=each in sound) for each in installations]
    reply = visit.dialogue.ask([call for questions in asked for call in questions.calls])
    for questions in asked:
        if questions.test:
            yield questions.test.judge(reply[questions.test.call], facts.machine)
        yield Verdict(list(_judge(visit, facts, questions, reply)))
        if visit.job.live:
            yield Verdict(list(_boot(visit, facts, questions, reply)))


def _questions(visit: Visit, facts: Facts, installation: Installation, *, can_run: bool) -> _Questions:
    host, machine, agent = visit.host, facts.machine, installation.agent
    projects = [project.path.rstrip("/") for project in host.projects]
    places = [[f"~/{agent.folder}/settings.local.json"]]
    places += [[f"{path}/{agent.folder}/settings{kind}.json" for kind in (".local", "")] for path in projects]
    trust_file = machine.expand(installation.trust_file)
    trust = [Call("observe_trust", trust_file, machine.expand(project.path)) for project in host.projects]
    environment = installation.settings.settings.values.get("env")
    own_path = environment.get("PATH") if isinstance(environment, dict) else None
    return _Questions(
        installation,
        degradation_test_of(visit, no_change(facts, visit.signature), installation) if can_run else None,
        Call("observe_managed", FILE_LIMIT, *agent.managed_dirs),
        [{path: ask_for_file(path) for path in place} for place in places],
        trust if "jq" in machine.programs else [],
        {
            name: Call("find_program", name, own_path)
            for name in machine.programs
            if isinstance(own_path, str)
        },
    )


def _judge(visit: Visit, facts: Facts, questions: _Questions, reply: Reply) -> Iterator[Finding]:
    installation, agent = questions.installation, questions.installation.agent
    yield from check_other_settings(installation)
    for name, call in questions.on_own_path.items():
        if not reply[call].succeeded:
            message = f"env.PATH in {installation.settings.path} leaves out {name}, which the line needs"
            hint = f"add the directory of {facts.machine.programs[name]}; a $PATH in it is not expanded"
            yield Finding(name, "error", message, hint, agent.name)
    managed = read_managed_sources(reply[questions.managed], facts.machine)
    yield from check_managed(managed, agent.name)
    yield from check_hooks(installation, managed)
    for place in questions.places:
        sources = [read_source(File(path, reply[call])) for path, call in place.items()]
        yield from check_hooks(installation, [*managed, *sources])
        yield from check_shadowed(installation, sources)
    for call in questions.trust:
        yield from check_trust(installation, reply[call], facts.clients.get(agent.name), facts.machine)
    yield from check_client(visit, agent, facts)


def _boot(visit: Visit, facts: Facts, questions: _Questions, reply: Reply) -> Iterator[Finding]:
    from fleet.host.checks.live import check_live  # its terminal emulator is slow to import

    agent, managed = questions.installation.agent, reply[questions.managed]
    if questions.test and reply[questions.test.call].succeeded:
        sources = read_managed_sources(managed, facts.machine)
        yield from check_live(visit, facts, questions.installation, sources, managed.get("starts_programs"))
    else:
        message = f"{agent.title} was not booted: the line must first pass the other checks"
        yield Finding("live", "warning", message, agent=agent.name)
