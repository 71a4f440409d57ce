"""Changes to decoded TOML. What cannot be done is a TypeError or a ValueError."""

from collections.abc import Mapping
from typing import Any

from fleet.errors import Keys
from fleet.inventory.toml_text import MOST_KEY_PARTS
from fleet.inventory.wording import dotted


def value_at(document: object, keys: Keys) -> Any:
    """None where there is none."""
    for key in keys:
        document = document.get(key) if isinstance(document, Mapping) else None
    return document


def plain(value: object, levels_left: int) -> object:
    """A copy in the types that tomllib gives."""
    if levels_left < 0:
        raise ValueError(f"it is nested deeper than the limit of {MOST_KEY_PARTS}")
    if isinstance(value, Mapping):
        return {key: plain(each, levels_left - 1) for key, each in value.items() if each is not None}
    return [plain(each, levels_left - 1) for each in value] if isinstance(value, list | tuple) else value


def exchange(document: dict[str, Any], keys: Keys, value: object) -> object:
    """Put the value into the document, and return the one that it replaces.

    The tables on the way are copied, since another document may share them.
    """
    *tables, last = keys
    for key in tables:
        if value is None and key not in document:
            return None
        if not isinstance(inner := document.get(key, {}), dict):
            raise TypeError(f"{dotted(key)} is not a table")
        document[key] = dict(inner)
        document = document[key]
    old = document.pop(last, None)
    if value is not None:
        document[last] = value
    return old


def rename(document: dict[str, Any], keys: Keys, name: str) -> object:
    """Give the table its new name, in its old place, and return the table that had that name."""
    *above, old = keys
    siblings = value_at(document, tuple(above))
    if not above or not isinstance(siblings, dict) or old not in siblings or old == name:
        raise ValueError("there is no such table to rename")
    renamed = {name if key == old else key: table for key, table in siblings.items() if key != name}
    exchange(document, tuple(above), renamed)
    return siblings.get(name)
