"""Check a real payload against the segments of a host's layouts."""

import json
from collections.abc import Iterator, Mapping

from fleet.host.checks.check import Subject
from fleet.host.checks.client import is_too_old_for
from fleet.host.outcome import Finding
from fleet.rendering.samples import AT_STARTUP, full_payload

_TYPES = {str: "string", int: "number", float: "number", bool: "boolean", list: "array", dict: "object"}


def check_schema(subject: Subject, payload: Mapping[str, object]) -> Iterator[Finding]:
    host, client, sent = subject.visit.host, subject.client_title, dict(_fields(payload))
    sample = dict(_fields(full_payload("/")))
    for segment in host.segments:
        hint = f"upgrade fleet, or replace {segment.name} by a `field` segment that reads the new field"
        for path in segment.kind.fields:
            value, expected = sent.get(path), _TYPES[type(sample[path])]
            if value is not None and (found := _TYPES[type(value)]) != expected:
                fault = f"sends {path} as {found}, not {expected}"
            elif value is None and path in AT_STARTUP:
                if is_too_old_for(segment, subject) or not subject.agent.sends(path):
                    continue
                fault = f"no longer sends {path}"
            else:
                continue
            message = f"{client} {fault}, which the segment {segment.name} reads"
            yield subject.finding("schema", "error", message, hint)

    known = {*sample, *(str(segment.options.get("field")) for segment in host.segments)}
    for path, value in sent.items():
        if path not in known and not isinstance(value, dict):
            hint = f"to show it, add [segments.{path.rpartition('.')[2]}] with field = {json.dumps(path)}"
            yield subject.finding("schema", "note", f"{client} sends {path}, which fleet does not know", hint)


def _fields(value: Mapping[str, object], prefix: str = "") -> Iterator[tuple[str, object]]:
    for key, member in value.items():
        yield prefix + key, member
        if isinstance(member, dict):
            yield from _fields(member, f"{prefix}{key}.")
