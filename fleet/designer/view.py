"""All that the page shows of one scope of a draft."""

from collections import defaultdict

from fleet.designer.drafts import Draft
from fleet.designer.drawings import preview
from fleet.designer.forms import hex_of, settings_of
from fleet.designer.pins import confusions
from fleet.designer.questions import Question
from fleet.designer.scopes import Place, host_list
from fleet.designer.settings import inherited_rules, settings, unwrapped_by
from fleet.designer.subject import Subject, subject_of
from fleet.inventory.model import Host
from fleet.preview.stage import Stage
from fleet.rendering.plugin import has_frame
from fleet.report.segments import listing

_SWATCHED_SEGMENTS = ("dir", "branch", "git_status", "model", "context")


def view(draft: Draft, stage: Stage, question: Question) -> dict[str, object]:
    subject = subject_of(draft, question)
    inventory, host, look = draft.inventory, subject.place.host, subject.place.look
    agent = host.agents[0].agent
    members = draft.places.under(subject.scope)
    overridden = subject.place.overridden(subject.scope)
    layout_sharers, segment_sharers = _sharers(draft, subject)
    return {
        "mistakes": draft.mistakes,
        "scope": subject.scope,
        "members": host_list(members),
        "wall": _wall(draft, question),
        "subject": {
            "host": host.name,
            "label": host.label,
            "title": subject.place.title,
            "real": subject.real,
            "agent": agent.title,
            "hex": hex_of(host.color),
            "frame": question.terminal.shade(host.frame) if host.frame and has_frame(host, agent) else None,
            "hasProjects": bool(host.projects),
            "colorFrom": _pinned_by_another_account(draft, host),
            "overrides": [key for key in settings_of(subject.scope) if key in overridden],
        },
        "settings": settings(subject, members),
        "rules": inherited_rules(subject, members),
        "unwraps": host_list(unwrapped_by(subject.scope, members)),
        "layouts": [{"name": name, "sharers": host_list(layout_sharers[name])} for name in inventory.layouts],
        "themes": [
            {"name": name, "swatches": [hex_of(theme.colors.get(each)) for each in _SWATCHED_SEGMENTS]}
            for name, theme in inventory.themes.items()
        ],
        "segments": [
            {
                "name": (name := each.segment.name),
                "kind": each.segment.kind.name,
                "group": each.group,
                "example": each.example,
                "summary": each.summary,
                "hex": hex_of(each.segment.color or look.theme.colors.get(name)),
                "sharers": host_list(segment_sharers[name]),
            }
            for each in listing(inventory)
        ],
        **preview(stage, subject.place, question),
    }


def _wall(draft: Draft, question: Question) -> list[dict[str, object]]:
    """Every place. No script runs for them, because the page asks for the lines of those in view."""
    confused = confusions(draft.inventory)
    return [
        {
            "title": place.title,
            "host": place.host.name,
            "label": place.host.label,
            "scope": place.chain[-1],
            "groups": place.host.groups,
            "shows": "wrapped" if place.is_wrapped else f"{place.look.layout.name} layout",
            "rows": _most_rows(place, pasted=question.payload is not None),
            "inScope": question.scope in place.chain,
            "clash": "" if place.project else confused.get(place.host.label, ""),
        }
        for place in draft.places.all
    ]


def _most_rows(place: Place, *, pasted: bool) -> int:
    """A pasted payload's directory may lie in any project."""
    looks = place.host.looks if pasted else [place.look]
    return max(1 if place.host.wrap and look.wraps else len(look.layout.rows) for look in looks)


def _pinned_by_another_account(draft: Draft, host: Host) -> str | None:
    """The name of the host whose pinned colour this one shows, since they share a label."""
    machine = draft.inventory.coloring.machines.get(host.label)
    is_other = machine and machine.is_pinned and isinstance(machine.wishes.get(host.listed_name), str)
    return machine.name if machine and is_other else None


def _sharers(draft: Draft, subject: Subject) -> tuple[dict[str, list[Place]], dict[str, list[Place]]]:
    """For each layout, and for each segment, who else shows it."""
    by_layout: dict[str, list[Place]] = defaultdict(list)
    by_segment: dict[str, list[Place]] = defaultdict(list)
    for place in draft.places.outsiders(subject.scope):
        by_layout[place.look.layout.name].append(place)
    for layout, places in by_layout.items():
        for name in {segment.name for segment in draft.inventory.layouts[layout].segments}:
            by_segment[name] += places
    return by_layout, by_segment
