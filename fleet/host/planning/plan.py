"""A plan: the steps that change a host's items, and the records that are true afterwards."""

import posixpath
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from fleet.host.facts.facts import Facts
from fleet.host.items.content import Content, Record, digest
from fleet.host.items.item import Item, Write
from fleet.host.outcome import Finding, Signature
from fleet.host.state.state import BACKUP_DIR


class Wanted(NamedTuple):
    content: Content
    keeps: Content | None = None  # what is there now and lives on in it; `remove` then brings that back
    cause: str = ""  # for a difference from the last deploy that the host caused, and not the inventory


@dataclass(frozen=True, eq=False)
class Step:
    item: Item
    before: Content  # has a backup path when fleet did not write it
    after: Content
    restores: bool = False  # `after` is what was there at an earlier time
    keeps: Content | None = None  # as in `Wanted`

    @property
    def changes_file(self) -> bool:
        """Equal values may be spelled differently, and what is restored gets its own spelling back."""
        before, after = self.before, self.after
        is_respelled = self.restores and None not in (before.text, after.text) and before.text != after.text
        return is_respelled or not before.same_as(after)


@dataclass
class Plan:
    facts: Facts
    signature: Signature
    records: dict[str, Record]  # the state's, once it is done
    wanted: Mapping[str, Wanted] = field(default_factory=dict)  # by key; empty for a plan that undoes
    steps: list[Step] = field(default_factory=list)  # some leave the file alone, and change only a record
    findings: list[Finding] = field(default_factory=list)
    clears_leftovers: bool = False  # a killed run's lock or a rollback's state is there to be deleted

    @property
    def has_work(self) -> bool:
        state = self.facts.state
        state_is_stale = state and (state.unfinished or state.items != self.records)
        return bool(self.steps or state_is_stale or self.clears_leftovers)

    @cached_property
    def writes(self) -> dict[Step, Write]:
        """Of the finished plan, in the order of the renames. The steps of one file share a write."""
        by_file: dict[str, list[Step]] = {}
        for step in sorted((step for step in self.steps if step.changes_file), key=self._rank):
            by_file.setdefault(step.item.file.real, []).append(step)
        writes: dict[Step, Write] = {}
        for steps in by_file.values():
            write = steps[0].item.write({step.item: step.after for step in steps}, self.facts.files)
            writes |= dict.fromkeys(steps, write)
        return writes

    def step_for(self, item: Item) -> Step | None:
        return next((step for step in self.steps if step.item is item), None)

    def content_after(self, item: Item) -> Content:
        step = self.step_for(item)
        return step.after if step else item.actual

    def add_step(self, item: Item, after: Content, *, restores: bool = False) -> Step:
        keeps = None if restores else self.wanted[item.key].keeps
        self.steps.append(Step(item, self._restorable(item, after), after, restores, keeps))
        return self.steps[-1]

    def _rank(self, step: Step) -> int:
        """New files, then the settings, then files that go: so no setting ever names a missing file."""
        record = self.records.get(step.item.key)
        return 1 if step.item.switches_on else 0 if record and record.intended else 2

    def _restorable(self, item: Item, after: Content) -> Content:
        """What is there now, in a form that can be brought back."""
        actual, intended, file = item.actual, self.facts.intended(item), item.file
        actual = replace(actual, private=True) if intended and intended.private else actual
        if not actual.exists:
            return actual
        written_by_fleet = intended is not None and actual.sha256 == intended.sha256
        about_to_be_written = after.text is not None and actual.sha256 == after.sha256
        if written_by_fleet or about_to_be_written:
            return replace(actual, text=actual.text or file.text)
        if actual.same_as(after):
            return after
        when = re.sub("[-:]", "", self.signature.at)
        fingerprint = digest(f"{file.path}\0{file.text}\0{file.link}")[:8]
        return replace(actual, backup=f"{BACKUP_DIR}/{when}-{fingerprint}-{posixpath.basename(file.path)}")


def no_change(facts: Facts, signature: Signature, wanted: Mapping[str, Wanted] | None = None) -> Plan:
    return Plan(facts, signature, dict(facts.records), wanted or {})
