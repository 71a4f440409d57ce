"""Check a real payload against the segments of a host's layouts."""

import json
from collections.abc import Iterator, Mapping

from fleet.host.checks.check import Subject
from fleet.host.checks.client import is_too_old_for, never_sends
from fleet.host.outcome import Finding
from fleet.rendering.samples import full_payload

_TYPES = {str: "string", int: "number", float: "number", bool: "boolean", list: "array", dict: "object"}


def check_schema(subject: Subject, payload: Mapping[str, object]) -> Iterator[Finding]:
    host, client, sent = subject.visit.host, subject.client_title, dict(_fields(payload))
    for segment in host.segments:
        hint = f"upgrade fleet, or replace {segment.name} by a `field` segment that reads the new field"
        for field in segment.kind.fields:
            value = sent.get(field.path)
            if value is not None and (found := _TYPES[type(value)]) != field.type:
                fault = f"sends {field.path} as {found}, not {field.type}"
            elif value is None and field.at_startup:
                if is_too_old_for(segment, subject) or never_sends(subject.agent, field.path):
                    continue
                fault = f"no longer sends {field.path}"
            else:
                continue
            message = f"{client} {fault}, which the segment {segment.name} reads"
            yield subject.finding("schema", "error", message, hint)

    known = {path for path, _ in _fields(full_payload("/"))}
    known |= {str(segment.options.get("field")) for segment in host.segments}
    for path, value in sent.items():
        if path not in known and not isinstance(value, dict):
            hint = f"to show it, add [segments.{path.rpartition('.')[2]}] with field = {json.dumps(path)}"
            yield subject.finding("schema", "note", f"{client} sends {path}, which fleet does not know", hint)


def _fields(value: Mapping[str, object], prefix: str = "") -> Iterator[tuple[str, object]]:
    for key, member in value.items():
        yield prefix + key, member
        if isinstance(member, dict):
            yield from _fields(member, f"{prefix}{key}.")
