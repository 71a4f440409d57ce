"""Jinja, set up for shell scripts and for the user's overrides."""

import shlex
import traceback
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

import jinja2

from fleet.catalogue.resources import TEMPLATES
from fleet.errors import Mistake
from fleet.local_files import read_text
from fleet.rendering import filters


class _Undefined(jinja2.StrictUndefined):
    """An unknown name is false in a condition, so that a template can ask whether it was given one."""

    def __bool__(self) -> bool:  # type: ignore[override]
        return False


def rendered(overrides: Path | None, name: str, values: dict[str, object]) -> object:
    """Its text is what it renders to, and its attributes are what it sets."""
    environment = _environment(overrides)
    template = environment.get_template(name)
    try:
        return template.make_module(values)
    except Exception:
        environment.handle_exception()  # as Template.render does: it puts template lines in the traceback


@cache
def _environment(overrides: Path | None) -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FunctionLoader(partial(_source, overrides)),
        undefined=_Undefined,
        # Jinja's own `{#` is how bash asks for a length.
        comment_start_string="{##",
        comment_end_string="##}",
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        auto_reload=overrides is not None,
    )
    environment.filters |= {
        "printable": filters.printable,
        "text": filters.shell_text,
        "code": shlex.quote,
        "path": filters.shell_path,
        "jq": filters.jq_string,
        "jq_path": filters.jq_path,
        "identifier": filters.identifier,
        "fingerprint": filters.fingerprint,
        "checksum": filters.checksum,
        "drawing_style": filters.drawing_style,
    }
    environment.globals["lettering"] = filters.lettering
    return environment


def _source(overrides: Path | None, name: str) -> tuple[str, str, Callable[[], bool]] | None:
    """A template's text, its path, and whether it is still current: an override may come, change or go."""
    path = overrides / name if overrides else None

    def override() -> str | None:
        return read_text(path) if path and path.is_file() else None

    if (text := override()) is not None:
        return text, str(path), lambda: override() == text
    if (bundled := TEMPLATES / name).is_file():
        return read_text(bundled), str(bundled), lambda: override() is None
    return None


def template_mistake(error: Exception, folder: Path) -> Mistake:
    # Jinja gives each template a frame of its own in the traceback.
    frames = traceback.extract_tb(error.__traceback__)
    places = [
        f"{each.filename}:{each.lineno}" for each in frames if Path(each.filename).is_relative_to(folder)
    ]
    message = f"no template named {error}" if isinstance(error, jinja2.TemplateNotFound) else str(error)
    return Mistake(
        places[-1] if places else str(folder),
        message,
        "mend the template, or delete it to use the bundled one",
    )
