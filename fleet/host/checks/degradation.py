"""The degradation test: the line must name its host whatever it is given, from `{}` to a full payload."""

import json
import re
import shlex
from collections.abc import Iterator

from fleet.host.checks.check import Subject
from fleet.host.checks.own_files import on_noexec_mount
from fleet.host.facts.facts import Facts
from fleet.host.items.content import Content
from fleet.host.items.file import staged_path
from fleet.host.items.status_line import command_in
from fleet.host.outcome import Finding
from fleet.host.remote.dialogue import Answer, Call
from fleet.inventory.model import Host, Look, Segment
from fleet.rendering.command import command_for, invocation_in
from fleet.rendering.samples import payload_for

HANG_SECONDS = 10
DEBOUNCE_MS = 300

_NON_ASCII_FOLDER = "déjà-vu-日本"
_INPUTS = {
    "empty": "{}",
    "garbage": "<>",
    "non_ascii": "a directory whose name is not ASCII",
    "full": "a full payload",
}
_FAULTS = {
    "flood": "prints more than 8 KB",
    "hang": f"does not finish within {HANG_SECONDS} s, and was stopped",
    "exit_code": "exits with code {code}, which blanks the line",
    "stderr": "writes to stderr",
    "blank": "prints nothing",
    "carriage_return": "prints carriage returns",
    "escapes_as_text": "prints escape codes as text",
    "label": "does not start with {label}",
    "null": "shows a value as null",
    "model": "does not show {name}",
}


class DegradationTest:
    """Of fleet's script as the plan leaves it. A new one is tested where it is staged."""

    def __init__(self, subject: Subject) -> None:
        visit, plan, script = subject.visit, subject.plan, subject.installation.script
        intended, step = plan.records[script.key].intended, plan.step_for(script)
        label = intended and intended.recipe and intended.recipe.label_on(plan.facts.machine.hostname)
        self.subject, self._label = subject, label or visit.host.label
        path, self._title = script.path, script.path
        self._remedy = f"run it on the host to see more: echo '{{}}' | {command_for(path)}"
        edited = False
        if step and step.changes_file:
            path, self._title = staged_path(script.file.real), f"the new {script.path}"
            render = visit.suggest("render", connects=False)
            self._remedy = f"nothing was changed; look at your templates and segments with {render}"
        elif intended and script.actual.sha256 != intended.sha256:
            edited = True
            self._remedy = f"{visit.suggest('deploy')} replaces it and keeps a backup"
        current = script.key in plan.wanted and plan.wanted[script.key].content.same_as(intended)
        arguments = _arguments(subject, current=current, edited=edited)
        command = trial_command(path, plan.content_after(subject.installation.status_line), plan.facts)
        self.call = Call("in_bash", "run_degradation_test", HANG_SECONDS, command, self._label, *arguments)

    def judge(self, answer: Answer) -> Iterator[Finding]:
        runs, jq = answer.split("input"), self.subject.facts.machine.programs.get("jq")
        if jq and ("jq_fails" in answer or re.match(r"jq\D*1\.[0-5]\b", answer["jq"])):
            message = f"{jq} does not run, or is older than 1.6: {answer['jq'].strip()[:200]}"
            yield Finding("jq", "error", message, "install a current jq on the host")
            if runs and runs[-1]["fault"] == "model":
                return
        if not answer.succeeded:
            yield self._failure(answer, runs[-1] if runs else Answer())
            return
        # The best of two, so that one busy moment is no alarm.
        milliseconds = min(_milliseconds(runs[0]), _milliseconds(runs[-1]))
        if milliseconds > DEBOUNCE_MS:
            message = (
                f"{self._title} takes {milliseconds} ms; past {DEBOUNCE_MS} ms the client may cut it off"
            )
            hint = "look at the host's load, and at what the script runs"
            yield self.subject.finding("speed", "warning", message, hint)
        segments = {segment.name: segment for segment in _commands(self.subject.visit.host)}
        for run in answer.split("hidden"):
            if segment := segments.get(run["hidden"]):
                yield from _why_hidden(segment, run)

    def _failure(self, answer: Answer, run: Answer) -> Finding:
        subject, agent = self.subject, self.subject.agent.name
        if "bash_env" in answer:
            noise = answer["bash_env_prints"].strip().partition("\n")[0][:200]
            message = (
                f"BASH_ENV makes every bash script read {answer['bash_env'][:200]}, which prints: {noise}"
            )
            hint = "make that file silent unless the shell is interactive, or unset BASH_ENV"
            return subject.finding("bash", "error", message, hint)
        if "fault" not in run:
            message = f"{self._title} could not be tested: bash did not run the test to its end"
            return subject.finding("bash", "error", message, "see that bash -c true works on the host")
        if run["fault"] == "not_executable":
            return on_noexec_mount(subject, self._title)
        if run["fault"] == "label" and f"{subject.facts.machine.hostname}?" in run["output"]:
            message = f"{self._title} was deployed for another machine, and its line says so"
            return subject.finding("identity", "error", message, self._remedy)
        name = "the model" if run["input"] == "full" else f"{agent} in place of the model"
        fault = _FAULTS.get(run["fault"], "fails").format(code=run["code"], label=self._label, name=name)
        message = f"given {_INPUTS.get(run['input'], 'input')}, {self._title} {fault}"
        if complaint := run["errors"].strip():
            message += f": {complaint.splitlines()[0][:200]}"
        return subject.finding("degradation", "error", message, self._remedy)


