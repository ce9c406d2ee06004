"""Repainting boxes of an Agg buffer, so that they equal a full redraw pixel for pixel."""

import numpy as np
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.transforms import Bbox

from .painter import Painter, Patches
from .scene import Scene
from .shapes import Box, PlacedPicture

#: How many finished pieces of the bars are kept, and the most pixels that one may have.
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
        self._painter = Painter(spare, left, top)
        self._pixels = np.asarray(renderer.buffer_rgba())
        self._spare = np.asarray(spare.buffer_rgba())
        rows, cols, _ = self._pixels.shape
        self._down, self._across = rows - top, left
        self._window = screen & Box(-left, top - rows, cols - left, top)  # an Axes may overhang
        self._backdrop_of: tuple[str, tuple[PlacedPicture, ...]] | None = None
        self._last: Scene | None = None
        self._resting: np.ndarray | None = None
        self._pieces: dict[tuple[Box, tuple[PlacedPicture, ...]], np.ndarray] = {}

    @property
    def has_picture(self) -> bool:
        """Whether there is anything to repair: a layout pass clears the buffer."""
        return not self._window.empty and bool(self._pixels[self._part(self._window)][0, 0, 3])

    def repaint(self, scene: Scene, boxes: list[Box], patches: Patches) -> list[Bbox]:
        """Bring boxes up to date with a scene, and return them in display coordinates."""
        if self._backdrop_of != (scene.background, scene.under):
            self._painter.backdrop(scene, self._screen)
            self._backdrop, self._backdrop_of = self._spare.copy(), (scene.background, scene.under)
            self._pieces.clear()
            self._last = None
        self._keep_resting(scene, patches)
        boxes = [box for box in (box & self._window for box in boxes) if not box.empty]
        for box in boxes:
            self._pixels[self._part(box)] = self._piece(scene, box, patches)
        return [self._painter.bbox(box) for box in boxes]

    def _keep_resting(self, scene: Scene, patches: Patches) -> None:
        """Keep a copy of backdrop and cells while only sprites move over them."""
        last, self._last = self._last, scene
        if not (scene.animated and last) or patches.restyled or scene.changed_cells(last).any():
            self._resting = None
        elif self._resting is None:
            self._spare[:] = self._backdrop
            self._painter.cells(scene, self._screen, self._screen, patches)
            self._resting = self._spare.copy()

    def _piece(self, scene: Scene, box: Box, patches: Patches) -> np.ndarray:
        """Return the pixels of a box. A widget, such as the face, flips between a few states."""
        pictures = tuple(placed for placed in scene.over if placed.box.touches(box))
        key, is_widget = (box, pictures), not box.touches(scene.geometry.view)
        if is_widget and key in self._pieces:
            return self._pieces[key]
        part = self._part(box)
        if self._resting is not None:
            self._spare[part] = self._resting[part]
        else:
            if not (scene.cells_are_opaque and box == box & scene.geometry.view):
                self._spare[part] = self._backdrop[part]
            self._painter.cells(scene, box, self._screen, patches)
        for placed in pictures:
            self._painter.picture(placed)
        if is_widget and box.width * box.height <= LARGEST_PIECE:
            if len(self._pieces) >= KEPT_PIECES:
                self._pieces.clear()
            self._pieces[key] = self._spare[part].copy()
        return self._spare[part]

    def _part(self, box: Box) -> tuple[slice, slice]:
        down, across = self._down, self._across
        return np.s_[down + box.top : down + box.bottom, across + box.left : across + box.right]
