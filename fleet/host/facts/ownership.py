"""Whose each item is. It is decided here, once; plans, checks and reports only read the answer."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from fleet.host.items.content import Content, Record
from fleet.host.items.file import File
from fleet.host.items.item import Item
from fleet.host.items.member import SETTINGS
from fleet.host.items.plugin import FileInFolder
from fleet.host.items.rule import Rule
from fleet.host.items.script import Script
from fleet.host.items.status_line import StatusLine, command_in, with_command, wrapped_in
from fleet.host.items.theme import DEFAULT_THEME, Theme, base_in
from fleet.rendering.command import command_for, invocation_in, plain_invocation, runs_wrapped_file
from fleet.rendering.plugin import MARK, THEME_FILE
from fleet.rendering.script import is_rendered_script
from fleet.rendering.seal import has_seal, is_exported, was_exported_with

# "edited" is fleet's, but changed on the host since. "export" came from `fleet export`, or a copy.
Owner = Literal["absent", "fleet", "edited", "user", "export"]


@dataclass(frozen=True)
class Ownership:
    owner: Owner
    without_fleet: Content  # what `remove` leaves
    users_now: Content | None = None  # the user's own content that it holds, or wraps
    users_earlier: Sequence[Content] = ()  # those that deploys met and that can still be used, latest first
    is_taken_over: bool = False  # someone has made a setting of fleet's their own, so undoing leaves it alone

    @property
    def users_latest(self) -> Content | None:
        """For a statusLine, this is the line to keep."""
        return self.users_now or next(iter(self.users_earlier), None)


class ScriptsByPath(dict[str, Script]):
    """Under both of the spellings that a command may use."""

    def __init__(self, items: Iterable[Item]) -> None:
        scripts = (item for item in items if isinstance(item, Script))
        super().__init__((path, script) for script in scripts for path in (script.path, script.file.absolute))

    def run_by(self, command: object) -> Script | None:
        """The script that is the whole of that command, whether it now has fleet's content or the user's."""
        invocation = plain_invocation(command)
        return self.get(invocation.program) if invocation else None


class OwnershipDecider:
    """A record says what is fleet's. Without one, only the content can tell.

    `files` are the backups and programs that were looked at; any other counts as usable.
    """

    def __init__(
        self,
        items: Sequence[Item],
        scripts: ScriptsByPath,
        records: Mapping[str, Record],
        files: Mapping[str, File],
    ) -> None:
        self._items, self._files = {item.key: item for item in items}, files
        self._records = {key: record for key, record in records.items() if record.intended}
        self._as_left = {key: record.intended or record.original for key, record in records.items()}
        self._scripts = scripts

    def of(self, item: Item) -> Ownership:
        match item:
            case Script():
                return self._of_script(item)
            case FileInFolder():
                return self._of_file_in_folder(item)
            case StatusLine():
                return self._of_status_line(item)
            case Theme():
                return self._of_theme(item)
            case Rule():
                return self._of_rule(item)
        return self._of_wrapped_file(item)

    def _ownership(self, item: Item, if_unrecorded: Owner, *, is_users: bool = False) -> Ownership:
        record = self._records.get(item.key)
        owner = if_unrecorded
        if not item.actual.exists:
            owner = "absent"
        elif is_users:
            owner = "user"
        elif record:
            owner = "fleet" if item.actual.same_as(record.intended) else "edited"
        return Ownership(owner, record.original if record else Content() if owner == "fleet" else item.actual)

    def _earlier(self, item: Item) -> list[Content]:
        record = self._records.get(item.key)
        return record.users_own if record else []

    def _of_script(self, script: Script) -> Ownership:
        record, text = self._records.get(script.key), script.file.text or ""
        is_as_written = record and record.intended and record.intended.sha256 == script.actual.sha256
        is_users = not is_as_written and _is_users_script(script.file)
        by_content: Owner = "fleet" if is_rendered_script(text) and not has_seal(text) else "user"
        return replace(
            self._ownership(script, "export" if _is_export(script.file) else by_content, is_users=is_users),
            users_now=script.actual if is_users else None,
            users_earlier=[each for each in self._earlier(script) if self._is_users_backup(each)],
        )

    def _is_users_backup(self, content: Content) -> bool:
        backup = self._files.get(content.backup or "")
        # A link that was saved in the backups no longer leads where it did, so it cannot be judged.
        return backup is None or backup.link is not None or _is_users_script(backup)

    def _scripts_beside(self, item: Item) -> list[Script]:
        return [each for each in self._scripts.values() if each.directory == item.directory]

    def _has_only_fleets_work(self, item: Item) -> bool:
        """Whether a deploy brought the script beside the item, and so whatever has fleet's mark there.

        Otherwise that came with an export, or with another machine's dotfiles.
        """
        scripts = [self.of(each) for each in self._scripts_beside(item)]
        deployed = [each for each in scripts if each.owner in ("fleet", "edited")]
        return bool(deployed) and not any(each.without_fleet.exists for each in deployed)

    def _of_file_in_folder(self, item: Item) -> Ownership:
        if item.key in self._records or MARK not in (item.file.text or ""):
            return self._ownership(item, "user")
        return self._ownership(item, "fleet" if self._has_only_fleets_work(item) else "export")

    def _of_wrapped_file(self, item: Item) -> Ownership:
        """The file bears no mark of fleet's, so it counts as fleet's if the statusLine wraps it."""
        text, line = item.file.text or "", self._items.get(f"{item.directory}/{SETTINGS}#{StatusLine.kind}")
        if any(was_exported_with(item.name, text, each.file.excerpt) for each in self._scripts_beside(item)):
            return self._ownership(item, "export")
        is_wrapped = line and wrapped_in(line.actual) == command_for(item.path)
        return self._ownership(item, "fleet" if is_wrapped else "user")

    def _of_status_line(self, line: StatusLine) -> Ownership:
        record, command = self._records.get(line.key), command_in(line.actual)
        runs_fleets, program = self._runs_fleets_script(command), self._program_of(command)
        is_export = not record and program is not None and _is_export(program)
        now = None if is_export else self._users_line_in(line, runs_fleets=runs_fleets)
        is_users = not runs_fleets or now is line.actual
        ownership = self._ownership(line, "export" if is_export else "fleet", is_users=is_users)
        earlier = [each for each in self._earlier(line) if self._can_run(each)]
        without_fleet = now or ownership.without_fleet
        if record:
            # Under a wrap the user has gone on using their line, so the latest counts, and not the first.
            is_wrapping = wrapped_in(line.actual) or wrapped_in(record.intended)
            lines = filter(None, [None if is_wrapping else record.original, now, *earlier])
            without_fleet = next(filter(self._can_run, lines), record.original)
        as_left = self._as_left.get(line.key)
        is_taken_over = as_left is not None and not runs_fleets and command != command_in(as_left)
        return Ownership(ownership.owner, without_fleet, now, earlier, is_taken_over)

    def _users_line_in(self, line: StatusLine, *, runs_fleets: bool) -> Content | None:
        command, record = command_in(line.actual), self._records.get(line.key)
        invocation, script = plain_invocation(command), self._scripts.run_by(command)
        if not (invocation and runs_fleets):
            if invocation and script and invocation.wrapped:  # the user has overwritten fleet's script
                return with_command(line.actual, invocation.before_wrap)
            return line.actual if isinstance(command, str) else None
        if wrapped := invocation.wrapped:
            is_known = runs_wrapped_file(wrapped) or (record and wrapped == wrapped_in(record.intended))
            return None if is_known else with_command(line.actual, wrapped)
        # fleet may have replaced the user's script, and not yet the statusLine that ran it.
        return line.actual if script and not record and self.of(script).users_latest else None

    def _program_of(self, command: object) -> File | None:
        if script := self._scripts.run_by(command):
            return script.file
        invocation = plain_invocation(command)
        return self._files.get(invocation.program) if invocation else None

    def _runs_fleets_script(self, command: object) -> bool:
        """Whether the command runs a script that fleet rendered, at any path, and nothing else."""
        if script := self._scripts.run_by(command):
            return self.of(script).users_now is None
        program, invocation = self._program_of(command), plain_invocation(command)
        if not (program and invocation):
            return False
        # Settings may come from dotfiles to a machine that has no script yet.
        return is_rendered_script(program.excerpt) if program.is_regular else invocation.wrapped is not None

    def _can_run(self, line: Content) -> bool:
        """Whether a line of the user's would still show their own program."""
        if script := self._scripts.run_by(command_in(line)):
            return self.of(script).users_latest is not None
        invocation = invocation_in(command_in(line))
        program = invocation and self._files.get(invocation.program)
        return not program or (program.is_regular and not is_rendered_script(program.excerpt))

    def _of_theme(self, theme: Theme) -> Ownership:
        ownership = self._of_setting(
            theme,
            "fleet" if self._has_only_fleets_work(theme) else "export",
            is_users=not theme.names_fleets_theme,
        )
        if ownership.owner == "user":
            return replace(ownership, users_now=theme.actual)
        if ownership.owner == "fleet" and theme.key not in self._records:
            file = self._items.get(f"{theme.directory}/{THEME_FILE}")
            if (base := base_in(file.file.text if file else None)) != DEFAULT_THEME:
                return replace(ownership, without_fleet=theme.holding(base))
        return ownership

    def _of_rule(self, rule: Rule) -> Ownership:
        """Nothing in a rule tells who added it, so only one that fleet recorded as new is fleet's."""
        record = self._records.get(rule.key)
        ownership = self._of_setting(rule, "user", is_users=record is not None and record.original.exists)
        return ownership if ownership.owner == "fleet" else replace(ownership, without_fleet=rule.actual)

    def _of_setting(self, item: Item, if_unrecorded: Owner, *, is_users: bool) -> Ownership:
        as_left = self._as_left.get(item.key)
        is_taken_over = as_left is not None and not item.actual.same_as(as_left)
        return replace(self._ownership(item, if_unrecorded, is_users=is_users), is_taken_over=is_taken_over)


def _is_export(file: File) -> bool:
    return has_seal(file.excerpt) if file.text is None else is_exported(file.text)


def _is_users_script(file: File) -> bool:
    has_code = file.link is not None or bool((file.text or "").strip())
    return has_code and not is_rendered_script(file.excerpt)
