"""Decide what a deploy, a rollback or a remove does. Nothing here talks to a host."""

import posixpath
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

from fleet.host.files.content import Content, Script, command_in, digest
from fleet.host.files.facts import Facts
from fleet.host.files.seen import File, TrackedFile
from fleet.host.files.state import BACKUP_DIR, STATE_FILE, Record
from fleet.host.files.their_line import is_theirs, latest_of_theirs
from fleet.host.outcome import Failed, Finding, Signature
from fleet.inventory.model import Wrap


@dataclass(frozen=True)
class Step:
    file: TrackedFile
    before: Content  # has a backup path when fleet did not write it
    after: Content
    source: File | None = None  # the backup that brings `after` back
    restores: bool = False  # `after` is what was there at an earlier time

    @property
    def changes_file(self) -> bool:
        return not self.before.same_as(self.after)

    @property
    def new_text(self) -> str | None:
        """The whole file afterwards; None if there is none, or if it is copied from `source`."""
        return self.file.text_with(self.after)


@dataclass
class Plan:
    facts: Facts
    signature: Signature
    records: dict[str, Record]  # the state's, once it is done
    steps: list[Step] = field(default_factory=list)  # one may change only the record of its file
    findings: list[Finding] = field(default_factory=list)
    wraps_their_line: bool = False
    clears_leftovers: bool = False  # of a killed run, which taking the lock is enough to do

    @property
    def has_work(self) -> bool:
        state = self.facts.state
        state_is_stale = state and (state.unfinished or state.files != self.records)
        return bool(self.steps or state_is_stale or self.clears_leftovers)

    def step_for(self, file: TrackedFile) -> Step | None:
        return next((step for step in self.steps if step.file is file), None)

    def add_step(self, file: TrackedFile, after: Content, *, restores: bool = False) -> Step:
        step = Step(file, self._kept(file, after), after, self._source(file, after), restores)
        self.steps.append(step)
        return step

    def undo(self, file: TrackedFile, content: Content) -> Step | None:
        """Add a step back to an earlier content, unless a statusLine has become someone else's."""
        record = self.facts.records[file.path]
        ours = command_in(record.intended or record.original) if file.kind == "settings" else None
        if file.kind == "script" or command_in(file.actual) == ours or file.actual.same_as(content):
            return self.add_step(file, content, restores=True)
        message = f"{file.title} is no longer fleet's, so fleet leaves it as it is"
        wraps_ours = str(ours).removeprefix("~") in str(command_in(file.actual))
        hint = (
            f"it still runs {ours}, which may now be gone: point it at another script" if wraps_ours else ""
        )
        self.findings.append(Finding("settings", "warning", message, hint, file.agent))
        return None

    def _kept(self, file: TrackedFile, after: Content) -> Content:
        """What is there now, in a form that can be brought back."""
        actual, intended = file.actual, self.facts.intended(file)
        if not actual.exists:
            return actual
        written_by_fleet = intended is not None and actual.sha256 == intended.sha256
        about_to_be_written = after.text is not None and actual.sha256 == after.sha256
        if written_by_fleet or about_to_be_written:
            return replace(actual, text=file.text) if file.kind == "script" else actual
        if actual.same_as(after):
            return after
        when = re.sub("[-:]", "", self.signature.at)
        fingerprint = digest(f"{file.path}\0{file.text}\0{file.link}")[:8]
        return replace(actual, backup=f"{BACKUP_DIR}/{when}-{fingerprint}-{posixpath.basename(file.path)}")

    def _source(self, file: TrackedFile, after: Content) -> File | None:
        if not after.exists or after.text is not None or file.actual.same_as(after):
            return None
        source = self.facts.backups.get(after.backup or "")
        if source and source.as_script().sha256 == after.sha256:
            return source
        message = f"{file.path} cannot be brought back: its backup {after.backup} is gone or was changed"
        hint = f"restore that backup; or put the files right by hand and delete {STATE_FILE}"
        raise Failed(Finding("state", "error", message, hint, file.agent))


def no_change(facts: Facts, signature: Signature) -> Plan:
    return Plan(facts, signature, dict(facts.records))


