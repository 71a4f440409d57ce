"""The JSON Schema for editors: `python -m fleet.inventory.schema > docs/inventory.schema.json`."""

import json
from typing import Any

from pydantic import TypeAdapter
from pydantic.json_schema import GenerateJsonSchema

from fleet.catalogue import CUSTOM_KINDS, SEGMENTS
from fleet.inventory.reading.looks import LOOK_NAME, SEGMENT_NAME
from fleet.inventory.reading.tables import (
    REUSABLE,
    HostTable,
    LayoutTable,
    SegmentTable,
    SharedTable,
    Table,
    segment_table,
)
from fleet.inventory.reading.values import Schema, SegmentColor


class _Plain(GenerateJsonSchema):
    """Without titles, and without None as a default: TOML has no null."""

    def field_title_should_be_set(self, schema: object) -> bool:
        return False

    def default_schema(self, schema: Any) -> Schema:
        return self.generate_inner(schema["schema"])


def inventory_schema() -> Schema:
    definitions: Schema = {"color": TypeAdapter(SegmentColor).json_schema()}

    def reference(table: type[Table], *required: str) -> Schema:
        schema = table.model_json_schema(ref_template="#/definitions/{model}", schema_generator=_Plain)
        definitions.update(schema.pop("$defs", {}))
        del schema["title"]
        if issubclass(table, SegmentTable):
            schema["properties"]["color"] = color
        definitions[table.__name__] = schema | ({"required": list(required)} if required else {})
        return {"$ref": f"#/definitions/{table.__name__}"}

    color = {"$ref": "#/definitions/color"}
    theme = {"type": "object", "propertyNames": {"not": {"const": "host"}}, "additionalProperties": color}
    built_in = {name: reference(segment_table(name)) for name in SEGMENTS}
    definitions["own_segment"] = {
        "oneOf": [
            *(reference(segment_table(name), name) for name in CUSTOM_KINDS),
            {"required": ["use"], "anyOf": [built_in[name] for name in REUSABLE]},
        ]
    }
    custom = {"$ref": "#/definitions/own_segment"}
    built_in |= {name: {"anyOf": [built_in[name], custom]} for name in REUSABLE}
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "fleet inventory",
        "type": "object",
        "additionalProperties": False,
        "properties": {
            "defaults": reference(SharedTable),
            "groups": _named(reference(SharedTable)),
            "hosts": _named(reference(HostTable)),
            "layouts": _named(reference(LayoutTable, "rows"), LOOK_NAME),
            "segments": _named(custom, SEGMENT_NAME) | {"properties": built_in},
            "themes": _named(theme, LOOK_NAME),
        },
        "definitions": definitions,
    }


def schema_text() -> str:
    return json.dumps(inventory_schema(), indent=2, sort_keys=True) + "\n"


def _named(table: Schema, name: str = "") -> Schema:
    names = {"propertyNames": {"pattern": f"^{name}$"}} if name else {}
    return {"type": "object", "additionalProperties": table, **names}


if __name__ == "__main__":
    print(schema_text(), end="")
