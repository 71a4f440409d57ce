"""Where the bundled templates are."""

from pathlib import Path

_PACKAGE = Path(__file__).parents[1]

# A wheel holds the folder inside the package; a checkout keeps it beside it.
TEMPLATES = _PACKAGE / "templates" if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent / "templates"
