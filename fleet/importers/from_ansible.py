"""The hosts in the JSON that `ansible-inventory --list` prints."""

import getopt
import json
import re
import shlex
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field, TypeAdapter

from fleet.errors import InputError, Mistake
from fleet.importers.starter import Found, Value
from fleet.inventory.reading import values
from fleet.inventory.wording import Refusal, listed, shown
from fleet.local_files import read_text

_IMPLICIT_GROUPS = ("_meta", "all", "ungrouped")
_SSH_CONNECTIONS = ("ssh", "smart", "paramiko", "paramiko_ssh", "libssh", "local")

_READERS: Mapping[str, Callable[[object], Value]] = {
    "address": values.address,
    "user": values.account,
    "port": lambda port: values.whole_number(port, 1, 65535),
    "identity_file": values.filled_text,
    "jump": values.jump,
}
# The only variables and ssh options that are copied, so no password or other secret can be.
# The first that is set wins.
_COPIED = {
    "address": ("ansible_ssh_host", "ansible_host"),
    "user": ("ansible_ssh_user", "ansible_user"),
    "port": ("ansible_ssh_port", "ansible_port"),
    "identity_file": ("ansible_ssh_private_key_file", "ansible_private_key_file"),
}
_ARGUMENT_VARIABLES = ("ansible_ssh_args", "ansible_ssh_common_args", "ansible_ssh_extra_args")
_FLAG_KEYS = {"-l": "user", "-p": "port", "-i": "identity_file", "-J": "jump"}
_KEYWORD_KEYS = {"user": "user", "port": "port", "identityfile": "identity_file", "proxyjump": "jump"}
_SSH_FLAGS = "46AaCfGgKkMNnqsTtVvXxYyB:b:c:D:E:e:F:I:i:J:L:l:m:O:o:P:p:Q:R:S:W:w:"
# Options that do not change which machine is reached, or how one logs in.
_TUNING = re.compile(r"-[CqTtv]|(?i:Control\w+|Compression|ServerAlive\w+|LogLevel)")


class _Group(BaseModel):
    hosts: list[str] = Field(default_factory=list)
    children: list[str] = Field(default_factory=list)
    vars: dict[str, Any] = Field(default_factory=dict)
    hostvars: dict[str, dict[str, Any]] = Field(default_factory=dict)  # only in `_meta`


def from_ansible(path: Path) -> Found:
    groups = _read(path)
    found = Found(path)
    variables = groups["_meta"].hostvars
    memberships = _memberships(groups)
    for name in variables:
        memberships.setdefault(name, [])
    spellings = {group: _group_name(group, memberships) for group in groups if group not in _IMPLICIT_GROUPS}
    hosts_by_note: dict[str, list[str]] = {}
    for name, its_groups in memberships.items():
        own, notes = variables.get(name, {}), list[str]()
        connection = str(own.get("ansible_connection", "ssh")).rpartition(".")[2]
        if connection not in _SSH_CONNECTIONS:
            notes.append(f"left out, since Ansible connects by {shown(connection)} and not by SSH")
        else:
            keys = {"transport": "local"} if connection == "local" else _connection_keys(own, notes)
            named = [spellings[group] for group in its_groups if group in spellings]
            found.add(name, {**keys, "groups": named} if named else {**keys})
        for note in notes:
            hosts_by_note.setdefault(note, []).append(shown(name))
    found.notes += [f"{listed(names)}: {note}" for note, names in hosts_by_note.items()]
    if any(re.fullmatch(r"ansible_\w*pass(word)?", key) for own in variables.values() for key in own):
        found.notes.append("passwords were not copied: use --ask-pass and --ask-sudo-pass")
    return found


