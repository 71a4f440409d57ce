"""A step as a unified diff."""

import difflib

from fleet.host.items.content import Content
from fleet.host.planning.plan import Plan, Step

# difflib is quadratic on large, repetitive files.
_DIFF_LIMIT = 256 * 2**10


def diff_of(step: Step, plan: Plan) -> str:
    item, before, after = step.item, step.before, step.after
    modes = f"old mode {before.mode}\nnew mode {after.mode}\n"
    diff = _unified(step, _shown(step, item.actual, plan), _shown(step, after, plan), "wanted", 3)
    return modes + diff if before.mode and after.mode and before.mode != after.mode else diff


def hand_edit_in(step: Step, plan: Plan) -> str:
    """From the file on the host to the one that was deployed, whatever the inventory asks for now."""
    item, intended = step.item, plan.facts.intended(step.item)
    if not intended or item.file.text is None or item.actual.sha256 == intended.sha256:
        return ""
    deployed = step.after if step.after.sha256 == intended.sha256 else intended
    if deployed.text is None or not item.shows_edit_of(deployed):
        return ""
    return _unified(step, _shown(step, item.actual, plan), _shown(step, deployed, plan), "deployed", 1)


def _shown(step: Step, content: Content, plan: Plan) -> str:
    is_private = (step.before if content is step.item.actual else content).private
    return "(it may hold a secret)\n" if is_private else step.item.shown(content, plan.facts.files)


def _unified(step: Step, old: str, new: str, new_name: str, context: int) -> str:
    names = f"{step.item.title} (on the host)", f"{step.item.title} ({new_name})"
    lines = difflib.unified_diff(_lines(old), _lines(new), *names, n=context, lineterm="")
    return "".join(f"{line}\n" for line in lines)


def _lines(text: str) -> list[str]:
    if "\0" in text or len(text) > _DIFF_LIMIT:
        return ["(binary, or too long to show)"]
    *lines, rest = text.split("\n")
    return [*lines, f"{rest} (no newline at the end)"] if rest else lines