def plan_deploy(
    facts: Facts,
    wanted: Mapping[str, Content],
    signature: Signature,
    *,
    give_back: bool = True,
    wrap: Wrap | None = None,
) -> Plan:
    """Make the `wanted` paths so; with `give_back`, also undo the files that the inventory has dropped."""
    plan = replace(no_change(facts, signature), wraps_their_line=bool(wrap and wrap.existing))
    touched: dict[str, Record] = {}
    for file in facts.files:
        intended = facts.intended(file)
        if (content := wanted.get(file.path)) is not None:
            if not (intended and intended.same_as(content) and file.actual.same_as(content)):
                touched[file.path] = _record_of(plan.add_step(file, content), facts)
        elif intended and give_back and file in facts.other_files:
            record = facts.records[file.path]
            # A wrapped line may run this script, so the user's latest comes back, and not their first.
            latest = latest_of_theirs(file, facts) if wrap and file.kind == "script" else None
            if latest is not file.actual and (step := plan.undo(file, latest or record.original)):
                touched[file.path] = replace(
                    record, intended=None, previous=step.before, previously_intended=intended
                )
            else:
                del plan.records[file.path]
    if plan.wraps_their_line:
        plan.findings += _scripts_that_their_line_may_call(plan)
    if touched:
        plan.records = _with_one_step_back(plan.records, touched, resuming=facts.resuming)
    return plan


def _scripts_that_their_line_may_call(plan: Plan) -> Iterator[Finding]:
    for each in plan.facts.installations:
        for step in plan.steps if is_theirs(each.settings, plan.facts) else ():
            if step.file.kind == "script" and step.restores and not step.after.exists:
                message = f"with wrap, {step.file.path} goes, and your line may call it"
                hint = f"if it does, let it call {each.script.path}"
                yield Finding("wrap", "warning", message, hint, step.file.agent)


def _record_of(step: Step, facts: Facts) -> Record:
    file, intended = step.file, facts.intended(step.file)
    original = facts.records[file.path].original if intended else step.before
    theirs = step.before if is_theirs(file, facts) else latest_of_theirs(file, facts)
    later = None if theirs is original else theirs
    # `before` has the text of the last script, so the state need not hold it twice.
    earlier = replace(intended, text=None) if isinstance(intended, Script) else intended
    return Record(file.kind, file.agent, original, step.after, step.before, earlier, later)


def _with_one_step_back(
    records: Mapping[str, Record], touched: Mapping[str, Record], *, resuming: bool
) -> dict[str, Record]:
    """Only the last changing deploy can be rolled back. One that was cut off counts as part of this one."""
    if not resuming:
        return {**{path: old.without_previous() for path, old in records.items() if old.intended}, **touched}
    merged = {**records, **touched}
    for path, new in touched.items():
        if (old := records.get(path)) and old.previous:
            merged[path] = replace(new, previous=old.previous, previously_intended=old.previously_intended)
    return merged


def plan_rollback(facts: Facts, signature: Signature, verify_command: str) -> Plan:
    plan = no_change(facts, signature)
    for file in facts.files:
        record = facts.records[file.path]
        if not record.previous:
            continue
        step = plan.undo(file, record.previous)
        intended = record.previously_intended if step else record.intended
        if step and intended:
            if isinstance(intended, Script) and step.after.sha256 == intended.sha256:
                intended = replace(intended, text=step.after.text)
            plan.findings += _surprises(step, intended, record, verify_command)
        if intended:
            # A file that had been given back is taken again as it is now.
            original = step.before if step and not record.intended else record.original
            plan.records[file.path] = Record(file.kind, file.agent, original, intended, theirs=record.theirs)
        else:
            del plan.records[file.path]
    return plan


def _surprises(step: Step, intended: Content, record: Record, verify_command: str) -> Iterator[Finding]:
    """A rollback brings back what was there, even if the last deploy had mended it."""
    file = step.file
    if not step.after.same_as(intended):
        message = f"{file.title} had drifted before that deploy, and is so again"
        hint = f"to see whether the line works, run {verify_command}"
        yield Finding("drift", "warning", message, hint, file.agent)
    undone = record.intended
    if not (isinstance(undone, Script) and isinstance(intended, Script)):
        return
    if undone.label and intended.label and undone.label != intended.label:
        message = f"the line starts with {intended.label} again, not with {undone.label}"
        yield Finding("identity", "warning", message, agent=file.agent)


def plan_remove(facts: Facts, signature: Signature) -> Plan:
    plan = Plan(facts, signature, {}, clears_leftovers=facts.machine.has_lock)
    for file in facts.files:
        if facts.intended(file):
            record = facts.records[file.path]
            if plan.undo(file, record.original) and record.theirs and record.theirs.backup:
                message = f"{file.title} is as before fleet; your later line is in {record.theirs.backup}"
                plan.findings.append(Finding("drift", "warning", message, agent=file.agent))
    return plan
