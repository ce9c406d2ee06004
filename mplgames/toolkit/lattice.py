"""Where cells lie on screen, by arithmetic, and how zooming and panning move them."""

from dataclasses import dataclass
from functools import cached_property
from math import floor, sqrt
from typing import TypeVar

import numpy as np

from .shapes import Box

Cell = tuple[int, int]
_N = TypeVar("_N", int, np.ndarray)

#: The distance between rows of hexagons whose width is 1.
HEX_PITCH = sqrt(3) / 2
#: Cells smaller than this many pixels are hard to hit, so such a board can be zoomed.
COMFORTABLE = 16
#: A board whose cells would be smaller than this starts out zoomed in.
LEGIBLE = 8
LARGEST_ZOOM = 64


def extent(shape: Cell, hexagonal: bool) -> tuple[float, float]:
    """Return a board's width and height in cells."""
    rows, cols = shape
    return (cols + 0.5, (rows + 1 / 3) * HEX_PITCH) if hexagonal else (cols, rows)


@dataclass(frozen=True)
class Lattice:
    """A board's cells on screen. Their size is whole pixels, which keeps every cell crisp.

    Attributes
    ----------
    shape : (int, int)
    hexagonal : bool
    size : int
        The width of a cell.
    left, top : int
        The board's top left corner, which panning may put out of view.
    view : Box
        The part of the screen that shows cells.
    """

    shape: Cell
    hexagonal: bool
    size: int
    left: int
    top: int
    view: Box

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
        x, y = self.left + self.size / 2, self.top + self.cell_height / 2
        down = self.pitch / HEX_PITCH if self.hexagonal else self.size
        return -x / self.size, (width - x) / self.size, (height - y) / down, -y / down

    def _distance(self, cell: Cell, x: int, y: int) -> float:
        left, top = self.corner(*cell)
        return (left + self.size / 2 - x - 0.5) ** 2 + (top + self.cell_height / 2 - y - 0.5) ** 2


class Camera:
    """Chooses the lattice: the whole board where it fits, or else a part that can be moved.

    Attributes
    ----------
    zoom : float or None
        The wanted width of a cell at 100 dpi. 0 shows the whole board, and None chooses.
    centre : (float, float)
        The point in the middle of the view, as shares of the board's width and height.
    zoomable : bool
        Whether the last lattice was for a board too big for comfortable cells.
    """

    def __init__(self, zoom: float | None = None) -> None:
        self.zoom = zoom
        self.centre = (0.5, 0.5)
        self.zoomable = False
        self._scale = 1.0

    def lattice(self, shape: Cell, hexagonal: bool, room: Box, scale: float) -> Lattice:
        """Lay out a board in `room`, where `scale` pixels stand for one at 100 dpi."""
        across, down = extent(shape, hexagonal)
        size = floor(min(room.width / across, room.height / down))
        self.zoomable, self._scale = size < floor(COMFORTABLE * scale), scale
        if self.zoomable and self.zoom is not None:
            size = max(size, round(self.zoom * scale))
        elif size < LEGIBLE * scale and max(shape) > 2 * COMFORTABLE:
            size = round(COMFORTABLE * 1.25 * scale)
        size = max(size - size % 2 if hexagonal else size, 1)  # odd rows shift by half a cell
        whole = Lattice(shape, hexagonal, size, 0, 0, room).whole
        left = _offset(room.left, room.width, whole.width, self.centre[0])
        top = _offset(room.top, room.height, whole.height, self.centre[1])
        view = Box(left, top, left + whole.width, top + whole.height) & room
        return Lattice(shape, hexagonal, size, left, top, view)

    def pan(self, lattice: Lattice, dx: float, dy: float) -> None:
        """Drag the board by some pixels."""
        whole, view = lattice.whole, lattice.view
        self.centre = (
            (view.left + view.width / 2 - dx - whole.left) / whole.width,
            (view.top + view.height / 2 - dy - whole.top) / whole.height,
        )

    def magnify(self, lattice: Lattice, factor: float, x: float, y: float) -> None:
        """Zoom by a factor, and keep the point of the board at ``(x, y)`` where it is."""
        wanted = round(lattice.size * factor)
        step = 2 if lattice.hexagonal else 1
        size = max(wanted, lattice.size + step) if factor > 1 else min(wanted, lattice.size - step)
        size = max(min(size, round(LARGEST_ZOOM * self._scale)), 1)
        self.zoom = size / self._scale
        view, pull = lattice.view, 1 - lattice.size / size
        self.pan(
            lattice,
            (view.left + view.width / 2 - x) * pull,
            (view.top + view.height / 2 - y) * pull,
        )

    def follow(self, lattice: Lattice, cell: Cell) -> None:
        """Pan just enough to show a cell and its neighbours."""
        box, view = lattice.box(*cell).grown(lattice.size), lattice.view
        dx = max(view.left - box.left, 0) + min(view.right - box.right, 0)
        dy = max(view.top - box.top, 0) + min(view.bottom - box.bottom, 0)
        self.pan(lattice, dx, dy)


def _offset(start: int, room: int, length: int, centre: float) -> int:
    """Place a length in a room: centred if it fits, or else leaving no gap at either end."""
    if length <= room:
        return start + (room - length) // 2
    return start + min(max(round(room / 2 - centre * length), room - length), 0)
