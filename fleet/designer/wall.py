"""Every host's line, side by side."""

from fleet.designer.drafts import Draft
from fleet.designer.pins import confusions
from fleet.designer.questions import Lines, Wall
from fleet.designer.scopes import Place
from fleet.designer.view import drawn
from fleet.preview.stage import Stage


def listing(draft: Draft, question: Wall) -> dict[str, object]:
    """It runs no script: the page asks for the lines of those that are in view."""
    confused = confusions(draft.inventory)
    entries = [
        {
            "host": place.host.name,
            "label": place.host.label,
            "project": place.project,
            "scope": place.chain[-1],
            "tags": [
                *place.host.groups,
                "wrapped" if place.is_wrapped else f"{place.look.layout.name} layout",
            ],
            "rows": _most_rows(place, pasted=question.pasted),
            "inScope": question.scope in place.chain,
            "clash": "" if place.project else confused.get(place.host.label, ""),
        }
        for place in draft.places.all
    ]
    return {"entries": entries}


def lines(draft: Draft, stage: Stage, question: Lines) -> list[dict[str, object] | None]:
    """None for a place that the draft no longer has."""
    known: dict[tuple[str, str | None], Place] = {
        (place.host.name, place.project): place for place in draft.places.all
    }
    places = {key: known[key] for key in question.places if key in known}
    scenes = [place.scene(real_payload=question.payload is not None) for place in places.values()]
    previews = stage.run(scenes, [question.width], question.session())
    drawings = {
        key: drawn(scene, preview, question)
        for key, scene, preview in zip(places, scenes, previews, strict=True)
    }
    return [drawings.get(key) for key in question.places]


def _most_rows(place: Place, *, pasted: bool) -> int:
    looks = place.host.looks if pasted else [place.look]
    return max(1 if place.host.wrap and look.wraps else len(look.layout.rows) for look in looks)
