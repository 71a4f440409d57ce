"""The settings of ccstatusline as a layout."""

import re
from collections import Counter
from collections.abc import Collection, Iterator

from fleet.catalogue import THEMES
from fleet.errors import InputError, Mistake
from fleet.importers.ccstatusline.configuration import (
    NEWEST_FORMAT,
    Configuration,
    Widget,
    read_configuration,
)
from fleet.importers.ccstatusline.widgets import LEFT_OUT, WIDGETS, parts_of, text_of
from fleet.importers.imported import KINDS, Imported, Part, PartRow, imported, printable
from fleet.inventory.wording import shown

SETTINGS_FILE = "~/.config/ccstatusline/settings.json"

_SPACED = {"|": " | ", "-": " - ", ",": ", "}
_SEPARATORS = ("separator", "flex-separator")
_TEXTS = ("custom-text", "custom-symbol")
_THEME_NAMES = {"tokyonight": "tokyo-night", "nord-aurora": "nord", "minimal": "mono"}


def from_ccstatusline(
    text: str, name: str = "ccstatusline", taken: Collection[str] = (), *, source: str = ""
) -> Imported:
    """`text` is its settings file. No new segment gets a name in `taken`; `source` names it in mistakes."""
    config = read_configuration(text, source)
    translation = _Translation(config)
    rows = [row for row in map(translation.row, translation.lines) if row.left or row.right]
    if not rows:
        reasons = "".join(f"; {note}" for note in list(dict.fromkeys(translation.notes))[:5])
        hint = 'the nearest preset is layout = "standard"'
        raise InputError(Mistake(source, f"has no widget that fleet can show{reasons}", hint))
    separator = translation.separator()
    return imported(name, rows, [*translation.notes, *_notes_on_the_look(config)], taken, separator)


class _Translation:
    def __init__(self, config: Configuration) -> None:
        self.config = config
        self.notes: list[str] = []
        # The program itself drops separators where it has a default one in format 1, and under powerline.
        unseparated = config.powerline.enabled or (config.version == 1 and config.default_separator)
        self.lines = [
            [widget for widget in line if not (unseparated and widget.type == "separator")]
            for line in config.lines
        ]
        self.widgets = [widget for line in self.lines for widget in line]
        for widget in self.widgets:
            widget.type = "git-review" if widget.type == "git-pr" else widget.type

    def row(self, line: list[Widget]) -> PartRow:
        row = PartRow()
        flexes = [at for at, widget in enumerate(line) if widget.type == "flex-separator"]
        if len(flexes) > 1:
            self.notes.append("left out all but the last flex-separator of a line: a row has one right part")
        label = ""  # custom text that is merged into the next widget
        previous: list[Part] = []
        for at, widget in enumerate(line):
            before, after = line[at - 1] if at else None, next(iter(line[at + 1 :]), None)
            if (
                widget.type in _TEXTS
                and after
                and self._is_merged(widget, after)
                and after.type not in _TEXTS
            ):
                label = text_of(widget).lstrip() + self._gap(widget)
            elif widget.type in _TEXTS and previous and before and self._is_merged(before, widget):
                previous[-1].suffix += (self._gap(before) + text_of(widget)).rstrip()
            else:
                previous = self._parts(widget)
                for first in previous[:1]:
                    first.prefix = label.lstrip() + (first.prefix or "")
                label = ""
                (row.right if flexes and at > flexes[-1] else row.left).extend(previous)
        return row

    def separator(self) -> str:
        default = self.config.default_separator
        if self.config.powerline.enabled:
            return " "
        used = Counter(
            widget.character or default or "|" for widget in self.widgets if widget.type == "separator"
        )
        commonest = default or (used.most_common(1)[0][0] if used else "")
        for other in (each for each in used if each != commonest):
            self.notes.append(
                f"left out the separator {shown(other)}: a layout has one, here {shown(commonest)}"
            )
        padding = self.config.default_padding if default else ""
        side = self.config.default_padding_side
        text = padding * (side != "left") + _SPACED.get(commonest, commonest) + padding * (side != "right")
        return re.sub(" +", " ", text) or " "

    def _parts(self, widget: Widget) -> list[Part]:
        if widget.type in _SEPARATORS:
            return []
        if not (widget_type := WIDGETS.get(widget.type)):
            reason = LEFT_OUT.get(widget.type, "fleet does not know this widget")
            self.notes.append(f"left out {shown(widget.type)}: {reason}")
            return []
        if widget_type.segment == "compactions" and widget.metadata.get("metric", "count") != "count":
            self.notes.append(f"left out {shown(widget.type)} with a metric: fleet counts all compactions")
            return []
        if widget_type.segment == "text" and not printable(text_of(widget)).strip():
            return []
        if widget_type.segment == "command" and not printable(widget.command_path).strip():
            return []
        relatives = [
            each
            for each in self.widgets
            if getattr(WIDGETS.get(each.type), "segment", "") == widget_type.segment
        ]
        leader = next((each for each in relatives if not WIDGETS[each.type].part), relatives[0])
        if widget_type.differs or widget_type.part:
            change = widget_type.differs or f"is shown as a part of {widget_type.segment}"
            self.notes.append(f"{shown(widget.type)} {change}")
        if widget_type.part and widget is not leader:
            return []
        parts = parts_of(widget, self.config)
        if "countdown" in KINDS[widget_type.segment].options:
            timers = [each for each in relatives if WIDGETS[each.type].timer]
            if not timers:
                parts[0].keys["countdown"] = False
            elif timers[0].metadata.get("absolute") == "true":
                parts[0].keys["reset"] = "clock"
        return parts

    def _is_merged(self, widget: Widget, following: Widget) -> bool:
        config = self.config
        touch = not (config.default_separator or config.default_padding or config.powerline.enabled)
        return following.type not in _SEPARATORS and bool(widget.merge or touch)

    def _gap(self, widget: Widget) -> str:
        return "" if widget.merge == "no-padding" else self.config.default_padding


def _notes_on_the_look(config: Configuration) -> Iterator[str]:
    widgets = [widget for line in config.lines for widget in line]
    if config.version > NEWEST_FORMAT:
        yield f"the file's format is newer than {NEWEST_FORMAT}; what is new in it was left out"
    if config.powerline.enabled:
        theme = _THEME_NAMES.get(config.powerline.theme, config.powerline.theme)
        keys = 'style = "powerline"' + f' and theme = "{theme}"' * (theme in THEMES)
        yield f"left out powerline, which is not part of a layout: set {keys} beside the layout"
    backgrounds = config.override_background_color not in ("", "none") or any(
        widget.background_color for widget in widgets
    )
    colors = (config.override_foreground_color, *(widget.color for widget in widgets))
    unsupported = {
        "backgrounds": backgrounds and not config.powerline.enabled,
        "bold": config.global_bold or any(widget.bold for widget in widgets),
        "gradients": any(color.startswith("gradient:") for color in colors),
        "number formats": config.number_format or any(widget.number_format for widget in widgets),
        "a command's own colours": any(widget.preserve_colors for widget in widgets),
        "links": any(
            widget.metadata[key] == "true" for widget in widgets for key in widget.metadata if "linkTo" in key
        ),
    }
    if names := [name for name, used in unsupported.items() if used]:
        yield f"left out what a segment cannot have: {', '.join(names)}"
