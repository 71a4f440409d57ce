"""The words of `fleet set`, such as `port=22`. A key's type decides what its text stands for."""

import re
import tomllib
from contextlib import suppress
from functools import cache
from typing import Any, Literal, NamedTuple

from fleet.catalogue.agents import AGENTS
from fleet.errors import Keys
from fleet.inventory.reading.tables import HostTable
from fleet.inventory.reading.values import STRING, Schema, switch, text
from fleet.inventory.wording import Refusal, Unknown, shown

_WORD = re.compile(r"([^=]*?)\s*([+-]?=)(.*)", re.DOTALL)
_ITEMS_MAY_HOLD_COMMAS = ("confirm", "config_dir")


class Assignment(NamedTuple):
    key: Keys
    operator: Literal["=", "+=", "-=", "unset"]
    value: Any = None  # a list for += and -=


@cache
def forms_by_key() -> dict[str, list[Schema]]:
    """For each key that can be set, the schemas of the values that it takes."""
    keys = HostTable.model_json_schema()["properties"]
    keys |= {f"config_dir.{agent}": {"anyOf": [STRING, {"type": "array"}]} for agent in AGENTS}
    keys |= {"wrap.command": STRING, "wrap.file": STRING}
    del keys["config_dir"], keys["projects"]
    return {key: schema.get("anyOf", [schema]) for key, schema in keys.items()}


def known_values(key: str) -> list[str]:
    found = [each for form in forms_by_key().get(key, ()) for each in form.get("enum", ())]
    return [str(each).lower() for each in (*found, *((True, False) if _takes(key, "boolean") else ()))]


def assignment(word: str) -> Assignment:
    parts = _WORD.fullmatch(word)
    assert parts  # the caller takes a word without = for a target
    name, operator, written = parts.groups()
    key = known_key(name)
    if operator == "=":
        value = _value(name, written)
        # A `wrap` is one value, so a file takes the place of a command.
        if name.startswith("wrap."):
            key, value = key[:1], {key[1]: value}
        return Assignment(key, "=", value)
    if not _takes(name, "array"):
        raise Refusal(f"{name} is not a list, so it takes no {operator}", f"write {name}=VALUE")
    if not (items := _items(name, written)):
        raise Refusal(f"{shown(word)} names no item", f"write {name}{operator}VALUE")
    return Assignment(key, "+=" if operator == "+=" else "-=", items)


def known_key(name: str) -> Keys:
    if name in forms_by_key():
        return tuple(name.split("."))
    if not name:
        raise Refusal("there is no key before the =", "write KEY=VALUE without spaces, as in badge=EU")
    if name.startswith("projects"):
        raise Refusal(f"{shown(name)} cannot be set as a key", "name the project with --project PATH")
    if inner := [each for each in forms_by_key() if each.startswith(f"{name.partition('.')[0]}.")]:
        raise Refusal(f"unknown key {shown(name)}", f"write {' or '.join(inner)}")
    raise Unknown("key", name, forms_by_key())


def _takes(name: str, kind: str) -> bool:
    return any(form.get("type") == kind for form in forms_by_key().get(name, ()))


def _value(name: str, written: str) -> object:
    """What fits none of the key's other types stays text, for the inventory's validation to judge."""
    if _takes(name, "array"):
        items = _items(name, written)
        # A list in `run_as` renames its hosts, so one account stays text.
        return written if name == "run_as" and items == [written] else items
    if _takes(name, "object") and written.startswith("{"):
        return _from_toml(written)
    if "false" in known_values(name):
        with suppress(Refusal):
            return switch(written)
    return int(written) if _takes(name, "integer") and re.fullmatch("[0-9]{1,9}", written) else written


def _items(name: str, written: str) -> list[str]:
    if written.startswith("[") and written.endswith("]"):
        return [text(each) for each in _from_toml(written)]
    items = [written] if name.startswith(_ITEMS_MAY_HOLD_COMMAS) else written.split(",")
    return [each.strip() for each in items if each.strip()]


def _from_toml(written: str) -> Any:
    try:
        [value] = tomllib.loads(f"value = {written}").values()
    except (ValueError, RecursionError):
        hint = """quote the whole word, and each text in it: 'groups=["prod", "eu"]'"""
        raise Refusal(f"{shown(written)} is not valid TOML", hint) from None
    return value
