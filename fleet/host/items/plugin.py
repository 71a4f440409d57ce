"""The files of fleet's plugin, for `remind` and `confirm`."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import ClassVar

from fleet.catalogue.agents import Agent
from fleet.host.items.content import Content
from fleet.host.items.item import Holdings, Item, Request, Wanted, Write
from fleet.host.items.recipe import Recipe, approval_values
from fleet.host.items.script import Script
from fleet.host.items.whole_file import WholeFile
from fleet.host.outcome import Failed, Finding
from fleet.host.remote.dialogue import Call
from fleet.inventory.model import Host
from fleet.rendering.plugin import ANSWER, HOOKS, MANIFEST, MARK, MODULE, NAME, PLUGIN_FOLDER, plugin_of
from fleet.rendering.seal import was_exported_with


class FileInFolder(WholeFile):
    """A file of fleet's below a folder of the config directory. Folders that it leaves empty go with it."""

    top_folder: str

    @property
    def directory(self) -> str:
        return self.path.rpartition(f"/{self.top_folder}/")[0]

    @property
    def name(self) -> str:
        """Its path in the config directory."""
        return self.path.removeprefix(f"{self.directory}/")

    @property
    def has_mark(self) -> bool:
        return MARK in (self.file.text or "")

    def write(self, changes: Mapping[Item, Content], held: Holdings) -> Write:
        write = super().write(changes, held)
        if changes[self].exists:
            return write
        return replace(write, commit=Call("delete_with_folders", self.file.real, *self._folders()))

    def without_fleet(self, held: Holdings) -> Content:
        was_deployed = self.has_mark and not held.intended(self) and not self.is_from_export(held)
        return Content() if was_deployed else super().without_fleet(held)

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
    check = "plugin"
    top_folder = "skills"
    optional_names: ClassVar[tuple[str, ...]] = (ANSWER, MODULE, HOOKS)

    @property
    def feature(self) -> str:
        return f"the plugin {self.folder}"

    @property
    def folder(self) -> str:
        return f"{self.directory}/{PLUGIN_FOLDER}"

    @classmethod
    def names_for(cls, host: Host, agent: Agent) -> Iterable[str]:
        return [name for name in plugin_of(host, agent) if name in cls.optional_names]

    def wanted(self, request: Request, held: Holdings) -> Wanted:
        files = plugin_of(request.host, request.agent, request.script_name)
        content = self.holding(files[self.name], "644")
        return Wanted(replace(content, recipe=Recipe(approval_values(request.host))))

    def is_from_export(self, held: Holdings) -> bool:
        scripts = (each.file.excerpt for each in self._scripts(held))
        return any(was_exported_with(self.name, self.file.text or "", script) for script in scripts)

    def without_fleet(self, held: Holdings) -> Content:
        """Once a deploy has replaced an export's script, only that script's record hints at the export."""
        records = filter(None, map(held.record_of, self._scripts(held)))
        if not held.intended(self) and any(record.original.exists for record in records):
            return self.actual
        return super().without_fleet(held)

    def _scripts(self, held: Holdings) -> list[Script]:
        scripts = (each for each in held.items if isinstance(each, Script))
        return [each for each in scripts if each.directory == self.directory]


class PluginManifest(PluginFile):
    """The client loads the folder once this file is in it."""

    kind = "manifest"
    switches_on = True
    optional_names = (MANIFEST,)

    def files_to_see(self, held: Holdings, *, undoing: bool, wrapping: bool) -> Mapping[str, Call]:
        files = super().files_to_see(held, undoing=undoing, wrapping=wrapping)
        is_fleets = any(
            each.has_mark or held.intended(each)
            for each in held.items
            if isinstance(each, PluginFile) and each.directory == self.directory
        )
        return files if is_fleets else {**files, self.folder: Call("observe_folder", self.folder)}

    def wanted(self, request: Request, held: Holdings) -> Wanted:
        if (folder := held.other_files.get(self.folder)) and "holds_files" in folder.answer:
            message = f"{self.folder} is not fleet's, and the plugin of remind and confirm would go there"
            raise Failed(Finding(self.check, "error", message, "rename that folder", self.agent))
        return super().wanted(request, held)

    def _folders(self) -> list[str]:
        """The client makes one for each plugin's data."""
        data = f"{self.file.absolute.removesuffix(MANIFEST)}plugins/data/{NAME}-skills-dir"
        return [*super()._folders(), data]
