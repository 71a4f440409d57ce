"""An item: a path on a host, and the part of that file which fleet owns."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar, Self

from fleet.host.items.content import Content
from fleet.host.items.file import File
from fleet.host.items.recipe import what_changed
from fleet.host.outcome import Failed, Finding
from fleet.host.remote.dialogue import Call

Changes = Mapping["Item", Content]  # those of all the items of one file, which go out in one rename
Backups = Mapping[str, File]  # by path


@dataclass(frozen=True)
class Write:
    """How one file changes in a transaction."""

    text: str | None  # all of it afterwards; None if it goes, or is copied from a backup
    staging: Sequence[Call]
    commit: Call
    commit_compares: bool = False  # the commit itself fails if the file is no longer as observed
    obstacle: Finding | None = None  # why it cannot be done safely


@dataclass(frozen=True, eq=False)
class Item(ABC):
    """A kind of item reads itself, writes itself, and describes a change. It knows no other item."""

    kind: ClassVar[str]  # its name in the state
    feature: ClassVar[str]  # what people know it as. The items of a feature are reported together
    check: ClassVar[str]  # the heading of its findings
    follows_links: ClassVar[bool]
    # The client acts on it, so it goes in after the files that it switches on, and is undone before them.
    switches_on: ClassVar[bool] = False
    can_be_wrapped: ClassVar[bool] = False  # `wrap = "existing"` would keep the user's own content
    can_be_shared: ClassVar[bool] = False  # by config directories, through a link

    agent: str
    file: File
    actual: Content
    part: str = ""  # tells apart the items of one file

    @property
    def path(self) -> str:
        return self.file.path

    @property
    def directory(self) -> str:
        """The config directory that it belongs to."""
        return self.path.rpartition("/")[0]

    @property
    def name(self) -> str:
        """Its path in the config directory."""
        return self.path.removeprefix(f"{self.directory}/")

    @property
    def real_key(self) -> tuple[str, str]:
        """The same for items that links have joined."""
        return self.file.real, self.part

    @property
    def key(self) -> str:
        return f"{self.path}#{self.part}" if self.part else self.path

    @property
    def title(self) -> str:
        return self.path

    @property
    def rule(self) -> str:
        """The permission rule that it is; empty for any other item."""
        return ""

    @classmethod
    def split_key(cls, key: str) -> tuple[str, str]:
        """Its path and its part."""
        return key, ""

    @classmethod
    def read(cls, agent: str, file: File, part: str = "") -> Self:
        if problem := cls.why_unusable(file):
            raise Failed(Finding(cls.check, "error", *problem, agent))
        return cls(agent, file, cls.content_of(file, part), part)

    @classmethod
    def why_unusable(cls, file: File) -> tuple[str, str] | None:
        """The message and the hint."""
        problem = file.unreadable_because
        return problem and (f"{file.path} cannot be read: {problem[0]}", problem[1])

    @classmethod
    @abstractmethod
    def content_of(cls, file: File, part: str) -> Content: ...

    @classmethod
    @abstractmethod
    def matches_its_hash(cls, content: Content) -> bool: ...

    @abstractmethod
    def write(self, changes: Changes, backups: Backups) -> Write: ...

    @abstractmethod
    def shown(self, content: Content, backups: Backups) -> str:
        """That content, for a diff."""

    def shows_edit_of(self, deployed: Content) -> bool:
        """Whether a hand edit is worth a diff of its own, against what was deployed."""
        return False

    def describe_change(self, old: Content | None, new: Content) -> str:
        """As in `badge STAGING -> PROD`; empty where it is not known."""
        return what_changed(old.recipe, new.recipe) if old else ""

    def describe_kept(self, users_own: Content) -> str:
        return f"{self.title} builds on your own"

    @abstractmethod
    def in_repository(self, repository: str) -> Finding:
        """The warning for a file that lies in that git repository."""
