"""The settings of ccstatusline as a layout."""

import re
from collections import Counter
from collections.abc import Collection, Iterator

from fleet.catalogue import THEMES
from fleet.errors import InputError, Mistake
from fleet.importers.ccstatusline.settings import NEWEST_FORMAT, Item, Settings, read_settings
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
    settings = read_settings(text, source)
    translation = _Translation(settings)
    rows = [row for row in map(translation.row, translation.lines) if row.left or row.right]
    if not rows:
        reasons = "".join(f"; {note}" for note in list(dict.fromkeys(translation.notes))[:5])
        hint = 'the nearest preset is layout = "standard"'
        raise InputError(Mistake(source, f"has no widget that fleet can show{reasons}", hint))
    separator = translation.separator()
    return imported(name, rows, [*translation.notes, *_notes_on_the_look(settings)], taken, separator)


class _Translation:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.notes: list[str] = []
        # The program itself drops separators where it has a default one in format 1, and under powerline.
        unseparated = settings.powerline.enabled or (settings.version == 1 and settings.default_separator)
        self.lines = [
            [item for item in line if not (unseparated and item.type == "separator")]
            for line in settings.lines
        ]
        self.items = [item for line in self.lines for item in line]
        for item in self.items:
            item.type = "git-review" if item.type == "git-pr" else item.type

    def row(self, line: list[Item]) -> PartRow:
        row = PartRow()
        flexes = [at for at, item in enumerate(line) if item.type == "flex-separator"]
        if len(flexes) > 1:
            self.notes.append("left out all but the last flex-separator of a line: a row has one right part")
        label = ""  # custom text that is merged into the next widget
        previous: list[Part] = []
        for at, item in enumerate(line):
            before, after = line[at - 1] if at else None, next(iter(line[at + 1 :]), None)
            if item.type in _TEXTS and after and self._is_merged(item, after) and after.type not in _TEXTS:
                label = text_of(item).lstrip() + self._gap(item)
            elif item.type in _TEXTS and previous and before and self._is_merged(before, item):
                previous[-1].suffix += (self._gap(before) + text_of(item)).rstrip()
            else:
                previous = self._parts(item)
                for first in previous[:1]:
                    first.prefix = label.lstrip() + (first.prefix or "")
                label = ""
                (row.right if flexes and at > flexes[-1] else row.left).extend(previous)
        return row

    def separator(self) -> str:
        default = self.settings.default_separator
        if self.settings.powerline.enabled:
            return " "
        used = Counter(item.character or default or "|" for item in self.items if item.type == "separator")
        commonest = default or (used.most_common(1)[0][0] if used else "")
        for other in (each for each in used if each != commonest):
            self.notes.append(
                f"left out the separator {shown(other)}: a layout has one, here {shown(commonest)}"
            )
        padding = self.settings.default_padding if default else ""
        side = self.settings.default_padding_side
        text = padding * (side != "left") + _SPACED.get(commonest, commonest) + padding * (side != "right")
        return re.sub(" +", " ", text) or " "

    def _parts(self, item: Item) -> list[Part]:
        if item.type in _SEPARATORS:
            return []
        if not (widget := WIDGETS.get(item.type)):
            reason = LEFT_OUT.get(item.type, "fleet does not know this widget")
            self.notes.append(f"left out {shown(item.type)}: {reason}")
            return []
        if widget.segment == "compactions" and item.metadata.get("metric", "count") != "count":
            self.notes.append(f"left out {shown(item.type)} with a metric: fleet counts all compactions")
            return []
        if widget.segment == "text" and not printable(text_of(item)).strip():
            return []
        if widget.segment == "command" and not printable(item.command_path).strip():
            return []
        relatives = [
            each for each in self.items if getattr(WIDGETS.get(each.type), "segment", "") == widget.segment
        ]
        leader = next((each for each in relatives if not WIDGETS[each.type].part), relatives[0])
        if widget.differs or widget.part:
            change = widget.differs or f"is shown as a part of {widget.segment}"
            self.notes.append(f"{shown(item.type)} {change}")
        if widget.part and item is not leader:
            return []
        parts = parts_of(item, self.settings)
        if "countdown" in KINDS[widget.segment].options:
            timers = [each for each in relatives if WIDGETS[each.type].timer]
            if not timers:
                parts[0].keys["countdown"] = False
            elif timers[0].metadata.get("absolute") == "true":
                parts[0].keys["reset"] = "clock"
        return parts

    def _is_merged(self, item: Item, following: Item) -> bool:
        settings = self.settings
        touch = not (settings.default_separator or settings.default_padding or settings.powerline.enabled)
        return following.type not in _SEPARATORS and bool(item.merge or touch)

    def _gap(self, item: Item) -> str:
        return "" if item.merge == "no-padding" else self.settings.default_padding


def _notes_on_the_look(settings: Settings) -> Iterator[str]:
    items = [item for line in settings.lines for item in line]
    if settings.version > NEWEST_FORMAT:
        yield f"the file's format is newer than {NEWEST_FORMAT}; what is new in it was left out"
    if settings.powerline.enabled:
        theme = _THEME_NAMES.get(settings.powerline.theme, settings.powerline.theme)
        keys = 'style = "powerline"' + f' and theme = "{theme}"' * (theme in THEMES)
        yield f"left out powerline, which is not part of a layout: set {keys} beside the layout"
    backgrounds = settings.override_background_color not in ("", "none") or any(
        item.background_color for item in items
    )
    colors = (settings.override_foreground_color, *(item.color for item in items))
    unsupported = {
        "backgrounds": backgrounds and not settings.powerline.enabled,
        "bold": settings.global_bold or any(item.bold for item in items),
        "gradients": any(color.startswith("gradient:") for color in colors),
        "number formats": settings.number_format or any(item.number_format for item in items),
        "a command's own colours": any(item.preserve_colors for item in items),
        "links": any(
            item.metadata[key] == "true" for item in items for key in item.metadata if "linkTo" in key
        ),
    }
    if names := [name for name, used in unsupported.items() if used]:
        yield f"left out what a segment cannot have: {', '.join(names)}"
