"""Where cells lie on screen, by arithmetic."""

from dataclasses import dataclass
from functools import cached_property
from math import floor
from typing import TypeVar

import numpy as np

from ...core.grid import HEX_PITCH, Cell
from .shapes import Box

_N = TypeVar("_N", int, np.ndarray)

#: The most rows or columns that a figure shows.
MAX_SIDE = 255


def extent(shape: Cell, hexagonal: bool) -> tuple[float, float]:
    """Return a board's width and height in cells."""
    rows, cols = shape
    return (cols + 0.5, (rows + 1 / 3) * HEX_PITCH) if hexagonal else (cols, rows)


@dataclass(frozen=True)
class CellGeometry:
    """A board's cells on screen. Their size is whole pixels, which keeps every cell crisp."""

    shape: Cell
    hexagonal: bool
    size: int  #: The width of a cell.
    left: int  #: With `top`, the board's corner, which panning may put out of view.
    top: int
    view: Box  #: The part of the screen that shows cells.

    @cached_property
    def pitch(self) -> int:
        """The distance between rows."""
        return max(floor(self.size * HEX_PITCH), 1) if self.hexagonal else self.size

    @cached_property
    def cell_height(self) -> int:
        """The height of a cell. Hexagons reach into the next row."""
        return -(-self.pitch * 4 // 3) if self.hexagonal else self.size

    @cached_property
    def whole(self) -> Box:
        """The box around all cells."""
        rows, cols = self.shape
        return self.box(0, 0) | self.box(rows - 1, cols - 1) | self.box(min(rows - 1, 1), cols - 1)

    @property
    def cropped(self) -> bool:
        """Whether some cells are out of view."""
        return self.view != self.whole

    @cached_property
    def visible(self) -> tuple[slice, slice]:
        """The rows and columns in view."""
        return self.span(self.view)

    def corner(self, row: _N, col: _N) -> tuple[_N, _N]:
        """Return the top left corner of a cell's box, or of many."""
        x = self.left + col * self.size
        return x + row % 2 * (self.size // 2) if self.hexagonal else x, self.top + row * self.pitch

    def box(self, row: int, col: int) -> Box:
        """Return the box around a cell."""
        x, y = self.corner(row, col)
        return Box(x, y, x + self.size, y + self.cell_height)

    def span(self, box: Box) -> tuple[slice, slice]:
        """Return the rows and columns whose cells may touch `box`."""
        rows, cols = self.shape
        shift = self.size // 2 if self.hexagonal else 0
        first_row = (box.top - self.top - self.cell_height) // self.pitch + 1
        last_row = (box.bottom - 1 - self.top) // self.pitch
        first_col = (box.left - self.left - shift) // self.size
        last_col = (box.right - 1 - self.left) // self.size
        return (
            slice(max(first_row, 0), max(min(last_row + 1, rows), 0)),
            slice(max(first_col, 0), max(min(last_col + 1, cols), 0)),
        )

    def cell_at(self, x: int, y: int) -> Cell | None:
        """Return the cell that shows at a pixel, if any."""
        if not self.view.holds(x, y):
            return None
        row, col = (y - self.top) // self.pitch, (x - self.left) // self.size
        if self.hexagonal:  # a hexagon is the set of points nearest to its centre
            near = [(r, c) for r in (row - 1, row) for c in (col - 1, col)]
            row, col = min(near, key=lambda cell: self._distance(cell, x, y))
        return (row, col) if 0 <= row < self.shape[0] and 0 <= col < self.shape[1] else None

    def limits(self, width: float, height: float) -> tuple[float, float, float, float]:
        """Return the data coordinates of a screen's left, right, bottom and top edges.

        The centre of a square cell is ``x=col, y=row``, as in ``imshow``.
        """
        x, y = self.left + self.size / 2, self.pixel_y(0)
        down = self.pixel_y(1) - y
        return -x / self.size, (width - x) / self.size, (height - y) / down, -y / down

    def pixel_y(self, data_y: float) -> float:
        """Return how far down the screen a data coordinate is."""
        down = self.pitch / HEX_PITCH if self.hexagonal else self.size
        return self.top + self.cell_height / 2 + data_y * down

    def _distance(self, cell: Cell, x: int, y: int) -> float:
        left, top = self.corner(*cell)
        return (left + self.size / 2 - x - 0.5) ** 2 + (top + self.cell_height / 2 - y - 0.5) ** 2
