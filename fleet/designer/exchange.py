"""Imports a pasted prompt or ccstatusline configuration, and exports a look as TOML or as English."""

import re

from fleet.designer.drafts import Draft
from fleet.designer.forms import settings_of
from fleet.designer.questions import Export
from fleet.designer.subject import Subject, subject_of
from fleet.importers.ccstatusline import from_ccstatusline
from fleet.importers.imported import free_name
from fleet.importers.ps1 import from_ps1
from fleet.inventory.toml_text import table_text
from fleet.preview.empty_payload import rows_for_empty_payload
from fleet.preview.stage import Stage
from fleet.report.prompt import request_for
from fleet.report.text import without_colors

_SOURCE = "The pasted text"


def imported(draft: Draft, text: str) -> dict[str, object]:
    text = text.removeprefix("\ufeff")  # as when a file is read
    is_settings = re.match(r'\s*\{\s*["}]', text)
    name = free_name("ccstatusline" if is_settings else "ps1", draft.inventory.layouts)
    taken = draft.document.get("segments", ())
    result = (from_ccstatusline if is_settings else from_ps1)(text, name, taken, source=_SOURCE)
    return {
        "layout": name,
        "edits": [{"keys": table, "value": keys} for table, keys in result.tables.items()],
        "notes": result.notes,
    }


def exported(draft: Draft, stage: Stage, question: Export) -> str:
    subject = subject_of(draft, question)
    place = subject.place
    if question.form == "prompt":
        host = place.scene.host if subject.real and not place.project else None
        agent = place.host.agents[0].agent
        rows = rows_for_empty_payload(stage, place.look, host, agent)
        return request_for(place.look, host, agent, list(map(without_colors, rows)))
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
    return "\n".join([table_text(subject.scope, _settings(subject)), *tables])


def _settings(subject: Subject) -> dict[str, object]:
    """The scope's own values and those that it inherits, so that the copy looks the same anywhere."""
    scopes = subject.place.chain[: subject.place.chain.index(subject.scope) + 1]
    values = {key: value for scope in scopes for key, value in subject.places.tables[scope].items()}
    return {key: values[key] for key in settings_of(subject.scope) if key in values}
