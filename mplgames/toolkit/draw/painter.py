"""Painting scenes with any matplotlib renderer."""

from typing import Protocol

import numpy as np
from matplotlib.backend_bases import RendererBase
from matplotlib.path import Path
from matplotlib.transforms import Bbox

from ...core.grid import Cell
from .pen import Pen
from .raster import cell_pixels
from .scene import Scene
from .shapes import Box, place
from .tiles import tile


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
            self._paste(
                cell_pixels(cells, scene.tiling, scene.tray, restyled), *corner, box & screen
            )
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

    def _paste(self, pixels: np.ndarray, x: int, y: int, box: Box) -> None:
        """Copy a box of an image, whose corner lies at ``(x, y)``, into Agg's buffer."""
        buffer, edges = self.buffer()
        if not (box := box & edges).empty:  # an Axes may overhang its figure
            buffer[box.slices(*edges[:2])] = pixels[box.slices(x, y)]
