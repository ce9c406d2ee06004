"""Everything that a game shows at one moment, as a value that can be compared and painted."""

from collections.abc import Mapping
from typing import NamedTuple

from ...core.grid import Cell
from .cells import Cells
from .geometry import CellGeometry
from .shapes import Box, PlacedPicture, place
from .tiles import Outline, TileGeometry, ring

#: Up to this many changed cells are repainted cluster by cluster, and more in one box.
FEW_CELLS = 24
#: Each box costs a pass and a blit, so past this many they are joined.
MOST_BOXES = 6


class Scene(NamedTuple):
    """From back to front: a background, pictures, the cells in view, and more pictures.

    Attributes
    ----------
    background : str
    under, over : tuple of PlacedPicture
    geometry : CellGeometry
    tiling : TileGeometry
    cells : Cells or None
        None hides the board.
    animated : bool
        Whether this is a frame of an animation.
    """

    background: str
    under: tuple[PlacedPicture, ...]
    geometry: CellGeometry
    tiling: TileGeometry
    cells: Cells | None
    over: tuple[PlacedPicture, ...]
    animated: bool = False

    def changed_cells(self, old: "Scene") -> list[Cell] | None:
        """Return the cells that differ from an older scene, or None if any of them may."""
        if (self.geometry, self.tiling) != (old.geometry, old.tiling):
            return None
        if self.cells is None or old.cells is None:
            return [] if self.cells is old.cells else None
        return self.cells.changed_since(old.cells)

    def damage(self, old: "Scene", cells: list[Cell] | None, screen: Box) -> list[Box]:
        """Return boxes that hold every pixel that differs from `old`, given `changed_cells`."""
        geometry = self.geometry
        if (self.background, self.under, geometry) != (old.background, old.under, old.geometry):
            return [screen]
        boxes = [placed.box for placed in set(self.over).symmetric_difference(old.over)]
        if cells is None:
            boxes.append(geometry.view)
        elif len(cells) <= FEW_CELLS:
            boxes += [geometry.box(*cell) & geometry.view for cell in cells]
        else:
            (top, _), (bottom, _) = cells[0], cells[-1]
            left, right = min(col for _, col in cells), max(col for _, col in cells)
            box = geometry.box(top, left) | geometry.box(bottom, right)
            boxes.append(box.grown(geometry.size // 2 if geometry.hexagonal else 0) & geometry.view)
        return [box for box in (box & screen for box in _merged(boxes)) if not box.empty]


def rings(
    outlines: Mapping[Cell, str | Outline],
    geometry: CellGeometry,
    tiling: TileGeometry,
    inner: bool = False,
) -> list[PlacedPicture]:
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
