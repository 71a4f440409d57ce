"""Items that are a whole file, with its mode. A link in its place is replaced, not written through."""

from fleet.host.items.content import Content, digest
from fleet.host.items.file import File, staged_path
from fleet.host.items.item import Backups, Changes, Item, Write
from fleet.host.outcome import Failed, Finding
from fleet.host.remote.dialogue import Call


class WholeFile(Item):
    check = "script"
    follows_links = False

    @staticmethod
    def holding(text: str, mode: str) -> Content:
        return Content(digest(text), text, mode)

    @classmethod
    def content_of(cls, file: File, part: str) -> Content:
        """Without its text: someone's own file is kept in a backup, and not in the state."""
        if file.link is not None:
            return Content(digest(f"\0link to {file.link}"))
        return Content() if file.text is None else Content(digest(file.text), mode=file.mode)

    @classmethod
    def matches_its_hash(cls, content: Content) -> bool:
        return content.text is None or digest(content.text) == content.sha256

    def write(self, changes: Changes, backups: Backups) -> Write:
        after, target, staged = changes[self], self.file.real, staged_path(self.file.real)
        if not after.exists:
            return Write(None, [], Call("delete", target))
        if after.text is None:
            staging = [Call("stage_copy", staged, self._source_of(after, backups).real)]
        else:
            staging = [Call("stage_file", staged, after.text)]
        staging += [Call("set_mode", staged, after.mode)] if after.mode else []
        return Write(after.text, staging, Call("rename", staged, target))

    def shown(self, content: Content, backups: Backups) -> str:
        if content.text is not None or not content.exists:
            return content.text or ""
        file = self._source_of(content, backups)
        return (file.text or "") if file.link is None else f"(a link to {file.link})\n"

    def shows_edit_of(self, deployed: Content) -> bool:
        return True

    def in_repository(self, repository: str) -> Finding:
        message = (
            f"{self.directory} leads into the git repository {repository}, "
            "where a script for one host does not belong"
        )
        hint = "add the script to its .gitignore, or commit one for all machines from fleet export"
        return Finding("drift", "warning", message, hint, self.agent)

    def _source_of(self, content: Content, backups: Backups) -> File:
        if content.sha256 == self.actual.sha256:
            return self.file
        backup = backups.get(content.backup or "")
        if backup and self.content_of(backup, "").sha256 == content.sha256:
            return backup
        message = f"{self.path} cannot be brought back: its backup {content.backup} is gone or was changed"
        hint = "restore that backup; or put the files right by hand and delete fleet's state.json"
        raise Failed(Finding("state", "error", message, hint, self.agent))
