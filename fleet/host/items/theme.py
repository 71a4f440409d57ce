"""The theme of `frame`: a file that builds on the user's theme, and the member that switches it on."""

import json
from contextlib import suppress

from fleet.host.items.content import Content
from fleet.host.items.member import Member
from fleet.host.items.plugin import FileInFolder
from fleet.rendering.plugin import THEME

DEFAULT_THEME = "dark"
BASES = ("dark", "light", "dark-daltonized", "light-daltonized", "dark-ansi", "light-ansi")


class ThemeFile(FileInFolder):
    kind = "theme_file"
    feature = "frame"
    check = "frame"
    top_folder = "themes"


class Theme(Member):
    kind = "theme"
    feature = ThemeFile.feature

    @property
    def names_fleets_theme(self) -> bool:
        return self.settings.get(self.kind) == THEME

    def describe_kept(self, users_own: Content) -> str:
        return f"the frame builds on your theme, {users_own.text}"


def base_in(theme_text: str | None) -> object:
    with suppress(ValueError, LookupError, TypeError, RecursionError):
        return json.loads(theme_text or "")["base"] or DEFAULT_THEME
    return DEFAULT_THEME
