"""Which part of the board is in view, and which cell the keys act on."""

from dataclasses import replace

from ...core.grid import Cell
from ..draw.geometry import Camera
from ..input.pointer import HitMap

_STEPS = {"up": (-1, 0), "down": (1, 0), "left": (0, -1), "right": (0, 1)}


class Viewpoint:
    """The camera and the keyboard's cursor, on boards of one shape."""

    def __init__(self, shape: Cell) -> None:
        self.shape, self.camera = shape, Camera()
        self.hits: HitMap | None = None  #: Where the latest scene has put things.
        self.cursor: Cell | None = None  #: The cursor's cell, while it shows.
        self._last_cell = shape[0] // 2, shape[1] // 2  # where a hidden cursor will appear

    @property
    def is_zoomable(self) -> bool:
        """Whether the board is too big for comfortable cells."""
        return self.hits is not None and self.hits.layout.zoomable

    def point_at(self, cell: Cell, show: bool) -> None:
        """Put the cursor on a cell. A hidden one stays hidden, unless told to `show`."""
        self._last_cell = cell
        if show or self.cursor:
            self.cursor = cell

    def hide_cursor(self) -> None:
        """Hide the cursor until the next arrow key."""
        self.cursor = None

    def steer(self, direction: str) -> None:
        """Move the cursor by one cell, or show it if it is hidden."""
        (row, col), (rows, cols) = self._last_cell, self.shape
        down, across = _STEPS[direction] if self.cursor else (0, 0)
        cell = min(max(row + down, 0), rows - 1), min(max(col + across, 0), cols - 1)
        self.point_at(cell, show=True)
        self.look_at(cell)

    def look_at(self, *cells: Cell) -> None:
        """Keep cells of a zoomed board in view, the most important last, until the next call.

        The board pans as little as it can, and zooms out if it must. With no cells, the view
        stays where it is and returns to the player's own zoom.
        """
        if self.camera.targets and self.hits:
            self.camera = self.camera.panned(self.hits.layout.geometry, 0, 0)
        self.camera = self.camera._replace(targets=tuple((row, col) for row, col in cells))

    def pan(self, dx: int, dy: int) -> None:
        """Drag the board by some pixels. Several drags before the next scene add up."""
        if self.hits:
            layout, old = self.hits.layout, self.hits.layout.geometry
            if len(self.camera.targets) > 1:  # it may be zoomed out for them, and must not jump
                self.camera = self.camera._replace(zoom=old.size / layout.scale)
            self.camera = self.camera.panned(old, dx, dy)
            moved = replace(old, left=old.left + dx, top=old.top + dy)
            self.hits = self.hits._replace(layout=layout._replace(geometry=moved))

    def zoom(self, factor: float, about: tuple[float, float] | None = None) -> None:
        """Zoom about a pixel, or else the cursor or the middle. A factor of 0 shows everything."""
        if not factor or self.hits is None:
            self.camera = self.camera._replace(zoom=0)
            return
        geometry = self.hits.layout.geometry
        box = geometry.box(*self.cursor) if self.cursor else geometry.view
        x, y = about or ((box.left + box.right) / 2, (box.top + box.bottom) / 2)
        self.camera = self.camera.zoomed(geometry, self.hits.layout.scale, factor, x, y)
