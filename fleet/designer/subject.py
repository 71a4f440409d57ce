"""The line that stands for a scope in the preview."""

from dataclasses import dataclass

from fleet.designer.drafts import Draft
from fleet.designer.forms import settings_of
from fleet.designer.questions import Question
from fleet.designer.scopes import DEFAULTS, Place, Places
from fleet.errors import Keys
from fleet.inventory.load import from_document


@dataclass(frozen=True)
class Subject:
    scope: Keys
    place: Place
    places: Places  # those that `place` is among
    real: bool


def subject_of(draft: Draft, question: Question) -> Subject:
    """The host that was asked for, else the one that follows the scope most, else a made-up one."""
    places = draft.places
    scope = question.scope if question.scope in places.tables else DEFAULTS
    members = places.under(scope)
    if chosen := next((place for place in members if place.host.name == question.host), None):
        return Subject(scope, chosen, places, real=True)
    if followers := [place for place in members if "layout" not in place.overridden(scope)]:
        keys = set(settings_of(scope))
        closest = min(followers, key=lambda place: _distance(place.overridden(scope) & keys))
        return Subject(scope, closest, places, real=True)
    return stand_in(draft, scope)


def _distance(overridden: set[str]) -> tuple[int, int]:
    """The theme and the style count first, since each changes the whole line."""
    return len(overridden & {"theme", "style"}), len(overridden)


def stand_in(draft: Draft, scope: Keys) -> Subject:
    """A made-up host that only the defaults, and the scope if it is a group's, apply to."""
    groups = [scope[1]] if scope[0] == "groups" else []
    document = draft.document | {"hosts": {"example": {"groups": groups}}}
    places = Places(document, from_document(document, draft.path))
    return Subject(scope, places.under(scope)[0], places, real=False)
