"""Decide what a deploy, a rollback or a remove does. Nothing here talks to a host."""

import posixpath
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

from fleet.host.facts import Facts, File, Item, command_in, script_version
from fleet.host.outcome import Failed, Finding, Signature
from fleet.host.state import BACKUP_DIR, STATE_FILE, Record, Version, digest


@dataclass(frozen=True)
class Step:
    item: Item
    before: Version  # it names a backup if it is someone's work
    after: Version
    source: File | None = None  # the backup that brings `after` back

    @property
    def changes_file(self) -> bool:
        return not self.before.same_as(self.after)

    @property
    def content(self) -> str | None:
        """The whole file afterwards; None if there is none, or if it is copied from `source`."""
        settings = self.item.settings
        if self.item.kind == "script":
            return self.after.text
        if self.after.text is not None:
            return settings.with_status_line(self.after.text)
        if not settings.has_other_members:
            if not self.after.had_file and "linked" not in self.item.file.seen:
                return None
            if self.after.blank_file is not None:
                return self.after.blank_file
        return settings.without_status_line()


@dataclass
class Plan:
    facts: Facts
    signature: Signature
    records: dict[str, Record]  # the state's, once it is done
    steps: list[Step] = field(default_factory=list)  # one may change only the record of its file
    findings: list[Finding] = field(default_factory=list)

    def step(self, item: Item, after: Version) -> Step:
        step = Step(item, self._kept(item, after), after, self._source(item, after))
        self.steps.append(step)
        return step

    def undo(self, item: Item, version: Version) -> Step | None:
        """A step back to an earlier version, unless a statusLine has become someone else's."""
        record = self.facts.records[item.path]
        ours = command_in(record.intended or record.original) if item.kind == "settings" else None
        if item.kind == "script" or command_in(item.actual) == ours or item.actual.same_as(version):
            return self.step(item, version)
        message = f"{item.title} is no longer fleet's, so fleet leaves it as it is"
        wraps_ours = str(ours).removeprefix("~") in str(command_in(item.actual))
        hint = (
            f"it still runs {ours}, which may now be gone: point it at another script" if wraps_ours else ""
        )
        self.findings.append(Finding("settings", "warning", message, hint, item.agent))
        return None

    def _kept(self, item: Item, after: Version) -> Version:
        """What is there now, in a form that can be brought back."""
        actual, intended = item.actual, self.facts.intended(item)
        if not actual.exists:
            return actual
        written_by_fleet = intended is not None and actual.sha256 == intended.sha256
        about_to_be_written = after.text is not None and actual.sha256 == after.sha256
        if written_by_fleet or about_to_be_written:
            return replace(actual, text=item.file.content) if item.kind == "script" else actual
        if actual.same_as(after):
            return after
        when = re.sub("[-:]", "", self.signature.at)
        fingerprint = digest(f"{item.path}\0{item.file.content}\0{item.file.link}")[:8]
        return replace(actual, backup=f"{BACKUP_DIR}/{when}-{fingerprint}-{posixpath.basename(item.path)}")

    def _source(self, item: Item, after: Version) -> File | None:
        if not after.exists or after.text is not None or item.actual.same_as(after):
            return None
        source = self.facts.backups.get(after.backup or "")
        if source and script_version(source).sha256 == after.sha256:
            return source
        message = f"{item.path} cannot be brought back: its backup {after.backup} is gone or was changed"
        hint = f"restore that backup; or put the files right by hand and delete {STATE_FILE}"
        raise Failed(Finding("state", "error", message, hint, item.agent))


def plan_deploy(facts: Facts, wanted: Mapping[str, Version], signature: Signature) -> Plan:
    plan = Plan(facts, signature, dict(facts.records))
    touched: dict[str, Record] = {}
    for item in facts.items:
        intended = facts.intended(item)
        if (version := wanted.get(item.path)) is not None:
            if not (intended and intended.same_as(version) and item.actual.same_as(version)):
                before = plan.step(item, version).before
                original = facts.records[item.path].original if intended else before
                # The hash is enough to know a script again.
                written = replace(version, text=None) if item.kind == "script" else version
                touched[item.path] = Record(item.kind, item.agent, original, written, before, intended)
        elif intended:
            record = facts.records[item.path]
            if step := plan.undo(item, record.original):
                touched[item.path] = replace(
                    record, intended=None, previous=step.before, previously_intended=intended
                )
            else:
                del plan.records[item.path]
    if touched:
        plan.records = _with_one_step_back(plan.records, touched, resuming=facts.resuming)
    return plan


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
    plan = Plan(facts, signature, dict(facts.records))
    for item in facts.items:
        record = facts.records[item.path]
        if not record.previous:
            continue
        step = plan.undo(item, record.previous)
        intended = record.previously_intended if step else record.intended
        if step and intended:
            plan.findings += _surprises(step, intended, record, verify_command)
        if intended:
            # A file that had been given back is taken again as it is now.
            original = step.before if step and not record.intended else record.original
            plan.records[item.path] = Record(item.kind, item.agent, original, intended)
        else:
            del plan.records[item.path]
    return plan


def _surprises(step: Step, intended: Version, record: Record, verify_command: str) -> Iterator[Finding]:
    """A rollback brings back what was there, even if the last deploy had mended it."""
    item = step.item
    if not step.after.same_as(intended):
        message = f"{item.title} had drifted before that deploy, and is so again"
        hint = f"to see whether the line works, run {verify_command}"
        yield Finding("drift", "warning", message, hint, item.agent)
    if record.intended and record.intended.label != intended.label:
        message = f"the line starts with {intended.label} again, not with {record.intended.label}"
        yield Finding("identity", "warning", message, agent=item.agent)


def plan_remove(facts: Facts, signature: Signature) -> Plan:
    plan = Plan(facts, signature, {})
    for item in facts.items:
        if facts.intended(item):
            plan.undo(item, facts.records[item.path].original)
    return plan
