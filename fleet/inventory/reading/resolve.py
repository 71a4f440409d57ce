"""From each host's layers to a Host with every value decided."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from fleet.catalogue.agents import AGENTS
from fleet.catalogue.colors import NONE, Color, rgb
from fleet.inventory.coloring.machines import Coloring, Machine
from fleet.inventory.model import AgentSetup, Endpoint, Host, Layer, Layout, Look, Origin, Project, Theme
from fleet.inventory.reading.inheritance import Values, merged, project_layers, written_values
from fleet.inventory.reading.layers import Entry, Tables, refuse_too_many
from fleet.inventory.reading.names import MOST_HOSTS, label_of
from fleet.inventory.reading.reader import Reader
from fleet.inventory.reading.sharing import shared_homes
from fleet.inventory.reading.tables import LookTable
from fleet.inventory.wording import Refusal, header, shown

_LOOK_KEYS = tuple(LookTable.model_fields)


class _Member(NamedTuple):
    name: str
    label: str
    entry: Entry
    values: Values

    @property
    def accounts(self) -> tuple[str, ...]:
        """Those of a list in `run_as`."""
        return run_as if isinstance(run_as := self.values.get("run_as"), tuple) else ()


@dataclass
class Resolver:
    reader: Reader
    layouts: Mapping[str, Layout]
    themes: Mapping[str, Theme]
    templates: Path | None
    # Hosts that inherit the same projects share them, or a large fleet would hold hosts x projects.
    _projects: dict[tuple[object, ...], tuple[Project, ...]] = field(default_factory=dict)

    def hosts(
        self, entries: Sequence[Entry], unlisted: Host, lock: Mapping[str, Color]
    ) -> tuple[tuple[Host, ...], Coloring]:
        members = self._members(entries)
        coloring = Coloring(self._machines(members), lock, _marks(members))
        names = frozenset(each.name for each in members)
        origin = Origin(self.reader.path, names, _by_hostname(members), coloring)
        accounts = {
            each.name: _one_per_account(self._host(each, coloring.colors[each.label], origin), each.accounts)
            for each in members
        }
        hosts = {host.name: host for each in accounts.values() for host in each}
        homes: dict[str, list[_Member]] = {}
        for each in members:
            if home := each.values.get("shared_home"):
                homes.setdefault(home, []).append(each)
        for name, sharing in homes.items():
            with self.reader.at(sharing[0].entry.table, "shared_home"):
                named = [host for each in sharing for host in accounts[each.name]]
                for home in shared_homes(name, named, unlisted):
                    hosts |= {each.name: replace(each, shared_home=home) for each in home.members}
        origin.hosts.extend(hosts.values())
        return tuple(hosts.values()), coloring

    def unlisted_hosts(self, tables: Tables) -> dict[str | None, Host]:
        def host_from(*layers: Layer) -> Host:
            values = merged(layers)
            color = values["color"] if isinstance(values["color"], Color) else NONE
            return self._host(_Member("", "", Entry((), (), layers), values), color, None)

        unlisted: dict[str | None, Host] = {None: host_from(tables.defaults)}
        return unlisted | {name: host_from(tables.defaults, layer) for name, layer in tables.groups.items()}

    def _host(self, member: _Member, color: Color, origin: Origin | None) -> Host:
        values = member.values
        return Host(
            name=member.name,
            label=member.label,
            color=color,
            endpoint=self._endpoint(member.name, values),
            look=self._look(values),
            agents=_agents(values),
            projects=self._projects_of(member.entry.layers, values),
            groups=tuple(dict.fromkeys(values["groups"])),
            run_as=None if member.accounts else values.get("run_as"),
            script=values["script"],
            check_identity=values["check_identity"],
            padding=values.get("padding"),
            refresh_interval=values.get("refresh_interval"),
            install_jq=values["install_jq"],
            templates=self.templates,
            wrap=values.get("wrap") or None,
            hostname=values.get("hostname"),
            optional=values["optional"],
            accept=tuple(dict.fromkeys(values["accept"])),
            remind=values["remind"],
            confirm=values["confirm"],
            frame_setting=values["frame"],
            reaches=values["reaches"],
            origin=origin,
        )

    def _members(self, entries: Sequence[Entry]) -> list[_Member]:
        """Every host, each with a name of its own."""
        by_name: dict[str, _Member] = {}
        for entry in entries:
            values = merged(entry.layers)
            with self.reader.at(entry.table, "config_dir"):
                _refuse_shared_directory(values)
            with self.reader.at(entry.table):
                for name in entry.names:
                    member = _Member(name, values.get("label") or label_of(name), entry, values)
                    if name in by_name:
                        raise Refusal(
                            f"{name} is also defined by {header(*by_name[name].entry.table)}",
                            "give each host one table: split the range, and share values through a group",
                        )
                    by_name[name] = member
        total = 0
        for member in by_name.values():
            if (total := total + max(len(member.accounts), 1)) > MOST_HOSTS:
                refuse_too_many(self.reader, member.entry.table, "ranges and the lists in run_as")
        return list(by_name.values())

    def _machines(self, members: Sequence[_Member]) -> dict[str, Machine]:
        accounts: dict[str, dict[str, _Member]] = {}
        for each in members:
            accounts.setdefault(each.label, {})[each.name] = each
        machines = {
            label: Machine(label, {name: each.values["color"] for name, each in sharing.items()})
            for label, sharing in accounts.items()
        }
        for table, its_members in groupby(members, key=lambda each: each.entry.table):
            with self.reader.at(table):
                for each in its_members:
                    if (deciding := accounts[each.label][machines[each.label].name]) is not each:
                        _require_one_machine(deciding, each)
        return machines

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
        if not (layers := [layer for layer in layers if layer.projects]):
            return ()
        inputs = (*layers, *(values[key] for key in _LOOK_KEYS))
        if inputs not in self._projects:
            by_path = {path: written_values(own) for path, own in project_layers(layers).items()}
            self._projects[inputs] = tuple(
                Project(path, self._look({**values, **keys}, wraps="layout" not in keys))
                for path, keys in by_path.items()
            )
        return self._projects[inputs]


def _one_per_account(host: Host, accounts: Sequence[str]) -> list[Host]:
    return [replace(host, name=f"{host.name}/{each}", run_as=each) for each in accounts] or [host]


def _by_hostname(members: Sequence[_Member]) -> dict[str, dict[str, str]]:
    by_hostname: dict[str, dict[str, str]] = {}
    for each in members:
        for hostname in filter(None, (label_of(each.name), each.values.get("hostname"))):
            by_hostname.setdefault(hostname.lower(), {}).setdefault(each.label, each.name)
    return by_hostname


def _marks(members: Sequence[_Member]) -> dict[Color, set[str]]:
    """The colours of badges and frames, each with the labels that show it outside projects."""
    marks: dict[Color, set[str]] = {}
    for each in members:
        for color in each.values["frame"], each.values["badge"] and each.values["badge_color"]:
            if isinstance(color, Color):
                marks.setdefault(color, set()).add(each.label)
    for layer in dict.fromkeys(layer for each in members for layer in each.entry.layers):
        for project in layer.projects.values():
            if isinstance(color := project.values.get("badge_color"), Color):
                marks.setdefault(color, set())
    return marks


def _agents(values: Values) -> tuple[AgentSetup, ...]:
    return tuple(
        AgentSetup(AGENTS[name], tuple(dict.fromkeys(values.get(f"config_dir.{name}", ()))))
        for name in dict.fromkeys(values["agents"])
    )


def _refuse_shared_directory(values: Values) -> None:
    if len(values["agents"]) == 1:
        return
    owners: dict[str, str] = {}
    for setup in _agents(values):
        for directory in setup.config_dirs:
            if (owner := owners.setdefault(directory, setup.agent.name)) != setup.agent.name:
                raise Refusal(
                    f"{owner} and {setup.agent.name} would share {shown(directory)}",
                    "give each agent a directory of its own",
                )


def _require_one_machine(first: _Member, second: _Member) -> None:
    """Two hosts may share a label only if they have the same address, port and pinned colour."""
    places = {
        (each.values.get("address", each.name), each.values.get("port", 22)) for each in (first, second)
    }
    if len(places) > 1:
        raise Refusal(
            f"{first.name} and {second.name} would both show as {shown(first.label)}",
            "give each machine a label of its own; two accounts on one need the same address and port",
        )
    colors = {rgb(color) for each in (first, second) if isinstance(color := each.values["color"], Color)}
    if len(colors) > 1:
        raise Refusal(
            f"{first.name} and {second.name} are one machine, {shown(first.label)}, but have two colours",
            "give it one color, and tell the accounts apart with a badge or the user segment",
        )
