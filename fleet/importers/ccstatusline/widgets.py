"""One widget of ccstatusline as segments. What each type becomes is data, in widgets.toml."""

import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from importlib.resources import files

from fleet.colors import NAMES
from fleet.importers.ccstatusline.settings import Item, Settings
from fleet.importers.imported import KINDS, Part


@dataclass(frozen=True)
class Widget:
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
WIDGETS: Mapping[str, Widget] = {name: Widget(**keys) for name, keys in _TABLE["mapped"].items()}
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


def parts_of(item: Item, settings: Settings) -> list[Part]:
    widget = WIDGETS[item.type]
    kind = "folder" if widget.segment == "dir" and item.metadata.get("segments") == "1" else widget.segment
    options = KINDS[kind].options
    color = {} if (chosen := _color(item, widget, settings)) is None else {"color": chosen}
    part = Part(kind, {**widget.keys, **color}, _prefix(item, widget, settings))
    if kind == "text":
        part.keys = {"text": text_of(item), **part.keys}
    if kind == "command":
        part.keys |= {"command": item.command_path, "payload": True}
        part.keys |= {"timeout_ms": item.timeout, "cache": settings.custom_command_cache_ttl_seconds}
    if "bar" in options and not widget.timer:
        _add_gauge(part, item)
    if "max_width" in options and item.max_width > 0:
        part.keys["max_width"] = item.max_width
    for key, value in part.keys.items():
        if isinstance(value, float) and (bounds := options[key].bounds):
            part.keys[key] = int(min(max(value, bounds[0]), bounds[1]))
    if item.type == "context-bar" and item.metadata.get("display") != "slider-only":
        return [part, Part("tokens", {**color})]
    return [part]


def text_of(item: Item) -> str:
    if item.type == "link":
        return item.metadata.get("text", "").strip() or item.metadata.get("url", "").strip()
    return item.custom_symbol if item.type == "custom-symbol" else item.custom_text


def _prefix(item: Item, widget: Widget, settings: Settings) -> str:
    symbol = "" if widget.symbol is None else widget.symbol if item.character is None else item.character
    if item.raw_value or settings.minimalist_mode:
        return f"{symbol} " if symbol and widget.segment == "dir" else widget.sign
    return f"{symbol} " * bool(symbol) + widget.label + widget.sign


def _add_gauge(part: Part, item: Item) -> None:
    default = _BARS["progress-short"] if item.type == "context-bar" else {}
    part.keys |= _BARS.get(item.metadata.get("display", ""), default)
    if item.metadata.get("inverse" if part.kind == "context" else "invert") == "true":
        part.keys["show"] = "left"
        part.prefix = (part.prefix or "").replace(" Used", "")  # the segment says "left" itself
    if item.metadata.get("cursor") == "true" and "pace" in KINDS[part.kind].options:
        part.keys["pace"] = True


def _color(item: Item, widget: Widget, settings: Settings) -> str | int | None:
    """None leaves it to the theme."""
    if settings.color_level == 0:
        return "none"
    spelling = item.color or widget.color
    if settings.powerline.enabled:
        if settings.powerline.theme not in ("", "custom"):
            return None
        spelling = item.background_color or spelling  # its blocks are told apart by their backgrounds
    if settings.override_foreground_color not in ("", "none"):
        spelling = settings.override_foreground_color
    if item.dim is True:
        return "dim"
    if code := re.match(r"(?:hex|gradient):(?:hex:|#)?([0-9a-fA-F]{6})|ansi256:([0-9]{1,3})$", spelling):
        return f"#{code[1].lower()}" if code[1] else int(code[2]) if int(code[2]) < 256 else "none"
    name = spelling.removeprefix("bg").lower().replace("bright", "bright_")
    if name not in _NUMBER_OF:
        return None if spelling.startswith("gradient:") else "none"
    return name if settings.color_level == 1 else _NUMBER_OF[name]
