"""Ask a host about every known cause of a blank line, in one exchange, and judge the answers."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from fleet.host.checks import check_other_settings, check_programs_on_path, check_script, check_status_line
from fleet.host.client import check_client, check_trust
from fleet.host.degradation import DegradationTest, check_command, look_in_home, run_degradation_test
from fleet.host.dialogue import Call, Reply
from fleet.host.facts import FILE_LIMIT, Facts, File, Installation, command_in
from fleet.host.observe import look_at
from fleet.host.outcome import Finding
from fleet.host.overrides import check_hooks, check_managed, check_shadowed, read_layer, read_managed_layers
from fleet.host.plan import Plan
from fleet.host.privilege import missing_programs
from fleet.host.visit import Visit
from fleet.host.wanted import command_for
from fleet.inventory.model import Segment


@dataclass(frozen=True)
class _Questions:
    installation: Installation
    test: DegradationTest | None
    managed: Call
    places: list[dict[str, Call]]  # for each directory where a client may start: its settings files by path
    trust: list[Call]
    on_own_path: dict[str, Call]  # whether each program is on the PATH that the settings give the client
    commands: dict[Call, Segment]

    @property
    def calls(self) -> list[Call]:
        files = [call for place in self.places for call in place.values()]
        test = [self.test.call] if self.test else []
        return [*test, *self.commands, self.managed, *files, *self.trust, *self.on_own_path.values()]


def run_checks(visit: Visit, plan: Plan) -> None:
    facts, outcome = plan.facts, visit.outcome
    asked = [_questions(visit, plan, _as_deployed(each, facts)) for each in facts.installations]
    outcome.add(*missing_programs(visit, facts.machine), *check_programs_on_path(facts.machine))
    reply = visit.dialogue.ask([call for questions in asked for call in questions.calls])
    for questions in asked:
        if questions.test:
            questions.test.judge(reply[questions.test.call], outcome, facts.machine)
        outcome.add(*_judge(visit, facts, questions, reply))
        if visit.job.live:
            outcome.add(*_boot(visit, facts, questions, reply))


def _as_deployed(installation: Installation, facts: Facts) -> Installation:
    """With the script that the last deploy switched on, whatever the inventory calls it now."""
    intended = facts.intended(installation.settings)
    for item in facts.items:
        if intended and item.kind == "script" and command_for(item.path) == command_in(intended):
            return replace(installation, script=item)
    return installation


def _questions(visit: Visit, plan: Plan, installation: Installation) -> _Questions:
    host, machine, agent = visit.host, plan.facts.machine, installation.agent
    faults = list(_own_faults(plan.facts, installation, visit.suggest("deploy")))
    visit.outcome.add(*faults)
    projects = [project.path.rstrip("/") for project in host.projects]
    places = [[f"~/{agent.folder}/settings.local.json"]]
    places += [[f"{path}/{agent.folder}/settings{kind}.json" for kind in (".local", "")] for path in projects]
    trust_file = machine.expand(installation.trust_file)
    trust = [Call("observe_trust", trust_file, machine.expand(project.path)) for project in host.projects]
    environment = installation.settings.settings.values.get("env")
    own_path = environment.get("PATH") if isinstance(environment, dict) else None
    can_run = not faults and "bash" in machine.programs
    runnable = look_in_home(host, machine).layout.segments if can_run else ()
    return _Questions(
        installation,
        _test(visit, plan, installation) if can_run else None,
        Call("observe_managed", FILE_LIMIT, *agent.managed_dirs),
        [{path: look_at(path) for path in place} for place in places],
        trust if "jq" in machine.programs else [],
        {
            name: Call("find_program", name, own_path)
            for name in machine.programs
            if isinstance(own_path, str)
        },
        {
            Call("in_bash", "try_command", str(each.options["command"])): each
            for each in host.segments
            if each.kind.name == "command" and each in runnable
        },
    )


def _own_faults(facts: Facts, installation: Installation, deploy_command: str) -> Iterator[Finding]:
    if facts.intended(installation.script):
        yield from check_script(installation, deploy_command)
        yield from check_status_line(installation, facts, deploy_command)
    else:
        message = f"fleet has not deployed {installation.script.path}"
        yield Finding("script", "error", message, f"run {deploy_command}", installation.agent.name)


def _test(visit: Visit, plan: Plan, installation: Installation) -> DegradationTest:
    script, intended = installation.script, plan.facts.intended(installation.script)
    label = (intended and intended.label) or visit.host.label
    planned = next((step.after for step in plan.steps if step.item is script), intended)
    current = bool(intended and planned and intended.same_as(planned))
    command = str(command_in(installation.settings.actual))
    remedy = f"{visit.suggest('deploy')} replaces it and keeps a backup"
    if intended and script.actual.sha256 == intended.sha256:
        remedy = f"run it on the host to see more: echo '{{}}' | {command}"
    call = run_degradation_test(
        visit.host, installation.agent, plan.facts.machine, command, label, current=current
    )
    return DegradationTest(script.agent, script.path, label, remedy, call)


def _judge(visit: Visit, facts: Facts, questions: _Questions, reply: Reply) -> Iterator[Finding]:
    installation, agent = questions.installation, questions.installation.agent
    yield from check_other_settings(installation)
    for name, call in questions.on_own_path.items():
        if not reply[call].succeeded:
            message = f"env.PATH in {installation.settings.path} leaves out {name}, which the line needs"
            hint = f"add the directory of {facts.machine.programs[name]}; a $PATH in it is not expanded"
            yield Finding(name, "error", message, hint, agent.name)
    for call, segment in questions.commands.items():
        yield from check_command(segment, reply[call])
    managed = read_managed_layers(reply[questions.managed], facts.machine)
    yield from check_managed(managed, agent.name)
    yield from check_hooks(installation, managed)
    for place in questions.places:
        layers = [read_layer(File(path, reply[call])) for path, call in place.items()]
        yield from check_hooks(installation, [*managed, *layers])
        yield from check_shadowed(installation, layers)
    for call in questions.trust:
        yield from check_trust(installation, reply[call], facts.clients.get(agent.name), facts.machine)
    yield from check_client(visit, agent, facts)


def _boot(visit: Visit, facts: Facts, questions: _Questions, reply: Reply) -> Iterator[Finding]:
    from fleet.host.live import check_live  # its terminal emulator is slow to import

    agent, managed = questions.installation.agent, reply[questions.managed]
    if questions.test and reply[questions.test.call].succeeded:
        layers = read_managed_layers(managed, facts.machine)
        yield from check_live(visit, facts, questions.installation, layers, managed.get("starts_programs"))
    else:
        message = f"{agent.title} was not booted: the line must first pass the other checks"
        yield Finding("live", "warning", message, agent=agent.name)
