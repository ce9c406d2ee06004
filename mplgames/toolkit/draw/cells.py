"""The cells in view: the board's own looks, under layers that alter some of them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache
from math import prod
from typing import Any, NamedTuple

import numpy as np

from .text import any_text
from .theme import ink_on
from .tiles import Look

#: Some rows and columns of a board.
View = tuple[slice, slice]
#: The font size, y and greatest width of a label: on a blank cell, and in a badge below a glyph.
LABEL_PLACES = (0.42, 0.0, 0.86), (0.3, 0.29, 0.7)
LONGEST_LABEL = 12
#: Up to this many cells are grouped faster by Python than by numpy.
FEW_CELLS = 200


class CellLayer(NamedTuple):
    """Something shown on top of the board, such as a user's values or the mouse's effect.

    The lowest layer may label the cells that it covers. Labels are not in the looks, which repeat.
    """

    codes: np.ndarray  #: An integer for each cell in view. 0 leaves a cell alone.
    look: Callable[[int, Look], Look]  #: Gives the look to show, from a code and the look beneath.
    values: np.ndarray | None = None  #: What to label each cell with.
    write: Callable[[Any], str] = str  #: Turns a value into its label.

    def within(self, view: View) -> "CellLayer":
        """Return a part of the layer."""
        values = None if self.values is None else self.values[view]
        return CellLayer(self.codes[view], self.look, values, self.write)


class Cells(NamedTuple):
    """How each cell in `view` looks."""

    view: View
    codes: np.ndarray  #: The game's integer for each cell in view.
    look: Callable[[int], Look]
    layers: Mapping[str, CellLayer]  #: By name, with the top one last.

    @property
    def lowest(self) -> CellLayer | None:
        """The layer that may have labels."""
        return next(iter(self.layers.values()), None)

    def within(self, part: View) -> "Cells":
        """Return the cells in a part of the view."""
        (rows, cols), top, left = part, self.view[0].start, self.view[1].start
        index = np.s_[rows.start - top : rows.stop - top, cols.start - left : cols.stop - left]
        layers = {name: layer.within(index) for name, layer in self.layers.items()}
        return Cells(part, self.codes[index], self.look, layers)

    def grouped(self, *more: np.ndarray) -> tuple[list[tuple[Any, ...]], np.ndarray]:
        """Group the cells that look alike. A cell's *stack* is its code, each layer's, and `more`.

        Return the distinct stacks in order, and for each cell, row by row, the index of its stack.
        """
        arrays = [self.codes, *(layer.codes for layer in self.layers.values()), *more]
        if self.codes.size > FEW_CELLS and all(each.dtype.kind in "biu" for each in arrays):
            lows = [int(each.min()) for each in arrays]
            spans = [int(each.max()) - low + 1 for each, low in zip(arrays, lows, strict=True)]
            if prod(spans) <= 2**16:  # few enough to count, which is quicker than sorting
                return _counted(arrays, lows, spans)
        stacks = list(zip(*(each.ravel().tolist() for each in arrays), strict=True))
        numbers = {stack: number for number, stack in enumerate(sorted(set(stacks)))}
        return list(numbers), np.array([numbers[stack] for stack in stacks], np.intp)

    def look_of(self, stack: Sequence[Any]) -> Look:
        """Return the look of a stack of codes, without its label."""
        look = self.look(stack[0])
        for layer, code in zip(self.layers.values(), stack[1:], strict=False):
            if code:
                look = layer.look(code, look)
        return look

    def look_at(self, row: int, col: int) -> Look:
        """Return the look of one cell in view, without its label."""
        index = row - self.view[0].start, col - self.view[1].start
        upper = (layer.codes.item(index) for layer in self.layers.values())
        return self.look_of([self.codes.item(index), *upper])

    def by_look(self) -> Iterator[tuple[Look, np.ndarray, np.ndarray]]:
        """Yield each look, with its label as part of its glyph, and its rows and columns."""
        layer, (top, left), texts = self.lowest, (each.start for each in self.view), []
        if layer and layer.values is not None:
            texts = [np.frompyfunc(layer.write, 1, 1)(layer.values)]
        stacks, numbers = self.grouped(*texts)
        order, ends = np.argsort(numbers, kind="stable"), np.bincount(numbers).cumsum().tolist()
        rows, cols = np.divmod(order, self.codes.shape[1])
        for stack, start, end in zip(stacks, [0, *ends], ends, strict=False):
            look = self.look_of(stack)
            if texts and stack[1]:
                look = _labelled(look, stack[-1][:LONGEST_LABEL])
            yield look, rows[start:end] + top, cols[start:end] + left

    def changed_since(self, old: "Cells") -> np.ndarray:
        """Return for each cell in view whether its look may differ from before."""
        if (self.view, self.look) != (old.view, old.look):
            return np.ones(self.codes.shape, bool)
        changed: np.ndarray = self.codes != old.codes
        for name in self.layers.keys() | old.layers.keys():
            now, before = self.layers.get(name), old.layers.get(name)
            if now and before and (now.look, now.write) == (before.look, before.write):
                changed |= (now.codes != before.codes) | (now.values != before.values)
            else:
                for layer in filter(None, (now, before)):
                    changed |= layer.codes != 0
        return changed


def _counted(
    arrays: list[np.ndarray], lows: list[int], spans: list[int]
) -> tuple[list[tuple[Any, ...]], np.ndarray]:
    """Do the work of `Cells.grouped` by packing each stack into one small integer."""
    keys = np.zeros(arrays[0].size, np.intp)
    for array, low, span in zip(arrays, lows, spans, strict=True):
        keys *= span
        keys += array.ravel().astype(np.intp) - low
    occurs = np.bincount(keys) > 0
    columns = zip(np.unravel_index(np.flatnonzero(occurs), spans), lows, arrays, strict=True)
    codes = ((column + low).astype(array.dtype).tolist() for column, low, array in columns)
    return list(zip(*codes, strict=True)), (occurs.cumsum() - 1).take(keys)


def behind_label(look: Look) -> str:
    """Return the colour under a label: that of a blank cell, or of the badge that ends a glyph."""
    return look.glyph[-1].color if look.glyph else look.color


@lru_cache(maxsize=4096)
def _labelled(look: Look, words: str) -> Look:
    (size, y, fit), color = LABEL_PLACES[bool(look.glyph)], ink_on(behind_label(look))
    return look._replace(
        glyph=(*look.glyph, any_text(words, color, size, 0, y, bold=False, fit=fit))
    )
