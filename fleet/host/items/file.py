"""A file as a host described it."""

import posixpath
from dataclasses import dataclass
from functools import cached_property

from fleet.host.items.json_text import JsonText
from fleet.host.remote.dialogue import Answer, Call

FILE_LIMIT = 8 * 2**20


def ask_for_file(path: str, *, follow_link: bool = True, size_limit: int = FILE_LIMIT) -> Call:
    """Its answer makes a `File`."""
    return Call("observe_file", "follow_links" if follow_link else "locate", path, size_limit)


@dataclass(frozen=True)
class File:
    path: str  # as people and the state name it, with `~/`
    answer: Answer  # from observe_file

    @property
    def absolute(self) -> str:
        return self.answer["path"]

    @property
    def real(self) -> str:
        """With the links on the way resolved; a script's own link is not followed."""
        return self.answer["real"]

    @property
    def text(self) -> str | None:
        return self.answer.get("content")

    @property
    def link(self) -> str | None:
        return self.answer.get("link")

    @property
    def is_regular(self) -> bool:
        return "mode" in self.answer

    @property
    def mode(self) -> str:
        """From the letters of `ls -l`, the one way to learn it that every system has."""
        bits = sum(
            256 >> index for index, letter in enumerate(self.answer["mode"][1:10]) if letter not in "-ST"
        )
        return f"{bits:03o}"

    @property
    def unreadable_because(self) -> tuple[str, str] | None:
        """The cause and the fix."""
        if "closed" in self.answer:
            return f"{self.answer['closed']} is not a directory that can be entered", "mend that directory"
        if "special" in self.answer:
            return "it is not a regular file", "move it out of the way"
        if "too_large" in self.answer:
            return f"it is larger than {FILE_LIMIT // 2**20} MB, fleet's limit", "see what has filled it"
        if "unreadable" in self.answer:
            return "permission denied", "let this account read it, or run `fleet set HOST run_as=OWNER`"
        return None

    @cached_property
    def json(self) -> JsonText:
        """Raises InvalidJson."""
        return JsonText(self.text or "")

    @property
    def excerpt(self) -> str:
        """Its text; or, where that was not sent, those lines of it by which fleet knows its own script."""
        return f"\n{self.answer['marks']}" if self.text is None else self.text

    def absent_beside(self, name: str) -> "File":
        """A file of that name in the same directory, which the host did not list."""
        path, absolute, real = (
            posixpath.join(posixpath.dirname(each), name) for each in (self.path, self.absolute, self.real)
        )
        return File(
            path, Answer([("path", absolute), ("real", real), ("repository", self.answer["repository"])])
        )

    @property
    def as_observed(self) -> tuple[str, ...]:
        """The arguments of expect_unchanged."""
        if self.link is not None:
            return self.absolute, self.real, "link", self.link
        return (self.absolute, self.real, *(["absent"] if self.text is None else ["file", self.text]))


def staged_path(path: str) -> str:
    """Where the new file waits, beside its target."""
    directory, name = posixpath.split(path)
    return posixpath.join(directory, f".{name}.fleet-new")
