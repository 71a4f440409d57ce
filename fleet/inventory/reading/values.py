"""The kinds of value in an inventory: what each accepts, and what it says of the rest."""

import re
from collections.abc import Callable, Collection
from contextlib import suppress
from pathlib import PurePosixPath
from typing import Annotated, Any, TypeVar

from pydantic import BeforeValidator, PlainValidator, ValidationInfo, WithJsonSchema

from fleet.catalogue import colors
from fleet.catalogue.colors import Color
from fleet.inventory.wording import Refusal, Unknown, shown

T = TypeVar("T")
Schema = dict[str, Any]

LONGEST_NAME = 255
LONGEST_SEPARATOR = 32
COLOR_RULES = ("cksum", "distinct")

# Controls, and the marks that reorder text or break a line.
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_HOP = re.compile(r"(ssh://)?(\w[\w.@+-]*@)?(\w[\w.+-]*|\[[\w:.%]+\])(:[0-9]{1,5})?")
_EFFECTS = {each.name: each for each in (colors.DIM, colors.BOLD, colors.REVERSE, colors.NONE)}
_SWITCHES = {"true": True, "yes": True, "on": True, "1": True}
_SWITCHES |= {"false": False, "no": False, "off": False, "0": False}


def text(value: object) -> str:
    if type(value) is int and value.bit_length() <= 64:
        return str(value)
    if not isinstance(value, str):
        raise Refusal(f"must be text, not {shown(value)}", "write it in double quotes")
    if found := _CONTROL.search(value):
        raise Refusal(
            f"holds the control character U+{ord(found[0]):04X}",
            "remove it; to keep a backslash, use single quotes",
        )
    return value


def short_text(value: object) -> str:
    if len(written := text(value).strip()) > LONGEST_NAME:
        raise Refusal(f"is longer than {LONGEST_NAME} characters", "shorten it")
    return written


def filled_text(value: object) -> str:
    if not (written := text(value).strip()):
        raise Refusal("is empty", "give it a value, or remove the key")
    return written


def label(value: object) -> str:
    return short_text(filled_text(value))


def characters(value: object, length: int) -> str:
    if len(written := text(value)) != length:
        raise Refusal(f"must be {length} characters, not {shown(value)}")
    return written


def separator(value: object) -> str:
    if len(written := text(value)) > LONGEST_SEPARATOR:
        raise Refusal(f"is longer than {LONGEST_SEPARATOR} characters", 'write a short one, such as " | "')
    return written


def shell_command(value: object, *, example: str = "cat /srv/api/REVISION") -> str:
    if not isinstance(value, str) or not value.strip() or "\0" in value:
        raise Refusal(f"must be a shell command, not {shown(value)}", f'for example "{example}"')
    return value


def field_path(value: object) -> str:
    if not re.fullmatch(r"[\w-]+(\.[\w-]+)*", path := filled_text(value).removeprefix("."), re.ASCII):
        raise Refusal(f"{shown(value)} is not a dotted path", 'for example "workspace.project_dir"')
    return path


def word(value: object, punctuation: str) -> str:
    """Text that is one plain argument to any shell, since `ssh` pastes it into a ProxyCommand."""
    written = text(value)
    hint = f"use letters, digits and {' '.join('_' + punctuation)}"
    if not label(written) or written.startswith("-"):
        raise Refusal(f"{shown(written)} starts with a dash, so a program would take it for an option", hint)
    if found := re.search(rf"[^\w{re.escape(punctuation)}]", written):
        culprit = "white space" if found[0].isspace() else shown(found[0])
        raise Refusal(f"{shown(written)} holds {culprit}, which is not allowed here", hint)
    return written


def address(value: object, punctuation: str = ".-:%+/") -> str:
    if parts := re.fullmatch(r"([\w.-]+)@(.+)", text(value)):
        raise Refusal(f"{shown(value)} holds a user name", f"give it its own key: user = {shown(parts[1])}")
    if parts := re.fullmatch(r"([^:]+|\[.+\]):([0-9]{1,5})", text(value)):
        raise Refusal(f"{shown(value)} holds a port", f"give it its own key: port = {parts[2]}")
    return word(value, punctuation)


def hostname(value: object) -> str:
    """OpenSSH's HostName is our address, and must not be taken for this in silence."""
    if re.search("[.:]", text(value)):
        hint = 'did you mean "address"? hostname is what `hostname -s` prints on the machine'
        raise Refusal(f"{shown(value)} is not a short hostname", hint)
    return word(value, "-")


def account(value: object) -> str:
    if "\\" in text(value):
        hint = "give fleet no user, and set `User` in the SSH configuration, which takes such a name"
        raise Refusal(f"{shown(value)} holds a backslash, which is not allowed here", hint)
    return word(value, ".-@+")


def accounts(value: object) -> str | tuple[str, ...]:
    """A list stays one even with a single account, so that its host's name does not depend on the others."""
    if value == []:
        raise Refusal("is an empty list", "list at least one, or remove the key")
    return tuple(dict.fromkeys(map(account, value))) if isinstance(value, list) else account(value)


def jump(value: object) -> str:
    hops = text(value)
    if len(hops) > 4 * LONGEST_NAME or not all(_HOP.fullmatch(hop) for hop in hops.split(",")):
        raise Refusal(
            f"{shown(value)} is not a jump host",
            "write [user@]host[:port], with a comma and no space between hops",
        )
    return hops


