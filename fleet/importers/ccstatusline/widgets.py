"""One widget of ccstatusline as segments. What each type becomes is data, in widgets.toml."""

import re
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from importlib.resources import files

from fleet.catalogue.colors import NAMES
from fleet.importers.ccstatusline.configuration import Configuration, Widget
from fleet.importers.imported import KINDS, Part, printable
from fleet.inventory.wording import shown


@dataclass(frozen=True)
class WidgetType:
    segment: str
    color: str
    keys: Mapping[str, object] = field(default_factory=dict)
    label: str = ""
    symbol: str | None = None
    sign: str = ""
    part: bool = False
    timer: bool = False
    differs: str = ""


_TABLE = tomllib.loads(files(__package__).joinpath("widgets.toml").read_text(encoding="utf-8"))
WIDGETS: Mapping[str, WidgetType] = {name: WidgetType(**keys) for name, keys in _TABLE["mapped"].items()}
LEFT_OUT: Mapping[str, str] = {name: why for why, names in _TABLE["left_out"].items() for name in names}

# With 256 colours, ccstatusline draws each of the sixteen names as a fixed number.
_NUMBERS = (16, 160, 70, 178, 26, 96, 30, 188, 59, 203, 155, 227, 111, 140, 80, 231)
_NUMBER_OF = dict(zip(NAMES, _NUMBERS, strict=False))
_BARS: Mapping[str, Mapping[str, object]] = {
    "progress": {"bar": True, "bar_width": 32},
    "progress-short": {"bar": True, "bar_width": 16},
    "slider": {"bar": True, "bar_chars": "▓░"},
    "slider-only": {"bar": True, "bar_chars": "▓░"},
}
# What fleet does in any case: it shortens the home, and hides a segment that has nothing to say.
_ALWAYS = re.compile(
    r"abbreviateHome=true|display=time|metric=count|hide(No[A-Z]\w*|WhenEmpty)=true"
    r"|hide=((no-[a-z]+|empty|default-value),?)*"
)


def parts_of(widget: Widget, config: Configuration) -> list[Part]:
    widget_type = WIDGETS[widget.type]
    is_short = widget.metadata.get("segments") == "1" and widget.metadata.get("fishStyle") != "true"
    kind = "folder" if widget_type.segment == "dir" and is_short else widget_type.segment
    options = KINDS[kind].options
    color = {} if (chosen := _color(widget, widget_type, config)) is None else {"color": chosen}
    part = Part(kind, {**widget_type.keys, **color}, _prefix(widget, widget_type, config))
    if kind == "text":
        part.keys = {"text": text_of(widget), **part.keys}
    if kind == "command":
        part.keys |= {"command": widget.command_path, "payload": True}
        part.keys |= {"timeout_ms": widget.timeout, "cache": config.custom_command_cache_ttl_seconds}
    if "bar" in options and not widget_type.timer:
        _add_gauge(part, widget)
    if "max_width" in options and widget.max_width > 0:
        part.keys["max_width"] = widget.max_width
    for key, value in part.keys.items():
        if isinstance(value, float) and (bounds := options[key].bounds):
            part.keys[key] = int(min(max(value, bounds[0]), bounds[1]))
    if widget.type == "context-bar" and widget.metadata.get("display") != "slider-only":
        return [part, Part("tokens", {**color})]
    return [part]


def lost_settings(widget: Widget, part: Part) -> Iterator[str]:
    """Those of the widget's settings that `part`, the segment that shows it, has no key for."""
    widget_type, keys = WIDGETS[widget.type], part.keys
    display = widget.metadata.get("display", "")
    bar = None if widget_type.timer or display == "slider-only" else _BARS.get(display)
    carried = {
        "segments": part.kind == "folder",
        "display": bar and bar.items() <= keys.items(),
        _inverting_key(widget_type.segment): not widget_type.timer and "show" in keys,
        "cursor": "pace" in keys,
        "absolute": widget_type.timer and "reset" in keys,
        "text": widget.type == "link",
        "url": widget.type == "link" and text_of(widget) == widget.metadata.get("url"),
    }
    lost: dict[str, object] = {
        key: value
        for key, value in widget.metadata.items()
        if value not in ("", "false") and not carried.get(key) and not _ALWAYS.fullmatch(f"{key}={value}")
    }
    if widget.max_width > 0 and keys.get("max_width") != widget.max_width:
        lost["maxWidth"] = f"{widget.max_width:g}"
    if widget.type == "custom-command" and keys["timeout_ms"] != widget.timeout:
        lost["timeout"] = f"{widget.timeout:g}"
    if widget.character and not (part.prefix or "").startswith(f"{widget.character} "):
        lost["character"] = widget.character
    if isinstance(widget.dim, str) and widget.dim:
        lost["dim"] = widget.dim
    for key, value in (lost | widget.unknown).items():
        yield f"{printable(key)[:40]} = {shown(value)}"


def text_of(widget: Widget) -> str:
    if widget.type == "link":
        return widget.metadata.get("text", "").strip() or widget.metadata.get("url", "").strip()
    return widget.custom_symbol if widget.type == "custom-symbol" else widget.custom_text


def _prefix(widget: Widget, widget_type: WidgetType, config: Configuration) -> str:
    symbol = widget_type.symbol
    if symbol is not None and widget.character is not None:
        symbol = widget.character
    if widget.raw_value or config.minimalist_mode:
        return f"{symbol} " if symbol and widget_type.segment == "dir" else widget_type.sign
    return f"{symbol} " * bool(symbol) + widget_type.label + widget_type.sign


def _add_gauge(part: Part, widget: Widget) -> None:
    default = _BARS["progress-short"] if widget.type == "context-bar" else {}
    part.keys |= _BARS.get(widget.metadata.get("display", ""), default)
    if widget.metadata.get(_inverting_key(part.kind)) == "true":
        part.keys["show"] = "left"
        part.prefix = (part.prefix or "").replace(" Used", "")  # the segment says "left" itself
    if widget.metadata.get("cursor") == "true" and "pace" in KINDS[part.kind].options:
        part.keys["pace"] = True


def _inverting_key(segment: str) -> str:
    return "inverse" if segment == "context" else "invert"


def _color(widget: Widget, widget_type: WidgetType, config: Configuration) -> str | int | None:
    """None leaves it to the theme."""
    if config.color_level == 0:
        return "none"
    spelling = widget.color or widget_type.color
    if config.powerline.enabled:
        if config.powerline.theme not in ("", "custom"):
            return None
        spelling = widget.background_color or spelling  # its blocks are told apart by their backgrounds
    if config.override_foreground_color not in ("", "none"):
        spelling = config.override_foreground_color
    if widget.dim is True:
        return "dim"
    if code := re.match(r"(?:hex|gradient):(?:hex:|#)?([0-9a-fA-F]{6})|ansi256:([0-9]{1,3})$", spelling):
        return f"#{code[1].lower()}" if code[1] else int(code[2]) if int(code[2]) < 256 else "none"
    name = spelling.removeprefix("bg").lower().replace("bright", "bright_")
    if name not in _NUMBER_OF:
        return None if spelling.startswith("gradient:") else "none"
    return name if config.color_level == 1 else _NUMBER_OF[name]
