"""One entry of `permissions.ask`, for `confirm`. The list's other entries are the user's."""

import json
from collections.abc import Mapping
from dataclasses import replace

from fleet.host.items.content import Content
from fleet.host.items.file import File
from fleet.host.items.item import Changes
from fleet.host.items.json_text import JsonText
from fleet.host.items.member import Member, absent_from
from fleet.host.outcome import Finding

PERMISSIONS, ASK = "permissions", "ask"
_PREFIX = f"{PERMISSIONS}.{ASK}:"


class Rule(Member):
    kind = "rule"
    feature = "confirm"

    @staticmethod
    def part_for(rule: str) -> str:
        return _PREFIX + rule

    @property
    def rule(self) -> str:
        return self.part.removeprefix(_PREFIX)

    @property
    def title(self) -> str:
        return f"the rule {self.rule} in {self.path}"

    @classmethod
    def why_unusable(cls, file: File) -> tuple[str, str] | None:
        if problem := super().why_unusable(file):
            return problem
        if not isinstance(permissions := file.json.values.get(PERMISSIONS, {}), dict):
            fault = f"{PERMISSIONS} in {file.path} must be an object"
        elif not isinstance(permissions.get(ASK, []), list):
            fault = f"{PERMISSIONS}.{ASK} in {file.path} must be a list"
        else:
            return None
        return f"{fault}, so the client skips the whole file and its rules", "mend it there"

    @classmethod
    def content_of(cls, file: File, part: str) -> Content:
        permissions = file.json.values.get(PERMISSIONS, {})
        if (rule := part.removeprefix(_PREFIX)) in permissions.get(ASK, []):
            return cls.spelled(json.dumps(rule))
        lacking = (PERMISSIONS not in file.json.values) + (ASK not in permissions)
        return replace(absent_from(file), no_parents=lacking)

    @classmethod
    def spliced(cls, settings: JsonText, changes: Changes) -> str:
        permissions = settings.object_at(PERMISSIONS)
        ask = permissions.list_at(ASK)
        added, removed = _added_and_removed(changes)
        for rule in removed:
            ask = ask.without(rule)
        if added or ask.values:
            return settings.with_member(PERMISSIONS, permissions.with_member(ASK, ask.with_entries(added)))
        # The list and the object go with their last entry, if fleet made them.
        made = max(content.no_parents for content in changes.values())
        if made == 2 and permissions.values.keys() == {ASK}:
            return settings.without_member(PERMISSIONS)
        rest = permissions.without_member(ASK) if made else permissions.with_member(ASK, ask.text)
        return settings.with_member(PERMISSIONS, rest)

    @classmethod
    def by_hand(cls, changes: Changes) -> str:
        orders = zip(("add {} to {}", "take {} out of {}"), _added_and_removed(changes), strict=True)
        return ", ".join(
            order.format(json.dumps(rules, ensure_ascii=False), f"{PERMISSIONS}.{ASK}")
            for order, rules in orders
            if rules
        )

    def describe_change(self, old: Content | None, new: Content) -> str:
        return ("+" if new.exists else "-") + self.rule

    def in_repository(self, repository: str) -> Finding:
        message = f"{self.path} leads into the git repository {repository}"
        hint = "other machines that get that file from there get the rules of confirm too"
        return Finding("drift", "warning", message, hint, self.agent)


def ask_entries(settings: Mapping[str, object]) -> object:
    permissions = settings.get(PERMISSIONS)
    return permissions.get(ASK) if isinstance(permissions, dict) else None


def _added_and_removed(changes: Changes) -> tuple[list[str], list[str]]:
    rules = {item.rule: content.exists for item, content in changes.items()}
    return [rule for rule in rules if rules[rule]], [rule for rule in rules if not rules[rule]]
