"""The artist of a game, which repaints only what differs between one scene and the next."""

from collections.abc import Callable, Iterator
from typing import cast

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import FigureCanvasBase
from matplotlib.backends.backend_agg import FigureCanvasAgg, RendererAgg
from matplotlib.figure import FigureBase, SubFigure

from ..display.base import Display, draws_for_screen
from ..draw.painter import Repainter
from .artist import BoardArtist, Placement, SceneSource


class LiveBoardArtist(BoardArtist):
    """A `BoardArtist` that keeps track of whether the canvas still holds its last scene."""

    def __init__(self, ax: Axes, source: SceneSource, on_replaced: Callable[[], None]) -> None:
        super().__init__(ax, source, on_replaced)
        self._drawn_on: FigureCanvasBase | None = None
        self._intact_at: Placement | None = None  # where the canvas holds the last scene
        self._overlapped: bool | None = None
        self._repainter: Repainter | None = None

    @property
    def seen(self) -> bool:
        """Whether the figure has been drawn on its present canvas."""
        return self._drawn_on is self.fig.canvas

    def update_screen(self, display: Display) -> None:
        """Show the present scene at the least cost."""
        old = self.scene
        intact = not self.fig.stale and self._intact_at == self._placement == self._measure()
        cells = self._adopt(self._compose(live=True), same_limits=intact)
        boxes = self.scene.damage(old, cells, self._placement.screen)
        if intact and not boxes:
            return
        if intact and display.can_blit and (repainter := self._ready_repainter()):
            if reach := self.patches.reach(self.scene.geometry.size):
                boxes = [box.grown(reach) for box in boxes]
            display.show(repainter.repaint(self.scene, boxes, self.patches))
        else:
            self._intact_at, self.stale = None, True
            if self.seen:
                self.fig.canvas.draw_idle()

    def figure_drawn(self) -> None:
        """Take note of a ``draw_event``."""
        self._overlapped = None
        if not draws_for_screen(self.fig.canvas):
            # savefig had its own limits, and may have replaced the buffer.
            self._intact_at = None
            self._set_limits(self.scene.geometry, self._placement.screen)
            return
        if self._intact_at != self._placement:
            self._repainter = None
        self._drawn_on, self._intact_at = self.fig.canvas, self._placement

    def _ready_repainter(self) -> Repainter | None:
        """Return a repainter for the canvas's buffer, if repainting parts of it would be right."""
        if not self.seen:
            return None
        renderer = cast(FigureCanvasAgg, self.fig.canvas).get_renderer()
        if self._overlapped is None:
            hidden = not (self.get_visible() and self.ax.get_visible())
            self._overlapped = hidden or self._is_overlapped(renderer)
        if self._repainter is None or self._repainter.renderer is not renderer:
            self._repainter = Repainter(renderer, *self._placement[:3])
        return self._repainter if self._repainter.has_picture and not self._overlapped else None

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
