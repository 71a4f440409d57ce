"""The seal on an exported script, by which a later export or deploy knows that nobody has edited it."""

from fleet.host.files.content import digest

_SEAL = "# Written by fleet export: "


def sealed(script: str) -> str:
    return f"{script}{_SEAL}{digest(script)}\n"


def is_exported(text: str | None) -> bool:
    return bool(text and text == sealed(text.rpartition(_SEAL)[0]))
