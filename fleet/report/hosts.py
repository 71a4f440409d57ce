"""The resolved inventory, as `fleet hosts` shows it."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from rich.cells import cell_len

from fleet.catalogue.colors import Color
from fleet.inventory.coloring.lock import lock_path
from fleet.inventory.model import Endpoint, Host, Inventory, Layer
from fleet.inventory.reading.inheritance import confirm_rules, origins
from fleet.inventory.wording import counted, dotted, header
from fleet.report.clashes import color_records, color_warnings, mark_warnings
from fleet.report.text import inert, paint, show, show_json, without_colors

_UNSET_SOURCES = {
    **dict.fromkeys(("address", "label"), "the host's name"),
    **dict.fromkeys(("user", "port", "identity_file", "jump"), "the SSH configuration"),
    "run_as": "the login user",
    "hostname": "the label",
    "config_dir": "the agent's own choice",
}


def show_hosts(
    inventory: Inventory,
    hosts: Sequence[Host],
    path: Path | None,
    *,
    as_json: bool,
    verbose: bool,
    quiet: bool,
) -> None:
    """`path` is the inventory as the user named it."""
    if as_json:
        records = [_record(host, inventory.layers[host.name]) for host in hosts]
        show_json(
            "hosts", {"inventory": str(inventory.path), "hosts": records, **color_records(inventory, hosts)}
        )
        return
    warnings = [*mark_warnings(inventory, hosts, path), *color_warnings(inventory, hosts, path)]
    if quiet:
        show(warnings)
        return
    lines = listing(inventory, hosts, in_detail=verbose or len(hosts) == 1)
    chosen = f"{len(hosts)} of " if len(hosts) < len(inventory.hosts) else ""
    total = f"{chosen}{counted(len(inventory.hosts), 'host')} in {inert(str(inventory.path))}"
    show([*lines, *warnings, *([""] if warnings else []), total])


def listing(inventory: Inventory, hosts: Sequence[Host], *, in_detail: bool) -> list[str]:
    if in_detail:
        return [line for host in hosts for line in (*_details(host, inventory), "")]
    return [*_overview(hosts), ""]


def _overview(hosts: Sequence[Host]) -> Iterator[str]:
    titles = ("HOST", "SHOWS AS", "COLOR", "GROUPS", "APPROVALS", "LAYOUT", "AGENTS", "CONNECTS TO")
    rows = [
        (
            host.name,
            _shown_as(host),
            host.color.name,
            ",".join(host.groups) or "-",
            ",".join(["remind"] * host.remind + ["confirm"] * bool(host.confirm)) or "-",
            host.look.layout.name + (f" +{counted(len(host.projects), 'project')}" if host.projects else ""),
            ",".join(setup.agent.name for setup in host.agents),
            destination(host.endpoint),
        )
        for host in hosts
    ]
    return _columns([[paint(title, "2") for title in titles], *rows])


def _details(host: Host, inventory: Inventory) -> Iterator[str]:
    tables = origins(layers := inventory.layers[host.name])
    rows = []
    for key, value in _values(host).items():
        if key.startswith("projects.") and key not in tables:
            continue  # as on the rest of the host
        source = tables.get(key) or _UNSET_SOURCES.get(key.partition(".")[0], "default")
        if key == "color":
            source += _picked_by(host, inventory)
        elif key == "remind" and host.confirm and key not in tables:
            source = "confirm"
        sources = _rule_origins(layers) if key == "confirm" and value else {_spelled(value): source}
        rows += [(f"  {key}", inert(each), paint(inert(table), "2")) for each, table in sources.items()]
    yield f"{host.name}, shown as {_shown_as(host)}"
    yield from _columns(rows)


def _rule_origins(layers: Sequence[Layer]) -> dict[str, str]:
    return {rule: header(*layer.keys) for rule, layer in confirm_rules(layers).items()}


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
        "frame": host.frame_setting.name if isinstance(host.frame_setting, Color) else host.frame_setting,
        "reaches": host.reaches,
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
        "confirm_origins": _rule_origins(layers),
    }


def _shown_as(host: Host) -> str:
    codes = f"1;{host.look.badge_color.foreground}" if host.look.badge_color else "1"
    badge = f" {paint(inert(host.look.badge), codes)}" if host.look.badge else ""
    return paint(inert(host.label), f"1;{host.color.foreground}") + badge


def destination(endpoint: Endpoint) -> str:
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
