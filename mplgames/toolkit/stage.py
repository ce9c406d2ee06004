"""The one artist that shows a game. It paints whole scenes, or just what differs between two."""

from collections.abc import Callable
from typing import Any, Protocol, cast

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import FigureCanvasBase, MouseEvent, PickEvent, RendererBase
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.transforms import Bbox

from . import backends
from .brush import Brush
from .lattice import Cell, Lattice
from .repaint import Repainter, is_overlapped
from .scene import Scene
from .shapes import Box
from .squares import Squares

#: Boards up to this many cells list every patch as a child. Larger ones list those in use.
EAGER_CELLS = 2500


class Director(Protocol):
    """Tells a `Stage` what to show."""

    def compose(self, screen: Box, scale: float, live: bool) -> Scene:
        """Return the present scene. `scale` is dpi / 100, and `live` is False in a saved file."""

    def color_of(self, row: int, col: int) -> str:
        """Return the present colour of a cell."""


class Stage(Artist):
    """Fills an Axes with a director's scenes, and owns the cells' patches.

    The Axes holds its stage and the stage its director, so a game lives as long as its figure.

    Attributes
    ----------
    director : Director
    squares : Squares
    scene : Scene
        The latest scene for the screen.
    """

    def __init__(
        self, ax: Axes, director: Director, evict: Callable[[], None] | None = None
    ) -> None:
        super().__init__()
        self._evict = evict or self.remove
        self.ax, self.director = ax, director
        self.fig = cast(Figure, ax.get_figure(root=True))
        self._drawn_on: FigureCanvasBase | None = None
        self._intact = False  # whether the canvas still holds our last scene
        self._overlapped: bool | None = None
        self._repainter: Repainter | None = None
        self.squares = Squares(self, (0, 0), False, 0, director.color_of)

        ax.set_axis_off()
        ax.set_navigate(False)
        vars(ax)["format_coord"] = lambda x, y: ""
        vars(ax.xaxis)["pick"] = vars(ax.yaxis)["pick"] = _ignore
        ax.add_artist(self)
        self.set(zorder=-1, in_layout=False)
        self._connection = self.fig.canvas.mpl_connect("draw_event", self._figure_drawn)
        self._adopt(self._compose(live=True))

    @staticmethod
    def clear(ax: Axes) -> None:
        """Turn out whatever game or picture has a stage in `ax`."""
        for child in ax.get_children():
            if isinstance(child, Stage):
                child._evict()

    @property
    def attached(self) -> bool:
        """Whether it is still in its Axes, and that in its figure. Users may clear either."""
        return self.axes is not None and self.ax.get_figure() is not None

    @property
    def seen(self) -> bool:
        """Whether the figure has been drawn on its present canvas."""
        return self._drawn_on is self.fig.canvas

    @property
    def lattice(self) -> Lattice:
        """Where the cells are now."""
        if self._measure() != self._geometry:  # resized, and not drawn since
            self._adopt(self._compose(live=True))
        return self.scene.lattice

    def locate(self, event: MouseEvent) -> tuple[int, int]:
        """Return the screen pixel of a mouse event."""
        left, top, *_ = self._measure()
        return int(event.x - left), int(top - event.y)

    def update_screen(self, whole_frame: bool = False) -> bool:
        """Show the present scene at the least cost, and return whether anything was sent.

        `whole_frame` asks a browser to be sent all pixels, not just the changed ones.
        """
        old, canvas = self.scene, self.fig.canvas
        clean = not self.fig.stale and self._measure() == self._geometry
        cells = self._adopt(self._compose(live=True))
        boxes = self.scene.damage(old, cells, self._screen)
        if clean and not boxes and self._intact:
            return False
        if clean and (repainter := self._ready_repainter()):
            if reach := self.squares.reach(self.scene.lattice.size):
                boxes = [box.grown(reach) for box in boxes]
            backends.present(
                canvas, repainter.repaint(self.scene, boxes, self.squares), whole_frame
            )
        else:
            self._intact = False
            self.stale = True
            if self.seen:
                canvas.draw_idle()
        return self.seen

    def draw(self, renderer: RendererBase) -> None:
        """Paint the whole scene."""
        if not self.get_visible():
            return
        live = backends.draws_for_screen(self.fig.canvas)
        scene = self._compose(live)
        left, top, width, height, _ = self._measure()
        screen = Box(0, 0, width, height)
        if live:
            self._adopt(scene)
        else:
            self._set_limits(scene.lattice, screen)
        if not screen.empty:
            renderer.open_group("mplgames", self.get_gid())
            brush = Brush(renderer, left, top)
            scene.paint_backdrop(brush, screen)
            scene.paint_cells(brush, screen, screen, self.squares)
            for stamp in scene.over:
                brush.stamp(stamp)
            brush.finish()
            renderer.close_group("mplgames")
        self.stale = False

    def get_children(self) -> list[Artist]:
        """Return the cells' patches."""
        if self.squares.size <= EAGER_CELLS and len(self.squares.made) < self.squares.size:
            np.asarray(self.squares)
        return list(self.squares.made.values())

    def get_window_extent(self, renderer: RendererBase | None = None) -> Bbox:
        """Return the box of the Axes."""
        return self.ax.bbox

    def pick(self, mouseevent: MouseEvent) -> None:
        """Pick the one patch under the mouse by arithmetic, where matplotlib would ask each."""
        canvas = self.fig.canvas
        if mouseevent.inaxes is self.ax and canvas.callbacks.callbacks.get("pick_event"):
            cell = self.lattice.cell_at(*self.locate(mouseevent))
            if cell and self.scene.codes is not None and self.squares[cell].get_picker():
                event = PickEvent("pick_event", canvas, mouseevent, self.squares[cell])
                canvas.callbacks.process("pick_event", event)

    def remove(self) -> None:
        """Leave the Axes."""
        self.fig.canvas.mpl_disconnect(self._connection)
        super().remove()

    def _measure(self) -> tuple[int, int, int, int, float]:
        """Return the left, top, width and height of the Axes in whole pixels, and its scale."""
        (x0, y0), (x1, y1) = self.ax.bbox.get_points().tolist()
        left, top = round(x0), round(y1)
        return left, top, round(x1) - left, top - round(y0), self.fig.dpi / 100

    def _compose(self, live: bool) -> Scene:
        _, _, width, height, scale = self._measure()
        return self.director.compose(Box(0, 0, width, height), scale, live)

    def _adopt(self, scene: Scene) -> list[Cell] | None:
        """Make `scene` the latest, bring Axes and patches in line, and return the changed cells."""
        old: Scene | None = getattr(self, "scene", None)
        geometry, lattice = self._measure(), scene.lattice
        if old is None or geometry != self._geometry:
            self._intact, self._repainter = False, None
        self.scene = scene
        self._geometry: tuple[int, int, int, int, float] = geometry
        self._screen = Box(0, 0, *geometry[2:4])
        if not self._intact or old is None or lattice != old.lattice or self.fig.stale:
            self._set_limits(lattice, self._screen)
        if (self.squares.shape, self.squares.hexagonal) != (lattice.shape, lattice.hexagonal):
            gap, color_of = scene.mould.cut.gap, self.director.color_of
            self.squares = Squares(self, lattice.shape, lattice.hexagonal, gap, color_of)
        cells = scene.changed_cells(old) if old else None
        if scene.codes is not None and self.squares.made:
            rows, cols = lattice.visible
            for row, col in self.squares.made.keys() & (
                self.squares.made if cells is None else cells
            ):
                if rows.start <= row < rows.stop and cols.start <= col < cols.stop:
                    code = int(scene.codes[row - rows.start, col - cols.start])
                    self.squares.recolor((row, col), scene.look(code).color)
        return cells

    def _set_limits(self, lattice: Lattice, screen: Box) -> None:
        """Make data coordinates agree with the lattice, without asking for a redraw."""
        left, right, bottom, top = lattice.limits(max(screen.width, 1), max(screen.height, 1))
        self.ax.set_autoscale_on(False)
        self.ax.viewLim.set_points(np.array([[left, bottom], [right, top]]))

    def _figure_drawn(self, event: Any) -> None:
        canvas = self.fig.canvas
        self._intact, self._overlapped = backends.draws_for_screen(canvas), None
        if self._intact:
            self._drawn_on = canvas
        elif self.attached:  # savefig had its own limits, and may have replaced the buffer
            self._set_limits(self.scene.lattice, self._screen)

    def _ready_repainter(self) -> Repainter | None:
        """Return a repainter for the canvas's buffer, if repainting parts of it would be right."""
        canvas = self.fig.canvas
        if not (self._intact and self.seen and backends.can_blit(canvas)):
            return None
        renderer = cast(FigureCanvasAgg, canvas).get_renderer()
        if self._overlapped is None:
            hidden = not (self.get_visible() and self.ax.get_visible())
            self._overlapped = hidden or is_overlapped(self, self.ax, self.fig, renderer)
        if self._repainter is None or self._repainter.renderer is not renderer:
            self._repainter = Repainter(renderer, *self._geometry[:2], self._screen)
        return self._repainter if self._repainter.has_picture and not self._overlapped else None


def _ignore(mouseevent: MouseEvent) -> None:
    """Stand in for an axis's ``pick``, which works out its ticks at every press, even hidden."""
