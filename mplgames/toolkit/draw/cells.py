"""The cells in view: the board's own looks, under layers that alter some of them."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from reprlib import repr as brief
from typing import Any, NamedTuple

import numpy as np
from matplotlib.colors import is_color_like, to_hex

from ...core.grid import Cell
from .shapes import Shape
from .tiles import Look

#: Some rows and columns of a board.
View = tuple[slice, slice]


class CellLayer(NamedTuple):
    """Something shown on top of the board, such as a user's values or the mouse's effect.

    Attributes
    ----------
    codes : numpy.ndarray
        An integer for each cell in view. 0 leaves a cell alone.
    look : callable
        Given a code and the look beneath, returns the look to show.
    """

    codes: np.ndarray
    look: Callable[[int, Look], Look]


class Cells(NamedTuple):
    """How each cell in `view` looks.

    Attributes
    ----------
    view : (slice, slice)
    codes : numpy.ndarray
        The game's integer for each cell in view.
    look : callable
        Gives the `Look` of a code.
    layers : dict
        Each `CellLayer` by name, the top one last.
    """

    view: View
    codes: np.ndarray
    look: Callable[[int], Look]
    layers: Mapping[str, CellLayer]

    def look_at(self, row: int, col: int) -> Look:
        """Return the look of one cell in view."""
        index = row - self.view[0].start, col - self.view[1].start
        upper = (layer.codes.item(index) for layer in self.layers.values())
        return self._combined(self.codes.item(index), *upper)

    def by_look(
        self, part: View, left_out: list[Cell]
    ) -> Iterator[tuple[Look, tuple[np.ndarray, np.ndarray]]]:
        """Yield each look in a part of the view, with the rows and columns of its cells."""
        (rows, cols), (top, left) = part, (each.start for each in self.view)
        index = np.s_[rows.start - top : rows.stop - top, cols.start - left : cols.stop - left]
        # Group cells by their stacks of codes, one from each layer.
        layers = [self.codes[index], *(layer.codes[index] for layer in self.layers.values())]
        height, width = layers[0].shape
        groups = defaultdict(list)
        stacks = list(zip(*(each.ravel().tolist() for each in layers), strict=True))
        for place, stack in enumerate(stacks):
            groups[stack].append(place)
        for row, col in left_out:
            down, across = row - rows.start, col - cols.start
            if 0 <= down < height and 0 <= across < width:
                place = down * width + across
                groups[stacks[place]].remove(place)
        for stack, places in sorted(groups.items()):
            if places:
                downs, acrosses = np.divmod(places, width)
                yield self._combined(*stack), (downs + rows.start, acrosses + cols.start)

    def changed_since(self, old: "Cells") -> list[Cell] | None:
        """Return the cells whose look may differ from before, or None if any of them may."""
        if (self.view, self.look) != (old.view, old.look):
            return None
        changed = self.codes != old.codes
        for name in self.layers.keys() | old.layers.keys():
            now, before = self.layers.get(name), old.layers.get(name)
            if now and before and now.look is before.look:
                changed |= now.codes != before.codes
            else:
                for layer in filter(None, (now, before)):
                    changed |= layer.codes != 0
        (top, left), width = (each.start for each in self.view), self.codes.shape[1]
        return [(top + i // width, left + i % width) for i in np.flatnonzero(changed).tolist()]

    def _combined(self, code: int, *upper: int) -> Look:
        look = self.look(code)
        for layer, upper_code in zip(self.layers.values(), upper, strict=True):
            if upper_code:
                look = layer.look(upper_code, look)
        return look


def checked_codes(hook: Callable[[Any, View], Any], board: Any, view: View) -> np.ndarray:
    """Return a copy of what a game's ``codes`` returns, or raise an error that names the fault."""
    answer, shape = hook(board, view), tuple(each.stop - each.start for each in view)
    try:
        codes = np.array(answer)
    except ValueError:  # rows of unequal lengths
        codes = np.array(None)
    if codes.shape != shape:
        got = f"an array of shape {codes.shape}" if codes.ndim else brief(answer)
        raise ValueError(
            f"{_name(hook)} returned {got}. It must return an integer for each cell in view, "
            f"in shape {shape}: index your array with [view]"
        )
    return codes


def checked_look(hook: Callable[[int], Any], code: int) -> Look:
    """Return what a game's ``look`` returns, or raise an error that names the fault."""
    call = f"{_name(hook)}({code!r})"
    try:
        look = hook(code)
    except TypeError as error:
        raise TypeError(f"{call} failed: {error}") from error
    if not isinstance(look, Look):
        hint = ": is a `return` missing?" if look is None else ""
        raise TypeError(f"{call} returned {brief(look)}, not a Look(color, glyph){hint}")
    color, glyph, raised = look
    if not is_color_like(color):
        raise ValueError(f"{call} returned a Look whose color, {brief(color)}, is not a colour")
    if not isinstance(glyph, tuple | list) or not all(isinstance(each, Shape) for each in glyph):
        got = "a single shape" if isinstance(glyph, Shape) else brief(glyph)
        raise TypeError(
            f"{call} returned a Look whose glyph is {got}. It must be a tuple of shapes, "
            'such as (text("3", "black"),) with its comma'
        )
    for shape in glyph:
        if not is_color_like(shape.color):
            raise ValueError(f"{call} returned a shape in {brief(shape.color)}, which is no colour")
    return Look(color if isinstance(color, str) else to_hex(color, True), tuple(glyph), raised)


def _name(hook: Callable[..., Any]) -> str:
    return getattr(hook, "__qualname__", repr(hook)).rpartition("<locals>.")[2]
