"""A host with every value resolved: all that the rest of fleet knows of the inventory."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from fleet.catalogue import OptionValue, SegmentKind
from fleet.catalogue.agents import Agent
from fleet.catalogue.colors import Color
from fleet.errors import Keys
from fleet.inventory.coloring.machines import Coloring

Transport = Literal["auto", "fabric", "openssh", "local"]
Style = Literal["plain", "block", "powerline"]


@dataclass(frozen=True)
class Segment:
    name: str  # differs from its kind's for a user's own segment, and for a second instance of a built-in
    kind: SegmentKind
    priority: int
    options: Mapping[str, OptionValue]  # all of its kind's, defaults filled in
    color: Color | None = None  # beats the theme's
    prefix: str | None = None  # None keeps the segment's own
    suffix: str | None = None
    given: frozenset[str] = frozenset()  # the options that the inventory sets, even to their default

    @property
    def shown_prefix(self) -> str:
        return self.kind.prefix if self.prefix is None else self.prefix


@dataclass(frozen=True)
class Row:
    left: tuple[Segment, ...]
    right: tuple[Segment, ...] = ()


@dataclass(frozen=True)
class Layout:
    name: str
    rows: tuple[Row, ...]  # `host` leads the first
    separator: str = " "

    @property
    def segments(self) -> tuple[Segment, ...]:
        return tuple(segment for row in self.rows for segment in (*row.left, *row.right))


@dataclass(frozen=True)
class Theme:
    name: str
    colors: Mapping[str, Color]


@dataclass(frozen=True)
class Look:
    """How the line looks, on a host or in one of its projects."""

    layout: Layout
    theme: Theme
    style: Style = "plain"
    badge: str = ""
    badge_color: Color | None = None  # None leaves it to the style
    wraps: bool = True  # the host's `wrap` applies; not in a project that sets a layout

    @property
    def by_key(self) -> dict[str, str]:
        """As the inventory spells it."""
        return {
            "badge": self.badge,
            "badge_color": self.badge_color.name if self.badge_color else "",
            "layout": self.layout.name,
            "theme": self.theme.name,
            "style": self.style,
        }


@dataclass(frozen=True)
class Project:
    path: str  # absolute or under `~/`, normalised
    look: Look


@dataclass(frozen=True)
class Endpoint:
    """How to reach a host. What is None comes from the SSH configuration."""

    address: str
    user: str | None = None
    port: int | None = None
    identity_file: str | None = None
    jump: str | None = None
    transport: Transport = "auto"


@dataclass(frozen=True)
class AgentSetup:
    agent: Agent
    config_dirs: tuple[str, ...] = ()  # absolute or under `~/`; none means the agent's own choice


@dataclass(frozen=True)
class Wrap:
    """Another status line, shown after the host's name: a command, a file, or the one that the host has."""

    command: str = ""
    file: str = ""  # as the inventory names it
    file_text: str = field(default="", repr=False)
    existing: bool = False

    @property
    def summary(self) -> str:
        return "existing" if self.existing else self.file or self.command


@dataclass(frozen=True)
class Host:
    name: str
    label: str
    color: Color
    endpoint: Endpoint
    look: Look
    agents: tuple[AgentSetup, ...]
    projects: tuple[Project, ...] = ()
    groups: tuple[str, ...] = ()
    run_as: str | None = None
    script: str = "statusline.sh"
    check_identity: bool = True
    padding: int | None = None
    refresh_interval: int | None = None  # as the inventory gives it, without a layout's default
    install_jq: bool = True
    templates: Path | None = None  # the user's folder of overrides
    wrap: Wrap | None = None
    hostname: str | None = None  # as the inventory gives it
    shared_home: "SharedHome | None" = None
    optional: bool = False
    accept: tuple[str, ...] = ()  # checks whose warnings are only notes
    remind: bool = False
    confirm: tuple[str, ...] = ()  # permission rules, as typed
    frame_setting: Color | bool = False  # True stands for the host's own colour
    reaches: tuple[str, ...] = ()  # targets, as typed
    origin: "Origin | None" = field(default=None, compare=False, repr=False)

    @property
    def frame(self) -> Color | None:
        return self.color if self.frame_setting is True else self.frame_setting or None

    @property
    def listed_name(self) -> str:
        """Its name under [hosts]. A list in `run_as` makes several hosts of that, each named HOST/ACCOUNT."""
        return self.name.partition("/")[0]

    @property
    def has_distinct_color(self) -> bool:
        """Whether fleet picks its colour, and keeps it in the lock."""
        machine = self.origin.coloring.machines.get(self.label) if self.origin else None
        return machine is not None and machine.wish == "distinct"

    @property
    def machine_name(self) -> str:
        """The short hostname by which a script for many machines knows it."""
        return (self.hostname or self.label).partition(".")[0]

    @property
    def looks(self) -> tuple[Look, ...]:
        return (self.look, *(project.look for project in self.projects))

    @property
    def segments(self) -> tuple[Segment, ...]:
        """Each segment of any of its layouts, once."""
        return tuple({each.name: each for look in self.looks for each in look.layout.segments}.values())


@dataclass(frozen=True, eq=False)
class SharedHome:
    """Machines that get one script between them."""

    name: str
    members: tuple[Host, ...] = field(repr=False)  # all of them, whichever are targets
    unlisted: Host = field(repr=False)  # how any other machine looks


@dataclass(frozen=True, eq=False)
class Origin:
    """The inventory that a host came from."""

    path: Path
    host_names: frozenset[str]  # as listed, without accounts
    # For each short name and `hostname` in lower case, the machines that go by it: a host's name by label.
    machines: Mapping[str, Mapping[str, str]]
    coloring: Coloring
    hosts: list[Host] = field(default_factory=list)  # filled in last, since each of them points here


@dataclass(frozen=True, eq=False)
class Layer:
    """The values in one table: `[defaults]`, a group's, a host's, or a project's in one of those."""

    keys: Keys  # the table's place in the file
    values: Mapping[str, Any]  # `config_dir.AGENT` is a key of its own
    projects: "Mapping[str, Layer]"  # by normalised path


@dataclass(frozen=True)
class Inventory:
    path: Path | None  # None for the bundled layouts and themes alone
    hosts: tuple[Host, ...]  # in the file's order
    layouts: Mapping[str, Layout]  # presets included
    themes: Mapping[str, Theme]
    groups: tuple[str, ...] = ()
    # By each host's name, and by its listed name. The last layer wins.
    layers: Mapping[str, tuple[Layer, ...]] = field(default_factory=dict)
    templates: Path | None = None
    segments: Mapping[str, Segment] = field(default_factory=dict)  # the built-in ones included
    # How a machine looks that has no table: by [defaults] (None), or as one of a group. Where no colour is
    # pinned, its colour is `NONE`, and the script picks one.
    unlisted: Mapping[str | None, Host] = field(default_factory=dict)
    coloring: Coloring = field(default_factory=lambda: Coloring({}, {}))
