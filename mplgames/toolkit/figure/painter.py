"""Painting scenes with any renderer, and repainting parts exactly as a full redraw would."""

import numpy as np
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.transforms import Bbox

from ..draw.cells import Cells
from ..draw.pen import Pen, Placement
from ..draw.raster import cell_pixels
from ..draw.scene import Scene
from ..draw.shapes import Box, Picture, place, rectangle
from ..draw.tiles import tile
from .patches import PatchGrid

#: How many painted widgets are cached.
MAX_CACHED_BOXES = 64
#: A box with more pixels than this is not cached.
MAX_CACHED_PIXELS = 20_000


def paint_backdrop(pen: Pen, scene: Scene) -> None:
    """Paint the background colour and the pictures that lie under the cells."""
    pen.picture(place([rectangle(pen.clip, scene.background)], 0, 0))
    for picture in scene.under:
        pen.picture(picture)


def paint_foreground(pen: Pen, scene: Scene, box: Box, patches: PatchGrid) -> None:
    """Paint the cells, and the pictures over them, that touch `box`.

    `box` must lie within the pen's clip. The painting may extend past `box`.
    """
    geometry = scene.geometry
    inside = box & geometry.view
    if scene.cells and not inside.empty:
        cells = scene.cells.within(geometry.span(inside))
        if pen.is_agg and scene.cells_are_opaque:
            corner = geometry.corner(cells.view[0].start, cells.view[1].start)
            pixels = cell_pixels(cells, scene.tiling, scene.tray)
            pen.pixels(inside)[:] = pixels[inside.slices(*corner)]
        else:
            with pen.within(geometry.view) as inner:
                for look, rows, cols in cells.by_look():
                    corners = np.transpose(geometry.corner(rows, cols))
                    inner.repeat(tile(scene.tiling, look), corners)
        if patches.restyled:
            with pen.within(geometry.view) as inner:
                _paint_restyled(inner, scene, scene.cells, inside, patches)
    for picture in scene.over:
        if picture.box.touches(box):
            pen.picture(picture)


def _paint_restyled(pen: Pen, scene: Scene, cells: Cells, box: Box, patches: PatchGrid) -> None:
    """Erase the cells near `box` that a user has restyled, and paint their patches and glyphs."""
    geometry = scene.geometry
    near = box.grown(patches.overhang(geometry.size)) & geometry.view
    restyled = sorted(cell for cell in patches.restyled if geometry.box(*cell).touches(near))
    for cell in restyled:
        pen.repeat(scene.tiling.blank(scene.tray), [geometry.corner(*cell)])
    for row, col in restyled:
        patch = patches.made[row, col]
        patch.clipbox = pen.placement.bbox(pen.clip)  # its setter would ask for another redraw
        patch.draw(pen.renderer)
        if patch.get_visible():
            look, _, _ = next(cells.within(np.s_[row : row + 1, col : col + 1]).by_look())
            pen.repeat(scene.tiling.glyph(look.glyph), [geometry.corner(row, col)])


class Repainter:
    """Repaints boxes of a canvas without seams, by painting off screen and copying the pixels."""

    def __init__(self, renderer: RendererAgg, placement: Placement) -> None:
        self.canvas = Pen(renderer, placement, placement.screen)
        size = renderer.width, renderer.height, renderer.dpi
        self._spare = Pen(RendererAgg(*size), placement, placement.screen)
        self._backdrop = Pen(RendererAgg(*size), placement, placement.screen)
        self._backdrop_key: tuple[str, tuple[Picture, ...]] | None = None
        self._box_cache: dict[tuple[Box, tuple[Picture, ...]], np.ndarray] = {}

    @property
    def has_picture(self) -> bool:
        """Whether the canvas still holds a picture to repaint. A layout pass clears it."""
        # A cleared buffer is transparent, so the alpha byte of the first pixel is enough to check.
        alpha = self.canvas.pixels(self.canvas.clip).view(np.uint8)[:1, 3:4]
        return not self.canvas.clip.empty and bool(alpha.any())

    def repaint(self, scene: Scene, boxes: list[Box], patches: PatchGrid) -> list[Bbox]:
        """Paint a scene into boxes of the canvas, and return the boxes in display coordinates."""
        if self._backdrop_key != (scene.background, scene.under):
            paint_backdrop(self._backdrop, scene)
            self._backdrop_key = scene.background, scene.under
            self._box_cache.clear()
        overhang = patches.overhang(scene.geometry.size)
        boxes = [box.grown(overhang) & self.canvas.clip for box in boxes]
        boxes = [box for box in boxes if not box.empty]
        for box in boxes:
            self.canvas.pixels(box)[:] = self._render_box(scene, box, patches)
        return [self.canvas.placement.bbox(box) for box in boxes]

    def _render_box(self, scene: Scene, box: Box, patches: PatchGrid) -> np.ndarray:
        """Return a scene's pixels in a box. Widgets are cached, as they have only a few states."""
        key = None
        if not box.touches(scene.geometry.view) and box.width * box.height <= MAX_CACHED_PIXELS:
            key = box, tuple(picture for picture in scene.over if picture.box.touches(box))
        if key in self._box_cache:
            return self._box_cache[key]
        pixels = self._spare.pixels(box)
        if not (scene.cells_are_opaque and box == box & scene.geometry.view):
            pixels[:] = self._backdrop.pixels(box)
        paint_foreground(self._spare, scene, box, patches)
        if key:
            if len(self._box_cache) >= MAX_CACHED_BOXES:
                self._box_cache.clear()
            self._box_cache[key] = pixels.copy()
        return pixels
