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
from fleet.importers.ccstatusline.texts import SEPARATORS, Item, merged_runs, prune_texts, with_affixes
from fleet.importers.ccstatusline.widgets import LEFT_OUT, WIDGETS, lost_settings, parts_of, text_of
from fleet.importers.imported import KINDS, Imported, Part, PartRow, imported, printable
from fleet.inventory.wording import listed, shown

SETTINGS_FILE = "~/.config/ccstatusline/settings.json"

_SPACED = {"|": " | ", "-": " - ", ",": ", "}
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
    return imported(
        name, rows, [*translation.notes, *_notes_on_the_look(config)], taken, translation.separator
    )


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
        self.separator = self._separator()

    def row(self, line: list[Widget]) -> PartRow:
        row = PartRow()
        flexes, passed = [widget.type for widget in line].count("flex-separator"), 0
        if flexes > 1:
            self.notes.append("left out all but the last flex-separator of a line: a row has one right part")
        items = [Item(widget, self._parts(widget), text_of(widget)) for widget in line]
        if orphans := prune_texts(items, self.config):
            self.notes.append(
                f"left out the text of widgets that have no place of their own: {listed(orphans)}"
            )
        for run in merged_runs(items, self.config):
            passed += run[0].widget.type == "flex-separator"
            is_right = 0 < flexes == passed
            (row.right if is_right else row.left).extend(with_affixes(run, self.config))
            self._note_merged(run)
        return row

    def _note_merged(self, run: list[Item]) -> None:
        if not (widgets := [item.widget for item in run if item.is_shown]):
            return
        if len(widgets) > 1 and self.separator.strip():
            names = listed([shown(widget.type) for widget in widgets])
            self.notes.append(f"the separator stands between {names}, which were joined")
        colors = {widget.color for widget in widgets} | {""}
        if any(item.is_text and item.text.strip() and item.widget.color not in colors for item in run):
            self.notes.append("text that is joined to a widget takes the widget's colour")

    def _separator(self) -> str:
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
        if widget.type in SEPARATORS:
            return []
        if not (widget_type := WIDGETS.get(widget.type)):
            reason = LEFT_OUT.get(widget.type, "fleet does not know this widget")
            self.notes.append(f"left out {shown(widget.type)}: {reason}")
            return []
        if widget_type.segment == "compactions" and widget.metadata.get("metric", "count") != "count":
            self.notes.append(f"left out {shown(widget.type)} with a metric: fleet counts all compactions")
            return []
        content = {"text": text_of(widget), "command": widget.command_path}.get(widget_type.segment)
        if content is not None and not printable(content).strip():
            return []
        relatives = [
            each
            for each in self.widgets
            if getattr(WIDGETS.get(each.type), "segment", "") == widget_type.segment
        ]
        leader = next((each for each in relatives if not WIDGETS[each.type].part), relatives[0])
        has_place = widget is leader or not widget_type.part
        if has_place and widget_type.differs:
            self.notes.append(f"{shown(widget.type)} {widget_type.differs}")
        elif widget_type.part:
            self.notes.append(f"{shown(widget.type)} is shown as a part of {widget_type.segment}")
        parts = parts_of(widget if has_place else leader, self.config)
        if "countdown" in KINDS[widget_type.segment].options:
            timers = [each for each in relatives if WIDGETS[each.type].timer]
            if not timers:
                parts[0].keys["countdown"] = False
            elif timers[0].metadata.get("absolute") == "true":
                parts[0].keys["reset"] = "clock"
        if lost := list(lost_settings(widget, parts[0])):
            self.notes.append(f"left out these settings of {shown(widget.type)}: {listed(lost, most=12)}")
        return parts if has_place else []


def _notes_on_the_look(config: Configuration) -> Iterator[str]:
    widgets = [widget for line in config.lines for widget in line]
    if config.version > NEWEST_FORMAT:
        yield f"the file's format is newer than {NEWEST_FORMAT}; what is new in it was left out"
    if config.unknown:
        yield f"left out the settings {listed([shown(name) for name in config.unknown], most=12)}"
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
        "a separator's colour": config.inherit_separator_colors
        or any(widget.color for widget in widgets if widget.type == "separator"),
        "a command's own colours": any(widget.preserve_colors for widget in widgets),
    }
    if names := [name for name, used in unsupported.items() if used]:
        yield f"left out what a segment cannot have: {', '.join(names)}"