def remote_dir(value: object) -> str:
    """A directory on a host, in one spelling. The home itself is `~/`."""
    written = filled_text(value)
    start, _, rest = written.partition("/")
    if start not in ("", "~"):
        raise Refusal(f"{shown(value)} is not a full path", "start it with / or ~/")
    parts = PurePosixPath(rest.lstrip("/")).parts
    if ".." in parts:
        raise Refusal(f'{shown(value)} holds "..", which links make ambiguous', "write the path without it")
    return f"{start}/{'/'.join(parts)}"


def script_name(value: object) -> str:
    name = filled_text(value)
    if not re.fullmatch(r"\w[\w. +-]{0,99}", name):
        raise Refusal(
            f"{shown(name)} is not a plain file name",
            'write a name such as "statusline.sh"; config_dir sets its directory',
        )
    if name.lower().endswith(".json"):
        raise Refusal(
            f"{shown(name)} could replace the agent's own settings", 'write a name such as "statusline.sh"'
        )
    return name


def switch(value: object) -> bool:
    if (state := _SWITCHES.get(shown(value).strip('" ').lower())) is None:
        raise Refusal(f"must be true or false, not {shown(value)}")
    return state


def whole_number(value: object, low: int, high: int) -> int:
    digits = re.fullmatch(r"(-?[0-9]{1,18})(\.0+)?", shown(value).strip('" '))
    if not digits or not low <= int(digits[1]) <= high:
        raise Refusal(f"must be a whole number from {low} to {high}, not {shown(value)}")
    return int(digits[1])


def choice(value: object, what: str, choices: Collection[str], otherwise: str = "") -> str:
    for spelling in (text(value), text(value).strip().lower()):
        if spelling in choices:
            return spelling
    raise Unknown(what, value, choices, otherwise)


def defined(value: object, what: str, info: ValidationInfo) -> str:
    """The name of a group, layout or theme; the validation's context lists those that exist."""
    assert info.context is not None
    known = info.context[what]
    if what != "group":
        return choice(value, what, known)
    if isinstance(value, str) and "," in value:
        raise Refusal(f"{shown(value)} is several groups in one string", 'write a list: ["prod", "web"]')
    hint = f"add a table for it, even an empty one: [groups.{text(value)[:60]}]"
    return choice(value, what, known, hint)


def host_color(value: object) -> Color | str:
    """A colour, or the rule that picks one."""
    return _color(value, {rule: rule for rule in COLOR_RULES})


def badge_color(value: object) -> Color | str:
    """A colour, or "" to take an inherited one away."""
    return "" if value == "" else _color(value, {})


def frame(value: object) -> Color | bool:
    """A colour, or a switch. 0 and 1 are switches."""
    with suppress(Refusal):
        return switch(value)
    return _color(value, {"true": True, "false": False})


def segment_color(value: object) -> Color:
    return _color(value, _EFFECTS)


def _color(value: object, special: dict[str, T]) -> Color | T:
    spelling = text(value).strip().lower()
    if (found := special.get(spelling, colors.parse_color(spelling))) is not None:
        return found
    last = f'"#rrggbb", or one of {", ".join(special)}' if special else 'or "#rrggbb"'
    advice = f'write a name such as "red", a number from 0 to 255, {last}'
    raise Unknown("colour", value, (*special, *colors.NAMES), advice)


def checked(read: Callable[..., object], schema: Schema) -> tuple[PlainValidator, WithJsonSchema]:
    """The annotations that make `read` a field's whole validation, and `schema` what editors see."""
    return PlainValidator(read), WithJsonSchema(schema)


def number_between(low: int, high: int) -> tuple[PlainValidator, WithJsonSchema]:
    schema = {"type": "integer", "minimum": low, "maximum": high}
    return checked(lambda value: whole_number(value, low, high), schema)


def text_of_length(length: int) -> tuple[PlainValidator, WithJsonSchema]:
    schema = STRING | {"minLength": length, "maxLength": length}
    return checked(lambda value: characters(value, length), schema)


def one_of(what: str, choices: Collection[str]) -> tuple[PlainValidator, WithJsonSchema]:
    return checked(lambda value: choice(value, what, choices), {"enum": list(choices)})


def one_or_more(item: Schema, *, or_none: bool = False) -> tuple[BeforeValidator, WithJsonSchema]:
    """For a list, whose only item may stand without the brackets."""

    def as_list(value: object) -> list[object]:
        if value == [] and not or_none:
            raise Refusal("is an empty list", "list at least one, or remove the key")
        return value if isinstance(value, list) else [value]

    array = {"type": "array", "items": item} | ({} if or_none else {"minItems": 1})
    return BeforeValidator(as_list), WithJsonSchema({"anyOf": [item, array]})


def string_like(*suggestions: str) -> Schema:
    """Any string, of which an editor offers these."""
    return {"anyOf": [{"enum": list(suggestions)}, STRING]}


def _color_schema(*special: str) -> Schema:
    return {
        "anyOf": [
            {"enum": [*special, *colors.NAMES]},
            {"type": "integer", "minimum": 0, "maximum": 255},
            {"type": "string", "pattern": "^#[0-9a-fA-F]{6}$"},
        ]
    }


STRING: Schema = {"type": "string"}

Text = Annotated[str, *checked(text, STRING)]
Switch = Annotated[bool, *checked(switch, {"type": "boolean"})]
HostColor = Annotated[Color | str, *checked(host_color, _color_schema(*COLOR_RULES))]
BadgeColor = Annotated[Color | str, *checked(badge_color, _color_schema(""))]
SegmentColor = Annotated[Color, *checked(segment_color, _color_schema(*_EFFECTS))]
Frame = Annotated[Color | bool, *checked(frame, {"anyOf": [{"type": "boolean"}, *_color_schema()["anyOf"]]})]
