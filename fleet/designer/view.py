"""All that the page shows of one scope of a draft."""

from collections import Counter, defaultdict
from dataclasses import asdict, replace

from fleet.designer.drafts import Draft
from fleet.designer.forms import hex_of, settings_of
from fleet.designer.questions import AboutTerminal, View
from fleet.designer.scopes import Place, host_list
from fleet.designer.settings import inherited_rules, settings, unwrapped_by
from fleet.designer.subject import Subject, subject_of
from fleet.errors import InputError
from fleet.inventory.model import Host, Theme
from fleet.preview.scenes import Scene
from fleet.preview.stage import Preview, Stage
from fleet.report.segments import listing
from fleet.report.shades import faint_words
from fleet.report.spots import cut_off, marked, spots
from fleet.report.svg import footer
from fleet.report.text import plain

_SWATCHED_SEGMENTS = ("dir", "branch", "git_status", "model", "context")


def view(draft: Draft, stage: Stage, question: View) -> dict[str, object]:
    subject = subject_of(draft, question)
    inventory, host, look = draft.inventory, subject.place.host, subject.place.look
    agent = host.agents[0].agent
    members = draft.places.under(subject.scope)
    overridden = subject.place.overridden(subject.scope)
    layout_sharers, segment_sharers = _sharers(draft, subject)
    return {
        "mistakes": [asdict(mistake) for mistake in draft.mistakes],
        "scope": subject.scope,
        "members": host_list(members),
        "groupSizes": list(Counter(group for each in inventory.hosts for group in each.groups).items()),
        "aliases": _aliases(draft),
        "subject": {
            "host": host.name,
            "label": host.label,
            "title": subject.place.title,
            "real": subject.real,
            "agent": agent.title,
            "hex": hex_of(host.color),
            "frame": question.terminal.shade(host.frame) if host.frame and agent.themes_since else None,
            "hasProjects": bool(host.projects),
            "colorFrom": _pinned_by_another_account(draft, host),
            "overrides": [key for key in settings_of(subject.scope) if key in overridden],
        },
        "settings": settings(subject, members),
        "rules": inherited_rules(subject, members),
        "unwraps": host_list(unwrapped_by(subject.scope, members)),
        "layouts": [{"name": name, "sharers": host_list(layout_sharers[name])} for name in inventory.layouts],
        "themes": [{"name": name, "swatches": _swatches(theme)} for name, theme in inventory.themes.items()],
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
        **_drawing(stage, subject.place, question),
    }


def drawn(scene: Scene, preview: Preview, question: AboutTerminal) -> dict[str, object]:
    terminal = question.terminal
    return {
        "svg": footer(preview.lines, question.width, padding=scene.host.padding or 0, terminal=terminal),
        "rows": [plain(line) for line in preview.lines],
        "width": question.width,
        "faint": [word for line in preview.lines for word in faint_words(line, terminal)],
        "cutOff": cut_off(scene, preview),
    }


def _drawing(stage: Stage, place: Place, question: View) -> dict[str, object]:
    """Draw the layout even for a host that wraps another line, since the layout is what the user edits."""
    whole = place.scene(real_payload=question.payload is not None)
    rows = replace(whole, wraps=False)
    with_marks = marked(rows)
    scenes = [rows, with_marks, *([whole] if place.host.wrap else [])]
    try:
        real, probe, *wrapped = stage.run(scenes, [question.width], question.session())
    except InputError as error:
        return {"drawing": None, "trouble": asdict(error.mistakes[0])}
    shows_wrapped = wrapped and (place.is_wrapped if whole.look else wrapped[0].lines != real.lines)
    more = {
        "spots": [asdict(spot) for spot in spots(with_marks, real, probe)],
        "wrapped": drawn(whole, wrapped[0], question) if shows_wrapped else None,
    }
    return {"drawing": drawn(rows, real, question) | more, "trouble": None}


def _aliases(draft: Draft) -> list[tuple[str, str, str]]:
    """The table, name and label of each host that goes by more than its table's name, as in a range."""
    hosts, layers = draft.inventory.hosts, draft.inventory.layers
    every = ((layers[host.name][-1].keys[1], host.name, host.label) for host in hosts)
    return [names for names in every if len(set(names)) > 1]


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
