"""Where an inventory is looked for."""

import os
from pathlib import Path

from fleet.errors import InputError, Mistake
from fleet.local_files import in_home

LOCAL_INVENTORY = Path("inventory.toml")


def personal_inventory() -> Path:
    """The one that is found from any folder."""
    return Path(os.environ.get("XDG_CONFIG_HOME") or in_home("~/.config"), "fleet", "inventory.toml")


def usual_places() -> tuple[Path, Path]:
    return LOCAL_INVENTORY, personal_inventory()


def find_inventory() -> Path | None:
    # A broken link counts, so that it is reported and another fleet's inventory is not taken in its place.
    return next(filter(os.path.lexists, usual_places()), None)


def usual_inventory() -> Path:
    if path := find_inventory():
        return path
    places = " or ".join(map(str, usual_places()))
    hint = "start one with `fleet add HOST...`, or name one with -i FILE"
    raise InputError(Mistake("", f"no inventory at {places}", hint))
