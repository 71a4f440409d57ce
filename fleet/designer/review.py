"""What saving a draft would change: in the file, and in whose line."""

from collections import Counter
from difflib import unified_diff
from operator import attrgetter

from fleet.catalogue.bundled import palette
from fleet.designer.drafts import Drafts, edited_text
from fleet.designer.questions import Question
from fleet.designer.scopes import Place, Places
from fleet.inventory.load import parse
from fleet.inventory.model import Look, Segment
from fleet.inventory.toml_text import comments_in

_approvals = attrgetter("frame", "remind", "confirm", "reaches")


def review(drafts: Drafts, question: Question) -> dict[str, list[str]]:
    """The hunks of a unified diff, the comments that go, and the lines that change."""
    file, _ = drafts.version(question)
    old, new = file.text, edited_text(file, question)
    saved = drafts.draft(Question(version=question.version))  # as the file loads now
    parse(new, file.path)  # refuses what saving would refuse
    return {
        "diff": list(unified_diff(old.splitlines(), new.splitlines(), lineterm=""))[2:],
        "comments": list((Counter(comments_in(old)) - Counter(comments_in(new))).elements()),
        **_changed_lines(saved.places, drafts.draft(question).places),
    }


def _changed_lines(saved: Places, draft: Places) -> dict[str, list[str]]:
    """The titles of the places that change, and the names of the hosts that come and go."""
    old, new = ({(each.host.name, each.project): each for each in places.all} for places in (saved, draft))
    changed, approvals = [], []
    for (name, project), place in (old | new).items():
        # Without a table of its own, a project shows its host's line.
        before, after = (places.get((name, project), places.get((name, None))) for places in (old, new))
        if before and after and _line(before) != _line(after):
            changed.append(place.title)
        if before and after and not project and _approvals(before.host) != _approvals(after.host):
            approvals.append(name)
    return {
        "changed": changed,
        "approvals": approvals,
        "added": [name for name, project in new if not project and (name, None) not in old],
        "removed": [name for name, project in old if not project and (name, None) not in new],
    }


def _line(place: Place) -> object:
    """All that shows. The names of layouts and segments do not."""
    host, look = place.host, place.look
    rows = [
        [[_segment(each, look) for each in side] for side in (row.left, row.right)]
        for row in look.layout.rows
    ]
    return (
        (host.label, host.color, place.is_wrapped and host.wrap),
        (look.style, look.badge, look.badge and look.badge_color, palette(look.theme.name)),
        (rows, look.layout.separator),
    )


def _segment(segment: Segment, look: Look) -> object:
    color = segment.color or look.theme.colors.get(segment.name)
    return segment.kind.name, segment.options, segment.priority, color, segment.shown_prefix, segment.suffix
