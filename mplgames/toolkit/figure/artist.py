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
from ..draw.geometry import CellGeometry
from ..draw.pen import Pen, Placement
from ..draw.scene import Scene
from ..draw.shapes import Box
from .painter import Repainter, paint_backdrop, paint_foreground
from .patches import PatchGrid

#: Boards up to this many cells list every patch as a child. Larger ones list those in use.
EAGER_CELLS = 2500


class SceneSource(Protocol):
    """Tells a `BoardArtist` what to show."""

    def scene(self, screen: Box, scale: float, live: bool) -> Scene:
        """Return the present scene. `scale` is dpi / 100, and `live` is False in a saved file."""

    def color_of(self, row: int, col: int) -> str:
        """Return the present colour of a cell."""


class BoardArtist(Artist):
    """Fills an Axes with scenes, in place of any game or picture that was in it.

    The Axes refers to this artist, which refers to its `source`, so the figure keeps a game alive.
    `on_replaced` removes this artist when another takes its place.
    """

    _on_replaced: Callable[[], None] | None
    _borrowed: BorrowedAxes | None = None

    def __init__(
        self, ax: Axes, source: SceneSource, on_replaced: Callable[[], None] | None = None
    ) -> None:
        super().__init__()
        for child in ax.get_children():
            if isinstance(child, BoardArtist):
                (child._on_replaced or child.remove)()
        self.ax, self.source, self._on_replaced = ax, source, on_replaced
        self.fig = cast(Figure, ax.get_figure(root=True))
        self._placement = self._measure()
        self.scene = source.scene(self._placement.screen, self._placement.scale, live=True)
        self.patches = PatchGrid(self, self.scene, source.color_of)
        self._pressed: tuple[Cell, bool] | None = None  # the last press, and whether it was picked
        self._drawn_on: FigureCanvasBase | None = None
        self._painted_at: Placement | None = None  # where the canvas holds the last scene
        self._repainter: Repainter | None = None
        ax.add_artist(self)
        self._borrowed = BorrowedAxes(ax)
        self.set(zorder=-1, in_layout=False)
        self._set_scene(self.scene)

    @property
    def axes(self) -> Any:
        """The Axes that it is in. Clearing that sets this to None, and gives no other notice."""
        return super().axes

    @axes.setter
    def axes(self, ax: Any) -> None:
        cast(Any, Artist.axes).fset(self, ax)
        if ax is None:
            self._give_back(was_cleared=True)

    @property
    def attached(self) -> bool:
        """Whether it is still in its Axes, and that in its figure. Users may clear either."""
        return self.axes is not None and self.ax.get_figure() is not None

    @property
    def geometry(self) -> CellGeometry:
        """Where the cells are now."""
        if self._measure() != self._placement:  # resized, and not drawn since
            self._set_scene(self._compose(live=True))
        return self.scene.geometry

    def locate(self, event: MouseEvent) -> tuple[int, int]:
        """Return the screen pixel of a mouse event."""
        geometry, (left, top, _, _) = self.geometry, self._placement
        y = top - event.y
        # matplotlib rounds y down, which just above a cell's lower edge is into the next cell.
        if event.inaxes is self.ax and 1e-6 < y - geometry.pixel_y(event.ydata or 0) < 1:
            y -= 1
        return event.x - left, y

    def pick(self, mouseevent: MouseEvent) -> None:
        """Pick the one patch under a press by arithmetic, where matplotlib would ask each."""
        self._pressed = None
        if mouseevent.name == "scroll_event" or mouseevent.inaxes is not self.ax:
            return
        if (cell := self._cell_at(mouseevent, self.locate(mouseevent))) is None:
            return
        canvas = self.fig.canvas
        properties = self.patches.ask_picker(cell, mouseevent)
        self._pressed = cell, properties is not None
        if properties is not None and canvas.callbacks.callbacks.get("pick_event"):
            event = PickEvent("pick_event", canvas, mouseevent, self.patches[cell], **properties)
            canvas.callbacks.process("pick_event", event)

    def picked_cell(self, event: MouseEvent, pixel: tuple[int, int]) -> Cell | None:
        """Return the cell at the `pixel` that `locate` gave, unless its patch refuses the pick.

        For the cell that was pressed, the answer is the one that `pick` got.
        """
        cell, pressed = self._cell_at(event, pixel), self._pressed
        if event.name == "button_release_event":
            self._pressed = None
        if cell is None:
            return None
        if pressed and pressed[0] == cell:
            return cell if pressed[1] else None
        if event.name == "button_release_event":
            return cell if self.patches.ask_picker(cell, event) is not None else None
        return cell if self.patches.is_pickable(cell) else None

    def draw(self, renderer: RendererBase) -> None:
        """Paint the whole scene."""
        if not self.get_visible():
            return
        live = draws_for_screen(self.fig.canvas)
        scene, placement = self._compose(live), self._measure()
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
            np.asarray(self.patches)
        return list(self.patches.made.values())

    def get_window_extent(self, renderer: RendererBase | None = None) -> Bbox:
        """Return the box of the Axes."""
        return self.ax.bbox

    def remove(self) -> None:
        """Leave the Axes as it was found."""
        self._give_back(was_cleared=False)
        if self.axes is not None:
            super().remove()

    def _give_back(self, was_cleared: bool) -> None:
        if borrowed := self._borrowed:
            self._borrowed = None
            borrowed.give_back(was_cleared)

    def _measure(self) -> Placement:
        left, bottom, right, top = map(round, self.ax.bbox.get_points().ravel().tolist())
        return Placement(left, top, Box(0, 0, right - left, top - bottom), self.fig.dpi / 100)

    def _compose(self, live: bool) -> Scene:
        placement = self._measure()
        return self.source.scene(placement.screen, placement.scale, live)

    def _cell_at(self, event: MouseEvent, pixel: tuple[int, int]) -> Cell | None:
        if event.inaxes is not self.ax or not self.get_visible():
            return None
        if self.scene.cells is None or any(box.holds(*pixel) for box in self.scene.covered):
            return None
        return self.scene.geometry.cell_at(*pixel)

    def _set_scene(self, scene: Scene, same_limits: bool = False) -> np.ndarray:
        """Make `scene` the latest, bring Axes and patches in line, and return the changed cells."""
        old, self.scene, self._placement = self.scene, scene, self._measure()
        geometry, patches = scene.geometry, self.patches
        if not same_limits or geometry != old.geometry:
            self._set_limits(geometry, self._placement.screen)
        if (patches.shape, patches.hexagonal) != (geometry.shape, geometry.hexagonal):
            self.patches = PatchGrid(self, scene, self.source.color_of)
        changed = scene.changed_cells(old)
        if scene.cells and self.patches.made:
            self.patches.recolor_changed(scene.cells, changed)
        return changed

    def _set_limits(self, geometry: CellGeometry, screen: Box) -> None:
        """Make data coordinates agree with the cells."""
        if self._borrowed:
            self._borrowed.set_limits(*geometry.limits(max(screen.width, 1), max(screen.height, 1)))

    # Repainting only what differs, while the canvas still holds the last scene

    @property
    def was_drawn(self) -> bool:
        """Whether the figure has been drawn on its present canvas."""
        return self._drawn_on is self.fig.canvas

    def update_screen(self, display: Display) -> None:
        """Show the present scene at the least cost."""
        old = self.scene
        intact = not self.fig.stale and self._painted_at == self._placement == self._measure()
        cells = self._set_scene(self._compose(live=True), same_limits=intact)
        boxes = self.scene.damage(old, cells, self._placement.screen)
        if intact and not boxes:
            return
        if intact and display.can_blit and (repainter := self._ready_repainter()):
            display.show(repainter.repaint(self.scene, boxes, self.patches))
        else:
            self._painted_at, self.stale = None, True
            if self.was_drawn:
                self.fig.canvas.draw_idle()

    def figure_drawn(self) -> None:
        """Take note of a ``draw_event``."""
        self._repainter = None  # another artist may now lie over this one
        if draws_for_screen(self.fig.canvas):
            self._drawn_on, self._painted_at = self.fig.canvas, self._placement
        else:  # savefig had its own limits, and may have replaced the buffer
            self._painted_at = None
            self._set_limits(self.scene.geometry, self._placement.screen)

    def _ready_repainter(self) -> Repainter | None:
        """Return a repainter for the canvas's buffer, if repainting parts of it would be right."""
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
        ax, fig = self.ax, self.fig
        ours = {self, ax.patch, ax.xaxis, ax.yaxis, *ax.spines.values()}

        def artists(figure: FigureBase) -> Iterator[Artist]:
            for child in figure.get_children()[1:]:  # the first is the figure's background
                if isinstance(child, SubFigure):
                    yield from artists(child)
                else:
                    yield from ax.get_children() if child is ax else [child]

        inside = ax.bbox.padded(-1)
        others = (each for each in artists(fig) if each not in ours and each.get_visible())
        boxes = (artist.get_tightbbox(renderer) for artist in others)
        # Measuring an Axes lays out its ticks, which would mark the figure stale.
        stale, callback, fig.stale_callback = fig.stale, fig.stale_callback, None
        try:
            # An artist with nothing to show has no box, or one that runs backwards.
            return any(box is not None and box.width >= 0 and box.overlaps(inside) for box in boxes)
        finally:
            fig.stale = stale
            fig.stale_callback = callback
