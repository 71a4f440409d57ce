"""Validates one table at a time and keeps every mistake, so that all are reported together."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from fleet.errors import InputError, Keys, Mistake
from fleet.inventory.reading.tables import HostTable, LookTable, SharedTable, Table
from fleet.inventory.wording import Refusal, Unknown, dotted, header, listed, nearest, shown

MOST_MISTAKES = 100

T = TypeVar("T", bound=Table)

# What OpenSSH, Ansible and habit call our keys.
_SYNONYMS = {
    "address": ("host", "hostname", "ip", "ansible_host"),
    "user": ("username", "login", "ansible_user"),
    "identity_file": ("key", "key_file", "key_filename", "ssh_key", "private_key"),
    "jump": ("proxyjump", "proxy_jump", "bastion", "gateway"),
    "run_as": ("become_user", "sudo_user"),
    "label": ("name", "alias"),
    "groups": ("tags",),
}


class Reader:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.defined: dict[str, Collection[str]] = {}  # the names of the groups, layouts and themes
        self._scripts: dict[str, str] = {}  # the wrapped files that have been read, by name
        self._mistakes: list[Mistake] = []

    def refuse(self, table: Keys, key: Keys, refusal: Refusal, *, unknown: Keys = ()) -> None:
        """`unknown` is a key that the message names, so that the place need not."""
        if len(self._mistakes) == MOST_MISTAKES:
            message = f"stopped after {MOST_MISTAKES} mistakes"
            raise InputError(*self._mistakes, Mistake(str(self.path), message, "mend these and run it again"))
        place = f"{header(*table) if table else ''} {dotted(*key)}".strip()
        place = f"{self.path}: {place}" if place else str(self.path)
        self._mistakes.append(Mistake(place, refusal.message, refusal.hint, (*table, *key, *unknown)))

    @contextmanager
    def at(self, table: Keys, *key: str) -> Iterator[None]:
        """Note a Refusal from the block as a mistake in this place, and go on after the block."""
        try:
            yield
        except Refusal as refusal:
            self.refuse(table, key, refusal)

    def stop_if_mistaken(self) -> None:
        if self._mistakes:
            raise InputError(*self._mistakes)

    def mapping(self, raw: object, table: Keys) -> dict[str, Any]:
        if isinstance(raw, dict):
            return raw
        example = header(*table) if len(table) > 1 or table == ("defaults",) else f"[{table[0]}.NAME]"
        hint = f"write {example}, in single brackets, on a line of its own"
        self.refuse(table[:-1], table[-1:], Refusal(f"must be a table, not {shown(raw)}", hint))
        return {}

    def table(self, kind: type[T], raw: object, table: Keys) -> T:
        """The table without its mistaken keys, so that checks across tables can still run."""
        keys, context = (
            self.mapping(raw, table),
            {**self.defined, "folder": self.path.parent, "scripts": self._scripts},
        )
        try:
            return kind.model_validate(keys, context=context)
        except ValidationError as error:
            problems = error.errors(include_url=False)
        for problem in problems:
            self._explain(problem, kind, table)
        mistaken = {problem["loc"][0] for problem in problems}
        sound = {key: value for key, value in keys.items() if key not in mistaken}
        return kind.model_validate(sound, context=context)

    def _explain(self, problem: ErrorDetails, kind: type[Table], table: Keys) -> None:
        key = tuple(part for part in problem["loc"] if isinstance(part, str) and part != "[key]") or (
            "[key]",
        )
        if key[0] == "projects" and len(key) > 1:
            kind, table, key = LookTable, table + key[:2], key[2:]
        if problem["type"] == "value_error":
            self.refuse(table, key, problem["ctx"]["error"])
        elif problem["type"] == "extra_forbidden":
            self.refuse(table, (), _unknown_key("".join(key), kind, table), unknown=key)
        else:
            examples: dict[Keys, str] = {
                ("config_dir",): 'name the agent: config_dir.claude = "~/.claude"',
                ("projects",): f"give each project a table: {header(*table, 'projects', '/srv/api')}",
            }
            example = examples.get(key, f"write {header(*table)} on a line of its own")
            self.refuse(table, key, Refusal(f"must be a table, not {shown(problem['input'])}", example))


def _unknown_key(key: str, kind: type[Table], table: Keys) -> Refusal:
    known: Mapping[str, object] = kind.model_fields
    hint = next((f'did you mean "{ours}"?' for ours in known if key.lower() in _SYNONYMS.get(ours, ())), "")
    if "pass" in key.lower():
        hint = "fleet stores no password; remove it and use --ask-pass or --ask-sudo-pass"
    elif table == ("segments", "host"):
        hint = "the host segment shows a host's label, color and badge; set those on the host"
    elif kind is LookTable and key in HostTable.model_fields:
        hint = f"a project sets only {listed(known)}; move it up to {header(*table[:-2])}"
    elif kind is SharedTable and nearest(key, ("groups", "hosts")):
        hint = 'each host lists its own groups: groups = ["prod"] under [hosts.NAME]'
    return Refusal(f"unknown key {shown(key)}", hint) if hint else Unknown("key", key, known)
