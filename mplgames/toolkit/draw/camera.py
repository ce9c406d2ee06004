"""Zooming and panning a board that is too big to show with comfortable cells."""

from math import floor
from typing import NamedTuple

from ...core.grid import Cell
from .geometry import CellGeometry, extent
from .shapes import Box

#: Cells smaller than this many pixels are hard to hit, so such a board can be zoomed.
COMFORTABLE = 16
LARGEST_ZOOM = 64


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

    def geometry(self, shape: Cell, hexagonal: bool, area: Box, scale: float) -> CellGeometry:
        """Lay out a board in `area`, where `scale` pixels stand for one at 100 dpi."""
        size = fitting_size(shape, hexagonal, area)
        if self.zoom and is_zoomable(shape, hexagonal, area, scale):
            size = max(size, round(self.zoom * scale))
        size = max(size - size % 2 if hexagonal else size, 1)  # odd rows shift by half a cell
        whole = CellGeometry(shape, hexagonal, size, 0, 0, area).whole
        left = _offset(area.left, area.width, whole.width, self.centre[0])
        top = _offset(area.top, area.height, whole.height, self.centre[1])
        view = Box(left, top, left + whole.width, top + whole.height) & area
        return CellGeometry(shape, hexagonal, size, left, top, view)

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

    def following(self, geometry: CellGeometry, cell: Cell) -> "Camera":
        """Return the camera panned just enough to show a cell and its neighbours."""
        box, view = geometry.box(*cell).grown(geometry.size), geometry.view
        dx = max(view.left - box.left, 0) + min(view.right - box.right, 0)
        dy = max(view.top - box.top, 0) + min(view.bottom - box.bottom, 0)
        return self.panned(geometry, dx, dy) if geometry.cropped else self


def _offset(start: int, space: int, length: int, centre: float) -> int:
    """Return where a board's side begins: centred if it fits, or else with no gap at either end."""
    if length <= space:
        return start + (space - length) // 2
    return start + min(max(round(space / 2 - centre * length), space - length), 0)
