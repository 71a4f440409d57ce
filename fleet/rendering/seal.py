"""The seal on an exported script, by which a later export or deploy knows that nobody has edited it."""

from collections.abc import Mapping
from hashlib import sha256

_SEAL = "# Written by fleet export: "


def sealed(script: str, others: Mapping[str, str]) -> str:
    """`others` are the texts of the files that go with it, by name."""
    return _with_seal(script + "".join(_mark_of(name, text) for name, text in others.items()))


def has_seal(text: str) -> bool:
    """Whole or broken."""
    return f"\n{_SEAL}" in text


def is_exported(text: str) -> bool:
    return text == _with_seal(text.rpartition(_SEAL)[0])


def was_exported(name: str, script: str) -> bool:
    return f"\n# Its {name}: " in script


def was_exported_with(name: str, text: str, script: str) -> bool:
    return _mark_of(name, text) in script


def _with_seal(script: str) -> str:
    return f"{script}{_SEAL}{_digest(script)}\n"


def _mark_of(name: str, text: str) -> str:
    return f"# Its {name}: {_digest(text)}\n"


def _digest(text: str) -> str:
    return sha256(text.encode(errors="surrogateescape")).hexdigest()
