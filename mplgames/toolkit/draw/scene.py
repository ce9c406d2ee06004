"""Everything that a game shows at one moment, as a value that can be compared and painted."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from ...core.grid import Cell
from .cells import Cells
from .geometry import CellGeometry
from .shapes import Box, Picture, place
from .tiles import Outline, TileGeometry, ring

#: Up to this many changed cells are repainted cluster by cluster, and more in one box.
FEW_CELLS = 24
#: Each box costs a pass and a blit, so past this many they are joined.
MOST_BOXES = 6


class Scene(NamedTuple):
    """From back to front: a background, pictures, the cells in view, and more pictures."""

    background: str
    under: tuple[Picture, ...]
    geometry: CellGeometry
    tiling: TileGeometry
    cells: Cells | None  #: None hides the board.
    over: tuple[Picture, ...]
    animated: bool  #: Whether this is a frame of an animation.
    tray: str  #: The colour between cells.
    covered: tuple[Box, ...] = ()  #: Where buttons and panels lie, through which nothing is picked.

    @property
    def cells_are_opaque(self) -> bool:
        """Whether the cells fill their view, so that they can be painted as blocks of pixels."""
        return self.cells is not None and not self.geometry.hexagonal

    def changed_cells(self, old: "Scene") -> np.ndarray:
        """Return for each cell in view whether it may differ from an older scene."""
        is_alike = (self.geometry, self.tiling) == (old.geometry, old.tiling)
        if is_alike and self.cells and old.cells:
            return self.cells.changed_since(old.cells)
        shape = [max(each.stop - each.start, 0) for each in self.geometry.visible]
        return np.full(shape, not is_alike or self.cells is not old.cells)

    def damage(self, old: "Scene", changed: np.ndarray, screen: Box) -> list[Box]:
        """Return boxes that hold every pixel that differs from `old`, given `changed_cells`."""
        geometry, (top, left) = self.geometry, (each.start for each in self.geometry.visible)
        if (self.background, self.under, geometry) != (old.background, old.under, old.geometry):
            return [screen]
        boxes = [placed.box for placed in set(self.over).symmetric_difference(old.over)]
        if np.count_nonzero(changed) <= FEW_CELLS:
            cells = (divmod(each, changed.shape[1]) for each in np.flatnonzero(changed).tolist())
            boxes += [geometry.box(top + row, left + col) & geometry.view for row, col in cells]
        else:
            rows, cols = (np.flatnonzero(changed.any(axis)).tolist() for axis in (1, 0))
            first, last = (geometry.box(top + rows[end], left + cols[end]) for end in (0, -1))
            shift = geometry.size // 2 if geometry.hexagonal else 0
            boxes.append((first | last).grown(shift) & geometry.view)
        return _merged(boxes)


def rings(
    outlines: Mapping[Cell, str | Outline],
    geometry: CellGeometry,
    tiling: TileGeometry,
    inner: bool = False,
) -> list[Picture]:
    """Return a ring for each of some cells that is wholly in view. A colour is a plain ring."""
    return [
        place(ring(tiling, each if isinstance(each, Outline) else Outline(each), inner), *box[:2])
        for cell, each in outlines.items()
        if ((box := geometry.box(*cell)) & geometry.view) == box
    ]


def _merged(boxes: list[Box]) -> list[Box]:
    """Join boxes that overlap or lie side by side, and all of them if there are many."""
    apart: list[Box] = []
    for box in sorted(boxes):
        near, is_full = box.grown(1), len(apart) >= MOST_BOXES
        for other in [other for other in apart if is_full or other.touches(near)]:
            apart.remove(other)
            box |= other
        apart.append(box)
    return apart