def _read(path: Path) -> dict[str, _Group]:
    hint = "make it with `ansible-inventory -i INVENTORY --list > hosts.json`"
    try:
        groups = TypeAdapter(dict[str, _Group]).validate_python(json.loads(read_text(path)))
    except (ValueError, RecursionError):
        groups = {}
    if "_meta" not in groups:
        raise InputError(Mistake(str(path), "is not the JSON of `ansible-inventory --list`", hint))
    if any(group.vars for group in groups.values()):
        raise InputError(Mistake(str(path), "keeps variables on groups, as --export writes them", hint))
    return groups


def _memberships(groups: Mapping[str, _Group]) -> dict[str, list[str]]:
    """Each host's groups, parents before their children, so that the most specific wins as in Ansible."""
    parents: dict[str, list[str]] = {}
    for name, group in groups.items():
        for child in group.children:
            parents.setdefault(child, []).append(name)
    lineages = {name: _lineage(name, parents) for name in groups}
    memberships: dict[str, set[str]] = {}
    for name, group in groups.items():
        for host in group.hosts:
            memberships.setdefault(host, set()).update(lineages[name])
    return {
        host: sorted(names, key=lambda name: (len(lineages[name]), name))
        for host, names in memberships.items()
    }


def _lineage(name: str, parents: Mapping[str, list[str]]) -> set[str]:
    """The group and all above it."""
    lineage, pending = {name}, [name]
    while pending:
        above = set(parents.get(pending.pop(), ())) - lineage
        lineage |= above
        pending += above
    return lineage


def _group_name(group: str, hosts: Mapping[str, object]) -> str:
    name = re.sub(r"^\W|[^\w.:+-]", "_", group)
    return f"{name}_group" if name in hosts else name


def _connection_keys(variables: Mapping[str, Any], notes: list[str]) -> dict[str, Value]:
    keys: dict[str, Value] = {}
    variables = {
        variable: value.get("__ansible_unsafe", value) if isinstance(value, dict) else value
        for variable, value in variables.items()
    }

    def copy(key: str, variable: str, value: object) -> None:
        try:
            if "{{" in str(value):
                raise Refusal("is a template")
            keys[key] = _READERS[key](value)
        except Refusal:
            notes.append(f"{variable} is not a plain value, so run `fleet set HOST {key}=VALUE` yourself")

    for key, spellings in _COPIED.items():
        if variable := next((each for each in spellings if variables.get(each) not in (None, "")), None):
            copy(key, variable, variables[variable])
    if variables.get("ansible_libssh_proxy_command") or variables.get("ansible_paramiko_proxy_command"):
        notes.append("put Ansible's proxy command in your SSH configuration, as ProxyCommand")
    for variable in _ARGUMENT_VARIABLES:
        not_copied = []
        for option, value in _ssh_options(str(variables.get(variable) or "")):
            if key := _FLAG_KEYS.get(option) or _KEYWORD_KEYS.get(option.lower(), ""):
                if key not in keys:
                    copy(key, variable, value)
            elif option == "-F":
                notes.append(f"run fleet with --ssh-config {shown(value)}, as in {variable}")
            elif not _TUNING.fullmatch(option):
                not_copied.append(option)
        if not_copied:
            options = ", ".join(dict.fromkeys(not_copied))
            notes.append(f"put the {options} of {variable} in your SSH configuration")
    return keys


def _ssh_options(arguments: str) -> Iterator[tuple[str, str]]:
    """Each option with its value: `-o Port=22` gives Port, and `-p 22` gives -p."""
    try:
        # A template may hold spaces and quotes, and stays one word.
        words = shlex.split(re.sub(r"\{\{[^{}]*\}\}", "{{}}", arguments))
        options, rest = getopt.gnu_getopt(words, _SSH_FLAGS)
    except (ValueError, getopt.GetoptError):
        options, rest = [], [arguments]
    for flag, value in options:
        keyword = re.fullmatch(r"\s*(\w+)\s*=?\s*(.*)", value) if flag == "-o" else None
        yield (keyword[1], keyword[2].strip('"')) if keyword else (flag, value)
    if rest:
        yield "arguments that fleet cannot read", ""
