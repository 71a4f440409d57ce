"""The colour that a prompt draws in, as its escapes change it."""

import re

from fleet.catalogue.colors import NAMES, parse_color
from fleet.inventory.wording import shown

Color = str | int | None

_EFFECTS = {1: "bold", 2: "dim", 3: "italics", 4: "underlining", 5: "blinking", 7: "reverse video"}
_EFFECTS |= {8: "hidden text", 9: "struck-out text"}


class Pen:
    def __init__(self, notes: list[str]) -> None:
        self._notes = notes
        self._colors: dict[str, Color] = {}  # by zsh's letter: F for the text, K for the background

    def draw(self) -> Color:
        """The colour of a segment drawn now. It has no background, and would be invisible in black."""
        text, background = self._colors.get("F"), self._colors.get("K")
        if background is not None:
            self._notes.append("left out backgrounds: a segment takes the colour of its background")
        elif text == "black":
            self._notes.append("left out black text, which a dark terminal would hide")
        return next((each for each in (background, text) if each not in (None, "black")), None)

    def paint(self, ground: str, spelling: str) -> None:
        color = parse_color(re.sub(r"^#(\w)(\w)(\w)$", r"#\1\1\2\2\3\3", spelling))
        if not color and spelling not in ("", "default", "reset"):
            self._notes.append(f"left out the colour {shown(spelling)}")
        if color and color.name.isdigit():
            self._colors[ground] = NAMES[int(color.name)] if int(color.name) < 16 else int(color.name)
        else:
            self._colors[ground] = color.name if color else None

    def select(self, parameters: str) -> None:
        """Apply the codes of `ESC [ ... m`."""
        groups = ([int(each[:9] or 0) for each in group.split(":")] for group in parameters.split(";"))
        for code, *details in groups:
            tens, digit = divmod(code, 10)
            ground = "F" if tens in (3, 9) else "K"
            if code == 0:
                self._colors = {}
            elif code in (38, 48):
                if not details:
                    details = next(groups, [0])[:1]
                    details += [next(groups, [0])[0] for _ in range(3 if details == [2] else 1)]
                # With colons, a colour space may stand before red, green and blue.
                rgb = "".join(f"{each:02x}" for each in details[1:5][-3:])
                self.paint(ground, f"#{rgb}" if details[0] == 2 else str(details[-1]))
            elif tens in (3, 4, 9, 10):
                self.paint(ground, NAMES[digit + 8 * (tens > 4)] if digit < 8 else "")
            elif code in _EFFECTS:
                self._notes.append(f"left out {_EFFECTS[code]}")
