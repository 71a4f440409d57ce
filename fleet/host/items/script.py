"""fleet's script, and the private file beside it that holds the inventory's `wrap`."""

from fleet.host.items.content import Content
from fleet.host.items.item import Backups
from fleet.host.items.whole_file import WholeFile
from fleet.rendering.command import command_run_by, without_values
from fleet.rendering.script import is_rendered_script


class Script(WholeFile):
    kind = "script"
    feature = "the status line"
    can_be_wrapped = True

    def shows_edit_of(self, deployed: Content) -> bool:
        """Someone's own script in its place is no edit."""
        return is_rendered_script(self.file.excerpt) or not is_rendered_script(deployed.text or "")


class WrappedFile(WholeFile):
    kind = "wrapped"
    feature = Script.feature

    def shown(self, content: Content, backups: Backups) -> str:
        text = super().shown(content, backups)
        command = command_run_by(text)
        return text if command is None else f"{without_values(command)}\n"
