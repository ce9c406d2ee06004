"""The one artist that shows a board: it paints scenes, and owns and picks the cells' patches."""

from collections.abc import Callable, Iterator
from contextlib import closing
from typing import Any, Protocol, cast

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import FigureCanvasBase, MouseEvent, PickEvent, RendererBase
from matplotlib.backends.backend_agg import FigureCanvasAgg, RendererAgg
from matplotlib.figure import Figure, FigureBase, SubFigure
from matplotlib.transforms import Bbox

from ...core.grid import Cell
from ..display.axes import BorrowedAxes
from ..display.base import Display, draws_for_screen
from ..display.ipympl import keep_picture_in_notebook
from ..draw.geometry import CellGeometry
from ..draw.pen import Pen, Placement
from ..draw.scene import Scene
from ..draw.shapes import Box
from .painter import Repainter, paint_backdrop, paint_foreground
from .patches import PatchGrid

#: Boards up to this many cells list every patch as a child. Larger ones list only existing ones.
EAGER_CELLS = 2500


class SceneSource(Protocol):
    """Supplies the scenes that a `BoardArtist` paints."""

    def scene(self, screen: Box, scale: float, live: bool) -> Scene:
        """Return the current scene. `scale` is dpi / 100, and `live` is False in a saved file."""

    def color_of(self, row: int, col: int) -> str:
        """Return the current colour of a cell."""


