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
#: One entry of a legend: a colour and its label.
Mark = tuple[str, str]


class AnnotationLayer(NamedTuple):
    """An annotation that is ready to draw: a layer over the cells, a legend and a caption."""

    layer: CellLayer  #: Covers the whole board, not only the cells in view.
    legend: tuple[Mark, ...]
    caption: str


class Annotation:
    """Values for the cells, and how to show them. `Game.annotate` explains the parameters.

    Attributes
    ----------
    name : str
        What the records call this kind of help, as in "Not a record: it used the odds."
    is_slow : bool
        True if `evaluate` should run on a thread, so that the figure still responds to input.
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
        self.values = values if callable(values) else _as_float_grid(values)
        self._vmin = None if vmin is None else real_number("vmin", vmin, -1e300, 1e300)
        self._vmax = None if vmax is None else real_number("vmax", vmax, -1e300, 1e300)
        if self._vmin is not None and self._vmax is not None and self._vmin > self._vmax:
            raise ValueError(f"vmin must not be above vmax, but they are {vmin} and {vmax}")
        if not isinstance(cmap, str | Colormap):
            raise ValueError(f"cmap must be a colour map or its name, not {brief(cmap)}")
        colors = matplotlib.colormaps.get_cmap(cmap)(np.linspace(0, 1, SHADES))
        rgb = np.rint(colors[:, :3] * 255).astype(np.uint8)
        self._colors, self._look = _colors_and_look_function(rgb.tobytes())
        self._fmt = fmt
        self._format_value = _make_formatter(fmt)

    def evaluate(self, seen: Any) -> tuple[np.ndarray, str]:
        """Return each cell's value, and a caption to go above the legend.

        `seen` is the board's observation, which is what an agent is given.
        """
        if callable(self.values):
            return _as_float_grid(self.values(seen)), ""
        return self.values, ""

    def checked_values(self, seen: Any, shape: tuple[int, int]) -> tuple[np.ndarray, str]:
        """Return the result of `evaluate`. Raise ValueError unless the values have this shape."""
        values, caption = self.evaluate(seen)
        if values.shape != shape:
            raise ValueError(f"the values have shape {values.shape}, but the board has {shape}")
        return values, caption

    def show(self, values: np.ndarray, caption: str) -> AnnotationLayer:
        """Turn the result of `evaluate` into a coloured, labelled cell layer and its legend."""
        shown = ~np.isnan(values)
        finite = values[np.isfinite(values)]
        least, most = (float(finite.min()), float(finite.max())) if finite.size else (0.0, 0.0)
        low = least if self._vmin is None else self._vmin
        high = max(most if self._vmax is None else self._vmax, low)
        values = np.where(shown, values, low)
        layer = CellLayer(_shade_codes(values, low, high) * shown, self._look)
        if callable(self._fmt):
            # Call the user's function now, because it may raise or give another result later.
            distinct, inverse = np.unique(values[shown], return_inverse=True)
            distinct_texts = [self._format_value(value) for value in distinct.tolist()]
            texts = np.full(values.shape, "", object)
            texts[shown] = np.array(distinct_texts, object)[inverse]
            layer = layer._replace(values=texts)
        elif self._fmt != "":
            layer = layer._replace(values=values, write=self._format_value)
        if not shown.any():
            return AnnotationLayer(layer, (), caption)
        are_whole = bool((finite == np.rint(finite)).all())
        return AnnotationLayer(layer, self._legend(low, high, are_whole), caption)

    def _legend(self, low: float, high: float, are_whole: bool) -> tuple[Mark, ...]:
        """Return the legend's colours and labels. Integer values get integer labels."""
        values = _whole_steps(low, high) if are_whole else []
        values = values or [low + (high - low) * step / 4 for step in range(5)]
        codes = _shade_codes(np.array(values), low, high)
        marks: dict[str, Mark] = {}  # keyed by label, because a coarse `fmt` may repeat one
        for code, value in zip(codes, values, strict=True):
            label = self._format_value(value)[:LONGEST_LABEL] or _format_briefly(value)
            marks.setdefault(label, (self._colors[code], label))
        return tuple(marks.values())


def _whole_steps(low: float, high: float) -> list[float]:
    """Return up to five integers from `low` to `high`. Only the last step may be shorter."""
    first, last = ceil(low), floor(high)
    if first > last:
        return []
    step = max(ceil((last - first) / 4), 1)
    return [float(number) for number in [*range(first, last, step), last]]


def _shade_codes(values: np.ndarray, low: float, high: float) -> np.ndarray:
    """Return the index of each value's colour, from 1 for `low` to `SHADES` for `high`."""
    fractions = (values.clip(low, high) - low) / (high - low) if high > low else 0.5
    return np.full(values.shape, np.rint(np.multiply(fractions, SHADES - 1)) + 1, np.intp)


@lru_cache(maxsize=8)
def _colors_and_look_function(rgb: bytes) -> tuple[tuple[str, ...], Callable[[int, Look], Look]]:
    """Return the hex colour for each code, and the `CellLayer.look` function that applies them.

    `rgb` holds three bytes for each shade. The result is cached, so annotations with the same
    colour map share one function, and their rendered tiles can be reused.
    """
    colors = ("none", *(f"#{digits}" for digits in rgb.hex(" ", 3).split()))  # 0 means no value

    @lru_cache(maxsize=4096)
    def look(code: int, below: Look) -> Look:
        """Fill a blank cell with the code's colour. Give a cell with a glyph a coloured badge."""
        if not below.glyph:
            return below._replace(color=colors[code])
        badge = rectangle((-0.38, 0.13, 0.38, 0.45), colors[code], 0.08)
        return below._replace(glyph=(*transformed(below.glyph, 0.8, 0, -0.17), badge))

    return colors, look


def _as_float_grid(values: Any) -> np.ndarray:
    """Return a 2-D float copy of `values`, with NaN where masked, or raise ValueError."""
    try:
        array: np.ndarray = np.ma.array(values, float, copy=True).filled(np.nan)
    except (TypeError, ValueError):
        array = np.empty(0)
    if array.ndim != 2:
        raise ValueError(f"values must be a 2-D array of numbers, not {brief(values)}")
    return np.asarray(array)


def _make_formatter(fmt: str | Callable[[float], str] | None) -> Callable[[float], str]:
    """Return a function that formats a number by `fmt`: a callable, ".0%" or "{:.1f} m"."""
    if fmt is None:
        return _format_briefly
    if callable(fmt):
        return lambda value: str(fmt(value))
    try:
        template = fmt if "{" in fmt or not fmt else "{:" + fmt + "}"
        template.format(0.5)
    except (ValueError, TypeError, LookupError, AttributeError):
        raise ValueError(f'fmt must be like ".0%" or "{{:.1f}}", not {brief(fmt)}') from None
    return template.format


def _format_briefly(value: float) -> str:
    """Format a number to fit a cell: rounded from 10 to a million, otherwise to two digits."""
    if 10 <= abs(value) < 10**6:
        return f"{value:.0f}"
    return f"{value + 0:.2g}"  # adding 0 turns -0.0 into 0.0
