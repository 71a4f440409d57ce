"""The member `statusLine`, and whose line it is."""

import json
from collections.abc import Mapping
from typing import Any

from fleet.host.items.content import Content
from fleet.host.items.file import ask_for_file
from fleet.host.items.item import Holdings, Item, Request, Wanted
from fleet.host.items.json_text import JsonText, parse_value
from fleet.host.items.member import Member
from fleet.host.items.recipe import Recipe
from fleet.host.items.script import Script, is_export
from fleet.host.remote.dialogue import Call
from fleet.rendering.command import KEY, Invocation, invocation_in, mentions
from fleet.rendering.script import is_rendered_script


class StatusLine(Member):
    kind = KEY
    how_to_keep_theirs = Script.how_to_keep_theirs

    def wanted(self, request: Request, held: Holdings) -> Wanted:
        content, theirs = self.holding(request.status_line), request.their_line
        # In their own spelling where possible, so that taking the wrap off gives back their bytes.
        respelled = theirs and _with_command(theirs, str(request.status_line["command"]))
        return Wanted(respelled if respelled and content.same_as(respelled) else content, theirs)

    def files_to_see(self, held: Holdings, *, undoing: bool, wrapping: bool) -> Mapping[str, Call]:
        """The programs of its lines, but not their text. A line that is wrapped stays so, come what may."""
        record, wrapped = held.record_of(self), wrapped_in(self.actual)
        commands = [command_in(self.actual), *([wrapped] if undoing else [])]
        if record and (undoing or (wrapping and not wrapped)):
            commands += map(command_in, (record.original, *record.theirs))
        programs = {each.program for each in map(invocation_in, commands) if each and each.is_path}
        return {path: ask_for_file(path, size_limit=0) for path in programs if not _script_at(path, held)}

    def recipe_in(self, content: Content) -> Recipe | None:
        members = members_of(content).items()
        return Recipe({key: f"{each:g}" if isinstance(each, float) else str(each) for key, each in members})

    def why_outdated(self, after: Content, held: Holdings) -> str:
        wrapped, theirs = wrapped_in(after), map(command_in, self.theirs(held))
        is_new = wrapped is not None and wrapped != wrapped_in(self.actual) and wrapped in theirs
        return f"{self.title} does not wrap your line yet" if is_new else ""

    def what_it_keeps(self, theirs: Content) -> str:
        return f"its own line follows the host's name: {str(command_in(theirs))[:200]}"

    def theirs_now(self, held: Holdings) -> Content | None:
        command, intended = command_in(self.actual), held.intended(self)
        invocation, script = invocation_in(command), script_run_by(command, held)
        if not (invocation and runs_fleets_script(command, held)):
            if invocation and script and invocation.wrapped:  # they have put their script in fleet's place
                return _with_command(self.actual, invocation.before_wrap)
            return self.actual if isinstance(command, str) else None
        if invocation.wrapped:
            # The record knows whether a line that fleet wrapped is theirs or the inventory's.
            is_new = not (intended and invocation.wrapped == wrapped_in(intended))
            return (
                _with_command(self.actual, invocation.wrapped)
                if is_new and not self.is_from_export(held)
                else None
            )
        # fleet may have replaced their script, and not come to their statusLine yet.
        return self.actual if script and not intended and script.theirs(held) else None

    def can_come_back(self, content: Content, held: Holdings) -> bool:
        if script := script_run_by(command_in(content), held):
            return bool(script.theirs(held))
        invocation = invocation_in(command_in(content))
        program = invocation and held.other_files.get(invocation.program)
        return not program or (program.is_regular and not is_rendered_script(program.excerpt))

    def without_fleet(self, held: Holdings) -> Content:
        record = held.record_of(self)
        if record is None:
            is_deployed = runs_fleets_script(command_in(self.actual), held) and not self.is_from_export(held)
            return self.theirs_now(held) or (Content() if is_deployed else self.actual)
        # Under a wrap the user has gone on using their line, so the latest counts.
        is_wrapping = wrapped_in(self.actual) or (record.intended and wrapped_in(record.intended))
        lines = [*([] if is_wrapping else [record.original]), *self.theirs(held)]
        return next((line for line in lines if self.can_come_back(line, held)), record.original)

    def is_taken_over(self, held: Holdings) -> bool:
        command, record = command_in(self.actual), held.records.get(self.key)
        is_as_left = record is not None and command == command_in(record.intended or record.original)
        return not (is_as_left or runs_fleets_script(command, held))

    def is_from_export(self, held: Holdings) -> bool:
        invocation = _plain_invocation(command_in(self.actual))
        if held.intended(self) or not invocation:
            return False
        script = _script_at(invocation.program, held)
        file = script.file if script else held.other_files.get(invocation.program)
        return file is not None and is_export(file)

    def what_uses(self, other: Item, content: Content, held: Holdings) -> str | None:
        """ccstatusline, for one, makes a hook of the status line's command."""
        paths = other.path, other.file.absolute
        if mentions(str(command_in(content)), *paths):
            return self.title
        if held.intended(self) and mentions(str(command_in(self.without_fleet(held))), *paths):
            return f"the {self.kind} that fleet remove brings back"
        return f"a hook in {self.path}" if mentions(json.dumps(self.settings.get("hooks")), *paths) else None


def runs_fleets_script(command: object, held: Holdings) -> bool:
    """Whether it runs fleet's script and nothing else, however that is spelled and wherever it lies."""
    if not (invocation := _plain_invocation(command)):
        return False
    if script := _script_at(invocation.program, held):
        return script.theirs_now(held) is None
    program = held.other_files.get(invocation.program)
    if program is None:
        return False
    # Settings may come from dotfiles to a machine that has no script yet.
    return is_rendered_script(program.excerpt) if program.is_regular else invocation.wrapped is not None


def script_run_by(command: object, held: Holdings) -> Script | None:
    """The script item that it runs and nothing else, whoever's content that has now."""
    invocation = _plain_invocation(command)
    return _script_at(invocation.program, held) if invocation else None


def members_of(status_line: Content) -> dict[str, Any]:
    value = parse_value(status_line.text or "null")
    return value if isinstance(value, dict) else {}


def command_in(status_line: Content) -> object:
    return members_of(status_line).get("command")


def wrapped_in(status_line: Content) -> str | None:
    invocation = _plain_invocation(command_in(status_line))
    return invocation.wrapped if invocation else None


def _plain_invocation(command: object) -> Invocation | None:
    invocation = invocation_in(command)
    return invocation if invocation and invocation.is_whole_command else None


def _script_at(path: str, held: Holdings) -> Script | None:
    scripts = (item for item in held.items if isinstance(item, Script))
    return next((each for each in scripts if path in (each.path, each.file.absolute)), None)


def _with_command(status_line: Content, command: str) -> Content:
    return Member.spelled(JsonText(status_line.text or "").with_member("command", json.dumps(command)))
