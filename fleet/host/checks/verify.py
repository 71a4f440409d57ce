"""Ask a host about every known cause of a blank line, and judge the answers."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from fleet.host.checks.client import check_client
from fleet.host.checks.degradation import degradation_test_of
from fleet.host.checks.doctor import DOCTOR_SECONDS, ask_the_doctor, check_common_settings
from fleet.host.checks.environment import (
    ask_about_bash_env,
    ask_about_path,
    ask_about_prefix,
    check_config_dir,
    check_switches,
)
from fleet.host.checks.frame import check_frame, check_other_theme
from fleet.host.checks.overrides import check_hooks, check_managed, check_shadowed
from fleet.host.checks.plugin import check_plugin, check_plugin_files, check_plugin_switch, reminds
from fleet.host.checks.sources import (
    Managed,
    Source,
    ask_for_directories,
    ask_for_managed,
    ask_for_trusted_directories,
    read_directories,
    read_managed,
    users_source,
)
from fleet.host.checks.trust import ask_about_trust
from fleet.host.checks.verdict import Question, Verdict
from fleet.host.checks.wrapped import ask_about_wrapped
from fleet.host.facts.facts import Facts, Installation
from fleet.host.facts.variables import SHELL_PREFIX
from fleet.host.outcome import Finding
from fleet.host.planning.plan import Plan
from fleet.host.remote.dialogue import Call, Reply
from fleet.host.visit import Visit
from fleet.inventory.model import Host

Check = Finding | Question


def run_checks(visit: Visit, plan: Plan, installation: Installation, *, can_run: bool) -> Iterator[Verdict]:
    """`can_run` says that the script and the statusLine are fleet's own, and sound.

    One exchange runs the script and reads the other settings. A second asks what those settings give rise to.
    """
    facts = plan.facts
    agent, machine, client = installation.agent, facts.machine, facts.clients.get(installation.agent.name)
    test = degradation_test_of(visit, plan, installation) if can_run else None
    questions = [
        *ask_about_trust(visit.host, installation, facts),
        *ask_about_wrapped(installation, facts),
    ]
    managed_call = ask_for_managed(installation)
    listed_call = ask_for_directories(installation, ["~", *(each.path for each in visit.host.projects)])
    trusted_call = ask_for_trusted_directories(installation, machine)
    calls = [*([test.call] if test else []), *(each.call for each in questions)]
    reply = visit.dialogue.ask([*calls, managed_call, listed_call, trusted_call])

    tested = test.judge(reply[test.call], machine) if test else Verdict([])
    yield tested
    managed = read_managed(reply[managed_call], machine)
    everywhere = _answer(visit, _checks_for_everywhere(installation, managed, facts))
    yield Verdict(everywhere)
    files = check_plugin_files(visit.host, installation, facts, visit.suggest("deploy"))
    plugin = check_plugin(visit.host, installation, facts, managed.sources)
    yield Verdict([*files, *plugin, *check_frame(installation, facts, managed.sources)])

    def in_directories(call: Call) -> list[Finding]:
        directories = read_directories(reply[call], installation, client, machine)
        checks = (
            each
            for sources in directories
            for each in _checks_in(sources, visit.host, installation, managed, facts)
        )
        return _answer(visit, checks)

    listed = in_directories(listed_call)
    unlisted = [_in_unlisted_directory(each) for each in in_directories(trusted_call) if each not in listed]
    answered = [finding for each in questions for finding in each.judge(reply[each.call])]
    yield Verdict([*listed, *unlisted, *answered, *check_client(visit, agent, facts)])
    if visit.job.live:
        from fleet.host.checks.live import check_live  # its terminal emulator is slow to import

        is_sound = bool(tested.lines) and all(finding.level != "error" for finding in everywhere)
        yield check_live(visit, facts, installation, managed, passed_the_other_checks=is_sound)


def _checks_for_everywhere(installation: Installation, managed: Managed, facts: Facts) -> Iterator[Check]:
    agent, sources = installation.agent, [*managed.sources, users_source(installation)]
    yield from check_managed(managed.sources, agent.name)
    yield from check_hooks(installation, managed.sources)
    yield from check_switches(installation, sources, facts)
    yield from check_config_dir(installation, facts)
    yield from ask_about_path(sources, agent.name, facts)
    has_bash = "bash" in facts.machine.programs
    yield from ask_about_prefix(sources, agent.name, facts, may_run=has_bash)
    yield from ask_about_bash_env(sources, agent.name, may_run=has_bash)
    wrong_types = list(check_common_settings(installation))
    yield from wrong_types
    if installation.status_line.file.text and not wrong_types:
        yield ask_the_doctor(installation, managed, facts)


def _checks_in(
    directory: Sequence[Source], host: Host, installation: Installation, managed: Managed, facts: Facts
) -> Iterator[Check]:
    """Only what the directory's own files decide; the rest was checked for everywhere."""
    agent = installation.agent.name
    is_named = reminds(host, installation, facts, managed.sources, directory)
    yield from check_shadowed(installation, directory, facts, reminds=is_named)
    yield from check_plugin_switch(host, installation, directory)
    yield from check_other_theme(installation, directory)
    yield from ask_about_bash_env(directory, agent, may_run=False)
    if any("disableAllHooks" in source.values for source in directory):
        yield from check_hooks(installation, [*managed.sources, *directory])
    if any("PATH" in source.inside("env").values for source in directory):
        yield from ask_about_path([*managed.sources, *directory], agent, facts)
    if any(SHELL_PREFIX in source.inside("env").values for source in directory):
        yield from ask_about_prefix(
            [*managed.sources, *directory, users_source(installation)], agent, facts, may_run=False
        )


def _answer(visit: Visit, checks: Iterable[Check]) -> list[Finding]:
    """Put the questions among them to the host, in one exchange if there are any."""
    checks = list(checks)
    reply: Reply = {}
    if calls := [each.call for each in checks if isinstance(each, Question)]:
        with visit.deadline.own_time(DOCTOR_SECONDS + visit.deadline.seconds):
            reply = visit.dialogue.ask(calls)
    return [
        finding
        for each in checks
        for finding in (each.judge(reply[each.call]) if isinstance(each, Question) else [each])
    ]


def _in_unlisted_directory(finding: Finding) -> Finding:
    """The inventory makes no promise for it. But a line of its own looks right, and names no host."""
    is_mild = finding.level == "error" and finding.check != "shadowed"
    return replace(finding, level="warning") if is_mild else finding
