"""The degradation test: a status line must name its host on `{}`, on `<>` and on a full payload."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass

from fleet.host.checks.verdict import Verdict
from fleet.host.dialogue import Answer, Call
from fleet.host.files.content import Script
from fleet.host.files.facts import Installation, Machine
from fleet.host.files.plan import Plan
from fleet.host.files.transaction import staged_path
from fleet.host.files.wanted import command_for, wanted_contents
from fleet.host.outcome import Finding
from fleet.host.visit import Visit
from fleet.inventory.model import Host, Look, Segment
from fleet.samples import payload_for

HANG_SECONDS = 10
DEBOUNCE_MS = 300

_INPUTS = {"empty": "{}", "garbage": "<>", "full": "a full payload"}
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
    "model": "does not show the model",
}


@dataclass(frozen=True)
class DegradationTest:
    agent: str
    subject: str  # what is tested, as a message names it
    label: str
    remedy: str
    call: Call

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
        return Verdict(findings, {self.agent: runs[-1]["output"].rstrip("\n")})

    def _failure(self, run: Answer, machine: Machine) -> Finding:
        if "fault" not in run:
            message = f"{self.subject} could not be tested: bash did not run the test to its end"
            return Finding("bash", "error", message, "see that bash -c true works on the host", self.agent)
        if run["fault"] == "not_executable":
            message = (
                f"{self.subject} cannot be executed, though it has its run bit: is it on a noexec mount?"
            )
            hint = f"mount it without noexec, or move config_dir.{self.agent} to a place that allows programs"
            return Finding("executable", "error", message, hint, self.agent)
        if run["fault"] == "label" and f"{machine.hostname}?" in run["output"]:
            message = f"{self.subject} was deployed for another machine, and its line says so"
            return Finding("identity", "error", message, self.remedy, self.agent)
        fault = _FAULTS.get(run["fault"], "fails").format(code=run["code"], label=self.label)
        message = f"given {_INPUTS.get(run['input'], 'input')}, {self.subject} {fault}"
        if complaint := run["errors"].strip():
            message += f": {complaint.splitlines()[0][:200]}"
        return Finding("degradation", "error", message, self.remedy, self.agent)


def degradation_test_of(visit: Visit, plan: Plan, installation: Installation) -> DegradationTest:
    """The test of fleet's script as the plan leaves it. A new one is tested where it is staged."""
    script, step = installation.script, plan.step_for(installation.script)
    intended = plan.records[script.path].intended
    label = (isinstance(intended, Script) and intended.label) or visit.host.label
    path, subject = script.path, script.path
    remedy = f"run it on the host to see more: echo '{{}}' | {command_for(path)}"
    if step and step.changes_file:
        path, subject = staged_path(script.real), f"the new {script.path}"
        render = visit.suggest("render", connects=False)
        remedy = f"nothing was changed; look at your templates and segments with {render}"
    elif intended and script.actual.sha256 != intended.sha256:
        remedy = f"{visit.suggest('deploy')} replaces it and keeps a backup"
    wanted = wanted_contents(visit.host, visit.scripts, plan.facts).get(script.path)
    current = bool(intended and wanted and intended.same_as(wanted))
    call = _call(visit.host, installation, plan.facts.machine, command_for(path), label, current=current)
    return DegradationTest(script.agent, subject, label, remedy, call)


def _call(
    host: Host, installation: Installation, machine: Machine, command: str, label: str, *, current: bool
) -> Call:
    """`current` says that the script is the inventory's, so that its layout is known."""
    payload = payload_for(installation.agent, machine.home)
    segments = look_in_home(host, machine).layout.segments
    shows_model = current and "jq" in machine.programs and any(each.kind.name == "model" for each in segments)
    model = payload["model"]["display_name"] if shows_model else ""
    # The user's own words may well be "null".
    own_texts = {look.badge for look in host.looks}
    for segment in host.segments:
        own_texts |= {segment.prefix or "", segment.suffix or "", str(segment.options.get("text", ""))}
    arguments = (HANG_SECONDS, command, json.dumps(payload), label, model)
    suspects = sorted(text for text in own_texts if "null" in text or "\\" in text)
    return Call("in_bash", "run_degradation_test", *arguments, *suspects)


def check_command(segment: Segment, run: Answer) -> Iterator[Finding]:
    """The script hides a `command` segment that fails, and keeps quiet about why."""
    limit = int(segment.options["timeout_ms"])
    if run["code"] and not run["output"].strip() and (complaint := run["errors"].strip()):
        cause = f"says: {complaint.splitlines()[0][:200]}"
    elif not run["code"] or _milliseconds(run) > limit:
        cause = f"takes longer than its timeout_ms of {limit}"
    else:
        return
    message = f"in the home directory the segment {segment.name} is hidden, since its command {cause}"
    yield Finding("degradation", "note", message)


def _milliseconds(run: Answer) -> int:
    """`time` prints seconds with three decimals, after the locale's own point."""
    return int(re.sub(r"[^0-9]", "", run["elapsed"])[:9] or 0)


def look_in_home(host: Host, machine: Machine) -> Look:
    looks = {machine.expand(project.path).rstrip("/") + "/": project.look for project in host.projects}
    containing = [path for path in looks if f"{machine.home}/".startswith(path)]
    return looks[max(containing, key=len)] if containing else host.look
