"""What the user chose about connecting, for all hosts."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class ConnectOptions:
    """`confirm` and `ask_secret` are None without a terminal, and then nothing ever prompts.

    They get the whole text to show, and are called one at a time, from a daemon thread.
    """

    config_file: Path | None = None
    accept_new: bool = False
    password: str | None = field(default=None, repr=False)
    confirm: Callable[[str], bool] | None = None
    ask_secret: Callable[[str], str] | None = None
