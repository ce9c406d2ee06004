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

#: How many painted widgets are cached, and the most pixels that one may have.
KEPT_PIECES, LARGEST_PIECE = 64, 20_000


def paint_backdrop(pen: Pen, scene: Scene) -> None:
    """Paint what lies behind the cells."""
    for picture in (place([rectangle(pen.clip, scene.background)], 0, 0), *scene.under):
        pen.picture(picture)


def paint_foreground(pen: Pen, scene: Scene, box: Box, patches: PatchGrid) -> None:
    """Paint the cells and pictures that touch `box`, a part of the clip. They may reach past it."""
    geometry, inside = scene.geometry, box & scene.geometry.view
    if scene.cells and not inside.empty:
        cells = scene.cells.within(geometry.span(inside))
        if pen.is_agg and scene.cells_are_opaque:
            corner = geometry.corner(cells.view[0].start, cells.view[1].start)
            pixels = cell_pixels(cells, scene.tiling, scene.tray)
            pen.pixels(inside)[:] = pixels[inside.slices(*corner)]
        else:
            with pen.within(geometry.view) as inner:
                for look, rows, cols in cells.by_look():
                    inner.repeat(
                        tile(scene.tiling, look), np.transpose(geometry.corner(rows, cols))
                    )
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
    """Paints on a spare buffer and copies boxes to the canvas's own, which leaves no seams."""

    def __init__(self, renderer: RendererAgg, placement: Placement) -> None:
        self.canvas = Pen(renderer, placement, placement.screen)
        size = renderer.width, renderer.height, renderer.dpi
        self._spare = Pen(RendererAgg(*size), placement, placement.screen)
        self._backdrop = Pen(RendererAgg(*size), placement, placement.screen)
        self._backdrop_of: tuple[str, tuple[Picture, ...]] | None = None
        self._pieces: dict[tuple[Box, tuple[Picture, ...]], np.ndarray] = {}

    @property
    def has_picture(self) -> bool:
        """Whether the canvas still holds a picture to repaint. A layout pass clears it."""
        alpha = self.canvas.pixels(self.canvas.clip).view(np.uint8)[:1, 3:4]
        return not self.canvas.clip.empty and bool(alpha.any())

    def repaint(self, scene: Scene, boxes: list[Box], patches: PatchGrid) -> list[Bbox]:
        """Bring boxes up to date with a scene, and return them in display coordinates."""
        if self._backdrop_of != (scene.background, scene.under):
            paint_backdrop(self._backdrop, scene)
            self._backdrop_of = scene.background, scene.under
            self._pieces.clear()
        reach = patches.overhang(scene.geometry.size)
        boxes = [box.grown(reach) & self.canvas.clip for box in boxes]
        boxes = [box for box in boxes if not box.empty]
        for box in boxes:
            self.canvas.pixels(box)[:] = self._piece(scene, box, patches)
        return [self.canvas.placement.bbox(box) for box in boxes]

    def _piece(self, scene: Scene, box: Box, patches: PatchGrid) -> np.ndarray:
        """Return the pixels of a box. Widgets are cached, as they have only a few states."""
        key = None
        if not box.touches(scene.geometry.view) and box.width * box.height <= LARGEST_PIECE:
            key = box, tuple(picture for picture in scene.over if picture.box.touches(box))
        if key in self._pieces:
            return self._pieces[key]
        piece = self._spare.pixels(box)
        if not (scene.cells_are_opaque and box == box & scene.geometry.view):
            piece[:] = self._backdrop.pixels(box)
        paint_foreground(self._spare, scene, box, patches)
        if key:
            if len(self._pieces) >= KEPT_PIECES:
                self._pieces.clear()
            self._pieces[key] = piece.copy()
        return piece
