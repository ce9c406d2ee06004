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
    """Paints on a spare buffer and copies boxes to the canvas's own, which leaves no seams."""

    def __init__(self, renderer: RendererAgg, left: int, top: int, screen: Box) -> None:
        self.renderer, self._screen = renderer, screen
        spare = RendererAgg(renderer.width, renderer.height, renderer.dpi)
        self._painter = Painter(spare, left, top)
        self._pixels, self._edges = Painter(renderer, left, top).buffer()
        self._spare, _ = self._painter.buffer()
        self._window = screen & self._edges  # an Axes may overhang its figure
        self._backdrop_of: tuple[str, tuple[PlacedPicture, ...]] | None = None
        self._pieces: dict[tuple[Box, tuple[PlacedPicture, ...]], np.ndarray] = {}

    @property
    def has_picture(self) -> bool:
        """Whether there is anything to repair: a layout pass clears the buffer."""
        alpha = self._pixels[self._part(self._window)].view(np.uint8)[:1, 3:4]
        return not self._window.empty and bool(alpha.any())

    def repaint(self, scene: Scene, boxes: list[Box], patches: Patches) -> list[Bbox]:
        """Bring boxes up to date with a scene, and return them in display coordinates."""
        if self._backdrop_of != (scene.background, scene.under):
            self._painter.backdrop(scene, self._screen)
            self._backdrop, self._backdrop_of = self._spare.copy(), (scene.background, scene.under)
            self._pieces.clear()
        boxes = [box for box in (box & self._window for box in boxes) if not box.empty]
        for box in boxes:
            self._pixels[self._part(box)] = self._piece(scene, box, patches)
        return [self._painter.bbox(box) for box in boxes]

    def _piece(self, scene: Scene, box: Box, patches: Patches) -> np.ndarray:
        """Return the pixels of a box. A widget, such as the face, flips between a few states."""
        pictures = tuple(placed for placed in scene.over if placed.box.touches(box))
        key, is_widget = (box, pictures), not box.touches(scene.geometry.view)
        if is_widget and key in self._pieces:
            return self._pieces[key]
        part = self._part(box)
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
        return box.slices(self._edges.left, self._edges.top)
