"""The tables of an inventory and their keys. A key that a table leaves out is None."""

from collections.abc import Mapping
from functools import cache
from typing import Annotated, Any, get_args

from pydantic import BaseModel, ConfigDict, Field, PlainValidator, ValidationInfo, create_model

from fleet.catalogue import CUSTOM_KINDS, PRESETS, SEGMENTS, THEMES, Option
from fleet.catalogue.agents import AGENTS
from fleet.catalogue.checks import CHECKS
from fleet.inventory.model import Style, Transport, Wrap
from fleet.inventory.reading import rules, values, wraps
from fleet.inventory.reading.values import STRING, checked, number_between, one_of, one_or_more, string_like

SECTIONS = ("defaults", "groups", "hosts", "layouts", "segments", "themes")

# What `use` may name.
REUSABLE = tuple(name for name in SEGMENTS if name != "host")


class Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)


def _key(description: str) -> Any:
    return Field(None, description=description)


def _layout(value: object, info: ValidationInfo) -> str:
    return values.defined(value, "layout", info)


def _theme(value: object, info: ValidationInfo) -> str:
    return values.defined(value, "theme", info)


def _group(value: object, info: ValidationInfo) -> str:
    return values.defined(value, "group", info)


_Agent = Annotated[str, *one_of("agent", AGENTS)]
_Check = Annotated[str, *one_of("check", CHECKS)]
_Group = Annotated[str, PlainValidator(_group)]
_Directory = Annotated[str, PlainValidator(values.remote_dir)]
_Directories = Annotated[tuple[_Directory, ...], *one_or_more(STRING)]
_BY_AGENT = Field(json_schema_extra={"propertyNames": {"enum": list(AGENTS)}})
_Filled = Annotated[str, *checked(values.filled_text, STRING)]
_Rule = Annotated[str, PlainValidator(rules.permission_rule)]
_ONE_OR_MORE_STRINGS = {"anyOf": [STRING, {"type": "array", "items": STRING, "minItems": 1}]}


class LookTable(Table):
    """How the line looks in one directory tree."""

    badge: Annotated[str, *checked(values.short_text, STRING)] = _key("A loud word after the host's name.")
    badge_color: values.BadgeColor = _key("The badge's own colour.")
    layout: Annotated[str, *checked(_layout, string_like(*PRESETS))] = _key("A preset or a [layouts] table.")
    theme: Annotated[str, *checked(_theme, string_like(*THEMES))] = _key(
        "A bundled theme or a [themes] table."
    )
    style: Annotated[Style, *one_of("style", get_args(Style))] = _key(
        "Block fills the host and the badge with colour. Powerline needs a patched font."
    )


