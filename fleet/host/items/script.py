"""fleet's script, and the copy of the inventory's `wrap.file` beside it."""

from collections.abc import Iterable
from dataclasses import replace

from fleet.catalogue.agents import Agent
from fleet.host.items.content import Content
from fleet.host.items.file import File
from fleet.host.items.item import Holdings, Request, Wanted
from fleet.host.items.recipe import recipe_of
from fleet.host.items.whole_file import WholeFile
from fleet.inventory.model import Host
from fleet.rendering.script import is_rendered_script
from fleet.rendering.seal import has_seal, is_exported


class Script(WholeFile):
    kind = "script"
    how_to_keep_theirs = 'to keep that line after the host\'s name, set wrap = "existing"'

    @classmethod
    def names_for(cls, host: Host, agent: Agent) -> Iterable[str]:
        return [host.script]

    def wanted(self, request: Request, held: Holdings) -> Wanted:
        return Wanted(replace(self.holding(request.script_text, "755"), recipe=recipe_of(request.host)))

    def why_outdated(self, after: Content, held: Holdings) -> str:
        deployed = (each for each in held.items if isinstance(each, Script) and held.intended(each))
        taken = next((each for each in deployed if each.agent == self.agent and each.theirs_now(held)), None)
        return f"fleet's script moves to {self.path}" if taken and not held.intended(self) else ""

    def hand_edit_base(self, deployed: Content) -> str | None:
        """Someone's own script in its place is no edit."""
        replaced = is_rendered_script(deployed.text or "") and not is_rendered_script(self.file.excerpt)
        return None if replaced else deployed.text

    def theirs_now(self, held: Holdings) -> Content | None:
        intended = held.intended(self)
        is_as_written = intended is not None and intended.sha256 == self.actual.sha256
        return self.actual if not is_as_written and _is_own_script(self.file) else None

    def can_come_back(self, content: Content, held: Holdings) -> bool:
        backup = held.other_files.get(content.backup or "")
        # A link that was saved in the backups no longer leads where it did.
        return backup is None or backup.link is not None or _is_own_script(backup)

    def without_fleet(self, held: Holdings) -> Content:
        text = self.file.text or ""
        was_deployed = not held.intended(self) and is_rendered_script(text) and not has_seal(text)
        return Content() if was_deployed else super().without_fleet(held)

    def is_from_export(self, held: Holdings) -> bool:
        return not held.intended(self) and is_export(self.file)


class WrappedFile(WholeFile):
    kind = "wrapped"

    @classmethod
    def names_for(cls, host: Host, agent: Agent) -> Iterable[str]:
        return [host.wrap.name_on_host] if host.wrap and host.wrap.name_on_host else []

    def wanted(self, request: Request, held: Holdings) -> Wanted:
        assert request.host.wrap
        # It may hold a secret, and only this account runs it.
        return Wanted(self.holding(request.host.wrap.file_text, "700"))


def is_export(file: File) -> bool:
    return has_seal(file.excerpt) if file.text is None else is_exported(file.text)


def _is_own_script(file: File) -> bool:
    has_code = file.link is not None or bool((file.text or "").strip())
    return has_code and not is_rendered_script(file.excerpt)
