"""The resolved inventory, and what `init` and `add` wrote."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from rich.cells import cell_len

from fleet.inventory.coloring.lock import lock_path
from fleet.inventory.model import Endpoint, Host, Inventory, Layer
from fleet.inventory.reading.resolve import origins
from fleet.inventory.toml_text import spelled
from fleet.inventory.wording import dotted, header, listed
from fleet.report.clashes import color_records, color_warnings
from fleet.report.text import WARNING, inert, note_line, paint, show, show_json, without_colors

_UNSET_SOURCES = {
    **dict.fromkeys(("address", "label"), "the host's name"),
    **dict.fromkeys(("user", "port", "identity_file", "jump"), "the SSH configuration"),
    "run_as": "the login user",
    "hostname": "the label",
    "config_dir": "the agent's own choice",
}


def show_hosts(inventory: Inventory, hosts: Sequence[Host], *, verbose: bool, quiet: bool) -> None:
    warnings = list(color_warnings(inventory, hosts))
    if quiet:
        show(warnings)
        return
    lines = _listing(inventory, hosts, in_detail=verbose or len(hosts) == 1)
    chosen = f"{len(hosts)} of " if len(hosts) < len(inventory.hosts) else ""
    total = f"{chosen}{_count(len(inventory.hosts), 'host')} in {inert(str(inventory.path))}"
    show([*lines, *warnings, *([""] if warnings else []), total])


def show_hosts_json(inventory: Inventory, hosts: Sequence[Host]) -> None:
    body = {
        "inventory": str(inventory.path),
        "hosts": [_record(host, inventory.layers[host.name]) for host in hosts],
        **color_records(inventory, hosts),
    }
    show_json("hosts", body)


def show_started(
    path: Path,
    source: Path,
    names: Sequence[str],
    notes: Sequence[str],
    then: Sequence[str],
    *,
    verbose: bool,
) -> None:
    lines = [note_line(note) for note in notes]
    written = inert(f"wrote {path} with {_count(len(names), 'host')} from {source}")
    commands = inert(" and ".join(f"`{command}`" for command in then))
    if names:
        lines.append(f"{written}: {listed(names, most=None if verbose else 8)}")
        lines.append(f"next: delete the hosts that run no agent, then {commands}")
    else:
        lines += [written, f"next: add hosts with `fleet add HOST...`, then {commands}"]
    show(lines)


def show_added(
    inventory: Inventory,
    new: Sequence[Host],
    present: Sequence[Host],
    then: str,
    *,
    groups: Sequence[str],
    badge: str | None,
    verbose: bool,
    quiet: bool,
) -> None:
    """`groups` and `badge` are what was asked for."""
    warnings = [*_not_given(inventory, present, groups, badge), *color_warnings(inventory, new)]
    if quiet:
        show(warnings)
        return
    path = inert(str(inventory.path))
    lines = [
        note_line(f"{_with_destination(host)} is in {path} already, and stays as it is") for host in present
    ]
    lines += warnings
    if new:
        added = f"added {_count(len(new), 'host')} to {path}"
        lines = [*_listing(inventory, new, in_detail=verbose), *lines, added, inert(f"next: {then}")]
    show(lines)


def _not_given(
    inventory: Inventory, present: Sequence[Host], groups: Sequence[str], badge: str | None
) -> Iterator[str]:
    """Whoever asked for PROD must not take it that the host now shows it."""
    keys: dict[Layer, list[str]] = {}
    for host in present:
        lacking = keys[inventory.layers[host.name][-1]] = []
        if badge not in (None, host.look.badge):
            lacking.append(f"badge = {spelled(badge)}")
        if not set(groups) <= set(host.groups):
            lacking.append(f"groups = {spelled(list(dict.fromkeys([*host.groups, *groups])))}")
    for table, lacking in keys.items():
        if lacking:
            message = f"{header(*table.keys)} was not changed; set {' and '.join(lacking)} there yourself"
            yield f"{WARNING} {inert(message)}"


def _with_destination(host: Host) -> str:
    destination = _destination(host.endpoint)
    return host.name if destination == host.listed_name else f"{host.name} ({destination})"


def _listing(inventory: Inventory, hosts: Sequence[Host], *, in_detail: bool) -> list[str]:
    if in_detail:
        return [line for host in hosts for line in (*_details(host, inventory), "")]
    return [*_overview(hosts), ""]


def _overview(hosts: Sequence[Host]) -> Iterator[str]:
    titles = ("HOST", "SHOWS AS", "COLOR", "GROUPS", "LAYOUT", "AGENTS", "CONNECTS TO")
    rows = [
        (
            host.name,
            _shown_as(host),
            host.color.name,
            ",".join(host.groups) or "-",
            host.look.layout.name + (f" +{_count(len(host.projects), 'project')}" if host.projects else ""),
            ",".join(setup.agent.name for setup in host.agents),
            _destination(host.endpoint),
        )
        for host in hosts
    ]
    return _columns([[paint(title, "2") for title in titles], *rows])


def _details(host: Host, inventory: Inventory) -> Iterator[str]:
    tables = origins(inventory.layers[host.name])
    rows = []
    for key, value in _values(host).items():
        if key.startswith("projects.") and key not in tables:
            continue  # as on the rest of the host
        source = tables.get(key) or _UNSET_SOURCES.get(key.partition(".")[0], "default")
        if key == "color":
            source += _picked_by(host, inventory)
        rows.append((f"  {key}", inert(_spelled(value)), paint(inert(source), "2")))
    yield f"{host.name}, shown as {_shown_as(host)}"
    yield from _columns(rows)


def _picked_by(host: Host, inventory: Inventory) -> str:
    machine = inventory.coloring.machines[host.label]
    if inventory.path and host.label in inventory.coloring.locked:
        return f", locked in {lock_path(inventory.path)}"
    if machine.is_pinned:
        return "" if machine.name == host.listed_name else f", pinned by {machine.name}"
    return f", picked by {machine.wish}"


def _values(host: Host) -> dict[str, Any]:
    """Every value by its key in the inventory."""
    return {
        **_own_values(host),
        **{f"config_dir.{setup.agent.name}": setup.config_dirs for setup in host.agents},
        **{
            dotted("projects", project.path, key): value
            for project in host.projects
            for key, value in project.look.by_key.items()
        },
    }


def _own_values(host: Host) -> dict[str, Any]:
    return {
        **vars(host.endpoint),
        "run_as": host.run_as,
        "groups": host.groups,
        "label": host.label,
        "color": host.color.name,
        **host.look.by_key,
        "wrap": host.wrap and host.wrap.summary,
        "remind": host.remind,
        "confirm": host.confirm,
        "frame": host.frame,
        "script": host.script,
        "shared_home": host.shared_home and host.shared_home.name,
        "hostname": host.machine_name,
        "optional": host.optional,
        "accept": host.accept,
        "check_identity": host.check_identity,
        "padding": host.padding,
        "refresh_interval": host.refresh_interval,
        "install_jq": host.install_jq,
        "agents": [setup.agent.name for setup in host.agents],
    }


def _record(host: Host, layers: Sequence[Layer]) -> dict[str, Any]:
    return {
        "name": host.name,
        **_own_values(host),
        "sgr": host.color.foreground,
        "config_dir": {setup.agent.name: setup.config_dirs for setup in host.agents},
        "projects": {project.path: project.look.by_key for project in host.projects},
        "origins": origins(layers),
    }


def _shown_as(host: Host) -> str:
    codes = f"1;{host.look.badge_color.foreground}" if host.look.badge_color else "1"
    badge = f" {paint(inert(host.look.badge), codes)}" if host.look.badge else ""
    return paint(inert(host.label), f"1;{host.color.foreground}") + badge


def _destination(endpoint: Endpoint) -> str:
    if endpoint.transport == "local":
        return "this machine"
    place = endpoint.address
    if endpoint.port:
        place = f"[{place}]:{endpoint.port}" if ":" in place else f"{place}:{endpoint.port}"
    return (
        (f"{endpoint.user}@" if endpoint.user else "")
        + place
        + (f" via {endpoint.jump}" if endpoint.jump else "")
    )


def _spelled(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, list | tuple):
        value = ", ".join(value)
    return "-" if value in (None, "") else str(value)


def _columns(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    cells = [[cell_len(without_colors(text)) for text in row] for row in rows]
    widths = [max(column) for column in zip(*cells, strict=True)]
    for row, used in zip(rows, cells, strict=True):
        padded = (text + " " * (width - size) for text, width, size in zip(row, widths, used, strict=True))
        yield "  ".join(padded).rstrip()


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
