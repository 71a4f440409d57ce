"""Where an inventory is looked for."""

import os
from pathlib import Path

from fleet.errors import InputError, Mistake
from fleet.local_files import in_home

LOCAL_INVENTORY = Path("inventory.toml")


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
