"""Drawing pictures with any matplotlib renderer."""

from contextlib import closing
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from matplotlib.backend_bases import RendererBase
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.colors import to_rgba
from matplotlib.path import Path
from matplotlib.transforms import Affine2D, Bbox
from numpy.typing import ArrayLike

from .shapes import Box, Drawing, Picture

_rgba = lru_cache(maxsize=1024)(to_rgba)


class Placement(NamedTuple):
    """Where an Axes is: its top left corner in display coordinates, its pixels, and dpi / 100."""

    left: int
    top: int
    screen: Box
    scale: float

    def bbox(self, box: Box) -> Bbox:
        """Return a box of the screen in display coordinates."""
        left, top = self.left, self.top
        return Bbox([[left + box.left, top - box.bottom], [left + box.right, top - box.top]])


class Pen:
    """Draws within a `clip` box of the screen.

    Pictures go through ``draw_markers``. Agg then rasterises a shape once however many cells
    show it, and SVG and PDF store it once.
    """

    def __init__(self, renderer: RendererBase, placement: Placement, clip: Box) -> None:
        self.renderer, self.placement, self.clip = renderer, placement, clip
        left, top, self.is_agg = placement.left, placement.top, isinstance(renderer, RendererAgg)
        if isinstance(renderer, RendererAgg):
            self._buffer = np.asarray(renderer.buffer_rgba()).view(np.uint32)[..., 0]
            rows, cols = self._buffer.shape
            self._corner = -left, top - rows
            self.clip &= Box(*self._corner, cols - left, top)  # an Axes may overhang its figure
        self._to_display = _downwards(1, left, top)
        self._points_per_pixel = 1 / float(np.asarray(renderer.points_to_pixels(1.0)))
        self._gc = renderer.new_gc()
        self._gc.set_snap(False)
        self._gc.set_capstyle("round")
        self._gc.set_joinstyle("round")
        # Agg lets markers reach one pixel past the right and bottom of their clip box.
        clip = clip._replace(right=clip.right - self.is_agg, bottom=clip.bottom - self.is_agg)
        self._gc.set_clip_rectangle(placement.bbox(clip))

    def picture(self, picture: Picture) -> None:
        """Paint one picture."""
        self.repeat(picture.shapes, [(picture.x, picture.y)], picture.scale, picture.alpha)

    def repeat(
        self, shapes: Drawing, points: ArrayLike, scale: float = 1, alpha: float = 1
    ) -> None:
        """Paint a drawing with its origin at each of some points."""
        gc, spots = self._gc, Path(points)
        # Agg puts a marker's origin on the middle of a pixel, which would blur every edge.
        sized = _downwards(scale, -self.is_agg / 2, self.is_agg / 2)
        for path, color, width in shapes:
            red, green, blue, opacity = _rgba(color)
            rgba = red, green, blue, opacity * alpha
            gc.set_linewidth(width * scale * self._points_per_pixel)
            gc.set_foreground(rgba, isRGBA=True)  # even a stroke of no width leaves traces in Agg
            face = None if width else rgba
            if len(path):
                self.renderer.draw_markers(gc, path, sized, spots, self._to_display, face)

    def pixels(self, box: Box) -> np.ndarray:
        """Return Agg's own pixels in a part of `clip`. Each is RGBA in a 32-bit integer."""
        return self._buffer[box.slices(*self._corner)]

    def within(self, box: Box) -> "closing[Pen]":
        """Return a context with a pen for a part of `clip`."""
        return closing(Pen(self.renderer, self.placement, box & self.clip))

    def close(self) -> None:
        """Leave the renderer as it was found."""
        self._gc.restore()


@lru_cache(maxsize=256)
def _downwards(scale: float, x: float, y: float) -> Affine2D:
    """Scale, turn y downwards and move."""
    return Affine2D.from_values(scale, 0, 0, -scale, x, y)
