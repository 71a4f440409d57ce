"""Which clients have passed `--live`. The operator's machine keeps that, since verify changes no host."""

import os
from contextlib import suppress
from pathlib import Path

from fleet.host.items.content import digest


def has_passed(host_name: str, hostname: str, agent: str, version: str) -> bool:
    return os.path.exists(_mark(host_name, hostname, agent, version))  # noqa: PTH110 (it never raises)


def note_pass(host_name: str, hostname: str, agent: str, version: str) -> None:
    with suppress(OSError):  # without the mark, verify only goes on advising --live
        path = _mark(host_name, hostname, agent, version)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()


def _mark(*what: str) -> Path:
    cache = os.environ.get("XDG_CACHE_HOME") or Path("~/.cache").expanduser()
    return Path(cache, "fleet", "passed-live", digest("\0".join(what)))
