"""The seal on an exported script, by which a later export or deploy knows that nobody has edited it."""

from hashlib import sha256

_SEAL = "# Written by fleet export: "


def sealed(script: str, settings: str) -> str:
    return _with_seal(f"{script}{_mark_of(settings)}")


def has_seal(text: str) -> bool:
    """Whole or broken."""
    return f"\n{_SEAL}" in text


def is_exported(text: str) -> bool:
    return text == _with_seal(text.rpartition(_SEAL)[0])


def was_exported_with(settings: str, script: str) -> bool:
    return _mark_of(settings) in script


def _with_seal(script: str) -> str:
    return f"{script}{_SEAL}{_digest(script)}\n"


def _mark_of(settings: str) -> str:
    return f"# Its settings.json: {_digest(settings)}\n"


def _digest(text: str) -> str:
    return sha256(text.encode(errors="surrogateescape")).hexdigest()
