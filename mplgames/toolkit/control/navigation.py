"""The camera, which pans and zooms the board, and the keyboard cursor."""

from dataclasses import replace

from ...core.grid import Cell
from ..draw.geometry import Camera
from ..input.pointer import HitMap

#: The change of row and of column for each direction.
_STEPS = {"up": (-1, 0), "down": (1, 0), "left": (0, -1), "right": (0, 1)}


class Navigation:
    """The state of the camera and the keyboard cursor, for boards of one shape."""

    def __init__(self, shape: Cell) -> None:
        self.shape = shape
        self.camera = Camera()
        self.hits: HitMap | None = None  #: Where the latest scene drew its cells and buttons.
        self.cursor: Cell | None = None  #: The cursor's cell, or None while the cursor is hidden.
        self._last_cell = (shape[0] // 2, shape[1] // 2)  # where a hidden cursor will appear

    @property
    def is_zoomable(self) -> bool:
        """Whether the board can be zoomed, because its cells are small when all of it shows."""
        return self.hits is not None and self.hits.layout.zoomable

    def set_cursor(self, cell: Cell, show: bool) -> None:
        """Put the cursor on a cell. A hidden cursor stays hidden unless `show` is True."""
        self._last_cell = cell
        if show or self.cursor:
            self.cursor = cell

    def hide_cursor(self) -> None:
        """Hide the cursor until the next arrow key."""
        self.cursor = None

    def steer(self, direction: str) -> None:
        """Move the cursor by one cell and keep it in view. A hidden cursor is only shown."""
        row, col = self._last_cell
        rows, cols = self.shape
        row_step, col_step = _STEPS[direction] if self.cursor else (0, 0)
        row = min(max(row + row_step, 0), rows - 1)
        col = min(max(col + col_step, 0), cols - 1)
        self.set_cursor((row, col), show=True)
        self.look_at((row, col))

    def look_at(self, *cells: Cell) -> None:
        """Keep `cells` of a zoomed board in view until the next call. The last matters most.

        The camera pans as little as it can, and zooms out if it must. With no cells, the camera
        keeps its position and returns to the zoom that the player chose.
        """
        if self.camera.targets and self.hits:
            # Panning by nothing fixes the camera where the previous targets have moved it.
            self.camera = self.camera.panned(self.hits.layout.geometry, 0, 0)
        self.camera = self.camera._replace(targets=tuple((row, col) for row, col in cells))

    def pan(self, dx: int, dy: int) -> None:
        """Pan the board by `dx` and `dy` pixels. Several calls before the next scene add up."""
        if not self.hits:
            return
        layout = self.hits.layout
        geometry = layout.geometry
        if len(self.camera.targets) > 1:
            # The camera may have zoomed out to fit its targets. Keep that zoom, to avoid a jump.
            self.camera = self.camera._replace(zoom=geometry.size / layout.scale)
        self.camera = self.camera.panned(geometry, dx, dy)
        moved = replace(geometry, left=geometry.left + dx, top=geometry.top + dy)
        self.hits = self.hits._replace(layout=layout._replace(geometry=moved))

    def zoom(self, factor: float, about: tuple[float, float] | None = None) -> None:
        """Zoom by `factor` about a pixel, which defaults to the cursor or the middle of the view.

        A factor of 0 shows the whole board.
        """
        if not factor or self.hits is None:
            self.camera = self.camera._replace(zoom=0)
            return
        geometry = self.hits.layout.geometry
        if about is None:
            box = geometry.box(*self.cursor) if self.cursor else geometry.view
            about = ((box.left + box.right) / 2, (box.top + box.bottom) / 2)
        x, y = about
        self.camera = self.camera.zoomed(geometry, self.hits.layout.scale, factor, x, y)
