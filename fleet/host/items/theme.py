"""The theme of `frame`: a file that builds on the user's theme, and the member that switches it on."""

import json
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace

from fleet.catalogue.agents import AGENTS, Agent
from fleet.host.items.content import Content
from fleet.host.items.item import Holdings, Request, Wanted
from fleet.host.items.member import Member
from fleet.host.items.plugin import FileInFolder
from fleet.host.items.recipe import Recipe
from fleet.host.remote.dialogue import Call
from fleet.inventory.model import Host
from fleet.rendering.plugin import THEME, THEME_FILE, has_frame, theme_file

DEFAULT_THEME = "dark"
BASES = ("dark", "light", "dark-daltonized", "light-daltonized", "dark-ansi", "light-ansi")


class ThemeFile(FileInFolder):
    kind = "theme_file"
    check = "frame"
    top_folder = "themes"
    feature = "a frame"
    optional_names = (THEME_FILE,)

    @classmethod
    def names_for(cls, host: Host, agent: Agent) -> Iterable[str]:
        return [THEME_FILE] if has_frame(host, agent) else []

    def wanted(self, request: Request, held: Holdings) -> Wanted:
        [member] = [each for each in held.items if isinstance(each, Theme) and each.file_in(held) is self]
        chosen = member.chosen(held)
        base = str(chosen) if chosen in BASES else DEFAULT_THEME
        content = self.holding(theme_file(request.host.color, base), "644")
        return Wanted(replace(content, recipe=Recipe({"color": request.host.color.name})))

    def base(self, held: Holdings) -> object:
        """As deployed; where the state is gone, as the file says."""
        intended = held.intended(self)
        return _base_in(intended.text if intended else self.file.text)

    def why_outdated(self, after: Content, held: Holdings) -> str:
        is_rebased = held.intended(self) and _base_in(after.text) != self.base(held)
        return "another theme was chosen on the host" if is_rebased else ""


class Theme(Member):
    kind = "theme"
    feature = ThemeFile.feature
    optional_names = (Member.file_name,)

    @classmethod
    def names_for(cls, host: Host, agent: Agent) -> Iterable[str]:
        return super().names_for(host, agent) if has_frame(host, agent) else []

    @property
    def is_fleets(self) -> bool:
        return self.settings.get(self.kind) == THEME

    def file_in(self, held: Holdings) -> ThemeFile | None:
        path = f"{self.directory}/{THEME_FILE}"
        return next((each for each in held.items if isinstance(each, ThemeFile) and each.path == path), None)

    def chosen(self, held: Holdings) -> object:
        """The user's theme. Older clients saved it in their trust file, where newer ones still look."""
        if self.is_fleets:
            file = self.file_in(held)
            return (file and file.base(held)) or DEFAULT_THEME
        if self.actual.exists:
            return self.settings[self.kind]
        return held.other_files[self.key].answer["theme"].strip() or DEFAULT_THEME

    def files_to_see(self, held: Holdings, *, undoing: bool, wrapping: bool) -> Mapping[str, Call]:
        if self.actual.exists or undoing:
            return {}
        path = AGENTS[self.agent].trust_file_for(self.directory, moved="moved" in self.file.answer)
        return {self.key: Call("observe_saved_theme", path)}

    def wanted(self, request: Request, held: Holdings) -> Wanted:
        if self.is_fleets:
            return Wanted(self.actual)
        return Wanted(self.holding(THEME) if self.chosen(held) in BASES else self.actual, keeps=self.actual)

    def theirs_now(self, held: Holdings) -> Content | None:
        return self.actual if self.actual.exists and not self.is_fleets else None

    def what_it_keeps(self, theirs: Content) -> str:
        return f"the frame builds on your theme, {theirs.text}"

    def without_fleet(self, held: Holdings) -> Content:
        if held.intended(self) or not self.is_fleets:
            return super().without_fleet(held)
        chosen = self.chosen(held)
        return Content() if chosen == DEFAULT_THEME else self.holding(chosen)


def _base_in(theme_text: str | None) -> object:
    with suppress(ValueError, LookupError, TypeError, RecursionError):
        return json.loads(theme_text or "")["base"]
    return None
