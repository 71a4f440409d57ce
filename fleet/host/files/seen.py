"""Files as a host described them."""

from dataclasses import dataclass
from typing import ClassVar

from fleet.host.files.content import Content, Script, StatusLine, digest
from fleet.host.files.settings import MOST_LEVELS, InvalidSettings, Settings, TooDeep
from fleet.host.files.state import Kind
from fleet.host.outcome import Failed, Finding
from fleet.host.remote.dialogue import Answer, Call

FILE_LIMIT = 8 * 2**20


def ask_for_file(path: str, *, follow_link: bool = True) -> Call:
    """Its answer makes a `File`."""
    return Call("observe_file", "follow_links" if follow_link else "locate", path, FILE_LIMIT)


@dataclass(frozen=True)
class File:
    path: str  # as people and the state name it, with `~/`
    seen: Answer  # from observe_file

    @property
    def absolute(self) -> str:
        return self.seen["path"]

    @property
    def real(self) -> str:
        """With the links on the way resolved; a script's own link is not followed."""
        return self.seen["real"]

    @property
    def text(self) -> str | None:
        return self.seen.get("content")

    @property
    def link(self) -> str | None:
        return self.seen.get("link")

    @property
    def mode(self) -> str:
        """From the letters of `ls -l`, the one way to learn it that every system has."""
        bits = sum(
            256 >> index for index, letter in enumerate(self.seen["mode"][1:10]) if letter not in "-ST"
        )
        return f"{bits:03o}"

    @property
    def unreadable_because(self) -> tuple[str, str] | None:
        """The cause and the fix."""
        if "closed" in self.seen:
            return f"{self.seen['closed']} is not a directory that can be entered", "mend that directory"
        if "special" in self.seen:
            return "it is not a regular file", "move it out of the way"
        if "too_large" in self.seen:
            return f"it is larger than {FILE_LIMIT // 2**20} MB, fleet's limit", "see what has filled it"
        if "unreadable" in self.seen:
            return "permission denied", "let this account read it, or set run_as to its owner"
        return None

    def as_script(self) -> Script:
        if self.link is not None:
            return Script(digest(f"\0link to {self.link}"))
        return Script() if self.text is None else Script(digest(self.text), mode=self.mode)


@dataclass(frozen=True)
class TrackedFile(File):
    """A file that fleet changes, and keeps a record of."""

    kind: ClassVar[Kind]
    agent: str
    actual: Content

    @property
    def title(self) -> str:
        return self.path

    def text_with(self, content: Content) -> str | None:
        """The whole file once it holds that; None for no file, or one that comes from a backup."""
        return content.text


@dataclass(frozen=True)
class ScriptFile(TrackedFile):
    kind = "script"
    actual: Script


@dataclass(frozen=True)
class SettingsFile(TrackedFile):
    kind = "settings"
    actual: StatusLine
    settings: Settings

    @property
    def title(self) -> str:
        return f"statusLine in {self.path}"

    def text_with(self, content: Content) -> str | None:
        if content.text is not None:
            return self.settings.with_status_line(content.text)
        if isinstance(content, StatusLine) and not self.settings.has_other_members:
            if not content.had_file and "linked" not in self.seen:
                return None
            if content.blank_file is not None:
                return content.blank_file
        return self.settings.without_status_line()


def read_script(agent: str, file: File) -> ScriptFile:
    if problem := file.unreadable_because:
        raise Failed(
            Finding("script", "error", f"{file.path} cannot be read: {problem[0]}", problem[1], agent)
        )
    return ScriptFile(file.path, file.seen, agent, file.as_script())


def read_settings(agent: str, file: File) -> SettingsFile:
    def failure(message: str, hint: str) -> Failed:
        return Failed(Finding("settings", "error", f"{file.path} {message}", hint, agent))

    if problem := file.unreadable_because:
        raise failure(f"cannot be read: {problem[0]}", problem[1])
    if file.link is not None:
        raise failure("is a link that leads round in a circle", "point the link at a file, or remove it")
    if file.text is None and "linked" in file.seen:
        raise failure(
            f"is a link to {file.real}, which does not exist", "create that file, or remove the link"
        )
    try:
        settings = Settings(file.text or "")
    except TooDeep:
        raise failure(
            f"is nested more than {MOST_LEVELS} levels deep, fleet's limit", "flatten it there"
        ) from None
    except InvalidSettings as error:
        hint = "mend it there; until then the client ignores the whole file, permission rules included"
        raise failure(f"is not valid JSON: {error}", hint) from None
    if settings.status_line is None:
        actual = StatusLine(had_file=file.text is not None, blank_file=file.text if settings.blank else None)
    else:
        actual = StatusLine.spelled(settings.status_line)
    return SettingsFile(file.path, file.seen, agent, actual, settings)
