"""Imports a pasted prompt or ccstatusline configuration, and exports a look as TOML or as English."""

import re
from dataclasses import replace

from fleet.designer.drafts import Draft
from fleet.designer.forms import settings_of
from fleet.designer.questions import Question
from fleet.designer.scopes import DEFAULTS
from fleet.designer.subject import Subject, stand_in, subject_of
from fleet.errors import InputError
from fleet.importers.ccstatusline import from_ccstatusline
from fleet.importers.imported import free_name
from fleet.importers.ps1 import from_ps1
from fleet.inventory.toml_text import table_text
from fleet.preview.empty_payload import rows_for_empty_payload
from fleet.preview.stage import Stage
from fleet.report.prompt import request_for
from fleet.report.text import without_colors

# Most inventories have a [defaults] already, and TOML allows no second one.
_AS_A_GROUP = '# Give hosts groups = ["copied"], or move these keys into your [defaults].\n'


def imported(draft: Draft, text: str) -> dict[str, object]:
    text = text.removeprefix("\ufeff")  # as when a file is read
    is_settings = re.match(r'\s*\{\s*["}]', text)
    name = free_name("ccstatusline" if is_settings else "ps1", draft.inventory.layouts)
    taken = draft.document.get("segments", ())
    try:
        result = (from_ccstatusline if is_settings else from_ps1)(text, name, taken, source="The pasted text")
    except InputError as error:
        raise InputError(*(replace(each, hint=_for_the_page(each.hint)) for each in error.mistakes)) from None
    return {
        "layout": name,
        "edits": [{"keys": table, "value": keys} for table, keys in result.tables.items()],
        "notes": result.notes,
    }


def _for_the_page(hint: str) -> str:
    """An importer's hint, without the command that it offers to someone at a terminal."""
    if "fleet import" in hint:
        return 'paste the prompt itself, which echo "$PS1" prints in that shell'
    return hint.partition("; see it with")[0]


def exported(draft: Draft, stage: Stage, question: Question) -> dict[str, str]:
    subject = subject_of(draft, question)
    place = subject.place
    host = place.scene().host if subject.real and not place.project else None
    agent = place.host.agents[0].agent
    rows = rows_for_empty_payload(stage, place.look, host, agent)
    return {
        # A real member would bring in what its other groups and its own table set.
        "toml": _toml(draft, subject if subject.scope[0] == "hosts" else stand_in(draft, subject.scope)),
        "prompt": request_for(place.look, host, agent, list(map(without_colors, rows))),
    }


def _toml(draft: Draft, subject: Subject) -> str:
    place = subject.place
    wanted = {
        "layouts": [place.look.layout.name],
        "themes": [place.look.theme.name],
        "segments": dict.fromkeys(segment.name for segment in place.look.layout.segments),
    }
    tables = [
        table_text((section, name), draft.document[section][name])
        for section, names in wanted.items()
        for name in names
        if name in draft.document.get(section, {})
    ]
    if subject.scope == DEFAULTS:
        return "\n".join([_AS_A_GROUP + table_text(("groups", "copied"), _settings(subject)), *tables])
    return "\n".join([table_text(subject.scope, _settings(subject)), *tables])


def _settings(subject: Subject) -> dict[str, object]:
    """The scope's own values and those that it inherits, so that the copy looks the same anywhere."""
    origins = {key: subject.place.origin(key) for key in settings_of(subject.scope)}
    values = {key: subject.places.tables[origin][key] for key, origin in origins.items() if origin}
    return values | ({"confirm": list(subject.place.host.confirm)} if "confirm" in values else {})
