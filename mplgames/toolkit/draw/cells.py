"""The appearance of the cells in view: the game's looks, and layers that modify some of them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache
from math import prod
from typing import Any, NamedTuple

import numpy as np

from .text import text_with_placeholders
from .theme import ink_on
from .tiles import Look

#: A rectangular part of a board, as a slice of rows and a slice of columns.
View = tuple[slice, slice]
#: A label's font size, y and maximum width: first on a blank cell, then in a badge below a glyph.
LABEL_PLACES = (0.42, 0.0, 0.86), (0.3, 0.29, 0.7)
#: Labels are cut to this many characters.
LONGEST_LABEL = 12
#: Up to this many cells are grouped faster by Python than by numpy.
FEW_CELLS = 200
#: With up to this many possible combinations of codes, counting is faster than sorting.
MOST_COUNTED_STACKS = 2**16


class CellLayer(NamedTuple):
    """An overlay on the cells, such as an annotation or the highlight under the mouse.

    Only the lowest layer may put labels on the cells that it covers. Labels are kept apart from
    looks, so that many cells still share one look.
    """

    codes: np.ndarray  #: An integer for each cell in view. 0 leaves a cell unchanged.
    look: Callable[[int, Look], Look]  #: Takes a code and the look beneath. Returns the new look.
    values: np.ndarray | None = None  #: The value to label each cell with.
    write: Callable[[Any], str] = str  #: Formats a value as a label.

    def within(self, view: View) -> "CellLayer":
        """Return the layer cropped to some of its rows and columns."""
        values = None if self.values is None else self.values[view]
        return CellLayer(self.codes[view], self.look, values, self.write)


class Cells(NamedTuple):
    """The appearance of the cells in `view`: their codes, a look for each code, and overlays."""

    view: View
    codes: np.ndarray  #: The game's integer for each cell in view.
    look: Callable[[int], Look]
    layers: Mapping[str, CellLayer]  #: Keyed by name, from the bottom layer to the top one.

    @property
    def lowest(self) -> CellLayer | None:
        """The bottom layer, which is the only one that may have labels, or None."""
        return next(iter(self.layers.values()), None)

    def within(self, part: View) -> "Cells":
        """Return the cells cropped to `part`, which counts rows and columns on the whole board."""
        rows, cols = part
        top, left = self.view[0].start, self.view[1].start
        index = np.s_[rows.start - top : rows.stop - top, cols.start - left : cols.stop - left]
        layers = {name: layer.within(index) for name, layer in self.layers.items()}
        return Cells(part, self.codes[index], self.look, layers)

    def grouped(self, *more: np.ndarray) -> tuple[list[tuple[Any, ...]], np.ndarray]:
        """Group the cells that look alike.

        A cell's *stack* is a tuple of its code, its code in each layer, and its entry in each
        array of `more`. Return the distinct stacks, sorted, and a flat array that holds the index
        of each cell's stack.
        """
        arrays = [self.codes, *(layer.codes for layer in self.layers.values()), *more]
        if self.codes.size > FEW_CELLS and all(array.dtype.kind in "biu" for array in arrays):
            lows = [int(array.min()) for array in arrays]
            spans = [int(array.max()) - low + 1 for array, low in zip(arrays, lows, strict=True)]
            if prod(spans) <= MOST_COUNTED_STACKS:
                return _group_by_counting(arrays, lows, spans)
        stacks = list(zip(*(array.ravel().tolist() for array in arrays), strict=True))
        index_of = {stack: index for index, stack in enumerate(sorted(set(stacks)))}
        return list(index_of), np.array([index_of[stack] for stack in stacks], np.intp)

    def look_of(self, stack: Sequence[Any]) -> Look:
        """Return the unlabelled look for a stack: a cell's code, then its code in each layer."""
        look = self.look(stack[0])
        for layer, code in zip(self.layers.values(), stack[1:], strict=False):
            if code:
                look = layer.look(code, look)
        return look

    def look_at(self, row: int, col: int) -> Look:
        """Return the look of one cell in view, without its label."""
        index = row - self.view[0].start, col - self.view[1].start
        layer_codes = (layer.codes.item(index) for layer in self.layers.values())
        return self.look_of([self.codes.item(index), *layer_codes])

    def by_look(self) -> Iterator[tuple[Look, np.ndarray, np.ndarray]]:
        """Yield ``(look, rows, cols)`` for each group of cells that look alike.

        A cell's label is added to the glyph of its look.
        """
        layer = self.lowest
        top, left = self.view[0].start, self.view[1].start
        texts = []
        if layer and layer.values is not None:
            texts = [np.frompyfunc(layer.write, 1, 1)(layer.values)]
        stacks, stack_indices = self.grouped(*texts)
        # Sort the cells by stack, so that each group is one slice of `rows` and `cols`.
        order = np.argsort(stack_indices, kind="stable")
        ends = np.bincount(stack_indices).cumsum().tolist()
        rows, cols = np.divmod(order, self.codes.shape[1])
        for stack, start, end in zip(stacks, [0, *ends], ends, strict=False):
            look = self.look_of(stack)
            if texts and stack[1]:  # the lowest layer covers these cells
                look = _with_label(look, stack[-1][:LONGEST_LABEL])
            yield look, rows[start:end] + top, cols[start:end] + left

    def changed_since(self, old: "Cells") -> np.ndarray:
        """Return a boolean mask of the cells in view that may look different than in `old`."""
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


def _group_by_counting(
    arrays: list[np.ndarray], lows: list[int], spans: list[int]
) -> tuple[list[tuple[Any, ...]], np.ndarray]:
    """Return the same as `Cells.grouped`, by packing each cell's codes into one small integer.

    `lows` holds each array's minimum, and `spans` the size of its range of values.
    """
    keys = np.zeros(arrays[0].size, np.intp)
    for array, low, span in zip(arrays, lows, spans, strict=True):
        keys *= span
        keys += array.ravel().astype(np.intp) - low
    occurs = np.bincount(keys) > 0
    columns = np.unravel_index(np.flatnonzero(occurs), spans)
    codes = [
        (column + low).astype(array.dtype).tolist()
        for column, low, array in zip(columns, lows, arrays, strict=True)
    ]
    stacks = list(zip(*codes, strict=True))
    index_of_key = occurs.cumsum() - 1
    return stacks, index_of_key.take(keys)


def color_behind_label(look: Look) -> str:
    """Return a label's background colour: a blank cell's face, or a glyph's final badge."""
    return look.glyph[-1].color if look.glyph else look.color


@lru_cache(maxsize=4096)
def _with_label(look: Look, words: str) -> Look:
    """Return `look` with a text label added to its glyph, in a contrasting colour."""
    size, y, fit = LABEL_PLACES[bool(look.glyph)]
    color = ink_on(color_behind_label(look))
    label = text_with_placeholders(words, color, size, 0, y, bold=False, fit=fit)
    return look._replace(glyph=(*look.glyph, label))
