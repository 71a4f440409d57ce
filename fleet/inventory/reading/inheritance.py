"""Which table's value counts, where the defaults, a host's groups and its own table set the same key."""

from collections.abc import Mapping, Sequence
from typing import Any

from fleet.inventory.model import Layer
from fleet.inventory.wording import dotted, header

SCRIPT_BESIDE_WRAPPED = "fleet-statusline.sh"  # so that the user's own statusline.sh can stay
DEFAULTS: Mapping[str, Any] = {
    "transport": "auto",
    "groups": (),
    "color": "distinct",
    "badge": "",
    "badge_color": "",
    "layout": "standard",
    "theme": "default",
    "style": "plain",
    "agents": ("claude",),
    "script": "statusline.sh",
    "check_identity": True,
    "install_jq": True,
    "optional": False,
    "accept": (),
    "remind": False,
    "confirm": (),
    "frame": False,
    "reaches": (),
}

Values = Mapping[str, Any]


def deciders(layers: Sequence[Layer]) -> dict[str, Layer]:
    """For each key that any of the layers sets, the one whose value counts: the last."""
    return {key: layer for layer in layers for key in layer.values}


def project_layers(layers: Sequence[Layer]) -> dict[str, list[Layer]]:
    """For each project of a host, the layers that follow the host's own in that directory."""
    by_path: dict[str, list[Layer]] = {}
    for layer in layers:
        for path, project in layer.projects.items():
            by_path.setdefault(path, []).append(project)
    return by_path


def confirm_rules(layers: Sequence[Layer]) -> dict[str, Layer]:
    """Each rule that counts, with the first table that gives it. An empty list drops those before it."""
    rules: dict[str, Layer] = {}
    for layer in layers:
        if layer.values.get("confirm") == ():
            rules.clear()
        for rule in layer.values.get("confirm", ()):
            rules.setdefault(rule, layer)
    return rules


def merged(layers: Sequence[Layer]) -> Values:
    written, rules = written_values(layers), tuple(confirm_rules(layers))
    script = {"script": SCRIPT_BESIDE_WRAPPED} if written.get("wrap") else {}
    return {**DEFAULTS, **script, "remind": bool(rules), **written, "confirm": rules}


def origins(layers: Sequence[Layer]) -> dict[str, str]:
    """For each key that the inventory sets, the table whose value counts."""
    tables = {key: header(*layer.keys) for key, layer in deciders(layers).items()}
    for path, own in project_layers(layers).items():
        for key, layer in deciders(own).items():
            tables[dotted("projects", path, key)] = header(*layer.keys[:-2])
    return tables


def written_values(layers: Sequence[Layer]) -> Values:
    return {key: layer.values[key] for key, layer in deciders(layers).items()}
