"""Drawing pictures with any matplotlib renderer."""

from functools import lru_cache
from typing import cast

import numpy as np
from matplotlib.backend_bases import RendererBase
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.colors import to_rgba
from matplotlib.path import Path
from matplotlib.transforms import Affine2D, Bbox

from .shapes import Box, Drawing, Picture

_rgba = lru_cache(maxsize=1024)(to_rgba)
_UNIT_SQUARE = Path.unit_rectangle()


@lru_cache(maxsize=256)
def _placement(scale: float, x: float = 0, y: float = 0, stretch: float | None = None) -> Affine2D:
    """Scale, turn y downwards and move."""
    return Affine2D.from_values(scale, 0, 0, -(scale if stretch is None else stretch), x, y)


@lru_cache(maxsize=256)
def _spot(x: int, y: int) -> Path:
    return Path([(x, y)])


class Pen:
    """Draws on a screen whose origin is ``(left, top)`` in matplotlib's display coordinates.

    Pictures go through ``draw_markers``. Agg then rasterises a shape once however many cells
    show it, and SVG and PDF store it once.
    """

    def __init__(self, renderer: RendererBase, left: int, top: int) -> None:
        self.renderer = renderer
        self._left, self._top = left, top
        self._to_display = _placement(1, left, top)
        self._points_per_pixel = 1 / float(np.asarray(renderer.points_to_pixels(1.0)))
        # Agg puts a marker's origin on the middle of a pixel, which would blur every edge, and
        # lets markers reach one pixel past the right and bottom of their clip box.
        self._is_agg = isinstance(renderer, RendererAgg)
        self._gc = renderer.new_gc()
        self._gc.set_snap(False)
        self._gc.set_capstyle("round")
        self._gc.set_joinstyle("round")

    def bbox(self, box: Box) -> Bbox:
        """Return a box in display coordinates."""
        left, top = self._left, self._top
        return Bbox([[left + box.left, top - box.bottom], [left + box.right, top - box.top]])

    def clip(self, box: Box) -> None:
        """Paint pictures only inside `box` from now on."""
        box = box._replace(right=box.right - self._is_agg, bottom=box.bottom - self._is_agg)
        self._gc.set_clip_rectangle(self.bbox(box))

    def fill(self, box: Box, color: str) -> None:
        """Paint a whole box in one colour."""
        gc = self.renderer.new_gc()
        gc.set_linewidth(0)
        where = _placement(box.width, self._left + box.left, self._top - box.top, box.height)
        self.renderer.draw_path(gc, _UNIT_SQUARE, where, _rgba(color))
        gc.restore()

    def picture(self, placed: Picture) -> None:
        """Paint one picture."""
        self.repeat(placed.shapes, _spot(placed.x, placed.y), placed.scale, placed.alpha)

    def repeat(self, shapes: Drawing, spots: Path, scale: float = 1, alpha: float = 1) -> None:
        """Paint a picture at each vertex of `spots`."""
        gc, sized = self._gc, _placement(scale, -self._is_agg / 2, self._is_agg / 2)
        for path, color, width in shapes:
            rgba = _rgba(color)
            if alpha != 1:
                rgba = (*rgba[:3], rgba[3] * alpha)
            gc.set_linewidth(width * scale * self._points_per_pixel)
            gc.set_foreground(rgba, isRGBA=True)  # even a stroke of no width leaves traces in Agg
            face = None if width else rgba
            self.renderer.draw_markers(gc, path, sized, spots, self._to_display, face)

    def buffer(self) -> tuple[np.ndarray, Box]:
        """Return an Agg renderer's pixels, each one 32-bit integer, and their box on the screen."""
        pixels = np.asarray(cast(RendererAgg, self.renderer).buffer_rgba()).view(np.uint32)[..., 0]
        rows, cols = pixels.shape
        return pixels, Box(-self._left, self._top - rows, cols - self._left, self._top)
