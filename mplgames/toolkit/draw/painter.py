"""Painting scenes with any renderer, and repainting parts exactly as a full redraw would."""

from typing import Protocol

import numpy as np
from matplotlib.backend_bases import RendererBase
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.path import Path
from matplotlib.transforms import Bbox

from ...core.grid import Cell
from .pen import Pen
from .raster import cell_pixels
from .scene import Scene
from .shapes import Box, Picture, place
from .tiles import tile

#: How many painted widgets are cached, and the most pixels that one may have.
KEPT_PIECES, LARGEST_PIECE = 64, 20_000


class Patches(Protocol):
    """The cells that a user has restyled, which draw themselves."""

    restyled: set[Cell]

    def reach(self, size: int) -> int:
        """Return how many pixels beyond its cell a patch may paint, at a cell `size`."""

    def draw(self, cell: Cell, renderer: RendererBase, clip: Bbox) -> bool:
        """Let a patch draw itself within `clip`, and return whether it is visible."""


class Painter(Pen):
    """A `Pen` that paints whole scenes, or the cells in a box."""

    def scene(self, scene: Scene, screen: Box, patches: Patches) -> None:
        """Paint a whole scene."""
        self.backdrop(scene, screen)
        self.cells(scene, screen, screen, patches)
        for placed in scene.over:
            self.picture(placed)
        self._gc.restore()

    def backdrop(self, scene: Scene, screen: Box) -> None:
        """Paint what lies behind the cells."""
        self.fill(screen, scene.background)
        self.clip(screen)
        for placed in scene.under:
            self.picture(placed)

    def cells(self, scene: Scene, box: Box, screen: Box, patches: Patches) -> None:
        """Paint the cells that touch `box`. They may reach outside it."""
        geometry, view = scene.geometry, scene.geometry.view
        if scene.cells is None or not view.touches(box):
            return
        if geometry.cropped:
            self.clip(view & screen)
        box &= view
        rows, cols = geometry.span(box.grown(patches.reach(geometry.size)) & view)
        restyled = sorted(
            (row, col)
            for row, col in patches.restyled
            if rows.start <= row < rows.stop and cols.start <= col < cols.stop
        )
        cells = scene.cells.within(geometry.span(box))
        if self._is_agg and scene.cells_are_opaque:
            corner = geometry.corner(cells.view[0].start, cells.view[1].start)
            pixels = cell_pixels(cells, scene.tiling, scene.tray, restyled)
            buffer, edges = self.buffer()
            if not (box := box & screen & edges).empty:  # an Axes may overhang its figure
                buffer[box.slices(*edges[:2])] = pixels[box.slices(*corner)]
        else:
            for look, down, across in cells.by_look():
                if restyled:
                    usual = [
                        cell not in patches.restyled for cell in zip(down, across, strict=True)
                    ]
                    down, across = down[usual], across[usual]
                corners = np.array(geometry.corner(down, across), float).T
                self.repeat(tile(scene.tiling, look), Path(corners))
        for row, col in restyled:
            if patches.draw((row, col), self.renderer, self.bbox(view)):
                look, _, _ = next(scene.cells.within(np.s_[row : row + 1, col : col + 1]).by_look())
                self.picture(
                    place(tile(scene.tiling, look, face=False), *geometry.corner(row, col))
                )
        if geometry.cropped:
            self.clip(screen)


class Repainter:
    """Paints on a spare buffer and copies boxes to the canvas's own, which leaves no seams."""

    def __init__(self, renderer: RendererAgg, left: int, top: int, screen: Box) -> None:
        self.renderer, self._screen = renderer, screen
        spare = RendererAgg(renderer.width, renderer.height, renderer.dpi)
        self._painter = Painter(spare, left, top)
        self._pixels, self._edges = Painter(renderer, left, top).buffer()
        self._spare, _ = self._painter.buffer()
        self._window = screen & self._edges  # an Axes may overhang its figure
        self._backdrop_of: tuple[str, tuple[Picture, ...]] | None = None
        self._pieces: dict[tuple[Box, tuple[Picture, ...]], np.ndarray] = {}

    @property
    def has_picture(self) -> bool:
        """Whether the canvas still holds a picture to repaint. A layout pass clears it."""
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
        """Return the pixels of a box. Widgets are cached, as they have only a few states."""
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
