"""The member `statusLine`."""

import json
from typing import Any

from fleet.host.items.content import Content
from fleet.host.items.item import Backups
from fleet.host.items.json_text import JsonText, parse_value
from fleet.host.items.member import Member
from fleet.host.items.recipe import Recipe, what_changed
from fleet.host.items.script import Script
from fleet.rendering.command import KEY, plain_invocation, without_values


class StatusLine(Member):
    kind = KEY
    feature = Script.feature
    can_be_wrapped = True

    def shown(self, content: Content, backups: Backups) -> str:
        return super().shown(_for_a_report(content), backups)

    def describe_change(self, old: Content | None, new: Content) -> str:
        return what_changed(_as_recipe(old), _as_recipe(new)) if old else ""

    def describe_kept(self, users_own: Content) -> str:
        return f"its own line follows the host's name: {str(command_in(_for_a_report(users_own)))[:200]}"


def members_of(status_line: Content) -> dict[str, Any]:
    value = parse_value(status_line.text or "null")
    return value if isinstance(value, dict) else {}


def command_in(status_line: Content | None) -> object:
    return members_of(status_line).get("command") if status_line else None


def wrapped_in(status_line: Content | None) -> str | None:
    invocation = plain_invocation(command_in(status_line))
    return invocation.wrapped if invocation else None


def with_command(status_line: Content, command: str) -> Content:
    return Member.spelled(JsonText(status_line.text or "").with_member("command", json.dumps(command)))


def _for_a_report(status_line: Content) -> Content:
    command = command_in(status_line)
    return with_command(status_line, without_values(command)) if isinstance(command, str) else status_line


def _as_recipe(status_line: Content) -> Recipe:
    members = members_of(_for_a_report(status_line)).items()
    return Recipe({key: f"{each:g}" if isinstance(each, float) else str(each) for key, each in members})
