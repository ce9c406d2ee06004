"""Everything that a game shows at one moment, as a value that can be compared and painted."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from ...core.grid import Cell
from .cells import Cells
from .geometry import CellGeometry
from .shapes import Box, Picture, place
from .tiles import Outline, TileGeometry, ring

#: Up to this many changed cells are repainted cluster by cluster. More share one bounding box.
FEW_CELLS = 24
#: Each box costs a round of painting and a blit, so boxes are merged when there are this many.
MOST_BOXES = 6


class Scene(NamedTuple):
    """One frame of a game. From back to front: a background, pictures, cells and more pictures."""

    background: str
    under: tuple[Picture, ...]
    geometry: CellGeometry
    tiling: TileGeometry
    cells: Cells | None  #: None hides the board.
    over: tuple[Picture, ...]
    animated: bool  #: Whether this is a frame of an animation.
    tray: str  #: The colour between cells.
    covered: tuple[Box, ...] = ()  #: Buttons and panels. Cells under them cannot be picked.

    @property
    def cells_are_opaque(self) -> bool:
        """Whether the cells fill their view, so that they can be painted as blocks of pixels."""
        return self.cells is not None and not self.geometry.hexagonal

    def changed_cells(self, old: "Scene") -> np.ndarray:
        """Return a boolean mask of the cells in view that may differ from those of `old`."""
        same_layout = (self.geometry, self.tiling) == (old.geometry, old.tiling)
        if same_layout and self.cells and old.cells:
            return self.cells.changed_since(old.cells)
        shape = [max(span.stop - span.start, 0) for span in self.geometry.visible]
        return np.full(shape, not same_layout or self.cells is not old.cells)

    def damage(self, old: "Scene", changed: np.ndarray, screen: Box) -> list[Box]:
        """Return the boxes to repaint, which cover every pixel that differs from `old`.

        `changed` is the mask from `changed_cells`.
        """
        geometry = self.geometry
        if (self.background, self.under, geometry) != (old.background, old.under, old.geometry):
            return [screen]
        top, left = geometry.visible[0].start, geometry.visible[1].start
        boxes = [picture.box for picture in set(self.over).symmetric_difference(old.over)]
        if np.count_nonzero(changed) <= FEW_CELLS:
            for index in np.flatnonzero(changed).tolist():
                row, col = divmod(index, changed.shape[1])
                boxes.append(geometry.box(top + row, left + col) & geometry.view)
        else:
            rows = np.flatnonzero(changed.any(axis=1)).tolist()
            cols = np.flatnonzero(changed.any(axis=0)).tolist()
            first = geometry.box(top + rows[0], left + cols[0])
            last = geometry.box(top + rows[-1], left + cols[-1])
            shift = geometry.size // 2 if geometry.hexagonal else 0
            boxes.append((first | last).grown(shift) & geometry.view)
        return _merge_boxes(boxes)


def rings(
    outlines: Mapping[Cell, str | Outline],
    geometry: CellGeometry,
    tiling: TileGeometry,
    inner: bool = False,
) -> list[Picture]:
    """Return a highlight ring for each cell of `outlines` that is wholly in view.

    A colour in place of an `Outline` gives a solid ring. `inner` rings fit inside ordinary ones.
    """
    pictures = []
    for cell, style in outlines.items():
        box = geometry.box(*cell)
        if (box & geometry.view) == box:
            outline = style if isinstance(style, Outline) else Outline(style)
            pictures.append(place(ring(tiling, outline, inner), box.left, box.top))
    return pictures


def _merge_boxes(boxes: list[Box]) -> list[Box]:
    """Merge boxes that overlap or are adjacent. Merge them all whenever there are too many."""
    merged: list[Box] = []
    for box in sorted(boxes):
        near = box.grown(1)
        is_full = len(merged) >= MOST_BOXES
        for other in [other for other in merged if is_full or other.touches(near)]:
            merged.remove(other)
            box |= other
        merged.append(box)
    return merged
