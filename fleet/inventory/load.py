"""The way in: an inventory file, or its text, to an Inventory or to all of its mistakes."""

import re
import tomllib
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from fleet.catalogue.colors import Color
from fleet.errors import InputError, Mistake
from fleet.inventory.coloring.lock import read_lock
from fleet.inventory.model import Inventory
from fleet.inventory.places import find_inventory, usual_inventory
from fleet.inventory.reading.layers import read_tables
from fleet.inventory.reading.looks import read_layouts, read_segments, read_themes
from fleet.inventory.reading.reader import Reader
from fleet.inventory.reading.resolve import Resolver
from fleet.inventory.reading.tables import SECTIONS, HostTable
from fleet.inventory.select import check_reaches
from fleet.inventory.toml_text import MOST_KEY_PARTS, line_of_overlong_key
from fleet.inventory.wording import Refusal, Unknown, header, shown
from fleet.local_files import read_text

# The first that matches the line where TOML gave up says how to mend it.
_SYNTAX_HINTS = (
    (r"\r.", "save the file with LF or CRLF line ends"),
    (r"^\s*```", "remove the ``` lines that came along from Markdown"),
    (r"[\u2018\u2019\u201c\u201d]", "replace the curly quotes with straight ones"),
    (r"\u00a0", "replace the no-break space with a plain one"),
    (r"^\s*\[[^\"']+[\[/~:@ ]", 'quote a name with more than letters, digits, - and _: [hosts."ci-[01:12]"]'),
    (r"\\", "to keep a backslash, put the text in single quotes"),
    (r"=\s*(True|False|TRUE|FALSE)\b", "write true and false in lower case"),
    (r"=\s*\[?\s*[^\s\"'\[{]", 'put text in double quotes: user = "deploy"'),
    (r"^\s*[\w-]+\s*:", 'the file is TOML: write user = "deploy"'),
)


def load(path: Path | None) -> Inventory:
    """The inventory in this file; for None, in the first of the usual places that has one."""
    path = path or usual_inventory()
    return parse(read_text(path), path)


def load_or_bundled(path: Path | None) -> Inventory:
    """As `load`, but where there is no inventory, the bundled layouts and themes with no host."""
    path = path or find_inventory()
    return load(path) if path else bundled()


def bundled() -> Inventory:
    return replace(_build({}, Reader(Path()), None, {}), path=None)


def parse(text: str, path: Path) -> Inventory:
    """`path` names the file in mistakes, and anchors the lock, `templates/` and relative key files."""
    return from_document(read_document(text, path), path)


def from_document(document: dict[str, Any], path: Path) -> Inventory:
    """As `parse`, from TOML that is already decoded."""
    templates = path.absolute().parent / "templates"
    return _build(document, Reader(path), templates if templates.is_dir() else None, read_lock(path))


def _build(
    document: dict[str, Any], reader: Reader, templates: Path | None, lock: Mapping[str, Color]
) -> Inventory:
    for key, value in document.items():
        if key not in SECTIONS:
            reader.refuse((), (), _stray(key, value), unknown=(key,))
    section = {name: reader.mapping(document.get(name, {}), (name,)) for name in SECTIONS}
    segments = read_segments(reader, section["segments"])
    layouts = read_layouts(reader, section["layouts"], segments)
    themes = read_themes(reader, section["themes"], segments)
    reader.defined = {"group": section["groups"], "layout": layouts, "theme": themes}
    tables = read_tables(reader, section["defaults"], section["groups"], section["hosts"])
    resolver = Resolver(reader, layouts, themes, templates)
    unlisted = resolver.unlisted_hosts(tables)
    hosts, coloring = resolver.hosts(tables.entries, unlisted[None], lock)
    reader.stop_if_mistaken()
    layers = {name: entry.layers for entry in tables.entries for name in entry.names}
    layers |= {host.name: layers[host.listed_name] for host in hosts}
    sound = {name: segment for name, segment in segments.items() if segment}
    groups = tuple(section["groups"])
    inventory = Inventory(
        reader.path, hosts, layouts, themes, groups, layers, templates, sound, unlisted, coloring
    )
    own_layers = (entry.layers[-1] for entry in tables.entries)
    check_reaches(reader, inventory, (tables.defaults, *tables.groups.values(), *own_layers))
    reader.stop_if_mistaken()
    return inventory


def read_document(text: str, path: Path) -> dict[str, Any]:
    """The TOML alone, not yet checked as an inventory."""
    if line := line_of_overlong_key(text):
        message = f"line {line} has a key of more than {MOST_KEY_PARTS} dotted parts, which is the limit"
        raise InputError(Mistake(str(path), message, 'quote a name that holds dots: [hosts."a.example.com"]'))
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        mistake = Mistake(str(path), f"not valid TOML: {error}", _syntax_hint(text, str(error)))
    except (RecursionError, ValueError):
        mistake = Mistake(str(path), "holds a value too long or too deeply nested to read", "remove it")
    raise InputError(mistake)


def _syntax_hint(text: str, complaint: str) -> str:
    if complaint.startswith(("Cannot declare", "Cannot overwrite")):
        return "a table or key may appear only once; merge the two"
    number = re.search(r"at line (\d+)", complaint)
    line = text.split("\n")[int(number[1]) - 1 if number else -1][:1000]
    found = (hint for pattern, hint in _SYNTAX_HINTS if re.search(pattern, line))
    return next(found, "look for an unclosed quote or bracket there, or on the line above")


def _stray(key: str, value: object) -> Refusal:
    if key in HostTable.model_fields and not isinstance(value, dict):
        return Refusal(f"{shown(key)} is outside any table", "put it under [defaults] or under a host")
    return Unknown("section", key, SECTIONS, f"for a host, write {header('hosts', key)}")
