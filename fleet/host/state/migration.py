"""Earlier formats of the state, turned into the latest. No other code knows of a release."""

import json
import posixpath
from dataclasses import asdict
from typing import Any

from fleet.catalogue.colors import parse_color
from fleet.host.items.recipe import Recipe
from fleet.rendering.command import invocation_in, runs_wrapped_file, without_values

Json = dict[str, Any]

# The values that releases did not record, though they had them or could have. Their absence says nothing.
_UNRECORDED_BY_0_1 = ["rows", "separator", "segments", "projects", "padding"]
_UNRECORDED_BY_0_3 = [
    *("frame", "reaches", "reached", "script", "refresh_interval", "check_identity", "agents", "config_dir"),
    *("wrapped", "layouts", "themes", "priority", "unlisted", "project_badge", "project_wrap"),
]


def in_latest_format(document: Json) -> Json:
    """A document that is not as a release wrote it may raise any of Python's errors for a wrong shape."""
    for migrate in (_from_format_1, _from_format_2)[int(document["format"]) - 1 :]:
        document = migrate(document)
    return document


def _from_format_2(document: Json) -> Json:
    """As 0.3.0 wrote it."""
    for record in (*document["items"].values(), *document.get("unfinished", {}).get("items", {}).values()):
        record["users_own"] = record.pop("theirs", [])
        for content, intention in ("intended", "intended"), ("previous", "previously_intended"):
            if record.get(content) and record.get(intention) and _was_exposed(record[content], record):
                record[content]["private"] = record[intention]["private"] = True
            for each in filter(None, map(record.get, {content, intention})):
                if recipe := each.get("recipe"):
                    _update_recipe(recipe)
    return document


def _update_recipe(recipe: Json) -> None:
    recipe["unknown"] = _UNRECORDED_BY_0_3 + _UNRECORDED_BY_0_1 * recipe.pop("is_partial", False)
    if "wrap" in recipe["values"]:
        recipe["values"]["wrap"] = without_values(recipe["values"]["wrap"])
    for table in recipe["values"], *recipe.get("looks", []):
        for key in [key for key in table if key.startswith("projects.")]:
            words = table[key].split(" ")[:-3]  # of "BADGE [COLOUR] LAYOUT THEME STYLE"
            badge = words[:-1] if words and parse_color(words[-1]) else words
            table[key.replace("projects", "project_badge", 1)] = " ".join(badge)


def _was_exposed(content: Json, record: Json) -> bool:
    """0.2.0 left a wrapped line in files that all could read, and 0.3.0 a `wrap.command` in the settings."""
    if record["kind"] == "statusLine":
        invocation = invocation_in(_command(content))
        wrapped = invocation and invocation.wrapped
        return bool(
            wrapped and not runs_wrapped_file(wrapped) and wrapped not in map(_command, record["users_own"])
        )
    if record["kind"] == "wrapped":
        return content.get("mode") == "755"
    return "\nwrapped_command=" in content.get("text", "")


def _from_format_1(old: Json) -> Json:
    """As 0.1.0 and 0.2.0 wrote it."""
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
    return old | {"no_file": not old.get("had_file", True), "recipe": recipe}


def _recipe(label: str | None, look: dict[str, str]) -> Json | None:
    if "shared_home" in look:
        members: dict[str, dict[str, str]] = {}
        for key, value in look.items():
            hostname, space, own_key = key.partition(" ")
            if space:
                members.setdefault(hostname, {})[own_key] = value
        return asdict(Recipe.of_members({key: each for key, each in look.items() if " " not in key}, members))
    return None if label is None else {"values": {"label": label, **look}, "is_partial": "rows" not in look}
