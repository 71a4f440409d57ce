"""Which clients have passed `--live`. The operator's machine keeps that, since verify changes no host."""

import os
from contextlib import suppress
from pathlib import Path

from fleet.host.checks.check import Subject
from fleet.host.items.content import digest


def has_passed(subject: Subject) -> bool:
    return os.path.exists(_mark(subject))  # noqa: PTH110 (it never raises)


def note_pass(subject: Subject) -> None:
    with suppress(OSError):  # without the mark, verify only goes on advising --live
        path = _mark(subject)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()


def _mark(subject: Subject) -> Path:
    what = subject.visit.host.name, subject.facts.machine.hostname, subject.agent.name, subject.version or ""
    cache = os.environ.get("XDG_CACHE_HOME") or Path("~/.cache").expanduser()
    return Path(cache, "fleet", "passed-live", digest("\0".join(what)))
