"""A step as a unified diff."""

import difflib
import json
from collections.abc import Iterable

from fleet.host.files.content import Content
from fleet.host.files.plan import Plan, Step
from fleet.host.files.seen import File
from fleet.rendering.script import is_rendered_script

# difflib is quadratic on large, repetitive files.
_DIFF_LIMIT = 256 * 2**10


def hand_edit_in(step: Step, plan: Plan) -> str:
    """From the script on the host to the one that was deployed, whatever the inventory asks for now."""
    file, intended = step.file, plan.facts.intended(step.file)
    if file.kind != "script" or not intended or file.text is None or file.actual.sha256 == intended.sha256:
        return ""
    deployed = step.after.text if step.after.sha256 == intended.sha256 else intended.text
    if deployed is None or (is_rendered_script(deployed) and not is_rendered_script(file.text)):
        return ""
    names = f"{file.title} (on the host)", f"{file.title} (deployed)"
    return _joined(difflib.unified_diff(_lines(file.text), _lines(deployed), *names, n=1, lineterm=""))


def _joined(lines: Iterable[str]) -> str:
    return "".join(f"{line}\n" for line in lines)


def diff_of(step: Step) -> str:
    """Of a settings file only the statusLine is shown: the rest can hold secrets."""
    file, before, after = step.file, step.before, step.after
    if file.kind == "settings":
        old, new = shown(before, indent=2), shown(after, indent=2)
    else:
        old = _script_lines(file)
        new = _script_lines(step.source) if step.source else _lines(after.text or "")
    names = f"{file.title} (on the host)", f"{file.title} (wanted)"
    lines = list(difflib.unified_diff(old, new, *names, lineterm=""))
    old_mode, new_mode = before.fingerprint.mode, after.fingerprint.mode
    if old_mode and new_mode and old_mode != new_mode:
        lines[:0] = [f"old mode {old_mode}", f"new mode {new_mode}"]
    return _joined(lines)


def shown(status_line: Content, indent: int | None = None) -> list[str]:
    if status_line.text is None:
        return []
    value = json.loads(status_line.text, parse_int=lambda digits: int(digits) if len(digits) < 99 else digits)
    return _lines(json.dumps(value, indent=indent, sort_keys=True, ensure_ascii=False) + "\n")


def _script_lines(file: File) -> list[str]:
    return _lines(file.text or "") if file.link is None else [f"(a link to {file.link})"]


def _lines(text: str) -> list[str]:
    if "\0" in text or len(text) > _DIFF_LIMIT:
        return ["(binary, or too long to show)"]
    *lines, rest = text.split("\n")
    return [*lines, f"{rest} (no newline at the end)"] if rest else lines
