"""Variables that keep the line from the screen, whether the shell sets them or `env` in a settings file."""

from collections.abc import Iterator, Sequence
from functools import partial

from fleet.host.checks.check import Check, Question, Subject
from fleet.host.facts.facts import Facts
from fleet.host.facts.sources import Source, deciding
from fleet.host.facts.variables import NO_COLOR, RESTRICTED, SAFE_MODE, SHELL_PREFIX
from fleet.host.outcome import Finding, Level
from fleet.host.remote.dialogue import Answer, Call

TRIAL_SECONDS = 10

_SHELL = "the environment of an SSH command"


def check_config_dir(subject: Subject) -> Iterator[Finding]:
    """The user's own shell may send the client to a directory that an SSH command never hears of."""
    agent, facts, machine = subject.agent, subject.facts, subject.facts.machine
    served = [each.directory for each in facts.installations if each.agent is agent]
    for export in facts.variables.exports(agent.config_variable):
        directory = machine.shorten(machine.expand(export.value).rstrip("/"))
        is_plain = directory.startswith(("/", "~/")) and not {"$", "`"} & set(directory)
        if export.value and directory not in served and (is_plain or not subject.installation.moved):
            message = (
                f"{machine.shorten(export.path)} sets {agent.config_variable} to {directory}, "
                f"so {agent.title} started from that shell does not read {' or '.join(served)}"
            )
            assignment = f"config_dir.{agent.name}={directory if is_plain else 'DIRECTORY'}"
            yield subject.finding(
                "settings", "warning", message, f"run {subject.visit.suggest_set(assignment)}"
            )


def check_switches(subject: Subject) -> Iterator[Finding]:
    """Variables that turn the line or its colour off. The client takes none of them from a project."""
    agent, facts, sources = subject.agent, subject.facts, subject.in_order()
    for name, can_be_set_in in ((SAFE_MODE, sources), (RESTRICTED, ())) if agent.has_safe_mode else ():
        for where, level in where_switched_on(name, can_be_set_in, facts):
            message = f"{where} sets {name}, under which {agent.title} draws no status line"
            if name == RESTRICTED and subject.installation.rules:
                message += ", and confirm is off too"
            yield subject.finding("settings", level, message, "remove it there")
    for where, value, _ in _values_of(NO_COLOR, (), facts):
        if value:
            message = f"{where} sets {NO_COLOR}, so the line loses the host's colour"
            yield subject.finding("settings", "warning", message, f"unset it for {agent.name}")


def ask_about_path(subject: Subject, sources: Sequence[Source]) -> Iterator[Question]:
    programs = subject.facts.machine.programs

    def judge(program: str, path: str, answer: Answer) -> Iterator[Finding]:
        if not answer.succeeded:
            message = f"env.PATH in {path} leaves out {program}, which the line needs"
            hint = f"add the directory of {programs[program]}; a $PATH in it is not expanded"
            yield subject.finding(program, "error", message, hint)

    if source := deciding([each.inside("env") for each in sources], "PATH"):
        for program in programs:
            call = Call("find_program", program, _as_text(source.values["PATH"]))
            yield Question(call, partial(judge, program, source.path))


def ask_about_prefix(subject: Subject, sources: Sequence[Source], *, may_run: bool) -> Iterator[Question]:
    """The client hands the line's command to this program. A project's is only looked for, never run."""

    def judge(where: str, answer: Answer) -> Iterator[Finding]:
        if not answer.succeeded:
            cause = "is not a program that can be run" if "missing" in answer else "does not run a command"
            message = f"{where} sets a {SHELL_PREFIX} that {cause}, and the line goes through it"
            hint = "mend it there (~ and $HOME are not expanded), or remove it"
            yield subject.finding("settings", "error", message, hint)
        elif "ran" not in answer:
            message = f"{where} sets a {SHELL_PREFIX}, which the line goes through and fleet did not run"
            yield subject.finding("settings", "note", message)

    for where, prefix, level in _values_of(SHELL_PREFIX, sources, subject.facts):
        if prefix and level == "error":
            # As the client does: all before the last option is the program's name, spaces included.
            program, dash, options = prefix.rpartition(" -") if " -" in prefix else (prefix, "", "")
            path = deciding([each.inside("env") for each in sources], "PATH")
            search = _as_text(path.values["PATH"]) if path else ""
            call = Call("try_shell_prefix", program, dash + options, TRIAL_SECONDS if may_run else 0, search)
            yield Question(call, partial(judge, where))


def ask_about_bash_env(subject: Subject, sources: Sequence[Source], *, may_run: bool) -> Iterator[Check]:
    """bash reads that file before the script. The shell's own BASH_ENV is met by the degradation test."""
    source = deciding([each.inside("env") for each in sources], "BASH_ENV")
    if not (source and source.values["BASH_ENV"]):
        return
    cause = f"env in {source.path} sets BASH_ENV, which bash reads before the script"
    hint = "make that file print nothing and not exit, or remove the variable"
    fault = subject.finding("bash", "error", f"{cause}, and which prints or ends it", hint)
    if may_run:
        call = Call("in_bash", "try_bash_env", TRIAL_SECONDS, _as_text(source.values["BASH_ENV"]))
        yield Question(call, lambda answer: [] if answer.succeeded else [fault])
    else:
        yield subject.finding("bash", "note", f"{cause}, and which fleet did not run")


def where_switched_on(name: str, sources: Sequence[Source], facts: Facts) -> Iterator[tuple[str, Level]]:
    for where, value, level in _values_of(name, sources, facts):
        if value.strip().lower() in ("1", "true", "yes", "on"):
            yield where, level


def _values_of(name: str, sources: Sequence[Source], facts: Facts) -> Iterator[tuple[str, str, Level]]:
    """Where it is set, and to what. A start-up file is only read, so its line may not apply: a warning."""
    if source := deciding([each.inside("env") for each in sources], name):
        yield f"env in {source.path}", _as_text(source.values[name]), "error"
    elif name in facts.variables.inherited:
        yield _SHELL, facts.variables.inherited[name], "error"
    else:
        for export in facts.variables.exports(name):
            yield facts.machine.shorten(export.path), export.value, "warning"


def _as_text(value: object) -> str:
    """The client turns a number or a boolean into text."""
    return f"{value:g}" if isinstance(value, float) else str(value)
