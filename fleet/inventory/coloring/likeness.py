"""How far apart two colours look."""

from functools import lru_cache
from itertools import product
from math import dist

from fleet.catalogue.colors import Color, oklab, parse_color

# In Oklab, where 0.02 shows side by side. A host's name is seen alone, so it takes much more.
ALIKE_WITHIN = 0.11

# Terminals choose these six themselves. Besides the soft shades of `rgb`, they may be xterm's, plain or bold.
_STRONG_SHADES = {
    "red": ("#cd0000", "#ff0000"),
    "green": ("#00cd00", "#00ff00"),
    "yellow": ("#cdcd00", "#ffff00"),
    "blue": ("#0000ee", "#5c5cff"),
    "magenta": ("#cd00cd", "#ff00ff"),
    "cyan": ("#00cdcd", "#00ffff"),
}
_BY_SPELLING = {
    spelling: [oklab(shade) for shade in map(parse_color, (name, *shades)) if shade]
    for number, (name, shades) in enumerate(_STRONG_SHADES.items(), start=1)
    for spelling in (name, str(number))
}


@lru_cache(maxsize=8192)
def distance(one: Color, other: Color) -> float:
    """In the terminal where they are closest. Every terminal keeps its own six apart."""
    ones, others = (_BY_SPELLING.get(each.name, [oklab(each)]) for each in (one, other))
    if one.name in _BY_SPELLING and other.name in _BY_SPELLING:
        return float(ones != others)
    return min(dist(*pair) for pair in product(ones, others))


def look_alike(one: Color, other: Color) -> bool:
    return distance(one, other) < ALIKE_WITHIN
