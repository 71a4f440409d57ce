"""The lines that the page shows, drawn by the real scripts."""

from dataclasses import replace

from fleet.designer.drafts import Draft
from fleet.designer.questions import Question
from fleet.designer.scopes import Place
from fleet.errors import InputError
from fleet.preview.scenes import Scene
from fleet.preview.stage import Preview, Stage
from fleet.report.shades import faint_words
from fleet.report.spots import cut_off, marked, spots
from fleet.report.svg import footer
from fleet.report.text import plain


def preview(stage: Stage, place: Place, question: Question) -> dict[str, object]:
    """Draw the layout even for a host that wraps another line, since the layout is what the user edits."""
    whole = place.scene(real_payload=question.payload is not None)
    rows = replace(whole, wraps=False)
    with_marks = marked(rows)
    scenes = [rows, with_marks, *([whole] if place.host.wrap else [])]
    try:
        real, probe, *wrapped = stage.run(scenes, [question.width], question.session())
    except InputError as error:
        return {"drawing": None, "trouble": error.mistakes[0]}
    shows_wrapped = wrapped and (place.is_wrapped if whole.look else wrapped[0].lines != real.lines)
    more = {
        "spots": spots(with_marks, real, probe),
        "wrapped": _drawn(whole, wrapped[0], question) if shows_wrapped else None,
    }
    return {"drawing": _drawn(rows, real, question) | more, "trouble": None}


def lines(draft: Draft, stage: Stage, question: Question) -> dict[str, object]:
    """By title, those of the wall that are in view."""
    places = [place for place in draft.places.all if place.title in question.titles]
    scenes = [place.scene(real_payload=question.payload is not None) for place in places]
    previews = stage.run(scenes, [question.width], question.session())
    return {
        place.title: _drawn(scene, shown, question)
        for place, scene, shown in zip(places, scenes, previews, strict=True)
    }


def _drawn(scene: Scene, shown: Preview, question: Question) -> dict[str, object]:
    terminal = question.terminal
    return {
        "svg": footer(shown.lines, question.width, padding=scene.host.padding or 0, terminal=terminal),
        "rows": [plain(line) for line in shown.lines],
        "width": question.width,
        "faint": [word for line in shown.lines for word in faint_words(line, terminal)],
        "cutOff": cut_off(scene, shown),
    }
