"""The solver's odds as an annotation on the covered cells."""

import numpy as np
from matplotlib import colormaps
from matplotlib.colors import to_hex

from ..toolkit import Annotation, Look, Theme, ink_on, mix, text
from ..toolkit.draw.annotation import Mark
from ..toolkit.draw.shapes import Drawing, transformed
from ..toolkit.draw.text import measure
from . import glyphs
from .position import Position

_SAFE = "#8fe3c2"
_RISK = colormaps["YlOrRd"]  # looked up once, since each lookup builds a copy


class Odds(Annotation):
    """Each cell's chance of a mine. The many cells that touch no number share one figure."""

    name = "the odds"
    is_slow = True

    def __init__(self) -> None:
        super().__init__(self.evaluate)

    def evaluate(self, position: Position) -> tuple[np.ndarray, str]:
        """Return the odds where there is something to say, and the words for the other cells."""
        from .solver import TooTangledError, certain, probabilities

        shown = position.covered & ~position.flags
        try:
            odds = probabilities(position)
        except TooTangledError:
            safe, mines = certain(position)
            odds = np.select([safe, mines], [0.0, 1.0], np.nan)
            return np.where(shown, odds, np.nan), "Too tangled for odds: only what is certain"
        interior = shown & (position.grid.count(~position.covered) == 0) & (odds > 0) & (odds < 1)
        caption = "Chance of a mine"
        if interior.any():
            caption += f": {_percent(odds[interior][0])}% on each plain cell"
        return np.where(shown & ~interior, odds, np.nan), caption

    def mark(self, value: float, low: float, high: float) -> Mark:
        """Return a colour and a percentage. Lightness alone orders them, for the colour-blind."""
        percent = _percent(value)
        color = to_hex(_RISK(0.05 + 0.95 * percent / 100)) if percent else _SAFE
        return color, str(percent)

    def legend(self, low: float, high: float) -> tuple[Mark, ...]:
        """Return the same scale for every position."""
        marks = (self.mark(percent / 100, 0, 1) for percent in (10, 25, 50, 75, 90))
        return (_SAFE, "safe"), *((color, f"{percent}%") for color, percent in marks)

    def look(self, mark: Mark, below: Look, theme: Theme) -> Look:
        """Colour a cell by its odds. A proven mine is settled, so it is only marked faintly."""
        color, percent = mark
        if below.glyph:  # a question mark
            return below
        if percent == "100":
            ink = mix(below.color, ink_on(below.color), 0.42)
            return below._replace(glyph=transformed(glyphs.mine(ink, ink), 0.75))
        return Look(color, _percentage(percent, ink_on(color)), raised=True)


def _percent(chance: float) -> int:
    """Round a chance, keeping 0 and 100 for what is certain."""
    return min(max(round(chance * 100), 1), 99) if 0 < chance < 1 else round(chance * 100)


def _percentage(digits: str, color: str) -> Drawing:
    """Return a number with a smaller per cent sign, which leaves the digits more room."""
    width, sign = measure(digits), 0.62 * measure("%")
    size = min(0.45, 0.88 / (width + sign))
    join = size * (width - sign) / 2
    return (
        text(digits, color, size, join, align=1, bold=False),
        text("%", color, 0.62 * size, join, 0.13 * size, align=0, bold=False),
    )
