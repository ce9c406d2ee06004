"""The positions of cells on screen, and the camera that zooms and pans a big board."""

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
COMFORTABLE_CELL = 16
#: Zooming in stops when cells are this many pixels wide, at 100 dpi.
MAX_ZOOMED_CELL = 64


def extent(shape: Cell, hexagonal: bool) -> tuple[float, float]:
    """Return a board's width and height, measured in cell widths."""
    rows, cols = shape
    return (cols + 0.5, (rows + 1 / 3) * HEX_PITCH) if hexagonal else (cols, rows)


@dataclass(frozen=True)
class CellGeometry:
    """Where a board's cells are on screen. Their size is whole pixels, so they stay crisp."""

    shape: Cell
    hexagonal: bool
    size: int  #: The width of a cell.
    left: int  #: `left` and `top` give the board's corner, which panning may move out of view.
    top: int
    view: Box  #: The part of the screen that shows cells.

    @cached_property
    def pitch(self) -> int:
        """The distance in pixels from the top of one row to the top of the next."""
        return max(floor(self.size * HEX_PITCH), 1) if self.hexagonal else self.size

    @cached_property
    def cell_height(self) -> int:
        """The height of a cell in pixels. Hexagons reach into the next row."""
        if self.hexagonal:
            return (self.pitch * 4 + 2) // 3  # 4/3 of the pitch, rounded up
        return self.size

    @cached_property
    def whole(self) -> Box:
        """The box around all cells."""
        rows, cols = self.shape
        end_of_second_row = self.box(min(rows - 1, 1), cols - 1)  # odd hexagonal rows stick out
        return self.box(0, 0) | self.box(rows - 1, cols - 1) | end_of_second_row

    @property
    def cropped(self) -> bool:
        """Whether some cells are out of view."""
        return self.view != self.whole

    @cached_property
    def visible(self) -> tuple[slice, slice]:
        """The rows and columns in view."""
        return self.span(self.view)

    def corner(self, row: _N, col: _N) -> tuple[_N, _N]:
        """Return the ``(x, y)`` of a cell's top left corner. `row` and `col` may be arrays."""
        x = self.left + col * self.size
        if self.hexagonal:
            x = x + row % 2 * (self.size // 2)  # odd rows are shifted by half a cell
        return x, self.top + row * self.pitch

    def box(self, row: int, col: int) -> Box:
        """Return the box around a cell."""
        x, y = self.corner(row, col)
        return Box(x, y, x + self.size, y + self.cell_height)

    def span(self, box: Box) -> tuple[slice, slice]:
        """Return slices of the rows and columns whose cells may overlap a box of pixels."""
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
        """Return the ``(row, col)`` of the cell at a pixel, or None if no cell is visible there."""
        if not self.view.holds(x, y):
            return None
        row = (y - self.top) // self.pitch
        col = (x - self.left) // self.size
        if self.hexagonal:  # a hexagon is the set of points nearest to its centre
            near = [(r, c) for r in (row - 1, row) for c in (col - 1, col)]
            row, col = min(near, key=lambda cell: self._squared_distance(cell, x, y))
        return (row, col) if 0 <= row < self.shape[0] and 0 <= col < self.shape[1] else None

    def limits(self, width: float, height: float) -> tuple[float, float, float, float]:
        """Return the data coordinates of a screen's left, right, bottom and top edges.

        The centre of a square cell is ``x=col, y=row``, as in ``imshow``.
        """
        x = self.left + self.size / 2
        y = self.pixel_y(0)
        y_scale = self.pixel_y(1) - y  # pixels for each data unit
        return -x / self.size, (width - x) / self.size, (height - y) / y_scale, -y / y_scale

    def pixel_y(self, data_y: float) -> float:
        """Convert a y in data coordinates to pixels from the top of the screen."""
        y_scale = self.pitch / HEX_PITCH if self.hexagonal else self.size
        return self.top + self.cell_height / 2 + data_y * y_scale

    def _squared_distance(self, cell: Cell, x: int, y: int) -> float:
        """Return the squared distance from the centre of a cell to the centre of a pixel."""
        left, top = self.corner(*cell)
        return (left + self.size / 2 - x - 0.5) ** 2 + (top + self.cell_height / 2 - y - 0.5) ** 2


def fitting_size(shape: Cell, hexagonal: bool, area: Box) -> int:
    """Return the largest cell width, in pixels, at which the whole board fits in `area`."""
    across, down = extent(shape, hexagonal)
    return floor(min(area.width / across, area.height / down))


def is_zoomable(shape: Cell, hexagonal: bool, area: Box, scale: float) -> bool:
    """Return whether fitting the whole board in `area` makes its cells too small to hit easily."""
    return fitting_size(shape, hexagonal, area) < floor(COMFORTABLE_CELL * scale)


class Camera(NamedTuple):
    """The zoom and pan of a board. The whole board is shown if it fits, and otherwise a part."""

    #: The width of a cell at 100 dpi. 0 shows the whole board, and None lets the layout choose.
    zoom: float | None = None
    #: The point in the middle of the view, as fractions of the board's width and height.
    centre: tuple[float, float] = (0.5, 0.5)
    #: Cells that must be in view, the most important last. They override `zoom` and `centre`.
    targets: tuple[Cell, ...] = ()

    def geometry(
        self, shape: Cell, hexagonal: bool, area: Box, scale: float, smallest: float = 1
    ) -> CellGeometry:
        """Lay out a board in `area`. `scale` is the number of real pixels for each one at 100 dpi.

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
        camera = self._panned_to_show(geometry, targets)
        return camera._with_cell_size(shape, hexagonal, area, size)

    def panned(self, geometry: CellGeometry, dx: float, dy: float) -> "Camera":
        """Return a new camera that shows the board dragged by ``(dx, dy)`` pixels."""
        whole = geometry.whole
        view = geometry.view
        across = (view.left + view.width / 2 - dx - whole.left) / whole.width
        down = (view.top + view.height / 2 - dy - whole.top) / whole.height
        return Camera(self.zoom, (across, down))

    def zoomed(
        self, geometry: CellGeometry, scale: float, factor: float, x: float, y: float
    ) -> "Camera":
        """Return a new camera, zoomed by `factor` about the pixel ``(x, y)``."""
        old_size = geometry.size
        least_change = 2 if geometry.hexagonal else 1  # a hexagon's width is always even
        wanted = round(old_size * factor)
        if factor > 1:
            size = max(wanted, old_size + least_change)
        else:
            size = min(wanted, old_size - least_change)
        size = max(min(size, round(MAX_ZOOMED_CELL * scale)), 1)
        # Pan part of the way towards (x, y), so that the same point of the board stays there.
        view = geometry.view
        fraction = 1 - old_size / size
        dx, dy = view.left + view.width / 2 - x, view.top + view.height / 2 - y
        return Camera(size / scale).panned(geometry, dx * fraction, dy * fraction)

    def _with_cell_size(self, shape: Cell, hexagonal: bool, area: Box, size: int) -> CellGeometry:
        """Lay out a board around `centre`, with cells that are `size` pixels wide."""
        size = max(size - size % 2 if hexagonal else size, 1)  # odd rows shift by half a cell
        whole = CellGeometry(shape, hexagonal, size, 0, 0, area).whole
        left = _board_start(area.left, area.width, whole.width, self.centre[0])
        top = _board_start(area.top, area.height, whole.height, self.centre[1])
        view = Box(left, top, left + whole.width, top + whole.height) & area
        return CellGeometry(shape, hexagonal, size, left, top, view)

    def _panned_to_show(self, geometry: CellGeometry, cells: tuple[Cell, ...]) -> "Camera":
        """Return the camera panned just enough to show some cells and their neighbours."""
        box = reduce(or_, (geometry.box(*cell) for cell in cells)).grown(geometry.size)
        view = geometry.view
        dx = max(view.left - box.left, 0) + min(view.right - box.right, 0)
        dy = max(view.top - box.top, 0) + min(view.bottom - box.bottom, 0)
        return self.panned(geometry, dx, dy)


def _board_start(start: int, space: int, length: int, centre: float) -> int:
    """Return the pixel where the board starts along one axis.

    The board is `length` pixels long, and the area for it runs `space` pixels from `start`. A board
    that fits is centred. Otherwise the point at the fraction `centre` of its length goes as near
    to the middle as it can without leaving a gap at either end.
    """
    if length <= space:
        return start + (space - length) // 2
    return start + min(max(round(space / 2 - centre * length), space - length), 0)