class SharedTable(LookTable):
    """Values for every host that does not set its own."""

    address: Annotated[str, *checked(values.address, STRING)] = _key("A DNS name, IP address or SSH alias.")
    user: Annotated[str, *checked(values.account, STRING)] = _key("The account to log in as.")
    port: Annotated[int, *number_between(1, 65535)] = _key("The SSH port.")
    identity_file: _Filled = _key("A private key on this machine.")
    jump: Annotated[str, *checked(values.jump, STRING)] = _key("Jump hosts, as for ssh -J.")
    transport: Annotated[Transport, *one_of("transport", get_args(Transport))] = _key("What connects.")
    run_as: Annotated[str | tuple[str, ...], *checked(values.accounts, _ONE_OR_MORE_STRINGS)] = _key(
        "The account that runs the agent, reached with sudo or doas. A list makes a host of each."
    )
    label: Annotated[str, *checked(values.label, STRING)] = _key("The name on the line.")
    color: values.HostColor = _key("The host's colour, or the rule that picks it.")
    agents: Annotated[tuple[_Agent, ...], *one_or_more({"enum": list(AGENTS)})] = _key(
        "The agents that get the line."
    )
    config_dir: Annotated[dict[_Agent, _Directories], _BY_AGENT] = _key(
        "For each agent, where its settings.json is."
    )
    wrap: Annotated[Wrap | bool, *checked(wraps.read_wrap, wraps.SCHEMA)] = _key(
        "Another status line to show after the host's name, in place of the layout."
    )
    remind: values.Switch = _key(
        "Name the host in each permission question, and tell the model where it runs. confirm turns it on."
    )
    confirm: Annotated[tuple[_Rule, ...], *one_or_more(STRING, or_none=True)] = _key(
        'Always ask before a call that matches one of these permission rules, such as "Bash(*migrate*)". '
        "They add to the inherited ones, which an empty list takes away."
    )
    frame: values.Frame = _key("The colour of the prompt's border. True is the host's own.")
    reaches: Annotated[tuple[_Filled, ...], *one_or_more(STRING, or_none=True)] = _key(
        "With remind, the hosts, groups or globs that a question names when its command points at one."
    )
    script: Annotated[str, *checked(values.script_name, STRING)] = _key("The script's file name.")
    shared_home: Annotated[str, *checked(values.short_text, STRING)] = _key(
        "Hosts with the same name here have one home between them, and get one script."
    )
    hostname: Annotated[str, *checked(values.hostname, STRING)] = _key(
        "The machine's short hostname, if not its label; for shared_home and export."
    )
    optional: values.Switch = _key("True for a host that may be switched off.")
    accept: Annotated[tuple[_Check, ...], *one_or_more({"enum": list(CHECKS)}, or_none=True)] = _key(
        "Checks whose warnings become notes. With shadowed, so does a project's own line."
    )
    check_identity: values.Switch = _key("False for a machine whose hostname wanders.")
    padding: Annotated[int, *number_between(0, 100)] = _key("Cells that the client leaves on each side.")
    refresh_interval: Annotated[int, *number_between(1, 86400)] = _key("Seconds between redraws when idle.")
    install_jq: values.Switch = _key("Whether a deploy may install jq and bash.")
    projects: dict[_Directory, LookTable] = _key(
        "Another look for a directory tree. Its path is absolute or starts with ~/."
    )


class HostTable(SharedTable):
    """A host, or a range of hosts such as "ci-[01:12]"."""

    groups: Annotated[tuple[_Group, ...], *one_or_more(STRING, or_none=True)] = _key(
        "Its groups. The last listed wins."
    )


class LayoutTable(Table):
    """A layout of your own."""

    rows: Annotated[tuple[_Filled, ...], *one_or_more(STRING)] = _key(
        "Each row is segment names; those after > are right-aligned."
    )
    separator: Annotated[
        str, *checked(values.separator, STRING | {"maxLength": values.LONGEST_SEPARATOR})
    ] = _key("The text between segments; a space by default. The powerline style draws its arrows instead.")


class SegmentTable(Table):
    color: values.SegmentColor = _key("Beats the theme's colour.")
    prefix: values.Text = _key("Text before the value.")
    suffix: values.Text = _key("Text after the value.")
    priority: Annotated[int, *number_between(0, 1000)] = _key("The lowest is dropped first from a wide row.")


# Unlike other text options, a command may have several lines, and a field must be a dotted path.
_DEFINITIONS: Mapping[str, object] = {
    "command": Annotated[str, *checked(values.shell_command, STRING)],
    "field": Annotated[str, *checked(values.field_path, STRING)],
}


@cache
def segment_table(kind_name: str) -> type[Table]:
    """The keys of `[segments.NAME]` for one kind in the catalogue."""
    kind = SEGMENTS.get(kind_name) or CUSTOM_KINDS[kind_name]
    keys: dict[str, Any] = {
        name: (_DEFINITIONS.get(name) or _option_type(name, option), _key(option.summary))
        for name, option in kind.options.items()
    }
    if kind_name in REUSABLE:
        keys["use"] = (
            Annotated[str, *one_of("segment", [kind_name])],
            _key("The built-in segment of which this is a second instance."),
        )
    # The host leads every line, in its own colour, and is never dropped.
    base = Table if kind_name == "host" else SegmentTable
    return create_model(f"{kind_name}_segment", __base__=base, __doc__=kind.summary, **keys)


def _option_type(name: str, option: Option) -> object:
    if isinstance(option.default, bool):
        return values.Switch
    if isinstance(option.default, int):
        return Annotated[int, *number_between(*(option.bounds or (0, 1_000_000)))]
    if option.length:
        return Annotated[str, *values.text_of_length(option.length)]
    return Annotated[str, *one_of(name, option.choices)] if option.choices else values.Text


def given(table: Table) -> dict[str, Any]:
    """The keys that the table sets, in the order of its class."""
    return {key: value for key, value in vars(table).items() if value is not None}
