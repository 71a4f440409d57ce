"""The degradation test: the line must name its host whatever it is given, from `{}` to a full payload."""

import json
import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from fleet.catalogue.agents import Agent
from fleet.host.checks.own_files import hint_for_noexec
from fleet.host.facts.facts import Facts, Installation, Machine
from fleet.host.items.content import Content
from fleet.host.items.file import staged_path
from fleet.host.items.status_line import command_in
from fleet.host.outcome import Finding
from fleet.host.planning.plan import Plan
from fleet.host.remote.dialogue import Answer, Call
from fleet.host.visit import Visit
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


@dataclass(frozen=True)
class Verdict:
    findings: Sequence[Finding]
    lines: Mapping[str, str] = field(default_factory=dict)  # by agent, where its script passed the test


@dataclass(frozen=True)
class DegradationTest:
    agent: str
    subject: str  # what is tested, as a message names it
    label: str
    remedy: str
    if_not_executable: str  # the hint
    call: Call
    commands: Sequence[Segment] = ()

    def judge(self, answer: Answer, machine: Machine) -> Verdict:
        findings = []
        runs = answer.split("input")
        if "jq" in machine.programs and ("jq_fails" in answer or re.match(r"jq\D*1\.[0-5]\b", answer["jq"])):
            message = (
                f"{machine.programs['jq']} does not run, or is older than 1.6: {answer['jq'].strip()[:200]}"
            )
            findings.append(Finding("jq", "error", message, "install a current jq on the host"))
            if runs and runs[-1]["fault"] == "model":
                return Verdict(findings)
        if "bash_env" in answer:
            return Verdict([*findings, self._noisy_bash(answer)])
        if not answer.succeeded:
            return Verdict([*findings, self._failure(runs[-1] if runs else Answer(), machine)])
        # The best of two, so that one busy moment is no alarm.
        milliseconds = min(_milliseconds(runs[0]), _milliseconds(runs[-1]))
        if milliseconds > DEBOUNCE_MS:
            message = (
                f"{self.subject} takes {milliseconds} ms; past {DEBOUNCE_MS} ms the client may cut it off"
            )
            hint = "look at the host's load, and at what the script runs"
            findings.append(Finding("speed", "warning", message, hint, self.agent))
        segments = {segment.name: segment for segment in self.commands}
        for run in answer.split("hidden"):
            if segment := segments.get(run["hidden"]):
                findings += _why_hidden(segment, run)
        return Verdict(findings, {self.agent: runs[-1]["output"].rstrip("\n")})

    def _noisy_bash(self, answer: Answer) -> Finding:
        noise = answer["bash_env_prints"].strip().partition("\n")[0][:200]
        message = f"BASH_ENV makes every bash script read {answer['bash_env'][:200]}, which prints: {noise}"
        hint = "make that file silent unless the shell is interactive, or unset BASH_ENV"
        return Finding("bash", "error", message, hint, self.agent)

    def _failure(self, run: Answer, machine: Machine) -> Finding:
        if "fault" not in run:
            message = f"{self.subject} could not be tested: bash did not run the test to its end"
            return Finding("bash", "error", message, "see that bash -c true works on the host", self.agent)
        if run["fault"] == "not_executable":
            message = f"{self.subject} has its run bit but cannot be executed: is it on a noexec mount?"
            return Finding("executable", "error", message, self.if_not_executable, self.agent)
        if run["fault"] == "label" and f"{machine.hostname}?" in run["output"]:
            message = f"{self.subject} was deployed for another machine, and its line says so"
            return Finding("identity", "error", message, self.remedy, self.agent)
        name = "the model" if run["input"] == "full" else f"{self.agent} in place of the model"
        fault = _FAULTS.get(run["fault"], "fails").format(code=run["code"], label=self.label, name=name)
        message = f"given {_INPUTS.get(run['input'], 'input')}, {self.subject} {fault}"
        if complaint := run["errors"].strip():
            message += f": {complaint.splitlines()[0][:200]}"
        return Finding("degradation", "error", message, self.remedy, self.agent)


def degradation_test_of(visit: Visit, plan: Plan, installation: Installation) -> DegradationTest:
    """The test of fleet's script as the plan leaves it. A new one is tested where it is staged."""
    script, step = installation.script, plan.step_for(installation.script)
    intended, machine = plan.records[script.key].intended, plan.facts.machine
    label = (intended and intended.recipe and intended.recipe.label_on(machine.hostname)) or visit.host.label
    path, subject = script.path, script.path
    remedy = f"run it on the host to see more: echo '{{}}' | {command_for(path)}"
    edited = False
    if step and step.changes_file:
        path, subject = staged_path(script.file.real), f"the new {script.path}"
        render = visit.suggest("render", connects=False)
        remedy = f"nothing was changed; look at your templates and segments with {render}"
    elif intended and script.actual.sha256 != intended.sha256:
        edited = True
        remedy = f"{visit.suggest('deploy')} replaces it and keeps a backup"
    current = script.key in plan.wanted and plan.wanted[script.key].content.same_as(intended)
    arguments = _arguments(visit.host, installation.agent, machine, current=current, edited=edited)
    command = trial_command(path, plan.content_after(installation.status_line), plan.facts)
    call = Call("in_bash", "run_degradation_test", HANG_SECONDS, command, label, *arguments)
    return DegradationTest(
        script.agent,
        subject,
        label,
        remedy,
        hint_for_noexec(visit, script.agent),
        call,
        _commands(visit.host),
    )


def trial_command(path: str, status_line: Content, facts: Facts) -> str:
    """Runs that script as the statusLine does. A trial runs no wrapped line, so that stays off `ps`."""
    command = command_in(status_line)
    invocation = invocation_in(command) if facts.script_run_by(command) else None
    interpreter = [shlex.quote(invocation.interpreter)] if invocation and invocation.interpreter else []
    return " ".join([*interpreter, command_for(path, ":" if invocation and invocation.wrapped else None)])


def _arguments(
    host: Host, agent: Agent, machine: Machine, *, current: bool, edited: bool
) -> Iterator[str | int]:
    """Those of run_degradation_test after the label. `current`: fleet deployed the inventory's script."""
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
