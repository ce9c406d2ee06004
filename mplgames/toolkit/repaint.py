"""Repainting boxes of an Agg buffer, so that they equal a full redraw pixel for pixel."""

from collections.abc import Iterator

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.figure import FigureBase, SubFigure
from matplotlib.transforms import Bbox

from .brush import Brush
from .scene import Scene
from .shapes import Box, Stamp
from .squares import Squares

#: How many finished pieces of chrome are kept, and the most pixels that one may have.
KEPT_PIECES, LARGEST_PIECE = 64, 20_000


class Repainter:
    """Paints on a spare buffer and copies boxes from it, which leaves no seam at their edges.

    Parameters
    ----------
    renderer : matplotlib.backends.backend_agg.RendererAgg
        The canvas's renderer.
    left, top : int
        The screen's origin, in display coordinates.
    screen : Box
    """

    def __init__(self, renderer: RendererAgg, left: int, top: int, screen: Box) -> None:
        self.renderer, self._screen = renderer, screen
        spare = RendererAgg(renderer.width, renderer.height, renderer.dpi)
        self._brush = Brush(spare, left, top)
        self._pixels = np.asarray(renderer.buffer_rgba())
        self._spare = np.asarray(spare.buffer_rgba())
        rows, cols, _ = self._pixels.shape
        self._down, self._across = rows - top, left
        self._window = screen & Box(-left, top - rows, cols - left, top)  # an Axes may overhang
        self._backdrop_of: tuple[str, tuple[Stamp, ...]] | None = None
        self._last: Scene | None = None
        self._ground: np.ndarray | None = None
        self._pieces: dict[tuple[Box, tuple[Stamp, ...]], np.ndarray] = {}

    @property
    def has_picture(self) -> bool:
        """Whether there is anything to repair: a layout pass clears the buffer."""
        return not self._window.empty and bool(self._pixels[self._part(self._window)][0, 0, 3])

    def repaint(self, scene: Scene, boxes: list[Box], squares: Squares) -> list[Bbox]:
        """Bring boxes up to date with a scene, and return them in display coordinates."""
        if self._backdrop_of != (scene.background, scene.under):
            scene.paint_backdrop(self._brush, self._screen)
            self._backdrop, self._backdrop_of = self._spare.copy(), (scene.background, scene.under)
            self._pieces.clear()
            self._last = None
        self._keep_ground(scene, squares)
        boxes = [box for box in (box & self._window for box in boxes) if not box.empty]
        for box in boxes:
            self._pixels[self._part(box)] = self._piece(scene, box, squares)
        return [self._brush.bbox(box) for box in boxes]

    def _keep_ground(self, scene: Scene, squares: Squares) -> None:
        """Keep a copy of backdrop and cells while only sprites move over them."""
        last, self._last = self._last, scene
        resting = (
            scene.animated and last and not squares.restyled and scene.changed_cells(last) == []
        )
        if not resting:
            self._ground = None
        elif self._ground is None:
            self._spare[:] = self._backdrop
            scene.paint_cells(self._brush, self._screen, self._screen, squares)
            self._ground = self._spare.copy()

    def _piece(self, scene: Scene, box: Box, squares: Squares) -> np.ndarray:
        """Return the pixels of a box. Chrome, such as the face, flips between a few states."""
        stamps = tuple(stamp for stamp in scene.over if stamp.box.touches(box))
        key, is_chrome = (box, stamps), not box.touches(scene.lattice.view)
        if is_chrome and key in self._pieces:
            return self._pieces[key]
        part = self._part(box)
        if self._ground is not None:
            self._spare[part] = self._ground[part]
        else:
            self._spare[part] = self._backdrop[part]
            scene.paint_cells(self._brush, box, self._screen, squares)
        for stamp in stamps:
            self._brush.stamp(stamp)
        if is_chrome and box.width * box.height <= LARGEST_PIECE:
            if len(self._pieces) >= KEPT_PIECES:
                self._pieces.clear()
            self._pieces[key] = self._spare[part].copy()
        return self._spare[part]

    def _part(self, box: Box) -> tuple[slice, slice]:
        down, across = self._down, self._across
        return slice(down + box.top, down + box.bottom), slice(
            across + box.left, across + box.right
        )


def is_overlapped(stage: Artist, ax: Axes, figure: FigureBase, renderer: RendererAgg) -> bool:
    """Return whether a user's artist reaches into the Axes, where a repaint would wipe it out."""
    ours = {stage, ax.patch, ax.xaxis, ax.yaxis, *ax.spines.values()}

    def artists(figure: FigureBase) -> Iterator[Artist]:
        for child in figure.get_children()[1:]:  # the first is the figure's background
            if isinstance(child, SubFigure):
                yield from artists(child)
            else:
                yield from ax.get_children() if child is ax else [child]

    inside = ax.bbox.padded(-1)
    others = (each for each in artists(figure) if each not in ours and each.get_visible())
    boxes = (artist.get_tightbbox(renderer) for artist in others)
    # Measuring an Axes lays out its ticks, which would mark the figure stale and have it redrawn.
    stale, callback, figure.stale_callback = figure.stale, figure.stale_callback, None
    try:
        # An artist with nothing to show has no box, or one that runs backwards.
        return any(box is not None and box.width >= 0 and box.overlaps(inside) for box in boxes)
    finally:
        figure.stale = stale
        figure.stale_callback = callback
