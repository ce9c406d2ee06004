"""Where cells lie on screen, by arithmetic, and the camera that zooms and pans a big board."""

from dataclasses import dataclass
from functools import cached_property, reduce
from math import floor
from operator import or_
from typing import NamedTuple, TypeVar

import numpy as np

from ...core.grid import HEX_PITCH, Cell
from .shapes import Box

_N = TypeVar("_N", int, np.ndarray)

#: The most rows or columns that a figure shows.
MAX_SIDE = 255
#: Cells smaller than this many pixels are hard to hit, so such a board can be zoomed.
COMFORTABLE = 16
LARGEST_ZOOM = 64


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


def fitting_size(shape: Cell, hexagonal: bool, area: Box) -> int:
    """Return the width of a cell at which a whole board fills an area."""
    across, down = extent(shape, hexagonal)
    return floor(min(area.width / across, area.height / down))


def is_zoomable(shape: Cell, hexagonal: bool, area: Box, scale: float) -> bool:
    """Return whether a board is too big for comfortable cells."""
    return fitting_size(shape, hexagonal, area) < floor(COMFORTABLE * scale)


class Camera(NamedTuple):
    """Chooses what is in view: the whole board where it fits, or else a part that can be moved."""

    #: The width of a cell at 100 dpi. 0 shows the whole board, and None lets the layout choose.
    zoom: float | None = None
    #: The point in the middle of the view, as shares of the board's width and height.
    centre: tuple[float, float] = (0.5, 0.5)
    #: Cells that must be in view, the most important last. They overrule `zoom` and `centre`.
    targets: tuple[Cell, ...] = ()

    def geometry(
        self, shape: Cell, hexagonal: bool, area: Box, scale: float, smallest: float = 1
    ) -> CellGeometry:
        """Lay out a board in `area`, where `scale` pixels stand for one at 100 dpi.

        If the `targets` do not fit in view, cells shrink to as little as `smallest` pixels.
        If that is not enough, the zoom stays and only the last target is shown.
        """
        whole_size = fitting_size(shape, hexagonal, area)
        size = whole_size
        if self.zoom and is_zoomable(shape, hexagonal, area, scale):
            size = max(size, round(self.zoom * scale))
        targets = self.targets
        if len(targets) > 1 and size > whole_size:
            rows, cols = (np.ptp(targets, axis=0) + 3).tolist()  # with a neighbour on each side
            size_for_all = max(fitting_size((rows, cols), hexagonal, area), whole_size)
            if size_for_all >= min(size, smallest):
                size = min(size, size_for_all)
            else:
                targets = targets[-1:]
        geometry = self._with_cell_size(shape, hexagonal, area, size)
        if not (targets and geometry.cropped):
            return geometry
        return self._following(geometry, targets)._with_cell_size(shape, hexagonal, area, size)

    def panned(self, geometry: CellGeometry, dx: float, dy: float) -> "Camera":
        """Return the camera after the board is dragged by some pixels."""
        whole, view = geometry.whole, geometry.view
        across = (view.left + view.width / 2 - dx - whole.left) / whole.width
        down = (view.top + view.height / 2 - dy - whole.top) / whole.height
        return Camera(self.zoom, (across, down))

    def zoomed(
        self, geometry: CellGeometry, scale: float, factor: float, x: float, y: float
    ) -> "Camera":
        """Return the camera zoomed by a factor, with the board's point at ``(x, y)`` unmoved."""
        now, step = geometry.size, 2 if geometry.hexagonal else 1
        wanted = round(now * factor)
        size = max(wanted, now + step) if factor > 1 else min(wanted, now - step)
        size = max(min(size, round(LARGEST_ZOOM * scale)), 1)
        view, pull = geometry.view, 1 - now / size
        dx, dy = view.left + view.width / 2 - x, view.top + view.height / 2 - y
        return Camera(size / scale).panned(geometry, dx * pull, dy * pull)

    def _with_cell_size(self, shape: Cell, hexagonal: bool, area: Box, size: int) -> CellGeometry:
        """Lay out a board around `centre`, with cells that are `size` pixels wide."""
        size = max(size - size % 2 if hexagonal else size, 1)  # odd rows shift by half a cell
        whole = CellGeometry(shape, hexagonal, size, 0, 0, area).whole
        left = _offset(area.left, area.width, whole.width, self.centre[0])
        top = _offset(area.top, area.height, whole.height, self.centre[1])
        view = Box(left, top, left + whole.width, top + whole.height) & area
        return CellGeometry(shape, hexagonal, size, left, top, view)

    def _following(self, geometry: CellGeometry, cells: tuple[Cell, ...]) -> "Camera":
        """Return the camera panned just enough to show some cells and their neighbours."""
        box = reduce(or_, (geometry.box(*cell) for cell in cells)).grown(geometry.size)
        view = geometry.view
        dx = max(view.left - box.left, 0) + min(view.right - box.right, 0)
        dy = max(view.top - box.top, 0) + min(view.bottom - box.bottom, 0)
        return self.panned(geometry, dx, dy)


def _offset(start: int, space: int, length: int, centre: float) -> int:
    """Return where a board's side begins: centred if it fits, or else with no gap at either end."""
    if length <= space:
        return start + (space - length) // 2
    return start + min(max(round(space / 2 - centre * length), space - length), 0)
