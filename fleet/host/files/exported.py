"""The seal on an exported script, by which a later export or deploy knows that nobody has edited it."""

from fleet.host.files.content import digest

_SEAL = "# Written by fleet export: "


def sealed(script: str, settings: str) -> str:
    return _with_seal(f"{script}{_mark_of(settings)}")


def is_exported(text: str | None) -> bool:
    return bool(text and text == _with_seal(text.rpartition(_SEAL)[0]))


def was_exported_with(settings: str, script: str) -> bool:
    return _mark_of(settings) in script


def _with_seal(script: str) -> str:
    return f"{script}{_SEAL}{digest(script)}\n"


def _mark_of(settings: str) -> str:
    return f"# Its settings.json: {digest(settings)}\n"
