"""Finding and reading the files that a user names."""

import os
import sys
from pathlib import Path

from fleet.errors import InputError, Mistake

MOST_BYTES = 8 * 1024 * 1024
LOCAL_INVENTORY = Path("inventory.toml")


def in_home(name: str) -> Path:
    # pathlib's expanduser raises for an unknown account, and for a user id that has none.
    return Path(os.path.expanduser(name))  # noqa: PTH111


def usual_places() -> tuple[Path, Path]:
    config_home = os.environ.get("XDG_CONFIG_HOME") or in_home("~/.config")
    return LOCAL_INVENTORY, Path(config_home, "fleet", "inventory.toml")


def find_inventory() -> Path | None:
    # A broken link counts, so that it is reported and another fleet's inventory is not taken in its place.
    return next(filter(os.path.lexists, usual_places()), None)


def usual_inventory() -> Path:
    if path := find_inventory():
        return path
    places = " or ".join(map(str, usual_places()))
    raise InputError(
        Mistake("", f"no inventory at {places}", "write one with `fleet init`, or name one with -i FILE")
    )


def read_stdin() -> str:
    name = Path("stdin")
    return decoded(within_limit(sys.stdin.buffer.read(MOST_BYTES + 1), name), name)


def read_text(path: Path) -> str:
    return decoded(read_bytes(path), path)


def read_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return within_limit(file.read(MOST_BYTES + 1), path)
    except OSError as error:
        raise InputError(Mistake(str(path), f"cannot be read: {error.strerror}", "check the path")) from None


def within_limit(data: bytes, path: Path) -> bytes:
    if len(data) > MOST_BYTES:
        raise InputError(
            Mistake(str(path), "is larger than the limit of 8 MB", "check the path, or split it")
        )
    return data


def decoded(data: bytes, path: Path) -> str:
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(Mistake(str(path), f"line {line} is not UTF-8", "save the file as UTF-8")) from None
