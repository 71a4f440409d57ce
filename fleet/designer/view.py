"""All that the page shows of one scope of a draft."""

from collections import Counter, defaultdict
from dataclasses import asdict, replace

from fleet.designer.drafts import Draft
from fleet.designer.forms import SETTINGS, hex_of, settings_of
from fleet.designer.questions import AboutTerminal, View
from fleet.designer.scopes import Place, crowd
from fleet.designer.subject import Subject, subject_of
from fleet.errors import InputError
from fleet.inventory.model import Host, Theme
from fleet.inventory.reading.resolve import DEFAULTS
from fleet.preview.stage import Preview, Stage
from fleet.report.segments import listing
from fleet.report.spots import marked, spots
from fleet.report.svg import footer
from fleet.report.text import plain

_SWATCHED_SEGMENTS = ("dir", "branch", "git_status", "model", "context")


def view(draft: Draft, stage: Stage, question: View) -> dict[str, object]:
    subject = subject_of(draft, question)
    inventory, look = draft.inventory, subject.place.look
    members = draft.places.under(subject.scope)
    overridden = subject.place.overridden(subject.scope)
    exempt: dict[str, list[Place]] = defaultdict(list)
    for place in members:
        for key in place.overridden(subject.scope):
            exempt[key].append(place)
    layout_sharers, segment_sharers = _sharers(draft, subject)
    return {
        "mistakes": [asdict(mistake) for mistake in draft.mistakes],
        "scope": subject.scope,
        "members": crowd(members),
        "groupSizes": list(Counter(group for host in inventory.hosts for group in host.groups).items()),
        "subject": {
            "host": subject.place.host.name,
            "title": subject.place.title,
            "real": subject.real,
            "agent": subject.place.host.agents[0].agent.title,
            "hex": hex_of(subject.place.host.color),
            "colorFrom": _pinned_by_another_account(draft, subject.place.host),
            "overrides": [key for key in settings_of(subject.scope) if key in overridden],
        },
        "settings": {key: _setting(subject, key, exempt[key]) for key in SETTINGS},
        "layouts": [{"name": name, "sharers": crowd(layout_sharers[name])} for name in inventory.layouts],
        "themes": [{"name": name, "swatches": _swatches(theme)} for name, theme in inventory.themes.items()],
        "segments": [
            {
                "name": (name := each.segment.name),
                "kind": each.segment.kind.name,
                "group": each.group,
                "example": each.example,
                "summary": each.summary,
                "hex": hex_of(each.segment.color or look.theme.colors.get(name)),
                "sharers": crowd(segment_sharers[name]),
            }
            for each in listing(inventory)
        ],
        **_drawing(stage, subject.place, question),
    }


def drawn(place: Place, preview: Preview, terminal: AboutTerminal) -> dict[str, object]:
    padding = place.host.padding or 0
    return {
        "svg": footer(preview.lines, terminal.width, padding=padding, light=terminal.light),
        "rows": [plain(line) for line in preview.lines],
        "width": terminal.width,
    }


def _drawing(stage: Stage, place: Place, question: View) -> dict[str, object]:
    """Draw the layout even for a host that wraps another line, since the layout is what the user edits."""
    rows = replace(place.scene, wraps=False)
    scenes = [rows, marked(rows), *([place.scene] if place.is_wrapped else [])]
    try:
        real, probe, *wrapped = stage.run(scenes, [question.width], question.session())
    except InputError as error:
        return {"drawing": None, "trouble": asdict(error.mistakes[0])}
    more = {
        "spots": [asdict(spot) for spot in spots(rows, real, probe)],
        "wrapped": drawn(place, wrapped[0], question) if wrapped else None,
    }
    return {"drawing": drawn(place, real, question) | more, "trouble": None}


def _setting(subject: Subject, key: str, exempt: list[Place]) -> dict[str, object]:
    origin = subject.place.origin(key, before=subject.scope)
    default = DEFAULTS.get(key, False)  # a key that has none, such as wrap, is off
    return {
        "inherited": subject.places.tables[origin][key] if origin else default,
        "origin": origin,
        "exempt": crowd(exempt),
    }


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


def _swatches(theme: Theme) -> list[str | None]:
    return [hex_of(theme.colors.get(name)) for name in _SWATCHED_SEGMENTS]