class BoardArtist(Artist):
    """Fills an Axes with scenes, in place of any game or picture that was in it.

    The Axes refers to this artist, which refers to its `source`, so the figure keeps a game alive.
    When another `BoardArtist` is put in the Axes, it calls `on_replaced` to remove this one.
    """

    _on_replaced: Callable[[], None] | None
    _borrowed: BorrowedAxes | None = None

    def __init__(
        self, ax: Axes, source: SceneSource, on_replaced: Callable[[], None] | None = None
    ) -> None:
        super().__init__()
        for child in ax.get_children():
            if isinstance(child, BoardArtist):
                remove_child = child._on_replaced or child.remove
                remove_child()
        self.ax = ax
        self.source = source
        self._on_replaced = on_replaced
        self.fig = cast(Figure, ax.get_figure(root=True))
        self._placement = self._measure_placement()
        self.scene = source.scene(self._placement.screen, self._placement.scale, live=True)
        self.patches = PatchGrid(self, self.scene, source.color_of)
        # The cell that was pressed last, and whether its patch accepted the pick.
        self._last_press: tuple[Cell, bool] | None = None
        self._drawn_on: FigureCanvasBase | None = None
        # Where the last scene lies in the canvas's buffer, or None if the buffer lacks it.
        self._painted_at: Placement | None = None
        self._repainter: Repainter | None = None
        ax.add_artist(self)
        self._borrowed = BorrowedAxes(ax)
        self.set(zorder=-1, in_layout=False)
        self._set_scene(self.scene)
        keep_picture_in_notebook(self.fig.canvas)

    @property
    def axes(self) -> Any:
        """The artist's Axes. ``ax.clear()`` sets this to None, and gives no other notice."""
        return super().axes

    @axes.setter
    def axes(self, ax: Any) -> None:
        cast(Any, Artist.axes).fset(self, ax)
        if ax is None:
            self._restore_axes(was_cleared=True)

    @property
    def attached(self) -> bool:
        """Whether the artist is still in its Axes, and the Axes is still in its figure."""
        return self.axes is not None and self.ax.get_figure() is not None

    @property
    def geometry(self) -> CellGeometry:
        """The current position and size of the cells on the screen."""
        if self._measure_placement() != self._placement:  # resized, and not drawn since
            self._set_scene(self._compose_scene(live=True))
        return self.scene.geometry

    def locate(self, event: MouseEvent) -> tuple[int, int]:
        """Return a mouse event's position in pixels from the top left corner of the Axes."""
        geometry = self.geometry  # first, since it brings the placement up to date
        left, top, _, _ = self._placement
        y = top - event.y
        # matplotlib rounds y down, which just above a cell's lower edge is into the next cell.
        if event.inaxes is self.ax and 1e-6 < y - geometry.pixel_y(event.ydata or 0) < 1:
            y -= 1
        return event.x - left, y

    def pick(self, mouseevent: MouseEvent) -> None:
        """Fire a ``pick_event`` for the patch under a mouse press.

        The patch is found by arithmetic, whereas matplotlib would test every patch in turn.
        """
        self._last_press = None
        if mouseevent.name == "scroll_event" or mouseevent.inaxes is not self.ax:
            return
        cell = self._cell_at(mouseevent, self.locate(mouseevent))
        if cell is None:
            return
        canvas = self.fig.canvas
        properties = self.patches.ask_picker(cell, mouseevent)
        self._last_press = cell, properties is not None
        if properties is not None and canvas.callbacks.callbacks.get("pick_event"):
            event = PickEvent("pick_event", canvas, mouseevent, self.patches[cell], **properties)
            canvas.callbacks.process("pick_event", event)

    def picked_cell(self, event: MouseEvent, pixel: tuple[int, int]) -> Cell | None:
        """Return the cell at the `pixel` that `locate` gave, unless its patch refuses the pick.

        For the cell that was pressed, the result of `pick` is reused, so that its picker runs once.
        """
        cell = self._cell_at(event, pixel)
        last_press = self._last_press
        if event.name == "button_release_event":
            self._last_press = None
        if cell is None:
            return None
        if last_press is not None:
            pressed_cell, was_picked = last_press
            if pressed_cell == cell:
                return cell if was_picked else None
        if event.name == "button_release_event":
            return cell if self.patches.ask_picker(cell, event) is not None else None
        return cell if self.patches.is_pickable(cell) else None

    def draw(self, renderer: RendererBase) -> None:
        """Paint the whole scene."""
        if not self.get_visible():
            return
        live = draws_for_screen(self.fig.canvas)
        scene = self._compose_scene(live)
        placement = self._measure_placement()
        if live:
            self._set_scene(scene)
        else:
            self._set_limits(scene.geometry, placement.screen)
        renderer.open_group("mplgames", self.get_gid())
        with closing(Pen(renderer, placement, placement.screen)) as pen:
            if not pen.clip.empty:
                paint_backdrop(pen, scene)
                paint_foreground(pen, scene, pen.clip, self.patches)
        renderer.close_group("mplgames")
        self.stale = False

    def get_children(self) -> list[Artist]:
        """Return the cells' patches."""
        if self.patches.size <= EAGER_CELLS and len(self.patches.made) < self.patches.size:
            np.asarray(self.patches)  # creates every patch
        return list(self.patches.made.values())

    def get_window_extent(self, renderer: RendererBase | None = None) -> Bbox:
        """Return the bounding box of the Axes, in display coordinates."""
        return self.ax.bbox

    def remove(self) -> None:
        """Remove the artist, and restore the Axes to its state before the game."""
        self._restore_axes(was_cleared=False)
        if self.axes is not None:
            super().remove()

    def _restore_axes(self, was_cleared: bool) -> None:
        """Undo the game's changes to the Axes, if that has not been done already."""
        borrowed = self._borrowed
        if borrowed:
            self._borrowed = None
            borrowed.restore(was_cleared)

    def _measure_placement(self) -> Placement:
        """Return the current position, pixel size and scale of the Axes on the canvas."""
        left, bottom, right, top = map(round, self.ax.bbox.get_points().ravel().tolist())
        return Placement(left, top, Box(0, 0, right - left, top - bottom), self.fig.dpi / 100)

    def _compose_scene(self, live: bool) -> Scene:
        """Get a scene from the source for the current size. `live` is False for a saved file."""
        placement = self._measure_placement()
        return self.source.scene(placement.screen, placement.scale, live)

    def _cell_at(self, event: MouseEvent, pixel: tuple[int, int]) -> Cell | None:
        """Return the cell at a pixel, or None if there is none or a panel covers it."""
        if event.inaxes is not self.ax or not self.get_visible():
            return None
        if self.scene.cells is None or any(box.holds(*pixel) for box in self.scene.covered):
            return None
        return self.scene.geometry.cell_at(*pixel)

    def _set_scene(self, scene: Scene, same_limits: bool = False) -> np.ndarray:
        """Store `scene`, update the limits and patches to match, and return a mask of changes.

        The mask is True for each visible cell that differs from the previous scene.
        """
        old = self.scene
        self.scene = scene
        self._placement = self._measure_placement()
        geometry = scene.geometry
        patches = self.patches
        if not same_limits or geometry != old.geometry:
            self._set_limits(geometry, self._placement.screen)
        if (patches.shape, patches.hexagonal) != (geometry.shape, geometry.hexagonal):
            self.patches = PatchGrid(self, scene, self.source.color_of)
        changed = scene.changed_cells(old)
        if scene.cells and self.patches.made:
            self.patches.recolor_changed(scene.cells, changed)
        return changed

    def _set_limits(self, geometry: CellGeometry, screen: Box) -> None:
        """Set the limits of the Axes so that data coordinates line up with the cells."""
        if self._borrowed:
            self._borrowed.set_limits(*geometry.limits(max(screen.width, 1), max(screen.height, 1)))

    # Repainting only what differs, while the canvas still holds the last scene

    @property
    def was_drawn(self) -> bool:
        """Whether the figure has been drawn on its current canvas."""
        return self._drawn_on is self.fig.canvas

    def update_screen(self, display: Display) -> None:
        """Show the current scene: blit the boxes that changed, or else request a full redraw."""
        old = self.scene
        # Whether the canvas's buffer still holds the last scene, in the right place.
        is_intact = (
            not self.fig.stale and self._painted_at == self._placement == self._measure_placement()
        )
        cells = self._set_scene(self._compose_scene(live=True), same_limits=is_intact)
        boxes = self.scene.damage(old, cells, self._placement.screen)
        if is_intact and not boxes:
            return
        repainter = self._usable_repainter() if is_intact and display.can_blit else None
        if repainter:
            display.show(repainter.repaint(self.scene, boxes, self.patches))
        else:
            self._painted_at = None
            self.stale = True
            if self.was_drawn:
                self.fig.canvas.draw_idle()

    def on_figure_drawn(self) -> None:
        """After a full draw of the figure, record whether the canvas holds the latest scene."""
        self._repainter = None  # another artist may now lie over this one
        if draws_for_screen(self.fig.canvas):
            self._drawn_on = self.fig.canvas
            self._painted_at = self._placement
        else:  # savefig had its own limits, and may have replaced the buffer
            self._painted_at = None
            self._set_limits(self.scene.geometry, self._placement.screen)

    def _usable_repainter(self) -> Repainter | None:
        """Return a `Repainter` for the canvas, or None if a partial repaint would be wrong."""
        if not (self.was_drawn and self.get_visible() and self.ax.get_visible()):
            return None
        renderer = cast(FigureCanvasAgg, self.fig.canvas).get_renderer()
        if self._repainter is None or self._repainter.canvas.renderer is not renderer:
            if self._is_overlapped(renderer):
                return None
            self._repainter = Repainter(renderer, self._placement)
        return self._repainter if self._repainter.has_picture else None

    def _is_overlapped(self, renderer: RendererAgg) -> bool:
        """Return whether a user's artist reaches into the Axes, where a repaint would erase it."""
        ax = self.ax
        fig = self.fig
        ours = {self, ax.patch, ax.xaxis, ax.yaxis, *ax.spines.values()}

        def artists(figure: FigureBase) -> Iterator[Artist]:
            """Yield the artists of a figure, of its subfigures and of the game's Axes."""
            for child in figure.get_children()[1:]:  # the first is the figure's background
                if isinstance(child, SubFigure):
                    yield from artists(child)
                elif child is ax:
                    yield from ax.get_children()
                else:
                    yield child

        inside = ax.bbox.padded(-1)
        others = (artist for artist in artists(fig) if artist not in ours and artist.get_visible())
        boxes = (artist.get_tightbbox(renderer) for artist in others)
        # Measuring an Axes lays out its ticks, which would mark the figure stale.
        was_stale = fig.stale
        stale_callback = fig.stale_callback
        fig.stale_callback = None
        try:
            # An artist with nothing to show has no box, or a box of negative width.
            return any(box is not None and box.width >= 0 and box.overlaps(inside) for box in boxes)
        finally:
            fig.stale = was_stale
            fig.stale_callback = stale_callback
