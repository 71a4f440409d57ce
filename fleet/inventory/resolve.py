"""From each host's layers to a Host with every value decided."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from fleet.agents import AGENTS
from fleet.inventory.layers import Entry
from fleet.inventory.model import AgentSetup, Endpoint, Host, Layer, Layout, Look, Project, Theme
from fleet.inventory.names import label_of
from fleet.inventory.palette import assign_colors
from fleet.inventory.reader import Reader
from fleet.inventory.tables import LookTable
from fleet.inventory.wording import Refusal, dotted, header, shown

SCRIPT_BESIDE_WRAPPED = "fleet-statusline.sh"  # so that the user's own statusline.sh can stay
DEFAULTS: Mapping[str, object] = {
    "transport": "auto",
    "groups": (),
    "color": "cksum",
    "badge": "",
    "badge_color": "",
    "layout": "standard",
    "theme": "default",
    "style": "plain",
    "agents": ("claude",),
    "script": "statusline.sh",
    "check_identity": True,
    "install_jq": True,
}

_LOOK_KEYS = tuple(LookTable.model_fields)

Values = Mapping[str, Any]


def merged(layers: Sequence[Layer]) -> Values:
    written = {key: value for layer in layers for key, value in layer.values.items()}
    return {**DEFAULTS, **({"script": SCRIPT_BESIDE_WRAPPED} if written.get("wrap") else {}), **written}


def origins(layers: Sequence[Layer]) -> dict[str, str]:
    """For each key that the inventory sets, the table whose value counts."""
    tables = {}
    for layer in layers:
        tables.update(dict.fromkeys(layer.values, layer.table))
        for path, keys in layer.projects.items():
            tables.update({dotted("projects", path, key): layer.table for key in keys})
    return tables


@dataclass
class Resolver:
    reader: Reader
    layouts: Mapping[str, Layout]
    themes: Mapping[str, Theme]
    templates: Path | None
    # Hosts that inherit the same projects share them, or a large fleet would hold hosts x projects.
    _projects: dict[tuple[object, ...], tuple[Project, ...]] = field(default_factory=dict)

    def hosts(self, entries: Sequence[Entry]) -> tuple[Host, ...]:
        members = self._members(entries)
        colors = assign_colors([(label, values["color"]) for _, label, _, values in members])
        return tuple(
            Host(
                name=name,
                label=label,
                color=color,
                endpoint=self._endpoint(name, values),
                look=self._look(values),
                agents=_agents(values),
                projects=self._projects_of(entry.layers, values),
                groups=tuple(dict.fromkeys(values["groups"])),
                run_as=values.get("run_as"),
                script=values["script"],
                check_identity=values["check_identity"],
                padding=values.get("padding"),
                refresh_interval=values.get("refresh_interval"),
                install_jq=values["install_jq"],
                templates=self.templates,
                wrap=values.get("wrap") or None,
            )
            for (name, label, entry, values), color in zip(members, colors, strict=True)
        )

    def _members(self, entries: Sequence[Entry]) -> list[tuple[str, str, Entry, Values]]:
        """The name and label of every host, each of which must be its own."""
        members: list[tuple[str, str, Entry, Values]] = []
        entry_by_name: dict[str, Entry] = {}
        name_by_label: dict[str, str] = {}
        for entry in entries:
            values = merged(entry.layers)
            with self.reader.at(entry.table, "config_dir"):
                _refuse_shared_directory(values)
            with self.reader.at(entry.table):
                for name in entry.names:
                    label = values.get("label") or label_of(name)
                    if name in entry_by_name:
                        raise Refusal(
                            f"{name} is also defined by {header(*entry_by_name[name].table)}",
                            "give each host one table: split the range, and share values through a group",
                        )
                    if label in name_by_label:
                        raise Refusal(
                            f"{name_by_label[label]} and {name} would both show as {shown(label)}",
                            'give one a table with a label of its own, such as label = "web-eu"',
                        )
                    entry_by_name[name], name_by_label[label] = entry, name
                    members.append((name, label, entry, values))
        return members

    def _endpoint(self, name: str, values: Values) -> Endpoint:
        key_file = values.get("identity_file")
        if key_file and not key_file.startswith(("/", "~", "%")):
            key_file = str(self.reader.path.absolute().parent / key_file)
        return Endpoint(
            address=values.get("address", name),
            user=values.get("user"),
            port=values.get("port"),
            identity_file=key_file,
            jump=values.get("jump"),
            transport=values["transport"],
        )

    def _look(self, values: Values, *, wraps: bool = True) -> Look:
        return Look(
            self.layouts[values["layout"]],
            self.themes[values["theme"]],
            values["style"],
            values["badge"],
            values["badge_color"] or None,
            wraps,
        )

    def _projects_of(self, layers: Sequence[Layer], values: Values) -> tuple[Project, ...]:
        layers = [layer for layer in layers if layer.projects]
        inputs = (*layers, *(values[key] for key in _LOOK_KEYS))
        if inputs not in self._projects:
            by_path: dict[str, Values] = {}
            for layer in layers:
                for path, keys in layer.projects.items():
                    by_path[path] = {**by_path.get(path, {}), **keys}
            self._projects[inputs] = tuple(
                Project(path, self._look({**values, **keys}, wraps="layout" not in keys))
                for path, keys in by_path.items()
            )
        return self._projects[inputs]


def _agents(values: Values) -> tuple[AgentSetup, ...]:
    return tuple(
        AgentSetup(AGENTS[name], tuple(dict.fromkeys(values.get(f"config_dir.{name}", ()))))
        for name in dict.fromkeys(values["agents"])
    )


def _refuse_shared_directory(values: Values) -> None:
    owners: dict[str, str] = {}
    for setup in _agents(values):
        for directory in setup.config_dirs:
            if (owner := owners.setdefault(directory, setup.agent.name)) != setup.agent.name:
                raise Refusal(
                    f"{owner} and {setup.agent.name} would share {shown(directory)}",
                    "give each agent a directory of its own",
                )
