"""Decide what a rollback or a remove does, and how a deploy gives an item back."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property

from fleet.host.facts.facts import Facts
from fleet.host.items.content import Content, Record
from fleet.host.items.item import Item
from fleet.host.items.status_line import command_in
from fleet.host.outcome import Finding, Signature
from fleet.host.planning.plan import Plan, Step, no_change
from fleet.rendering.command import mentions


def plan_remove(facts: Facts, signature: Signature) -> Plan:
    plan = Plan(facts, signature, {}, clears_leftovers=facts.machine.has_lock or bool(facts.last_change))
    undoing = Undoing(plan)
    for item in in_undoing_order(facts.undoable):
        step, record = undoing.give_back(item), facts.record_of(item)
        latest = facts.ownership(item).users_now or next(iter(record.users_own if record else ()), None)
        if step and latest and latest.backup and not latest.same_as(step.after):
            message = f"{item.title} is as it was earlier; your later line is in {latest.backup}"
            plan.findings.append(Finding("drift", "warning", message, agent=item.agent))
    return plan


def plan_rollback(facts: Facts, signature: Signature, verify_command: str) -> Plan:
    plan = no_change(facts, signature)
    undoing = Undoing(plan)
    for item in in_undoing_order(item for item in facts.items if item.key in facts.records):
        record = facts.records[item.key]
        if not record.previous:
            if record.intended and (earlier := record.previously_intended):  # only its recipe had changed
                restored = replace(earlier, text=record.intended.text)
                plan.records[item.key] = replace(record.without_previous(), intended=restored)
            continue
        step = undoing.go_back(item, _for_its_owner(record.previous))
        intended = record.previously_intended if step else record.intended
        if step and intended:
            intended = _for_its_owner(intended)
            if step.after.sha256 == intended.sha256:
                intended = replace(intended, text=step.after.text)
            plan.findings += _surprises(step, intended, record, verify_command)
        if intended:
            # An item that had been given back is taken again as it is now.
            original = step.before if step and not record.intended else record.original
            plan.records[item.key] = replace(record.without_previous(), original=original, intended=intended)
        else:
            del plan.records[item.key]
    return plan


def in_undoing_order(items: Iterable[Item]) -> list[Item]:
    """Whether a file may go depends on what the settings will say."""
    return sorted(items, key=lambda item: not item.switches_on)


class Undoing:
    """Adds steps back to earlier contents to a plan. The items must come in undoing order."""

    def __init__(self, plan: Plan) -> None:
        self._plan, self._facts = plan, plan.facts

    def give_back(self, item: Item, *, latest: bool = False) -> Step | None:
        """Take fleet out of the item. `latest` prefers the user's latest content to their first."""
        ownership = self._facts.ownership(item)
        content = ownership.without_fleet
        if latest or (not content.exists and self._what_runs(item)):
            content = ownership.users_latest or content
        return self.go_back(item, content)

    def go_back(self, item: Item, content: Content) -> Step | None:
        """None, and a warning, where that would take away what someone else has made or uses."""
        if self._facts.ownership(item).is_taken_over and not item.actual.same_as(content):
            message, hint = f"{item.title} is no longer fleet's, so fleet leaves it as it is", ""
        elif item.actual.exists and not content.exists and (user := self._what_runs(item)):
            message = f"{item.path} stays, since {user} still runs it"
            hint = "take the script out of that command, and then delete the file"
        else:
            return self._plan.add_step(item, content, restores=True)
        self._plan.findings.append(Finding("settings", "warning", message, hint, item.agent))
        return None

    def _what_runs(self, item: Item) -> str | None:
        commands = {} if item.switches_on else self._commands
        return next(
            (user for code, user in commands.items() if mentions(code, item.path, item.file.absolute)), None
        )

    @cached_property
    def _commands(self) -> dict[str, str]:
        """The shell code that the settings will hold, each with its place in words."""
        commands: dict[str, str] = {}
        for line in self._facts.status_lines:
            commands.setdefault(str(command_in(self._plan.content_after(line))), line.title)
            if self._facts.intended(line):
                original = command_in(self._facts.ownership(line).without_fleet)
                commands.setdefault(str(original), f"the {line.kind} that fleet remove brings back")
            # ccstatusline, for one, makes a hook of the status line's command.
            commands.setdefault(json.dumps(line.settings.get("hooks")), f"a hook in {line.path}")
        return commands


def _for_its_owner(content: Content) -> Content:
    return replace(content, mode="700") if content.private and content.mode else content


def _surprises(step: Step, intended: Content, record: Record, verify_command: str) -> Iterator[Finding]:
    """A rollback brings back what was there, even if the last deploy had mended it."""
    item = step.item
    if not step.after.same_as(intended):
        message = f"{item.title} had drifted before that deploy, and is so again"
        hint = f"to see whether the line works, run {verify_command}"
        yield Finding("drift", "warning", message, hint, item.agent)
    if step.after.private:
        message = f"only this account can read {item.path} now, since it may hold a wrapped line's secret"
        yield Finding("wrap", "note", message, agent=item.agent)
    now, undone = (
        each and each.recipe and each.recipe.values.get("label") for each in (intended, record.intended)
    )
    if now and undone and now != undone:
        yield Finding(
            "identity", "warning", f"the line starts with {now} again, not with {undone}", agent=item.agent
        )
