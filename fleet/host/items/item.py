"""An item: a path on a host, and the part of that file which fleet owns."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple, Self

from fleet.catalogue.agents import Agent
from fleet.host.items.content import Content, Record
from fleet.host.items.file import File
from fleet.host.items.recipe import Recipe
from fleet.host.outcome import Failed, Finding
from fleet.host.remote.dialogue import Call
from fleet.inventory.model import Host


@dataclass(frozen=True, kw_only=True)
class Holdings:
    """What a host holds. An item may need the others to tell whose its content is."""

    items: tuple["Item", ...]
    records: Mapping[str, Record]  # by key: the state's, corrected for a transaction that was cut off
    other_files: Mapping[str, File]  # by path: those that the items asked to see

    def intended(self, item: "Item") -> Content | None:
        record = self.records.get(item.key)
        return record.intended if record else None

    def record_of(self, item: "Item") -> Record | None:
        """Only while the item is fleet's."""
        return self.records[item.key] if self.intended(item) else None


@dataclass(frozen=True)
class Request:
    """What the inventory asks of one config directory."""

    host: Host
    agent: Agent
    script_name: str
    script_text: str
    status_line: Mapping[str, object]
    their_line: Content | None  # the one that `wrap = "existing"` keeps


class Wanted(NamedTuple):
    content: Content
    keeps: Content | None = None  # the user's own, which lives on in it; `remove` then brings that back


@dataclass(frozen=True)
class Write:
    """How one file changes in a transaction."""

    text: str | None  # all of it afterwards; None if it goes, or is copied from a backup
    staging: Sequence[Call]
    commit: Call
    commit_compares: bool = False  # the commit itself fails if the file is no longer as observed


@dataclass(frozen=True, eq=False)
class Item(ABC):
    kind: ClassVar[str]  # its name in the state
    check: ClassVar[str]  # the heading of its findings
    follows_links: ClassVar[bool]
    key_suffix: ClassVar[str] = ""  # tells apart the items of one file
    # It makes the client use other items, so it goes in after them, and is undone before them.
    switches_on: ClassVar[bool] = False
    how_to_keep_theirs: ClassVar[str] = ""  # advice for someone whose own content a deploy replaces
    # Where the state is gone, these are looked at too: the inventory may have asked for them earlier.
    optional_names: ClassVar[tuple[str, ...]] = ()

    agent: str
    file: File
    actual: Content

    @property
    def path(self) -> str:
        return self.file.path

    @property
    def directory(self) -> str:
        """The config directory that it belongs to."""
        return self.path.rpartition("/")[0]

    @property
    def key(self) -> str:
        return self.path + self.key_suffix

    @property
    def title(self) -> str:
        return self.path

    @property
    def feature(self) -> str:
        """What it is part of. Items that come and go together say the same, and are then reported once."""
        return self.title

    # What the inventory asks for.

    @classmethod
    @abstractmethod
    def names_for(cls, host: Host, agent: Agent) -> Iterable[str]:
        """The host's items of this kind, as paths inside a config directory."""

    @abstractmethod
    def wanted(self, request: Request, held: Holdings) -> Wanted: ...

    # Reading and writing.

    @classmethod
    def read(cls, agent: str, file: File) -> Self:
        if problem := file.unreadable_because:
            message = f"{file.path} cannot be read: {problem[0]}"
            raise Failed(Finding(cls.check, "error", message, problem[1], agent))
        return cls(agent, file, cls.content_of(agent, file))

    @classmethod
    @abstractmethod
    def content_of(cls, agent: str, file: File) -> Content: ...

    @classmethod
    @abstractmethod
    def matches_its_hash(cls, content: Content) -> bool: ...

    def files_to_see(self, held: Holdings, *, undoing: bool, wrapping: bool) -> Mapping[str, Call]:
        """By path, the other files that it needs to decide. `wrapping` is for `wrap = "existing"`."""
        return {}

    @abstractmethod
    def write(self, changes: Mapping["Item", Content], held: Holdings) -> Write:
        """`changes` are those of all the items of its file, which go out in one rename."""

    def obstacle(self, write: Write, after: Content) -> Finding | None:
        return None

    # Describing.

    @abstractmethod
    def shown(self, content: Content, held: Holdings) -> str:
        """That content, for a diff."""

    def hand_edit_base(self, deployed: Content) -> str | None:
        """The text that a hand edit is shown against, apart from the diff; None to show none."""
        return None

    def recipe_in(self, content: Content) -> Recipe | None:
        return content.recipe

    def why_outdated(self, after: Content, held: Holdings) -> str:
        """Where the cause is on the host, and not in the inventory."""
        return ""

    def what_it_keeps(self, theirs: Content) -> str:
        return f"{self.title} builds on your own"

    @abstractmethod
    def in_repository(self, repository: str) -> Finding:
        """The warning for a file that lies in that git repository."""

    # Whose it is.

    def theirs_now(self, held: Holdings) -> Content | None:
        """The user's own content that it holds now. A hand edit of fleet's is not their own."""
        return None

    def can_come_back(self, content: Content, held: Holdings) -> bool:
        """Whether an earlier content of the user's is still of use."""
        return True

    def theirs(self, held: Holdings) -> list[Content]:
        """The user's own contents, latest first."""
        record = held.record_of(self)
        earlier = (each for each in (record.theirs if record else ()) if self.can_come_back(each, held))
        return [*filter(None, [self.theirs_now(held)]), *earlier]

    def without_fleet(self, held: Holdings) -> Content:
        """What `remove` leaves. With no record, only the content can tell."""
        record = held.record_of(self)
        return record.original if record else self.actual

    def is_unrecorded(self, held: Holdings) -> bool:
        """Whether it is fleet's by its content alone."""
        return not held.intended(self) and not self.actual.same_as(self.without_fleet(held))

    def is_taken_over(self, held: Holdings) -> bool:
        """Whether it has become someone else's, so that undoing leaves it alone."""
        return False

    def is_from_export(self, held: Holdings) -> bool:
        return False

    def what_uses(self, other: "Item", content: Content, held: Holdings) -> str | None:
        """What of the user's would break without the other item, once this one holds that content."""
        return None
