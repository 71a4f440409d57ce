"""State format 1, as 0.1.0 and 0.2.0 wrote it, turned into format 2. No other code knows of a release."""

import json
import posixpath
from dataclasses import asdict
from typing import Any

from fleet.host.items.recipe import Recipe
from fleet.rendering.command import invocation_in

Json = dict[str, Any]

# 0.1.0 recorded few values. It had none of these, so their absence means that they were unset.
_LACKING_IN_0_1 = ("wrap", "badge_color", "shared_home")


def from_format_1(old: Json) -> Json:
    """A document that is not as a release wrote it may raise any of Python's errors for a wrong shape."""
    # It had one revision for the whole host, which was that of its last deploy.
    provenance = None
    if revision := old.get("revision"):
        provenance = {"deployed": old["deployed"], "revision": revision | {"digest": revision["blob"]}}
    new = old | {"items": _records(old["files"], provenance)}
    if intent := old.get("unfinished"):
        records = intent["files"] | old["files"]
        moves = {_key(path, records[path]): move for path, move in intent["moves"].items()}
        new["unfinished"] = intent | {"moves": moves, "items": _records(intent["files"], provenance)}
    return new


def _key(path: str, record: Json) -> str:
    return f"{path}#statusLine" if record["kind"] == "settings" else path


def _records(files: Json, provenance: Json | None) -> Json:
    records = {_key(path, old): _record(path, old, files) for path, old in files.items()}
    for record in records.values():
        if record.get("intended"):
            record["intended"]["provenance"] = provenance
    return records


def _record(path: str, old: Json, files: Json) -> Json:
    is_wrapped = posixpath.basename(path).startswith("fleet-wrapped")
    kind = {"settings": "statusLine", "script": "wrapped" if is_wrapped else "script"}[old["kind"]]
    contents = {
        name: _content(old[name])
        for name in ("original", "intended", "previous", "previously_intended")
        if old.get(name) is not None
    }
    later, original = _replaced_later(old), old["original"]
    script = _script_run_by(old.get("intended"), files) if kind == "statusLine" else None
    # They may have put their script in the place of fleet's, and kept the statusLine that runs it.
    if script and not later and _replaced_later(script):
        later = old["intended"]
    has_own = _command(original) is not None if kind == "statusLine" else original.get("backup")
    theirs = [_content(each) for each in (later, has_own and original) if each]
    return {"kind": kind, "agent": old["agent"], **contents, "theirs": theirs}


def _replaced_later(record: Json) -> Json | None:
    """0.1.0 kept no `theirs`, so there only what the last deploy replaced is known."""
    previous, ours = record.get("previous") or {}, record.get("previously_intended")
    if (
        ours
        and previous.get("backup")
        and (record["kind"] == "script" or _command(previous) not in (_command(ours), None))
    ):
        return previous
    return record.get("theirs")


def _script_run_by(status_line: Json | None, files: Json) -> Json | None:
    invocation = invocation_in(_command(status_line or {}))
    return files.get(invocation.program) if invocation else None


def _command(status_line: Json) -> object:
    value = json.loads(status_line.get("text", "null"), parse_int=float)
    return value.get("command") if isinstance(value, dict) else None


def _content(old: Json) -> Json:
    recipe = _recipe(old.get("label"), old.get("look") or {})
    return old | {"no_file": not old.get("had_file", True), "recipe": recipe and asdict(recipe)}


def _recipe(label: str | None, look: dict[str, str]) -> Recipe | None:
    if "shared_home" in look:
        members: dict[str, dict[str, str]] = {}
        for key, value in look.items():
            hostname, space, own_key = key.partition(" ")
            if space:
                members.setdefault(hostname, {})[own_key] = value
        return Recipe.of_members({key: value for key, value in look.items() if " " not in key}, members)
    if label is None:
        return None
    if "rows" in look:
        return Recipe({"label": label, **look})
    return Recipe({"label": label, **look, **dict.fromkeys(_LACKING_IN_0_1, "")}, is_partial=True)
