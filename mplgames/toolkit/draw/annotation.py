"""Values on cells, shown as colours and numbers."""

from collections.abc import Callable
from functools import lru_cache
from reprlib import repr as brief
from typing import Any, NamedTuple

import matplotlib
import numpy as np
from matplotlib.colors import Colormap, to_hex

from ...core.validation import real_number
from .cells import CellLayer, View
from .shapes import rectangle, transformed
from .text import text
from .theme import Theme, ink_on
from .tiles import Look

#: How many colours are taken from a colour map. Cells of one colour and text share a batch.
SHADES = 64
#: A value's colour and its text.
Mark = tuple[str, str]
_MOST_MARKS = 4096


class Annotated(NamedTuple):
    """An annotation of one position.

    Attributes
    ----------
    layer : CellLayer
        For the whole board.
    legend : tuple of (str, str)
    caption : str
    """

    layer: CellLayer
    legend: tuple[Mark, ...]
    caption: str

    def within(self, view: View) -> CellLayer:
        """Return the layer for the cells in view."""
        return CellLayer(self.layer.codes[view], self.layer.look)


class Annotation:
    """Values for the cells, and how to show them. `Game.annotate` explains the parameters.

    Attributes
    ----------
    name : str
        What records call this help.
    is_slow : bool
        Whether a figure should go on taking input while `evaluate` runs on a thread.
    """

    name = "values on its cells"
    is_slow = False

    def __init__(
        self,
        values: Any,
        cmap: str | Colormap = "viridis",
        vmin: float | None = None,
        vmax: float | None = None,
        fmt: str | Callable[[float], str] | None = None,
    ) -> None:
        self.values = values if callable(values) else _as_floats(values)
        self._vmin, self._vmax = (
            None if limit is None else real_number(name, limit, -1e300, 1e300)
            for name, limit in (("vmin", vmin), ("vmax", vmax))
        )
        if self._vmin is not None and self._vmax is not None and self._vmin > self._vmax:
            raise ValueError(f"vmin must not be above vmax, but they are {vmin} and {vmax}")
        if not isinstance(cmap, str | Colormap):
            raise ValueError(f"cmap must be a colour map or its name, not {brief(cmap)}")
        colors = matplotlib.colormaps.get_cmap(cmap)(np.linspace(0, 1, SHADES))
        self._colors = [to_hex(color) for color in colors]
        self._format = _formatter(fmt)
        self._theme: Theme | None = None
        self._codes: dict[Mark, int] = {}

    def evaluate(self, seen: Any) -> tuple[np.ndarray, str]:
        """Return the values for what an agent sees, and any words to go above the legend."""
        return _as_floats(self.values(seen)) if callable(self.values) else self.values, ""

    def checked_values(self, seen: Any, shape: tuple[int, int]) -> tuple[np.ndarray, str]:
        """Return what `evaluate` does, if the values fit a board of this shape."""
        values, caption = self.evaluate(seen)
        if values.shape != shape:
            raise ValueError(f"the values have shape {values.shape}, but the board has {shape}")
        return values, caption

    def show(self, values: np.ndarray, caption: str, theme: Theme) -> Annotated:
        """Turn what `evaluate` returned into a layer and its legend."""
        if theme is not self._theme or len(self._codes) > _MOST_MARKS:
            self._start_codes(theme)
        shown = ~np.isnan(values)
        distinct, which = np.unique(values[shown], return_inverse=True)
        finite = distinct[np.isfinite(distinct)].tolist() or [0.0]
        low = finite[0] if self._vmin is None else self._vmin
        high = max(finite[-1] if self._vmax is None else self._vmax, low)
        codes = np.zeros(values.shape, np.intp)
        marks = (self.mark(value, low, high) for value in distinct.tolist())
        codes[shown] = np.array([self._code(mark) for mark in marks], np.intp)[which]
        legend = self.legend(low, high) if len(distinct) else ()
        return Annotated(CellLayer(codes, self._look), legend, caption)

    def mark(self, value: float, low: float, high: float) -> Mark:
        """Return the colour and text of a value, on a scale from `low` to `high`."""
        share = min(max((value - low) / (high - low), 0), 1) if high > low else 0.5
        return self._colors[round(share * (SHADES - 1))], str(self._format(value))[:12]

    def legend(self, low: float, high: float) -> tuple[Mark, ...]:
        """Return marks from one end of the scale to the other."""
        values = dict.fromkeys(low + (high - low) * step / 4 for step in range(5))
        marks = ((value, *self.mark(value, low, high)) for value in values)
        return tuple((color, words or _short(value)) for value, color, words in marks)

    def look(self, mark: Mark, below: Look, theme: Theme) -> Look:
        """Colour a blank cell all over. One with a glyph keeps its colour, and gets a badge."""
        color, words = mark
        if not below.glyph:
            number = text(words, ink_on(color), 0.42, bold=False, fit=0.86)
            return Look(color, (number,), below.raised)
        badge = rectangle((-0.38, 0.13, 0.38, 0.45), color, 0.08)
        number = text(words, ink_on(color), 0.3, 0, 0.29, bold=False, fit=0.7)
        return below._replace(glyph=(*transformed(below.glyph, 0.8, 0, -0.17), badge, number))

    def _start_codes(self, theme: Theme) -> None:
        """Number marks afresh. Until then each keeps its code, so that cells can be compared."""
        marks: list[Mark] = []
        self._theme, self._marks, self._codes = theme, marks, {}
        self._look = lru_cache(_MOST_MARKS)(
            lambda code, below: self.look(marks[code - 1], below, theme)
        )

    def _code(self, mark: Mark) -> int:
        if mark not in self._codes:
            self._marks.append(mark)
            self._codes[mark] = len(self._marks)
        return self._codes[mark]


def _as_floats(values: Any) -> np.ndarray:
    try:
        array: np.ndarray = np.ma.array(values, float, copy=True).filled(np.nan)
    except (TypeError, ValueError):
        array = np.empty(0)
    if array.ndim != 2:
        raise ValueError(f"values must be a 2-D array of numbers, not {brief(values)}")
    return np.asarray(array)


def _formatter(fmt: str | Callable[[float], str] | None) -> Callable[[float], str]:
    """Return the function for a `fmt` such as ".0%" or "{:.1f} m"."""
    if fmt is None or callable(fmt):
        return fmt or _short
    try:
        template = fmt if "{" in fmt or not fmt else "{:" + fmt + "}"
        template.format(0.5)
    except (ValueError, TypeError, LookupError, AttributeError):
        raise ValueError(f'fmt must be like ".0%" or "{{:.1f}}", not {brief(fmt)}') from None
    return template.format


def _short(value: float) -> str:
    return f"{value:.0f}" if 10 <= abs(value) < 10**6 else f"{value + 0:.2g}"
