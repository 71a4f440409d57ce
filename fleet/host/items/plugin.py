"""The files of fleet's plugin, for `remind`."""

from dataclasses import replace

from fleet.host.items.item import Backups, Changes, Write
from fleet.host.items.whole_file import WholeFile
from fleet.host.outcome import Finding
from fleet.host.remote.dialogue import Call
from fleet.rendering.plugin import MANIFEST, NAME


class FileInFolder(WholeFile):
    """A file of fleet's below a folder of the config directory. Folders that it leaves empty go with it."""

    top_folder: str
    can_be_shared = True

    @property
    def directory(self) -> str:
        return self.path.rpartition(f"/{self.top_folder}/")[0]

    def write(self, changes: Changes, backups: Backups) -> Write:
        write = super().write(changes, backups)
        if changes[self].exists:
            return write
        return replace(write, commit=Call("delete_with_folders", self.file.real, *self._folders()))

    def in_repository(self, repository: str) -> Finding:
        message = (
            f"{self.directory}/{self.top_folder} leads into the git repository {repository}, "
            "where files for one host do not belong"
        )
        return Finding("drift", "warning", message, f"add {NAME}* to its .gitignore", self.agent)

    def _folders(self) -> list[str]:
        """Outermost first. No link is resolved, so a folder that one leads to stays."""
        parts = self.file.absolute.split("/")
        return ["/".join(parts[:-level]) for level in range(self.name.count("/"), 0, -1)]


class PluginFile(FileInFolder):
    kind = "plugin"
    feature = "remind"
    check = "plugin"
    top_folder = "skills"


class PluginManifest(PluginFile):
    """The client loads the folder once this file is in it."""

    kind = "manifest"
    switches_on = True

    def _folders(self) -> list[str]:
        """The client makes one for each plugin's data."""
        data = f"{self.file.absolute.removesuffix(MANIFEST)}plugins/data/{NAME}-skills-dir"
        return [*super()._folders(), data]