def line_in(answer: Answer) -> str:
    """What a script that passed the test printed for the full payload."""
    return answer.split("input")[-1]["output"].rstrip("\n")


def trial_command(path: str, status_line: Content, facts: Facts) -> str:
    """Runs that script as the statusLine does. A trial runs no wrapped line, so that stays off `ps`."""
    command = command_in(status_line)
    invocation = invocation_in(command) if facts.scripts.run_by(command) else None
    interpreter = [shlex.quote(invocation.interpreter)] if invocation and invocation.interpreter else []
    return " ".join([*interpreter, command_for(path, ":" if invocation and invocation.wrapped else None)])


def _arguments(subject: Subject, *, current: bool, edited: bool) -> Iterator[str | int]:
    """Those of run_degradation_test after the label. `current`: fleet deployed the inventory's script."""
    host, agent, machine = subject.visit.host, subject.agent, subject.facts.machine
    payload = payload_for(agent, machine.home)
    yield agent.name
    yield json.dumps({"cwd": f"{machine.home}/{_NON_ASCII_FOLDER}"}, ensure_ascii=False)
    yield json.dumps(payload)
    yield payload["model"]["display_name"] if "jq" in machine.programs else ""
    # What to check if the script does not report its segments. Only one with somebody's own code in it
    # needs its values checked.
    unreported = ["values"] if edited or host.templates else []
    if current and not host.templates and all(map(_has_whole_model, host.looks)):
        unreported.append("model")
    yield " ".join(unreported)
    for text in sorted(_own_texts(host)):
        if "null" in text or "\\" in text:
            yield from ("text", text)
    for segment in _commands(host) if current else ():
        seconds = int(segment.options["timeout_ms"]) // 1000 + 1
        yield from ("command", segment.name, seconds, str(segment.options["command"]))


def _has_whole_model(look: Look) -> bool:
    return any(each.kind.name == "model" and not each.options["max_width"] for each in look.layout.segments)


def _own_texts(host: Host) -> Iterator[str]:
    for look in host.looks:
        yield from (look.badge, look.layout.separator)
    for segment in host.segments:
        yield from (segment.prefix or "", segment.suffix or "", str(segment.options.get("text", "")))


def _commands(host: Host) -> list[Segment]:
    """Those that may be tried: one that takes the payload must not get a sample."""
    return [each for each in host.segments if each.kind.name == "command" and not each.options["payload"]]


def _why_hidden(segment: Segment, run: Answer) -> Iterator[Finding]:
    """The script hides a `command` segment that fails, and keeps quiet about why."""
    limit = int(segment.options["timeout_ms"])
    if run["code"] and not run["output"].strip() and (complaint := run["errors"].strip()):
        cause = f"is hidden, since its command says: {complaint.splitlines()[0][:200]}"
    elif not run["code"] or _milliseconds(run) > limit:
        cause = (
            f"shows at a later redraw at best, since its command takes longer than its timeout_ms of {limit}"
        )
    else:
        return
    message = f"in the home directory the segment {segment.name} {cause}"
    yield Finding("degradation", "note", message)


def _milliseconds(run: Answer) -> int:
    """`time` prints seconds with three decimals, after the locale's own point."""
    return int(re.sub(r"[^0-9]", "", run["elapsed"])[:9] or 0)
