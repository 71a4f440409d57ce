"""The `[defaults]`, `[groups]` and `[hosts]` tables, each read into one layer of values."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from fleet.errors import Keys
from fleet.inventory.model import Layer
from fleet.inventory.reading import names, values
from fleet.inventory.reading.reader import Reader
from fleet.inventory.reading.tables import HostTable, SharedTable, given
from fleet.inventory.wording import Refusal, header, nearest, shown

_NESTED_KEYS = ("projects", "config_dir", "wrap")


@dataclass(frozen=True)
class Entry:
    """One table under `[hosts]`."""

    table: Keys
    names: tuple[str, ...]
    layers: tuple[Layer, ...]  # the last wins


@dataclass(frozen=True)
class Tables:
    defaults: Layer
    groups: Mapping[str, Layer]
    entries: list[Entry]


def read_tables(
    reader: Reader, defaults: object, groups: Mapping[str, object], hosts: Mapping[str, object]
) -> Tables:
    _count_names(reader, hosts)
    base = _layer(reader, SharedTable, defaults, ("defaults",))
    group_layers = {}
    for name, raw in groups.items():
        with reader.at(("groups", name)):
            values.word(name, names.NAME_PUNCTUATION)
        group_layers[name] = _layer(reader, SharedTable, raw, ("groups", name))
    entries = []
    for pattern, raw in hosts.items():
        table = ("hosts", pattern)
        expanded: tuple[str, ...] = ()
        with reader.at(table):
            expanded = names.checked_names(pattern)
        own = _layer(reader, HostTable, raw, table)
        listed = own.values.get("groups", ())
        entries.append(Entry(table, expanded, (base, *(group_layers[name] for name in listed), own)))
    return Tables(base, group_layers, entries)


def refuse_too_many(reader: Reader, table: Keys, causes: str) -> None:
    """Stop at once, before all those hosts are made."""
    message = f"brings the inventory past its limit of {names.MOST_HOSTS:,} hosts"
    hint = f"check the {causes}, or split the hosts over several inventories"
    reader.refuse(table, (), Refusal(message, hint))
    reader.stop_if_mistaken()


def _count_names(reader: Reader, hosts: Mapping[str, object]) -> None:
    total = 0
    for pattern in hosts:
        try:
            total += names.count(pattern)
        except Refusal:
            total += 1  # reported with the rest of its table
        if total > names.MOST_HOSTS:
            refuse_too_many(reader, ("hosts", pattern), "ranges")


def _layer(reader: Reader, kind: type[SharedTable], raw: object, table: Keys) -> Layer:
    written = dict(reader.mapping(raw, table))
    if len(table) > 1:
        for key in [key for key, value in written.items() if _continues_the_name(key, value)]:
            for rest in _dotted_names(key, written.pop(key)):
                hint = f"quote it: {header(table[0], f'{table[1]}.{rest}')}"
                refusal = Refusal("TOML splits a name at its dots", hint)
                reader.refuse((*table, *rest.split(".")), (), refusal)
    keys = given(reader.table(kind, written, table))
    spellings = _project_spellings(reader, written["projects"], table) if "projects" in keys else {}
    projects = {
        path: Layer((*table, "projects", spellings[path]), given(look), {})
        for path, look in keys.pop("projects", {}).items()
    }
    keys |= {f"config_dir.{agent}": paths for agent, paths in keys.pop("config_dir", {}).items()}
    return Layer(table, keys, projects)


def _continues_the_name(key: str, value: object) -> bool:
    """Whether this is the `example` of `[hosts.web.example.com]`, and not a misspelt key."""
    return isinstance(value, dict) and key not in _NESTED_KEYS and not nearest(key, _NESTED_KEYS)


def _dotted_names(key: str, table: Mapping[str, object]) -> Iterator[str]:
    pending = [(key, table)]
    while pending:
        name, keys = pending.pop()
        inner = [
            (f"{name}.{part}", value)
            for part, value in keys.items()
            if isinstance(value, dict) and part not in _NESTED_KEYS
        ]
        if inner and len(name) < values.LONGEST_NAME:
            pending.extend(reversed(inner))
        else:
            yield name


def _project_spellings(reader: Reader, projects: Mapping[str, object], table: Keys) -> dict[str, str]:
    """How the table spells each directory. A second spelling of one is a mistake."""
    first_spellings: dict[str, str] = {}
    for spelling in projects:
        first = first_spellings.setdefault(values.remote_dir(spelling), spelling)
        if first != spelling:
            refusal = Refusal(f"is the same directory as {shown(first)}", "merge the two tables")
            reader.refuse((*table, "projects", spelling), (), refusal)
    return first_spellings
