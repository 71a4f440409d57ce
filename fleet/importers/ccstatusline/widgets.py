"""One widget of ccstatusline as segments. What each type becomes is data, in widgets.toml."""

import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from importlib.resources import files

from fleet.catalogue.colors import NAMES
from fleet.importers.ccstatusline.configuration import Configuration, Widget
from fleet.importers.imported import KINDS, Part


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


def parts_of(widget: Widget, config: Configuration) -> list[Part]:
    widget_type = WIDGETS[widget.type]
    kind = (
        "folder"
        if widget_type.segment == "dir" and widget.metadata.get("segments") == "1"
        else widget_type.segment
    )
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


def text_of(widget: Widget) -> str:
    if widget.type == "link":
        return widget.metadata.get("text", "").strip() or widget.metadata.get("url", "").strip()
    return widget.custom_symbol if widget.type == "custom-symbol" else widget.custom_text


def _prefix(widget: Widget, widget_type: WidgetType, config: Configuration) -> str:
    symbol = (
        ""
        if widget_type.symbol is None
        else widget_type.symbol
        if widget.character is None
        else widget.character
    )
    if widget.raw_value or config.minimalist_mode:
        return f"{symbol} " if symbol and widget_type.segment == "dir" else widget_type.sign
    return f"{symbol} " * bool(symbol) + widget_type.label + widget_type.sign


def _add_gauge(part: Part, widget: Widget) -> None:
    default = _BARS["progress-short"] if widget.type == "context-bar" else {}
    part.keys |= _BARS.get(widget.metadata.get("display", ""), default)
    if widget.metadata.get("inverse" if part.kind == "context" else "invert") == "true":
        part.keys["show"] = "left"
        part.prefix = (part.prefix or "").replace(" Used", "")  # the segment says "left" itself
    if widget.metadata.get("cursor") == "true" and "pace" in KINDS[part.kind].options:
        part.keys["pace"] = True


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
