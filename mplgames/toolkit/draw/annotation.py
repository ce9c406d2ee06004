"""Values on cells, shown as colours and numbers."""

from collections.abc import Callable
from functools import lru_cache
from math import ceil, floor
from reprlib import repr as brief
from typing import Any, NamedTuple

import matplotlib
import numpy as np
from matplotlib.colors import Colormap

from ...core.validation import real_number
from .cells import LONGEST_LABEL, CellLayer
from .shapes import rectangle, transformed
from .tiles import Look

#: How many colours are taken from a colour map.
SHADES = 64
#: A colour in a legend, and its text.
Mark = tuple[str, str]


class Annotated(NamedTuple):
    """An annotation of one position."""

    layer: CellLayer  #: For the whole board.
    legend: tuple[Mark, ...]
    caption: str


class Annotation:
    """Values for the cells, and how to show them. `Game.annotate` explains the parameters.

    Attributes
    ----------
    name : str
        How records name it, as in "Not a record: it used the odds."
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
        self._colors, self._look = _shades(np.rint(colors[:, :3] * 255).astype(np.uint8).tobytes())
        self._fmt, self._write = fmt, _formatter(fmt)

    def evaluate(self, seen: Any) -> tuple[np.ndarray, str]:
        """Return the values for what an agent sees, and any words to go above the legend."""
        return _as_floats(self.values(seen)) if callable(self.values) else self.values, ""

    def checked_values(self, seen: Any, shape: tuple[int, int]) -> tuple[np.ndarray, str]:
        """Return what `evaluate` does, if the values fit a board of this shape."""
        values, caption = self.evaluate(seen)
        if values.shape != shape:
            raise ValueError(f"the values have shape {values.shape}, but the board has {shape}")
        return values, caption

    def show(self, values: np.ndarray, caption: str) -> Annotated:
        """Turn what `evaluate` returned into a layer and its legend."""
        shown, finite = ~np.isnan(values), values[np.isfinite(values)]
        least, most = (float(finite.min()), float(finite.max())) if finite.size else (0.0, 0.0)
        low = least if self._vmin is None else self._vmin
        high = max(most if self._vmax is None else self._vmax, low)
        values = np.where(shown, values, low)
        layer = CellLayer(_shade_codes(values, low, high) * shown, self._look)
        if callable(self._fmt):  # it may fail, or answer differently later: ask it now
            distinct, which = np.unique(values[shown], return_inverse=True)
            texts = np.full(values.shape, "", object)
            texts[shown] = np.array([*map(self._write, distinct.tolist())], object)[which]
            layer = layer._replace(values=texts)
        elif self._fmt != "":
            layer = layer._replace(values=values, write=self._write)
        if not shown.any():
            return Annotated(layer, (), caption)
        are_whole = bool((finite == np.rint(finite)).all())
        return Annotated(layer, self._legend(low, high, are_whole), caption)

    def _legend(self, low: float, high: float, are_whole: bool) -> tuple[Mark, ...]:
        """Return the legend's colours and labels, in whole steps if the values are whole."""
        values = _whole_steps(low, high) if are_whole else []
        values = values or [low + (high - low) * step / 4 for step in range(5)]
        codes = _shade_codes(np.array(values), low, high)
        marks: dict[str, Mark] = {}  # by label, so that a coarse `fmt` repeats none
        for code, value in zip(codes, values, strict=True):
            label = self._write(value)[:LONGEST_LABEL] or _short(value)
            marks.setdefault(label, (self._colors[code], label))
        return tuple(marks.values())


def _whole_steps(low: float, high: float) -> list[float]:
    """Return up to five whole numbers from `low` to `high`, evenly spaced but for the last."""
    first, last = ceil(low), floor(high)
    if first > last:
        return []
    step = max(ceil((last - first) / 4), 1)
    return [float(number) for number in [*range(first, last, step), last]]


def _shade_codes(values: np.ndarray, low: float, high: float) -> np.ndarray:
    """Return each value's code, from 1 for `low` to `SHADES` for `high`."""
    shares = (values.clip(low, high) - low) / (high - low) if high > low else 0.5
    return np.full(values.shape, np.rint(np.multiply(shares, SHADES - 1)) + 1, np.intp)


@lru_cache(maxsize=8)
def _shades(rgb: bytes) -> tuple[tuple[str, ...], Callable[[int, Look], Look]]:
    """Return each code's colour, and a layer's `look`. Sharing these lets tiles be reused."""
    colors = ("none", *(f"#{each}" for each in rgb.hex(" ", 3).split()))  # 0 is for no value

    @lru_cache(maxsize=4096)
    def look(code: int, below: Look) -> Look:
        """Colour a blank cell all over. One with a glyph keeps its colour, and gets a badge."""
        if not below.glyph:
            return below._replace(color=colors[code])
        badge = rectangle((-0.38, 0.13, 0.38, 0.45), colors[code], 0.08)
        return below._replace(glyph=(*transformed(below.glyph, 0.8, 0, -0.17), badge))

    return colors, look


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
        return _short if fmt is None else lambda value: str(fmt(value))
    try:
        template = fmt if "{" in fmt or not fmt else "{:" + fmt + "}"
        template.format(0.5)
    except (ValueError, TypeError, LookupError, AttributeError):
        raise ValueError(f'fmt must be like ".0%" or "{{:.1f}}", not {brief(fmt)}') from None
    return template.format


def _short(value: float) -> str:
    return f"{value:.0f}" if 10 <= abs(value) < 10**6 else f"{value + 0:.2g}"
