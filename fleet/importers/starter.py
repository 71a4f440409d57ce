"""A first inventory, written from hosts that another tool knows."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from fleet.errors import InputError, Mistake
from fleet.inventory.load import parse
from fleet.inventory.reading.names import check_name, label_of
from fleet.inventory.toml_text import table_text
from fleet.inventory.wording import Refusal, header, shown
from fleet.inventory.writing.writer import InventoryFile

Value = str | int | list[str]

OPENING = """\
# The hosts that get a status line. Change this file by hand, or with `fleet add`, `fleet set`
# and `fleet remove --forget`. `fleet add HOST --prod` marks a host as production.
# A value comes from the host, else its groups (the last listed wins), else [defaults].
# `fleet hosts` checks this file, `fleet preview` shows the lines, `fleet deploy` installs them.

[defaults]
# color = "distinct"      # a colour of its own for each host; or "cksum", "red", 208, "#ff8700"
# layout = "dashboard"    # standard, minimal, compact, dashboard or ops
# wrap = "existing"       # keep the status line that a host has, with the host's name in front
# user = "deploy"         # address, user, port and key come from your SSH configuration unless set
"""

_FIRST_HOST = """\
# Add a table for each host, named as you would name it to `ssh`:
# [hosts.web-01]
"""


@dataclass
class Found:
    """What an importer found."""

    source: Path
    hosts: dict[str, dict[str, Value]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)  # what was left out, and why

    def add(self, name: str, keys: dict[str, Value]) -> None:
        try:
            self.hosts[check_name(name)] = keys
        except Refusal as refusal:
            self.leave_out(name, refusal.message)

    def leave_out(self, name: str, reason: str) -> None:
        self.notes.append(f"left out {shown(name)}: {reason}")


def whole_labels(hosts: Mapping[str, Mapping[str, Value]], taken: Iterable[str] = ()) -> list[str]:
    """The hosts that must show their whole names, since they start alike, as web.eu and web.us do."""
    unlabelled = [name for name, keys in hosts.items() if "label" not in keys]
    labels = Counter([*taken, *map(label_of, unlabelled)])
    return [name for name in unlabelled if labels[label_of(name)] > 1 and label_of(name) != name]


def starter_text(found: Found) -> str:
    groups: dict[str, None] = {}
    tables = []
    labelled = {name: {**found.hosts[name], "label": name} for name in whole_labels(found.hosts)}
    for name, keys in (found.hosts | labelled).items():
        if isinstance(listed := keys.get("groups"), list):
            groups |= dict.fromkeys(listed)
        tables.append(table_text(("hosts", name), keys))
    return "\n".join(
        [OPENING, *(f"{header('groups', name)}\n" for name in groups), *(tables or [_FIRST_HOST])]
    )


def write_starter(path: Path, found: Found) -> None:
    if os.path.lexists(path):
        hint = "add hosts to it with `fleet add HOST...`, or name a new file with -i FILE"
        raise InputError(Mistake(str(path), "exists, and init never overwrites", hint))
    text = starter_text(found)
    parse(text, found.source)  # so that a mistake, such as too many hosts, names the file that it came from
    InventoryFile(path).save(text)
