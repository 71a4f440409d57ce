"""Every host's line, side by side."""

from fleet.designer.drafts import Draft
from fleet.designer.pins import confusions
from fleet.designer.questions import Lines
from fleet.designer.scopes import Place
from fleet.designer.view import drawn
from fleet.errors import Keys
from fleet.preview.stage import Stage


def listing(draft: Draft, scope: Keys) -> dict[str, object]:
    """It runs no script: the page asks for the lines of those that are in view."""
    confused = confusions(draft.inventory)
    entries = [
        {
            "host": place.host.name,
            "project": place.project,
            "scope": place.chain[-1],
            "tags": [
                *place.host.groups,
                "wrapped" if place.is_wrapped else f"{place.look.layout.name} layout",
            ],
            "rows": 1 if place.is_wrapped else len(place.look.layout.rows),
            "inScope": scope in place.chain,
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
    previews = stage.run([place.scene for place in places.values()], [question.width], question.session())
    drawings = {
        key: drawn(place, preview, question)
        for (key, place), preview in zip(places.items(), previews, strict=True)
    }
    return [drawings.get(key) for key in question.places]
