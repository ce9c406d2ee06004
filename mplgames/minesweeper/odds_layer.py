"""The solver's odds as an annotation on the covered cells."""

from functools import lru_cache

import numpy as np
from matplotlib import colormaps
from matplotlib.colors import to_hex

from ..toolkit import Annotation, Look, ink_on, mix, text
from ..toolkit.draw.annotation import Annotated
from ..toolkit.draw.cells import CellLayer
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

    def show(self, values: np.ndarray, caption: str) -> Annotated:
        """Give each cell a code of its percentage plus 1, with the same legend for any position."""
        shown, codes = ~np.isnan(values), np.zeros(values.shape, np.intp)
        codes[shown] = [_percent(chance) + 1 for chance in values[shown].tolist()]
        return Annotated(CellLayer(codes, _look), _LEGEND if shown.any() else (), caption)


def _color(percent: int) -> str:
    """Lightness alone orders the colours, for the colour-blind."""
    return to_hex(_RISK(0.05 + 0.95 * percent / 100)) if percent else _SAFE


_LEGEND = ((_SAFE, "safe"), *((_color(each), f"{each}%") for each in (10, 25, 50, 75, 90)))


@lru_cache(maxsize=1024)
def _look(code: int, below: Look) -> Look:
    """Colour a cell by its odds. A proven mine is settled, so it is only marked faintly."""
    percent = code - 1
    if below.glyph:  # a question mark
        return below
    if percent == 100:
        ink = mix(below.color, ink_on(below.color), 0.42)
        return below._replace(glyph=transformed(glyphs.mine(ink, ink), 0.75))
    return Look(_color(percent), _percentage(str(percent), ink_on(_color(percent))), raised=True)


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
