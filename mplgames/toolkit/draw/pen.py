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
    """Where a game's Axes is on its figure.

    Attributes
    ----------
    left, top : int
        The top left corner of the Axes, in matplotlib's display coordinates.
    screen : Box
        All the pixels of the Axes.
    scale : float
        The figure's dpi divided by 100.
    """

    left: int
    top: int
    screen: Box
    scale: float

    def bbox(self, box: Box) -> Bbox:
        """Convert a box of the screen to a `Bbox` in display coordinates."""
        left, top = self.left, self.top
        return Bbox([[left + box.left, top - box.bottom], [left + box.right, top - box.top]])


class Pen:
    """Draws shapes with a matplotlib renderer, clipped to the box `clip`.

    Shapes are drawn with ``draw_markers``. Agg then rasterises a shape only once, however many
    cells show it, and SVG and PDF store it only once.
    """

    def __init__(self, renderer: RendererBase, placement: Placement, clip: Box) -> None:
        self.renderer = renderer
        self.placement = placement
        self.clip = clip
        self.is_agg = isinstance(renderer, RendererAgg)
        left, top = placement.left, placement.top
        if isinstance(renderer, RendererAgg):
            self._buffer = np.asarray(renderer.buffer_rgba()).view(np.uint32)[..., 0]
            rows, cols = self._buffer.shape
            self._corner = -left, top - rows
            self.clip &= Box(*self._corner, cols - left, top)  # an Axes may overhang its figure
        self._to_display = _y_down_transform(1, left, top)
        self._points_per_pixel = 1 / float(np.asarray(renderer.points_to_pixels(1.0)))
        self._gc = renderer.new_gc()
        self._gc.set_snap(False)
        self._gc.set_capstyle("round")
        self._gc.set_joinstyle("round")
        # Agg lets markers reach one pixel past the right and bottom of their clip box.
        if self.is_agg:
            clip = clip._replace(right=clip.right - 1, bottom=clip.bottom - 1)
        self._gc.set_clip_rectangle(placement.bbox(clip))

    def picture(self, picture: Picture) -> None:
        """Paint one picture."""
        self.repeat(picture.shapes, [(picture.x, picture.y)], picture.scale, picture.alpha)

    def repeat(
        self, shapes: Drawing, points: ArrayLike, scale: float = 1, alpha: float = 1
    ) -> None:
        """Paint a drawing once for each ``(x, y)`` in `points`, with its origin at that point."""
        gc = self._gc
        origins = Path(points)
        # Agg puts a marker's origin on the middle of a pixel, which would blur every edge.
        shift = 0.5 if self.is_agg else 0.0
        marker_transform = _y_down_transform(scale, -shift, shift)
        for path, color, width in shapes:
            red, green, blue, opacity = _rgba(color)
            rgba = red, green, blue, opacity * alpha
            gc.set_linewidth(width * scale * self._points_per_pixel)
            gc.set_foreground(rgba, isRGBA=True)  # even a stroke of no width leaves traces in Agg
            face = None if width else rgba
            if len(path):
                self.renderer.draw_markers(
                    gc, path, marker_transform, origins, self._to_display, face
                )

    def pixels(self, box: Box) -> np.ndarray:
        """Return a writable view of Agg's buffer for a box inside `clip`, as 32-bit RGBA pixels."""
        return self._buffer[box.slices(*self._corner)]

    def within(self, box: Box) -> "closing[Pen]":
        """Return a context manager that gives a new pen, clipped to both `box` and `clip`."""
        return closing(Pen(self.renderer, self.placement, box & self.clip))

    def close(self) -> None:
        """Restore the renderer's graphics state."""
        self._gc.restore()


@lru_cache(maxsize=256)
def _y_down_transform(scale: float, x: float, y: float) -> Affine2D:
    """Return a transform that scales, flips the y axis and then translates by ``(x, y)``."""
    return Affine2D.from_values(scale, 0, 0, -scale, x, y)
