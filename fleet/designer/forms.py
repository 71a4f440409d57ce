"""The page's forms, from the inventory's tables and the catalogue. No key is described twice."""

from collections.abc import Iterable, Mapping
from typing import Any

from fleet.catalogue import CUSTOM_KINDS, PRESETS, SEGMENTS, SegmentKind, colors
from fleet.catalogue.colors import Color, parse_color, rgb
from fleet.designer.scopes import is_project
from fleet.errors import Keys
from fleet.inventory.model import Layout
from fleet.inventory.reading.inheritance import DEFAULTS
from fleet.inventory.reading.tables import LayoutTable, LookTable, SharedTable, Table, segment_table
from fleet.preview.scenarios import SCENARIOS

Field = dict[str, Any]

# Beside a project's keys, those of a host that change what the client shows.
_HOST_KEYS = ("label", "color", "wrap", "frame", "remind", "confirm", "reaches")
SETTINGS = (*LookTable.model_fields, *_HOST_KEYS)


def catalogue() -> dict[str, object]:
    """All that the page knows without an inventory."""
    settings = _fields(SharedTable, SETTINGS, DEFAULTS)
    layout_keys = [key for key in LayoutTable.model_fields if key != "rows"]
    return {
        "kinds": [_kind(kind) for kind in (*SEGMENTS.values(), *CUSTOM_KINDS.values())],
        "settings": [field | {"hostOnly": field["key"] in _HOST_KEYS} for field in settings],
        "layoutFields": _fields(LayoutTable, layout_keys, vars(Layout("", ()))),
        "presets": [{"name": name, "rows": rows} for name, rows in PRESETS.items()],
        "scenarios": [{"name": name, "title": scenario.title} for name, scenario in SCENARIOS.items()],
        "colors": [
            {"name": color.name, "hex": hex_of(color)}
            for color in map(parse_color, (*colors.NAMES, *map(str, range(256))))
            if color
        ],
    }


def settings_of(scope: Keys) -> Iterable[str]:
    return LookTable.model_fields if is_project(scope) else SETTINGS


def hex_of(color: Color | None) -> str | None:
    """None for what is no colour of its own, such as dim."""
    return f"#{bytes(rgb(color)).hex()}" if color and color.background else None


def _kind(kind: SegmentKind) -> dict[str, object]:
    table = segment_table(kind.name)
    defaults = {name: option.default for name, option in kind.options.items()}
    defaults |= {"prefix": kind.prefix, "priority": kind.priority}
    keys = [key for key in dict.fromkeys((*kind.options, *table.model_fields)) if key != "use"]
    # Most people leave the numbers and the drawing characters alone, and add text only before a value.
    rare = {"suffix", *(name for name, option in kind.options.items() if option.length)}
    fields = [
        field | {"rare": field["control"] == "number" or field["key"] in rare}
        for field in _fields(table, keys, defaults)
    ]
    return {"name": kind.name, "summary": kind.summary, "custom": kind.name in CUSTOM_KINDS, "fields": fields}


def _fields(table: type[Table], keys: Iterable[str], defaults: Mapping[str, object]) -> list[Field]:
    schemas = table.model_json_schema()["properties"]
    return [
        {"key": key, "help": schemas[key]["description"], "default": defaults.get(key)}
        | _control(schemas[key])
        for key in keys
    ]


def _control(schema: Mapping[str, Any]) -> Field:
    words = schema.get("anyOf", [{}])[0].get("enum", [])
    if set(colors.NAMES) <= set(words):
        return {"control": "color", "choices": [word for word in words if word not in colors.NAMES]}
    if "enum" in schema:
        return {"control": "choice", "choices": schema["enum"]}
    if any(each.get("type") == "array" for each in schema.get("anyOf", [])):
        return {"control": "list"}
    if schema.get("type") == "integer":
        return {"control": "number", "bounds": [schema["minimum"], schema["maximum"]]}
    return {"control": "switch" if schema.get("type") == "boolean" else "text"}
