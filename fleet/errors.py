"""Mistakes in what the user gave fleet: the command line, the inventory, a template."""

from dataclasses import dataclass

Keys = tuple[str, ...]  # the way to a value in an inventory, such as ("hosts", "web-01", "port")


@dataclass(frozen=True)
class Mistake:
    place: str
    message: str
    hint: str = ""
    keys: Keys = ()  # empty unless it lies in a table of the inventory


class InputError(Exception):
    """Every mistake that was found. It ends the command with exit code 2, before any host is changed."""

    def __init__(self, *mistakes: Mistake) -> None:
        super().__init__(*mistakes)
        self.mistakes = mistakes
