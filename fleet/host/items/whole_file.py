"""Items that are a whole file, with its mode. A link in its place is replaced, not written through."""

from collections.abc import Mapping

from fleet.host.items.content import Content, digest
from fleet.host.items.file import File, ask_for_file, staged_path
from fleet.host.items.item import Holdings, Item, Write
from fleet.host.outcome import Failed, Finding
from fleet.host.remote.dialogue import Call


class WholeFile(Item):
    check = "script"
    follows_links = False

    @staticmethod
    def holding(text: str, mode: str) -> Content:
        return Content(digest(text), text, mode)

    @classmethod
    def content_of(cls, agent: str, file: File) -> Content:
        """Without its text: someone's own file is kept in a backup, and not in the state."""
        if file.link is not None:
            return Content(digest(f"\0link to {file.link}"))
        return Content() if file.text is None else Content(digest(file.text), mode=file.mode)

    @classmethod
    def matches_its_hash(cls, content: Content) -> bool:
        return content.text is None or digest(content.text) == content.sha256

    def files_to_see(self, held: Holdings, *, undoing: bool, wrapping: bool) -> Mapping[str, Call]:
        record = held.records.get(self.key)
        contents = () if not record else record.contents if undoing else record.theirs if wrapping else ()
        return {each.backup: ask_for_file(each.backup, follow_link=False) for each in contents if each.backup}

    def write(self, changes: Mapping[Item, Content], held: Holdings) -> Write:
        after, target, staged = changes[self], self.file.real, staged_path(self.file.real)
        if not after.exists:
            return Write(None, [], Call("delete", target))
        if after.text is None:
            staging = [Call("stage_copy", staged, self._source_of(after, held).real)]
        else:
            staging = [Call("stage_file", staged, after.text)]
        staging += [Call("set_mode", staged, after.mode)] if after.mode else []
        return Write(after.text, staging, Call("rename", staged, target))

    def shown(self, content: Content, held: Holdings) -> str:
        if content.text is not None or not content.exists:
            return content.text or ""
        file = self._source_of(content, held)
        return (file.text or "") if file.link is None else f"(a link to {file.link})\n"

    def hand_edit_base(self, deployed: Content) -> str | None:
        return deployed.text

    def in_repository(self, repository: str) -> Finding:
        message = (
            f"{self.directory} leads into the git repository {repository}, "
            "where a script for one host does not belong"
        )
        hint = "add the script to its .gitignore, or commit one for all machines from fleet export"
        return Finding("drift", "warning", message, hint, self.agent)

    def _source_of(self, content: Content, held: Holdings) -> File:
        if content.sha256 == self.actual.sha256:
            return self.file
        backup = held.other_files.get(content.backup or "")
        if backup and self.content_of(self.agent, backup).sha256 == content.sha256:
            return backup
        message = f"{self.path} cannot be brought back: its backup {content.backup} is gone or was changed"
        hint = "restore that backup; or put the files right by hand and delete fleet's state.json"
        raise Failed(Finding("state", "error", message, hint, self.agent))
