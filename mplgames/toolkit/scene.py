"""Everything that a game shows at one moment, as a value that can be compared and painted."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from matplotlib.path import Path

from .brush import Brush
from .lattice import Cell, Lattice
from .shapes import Box, Stamp
from .squares import Squares
from .tiles import Look, Mould, tile


class Scene(NamedTuple):
    """From back to front: a background, stamps, the cells in view, and more stamps.

    Attributes
    ----------
    background : str
    under, over : tuple of Stamp
    lattice : Lattice
    mould : Mould
    codes : numpy.ndarray or None
        An integer for each cell of ``lattice.visible``, or None to hide the cells.
    look : callable
        Gives the `Look` of a code.
    animated : bool
        Whether this is a frame of an animation.
    """

    background: str
    under: tuple[Stamp, ...]
    lattice: Lattice
    mould: Mould
    codes: np.ndarray | None
    look: Callable[[int], Look]
    over: tuple[Stamp, ...]
    animated: bool = False

    def changed_cells(self, old: "Scene") -> list[Cell] | None:
        """Return the cells that differ from an older scene, or None if any of them may."""
        if (
            self.codes is None
            or old.codes is None
            or (self.lattice, self.mould, self.look) != (old.lattice, old.mould, old.look)
        ):
            return None
        rows, cols = self.lattice.visible
        changed = np.flatnonzero(self.codes != old.codes).tolist()
        width = self.codes.shape[1]
        return [(rows.start + index // width, cols.start + index % width) for index in changed]

    def damage(self, old: "Scene", cells: list[Cell] | None, screen: Box) -> list[Box]:
        """Return boxes that hold every pixel that differs from `old`, given `changed_cells`."""
        if (self.background, self.under, self.lattice) != (old.background, old.under, old.lattice):
            return [screen]
        lattice = self.lattice
        boxes = [stamp.box for stamp in set(self.over).symmetric_difference(old.over)]
        if cells:
            (top, _), (bottom, _) = cells[0], cells[-1]
            left, right = min(col for _, col in cells), max(col for _, col in cells)
            box = lattice.box(top, left) | lattice.box(bottom, right)
            boxes.append(box.grown(lattice.size // 2 * lattice.hexagonal) & lattice.view)
        elif cells is None and not (self.codes is None and old.codes is None):
            boxes.append(lattice.view)
        return [box for box in (box & screen for box in _merged(boxes)) if not box.empty]

    def paint_backdrop(self, brush: Brush, screen: Box) -> None:
        """Paint what lies behind the cells."""
        brush.fill(screen, self.background)
        brush.clip(screen)
        for stamp in self.under:
            brush.stamp(stamp)

    def paint_cells(self, brush: Brush, box: Box, screen: Box, squares: Squares) -> None:
        """Paint the cells that touch `box`. They may reach outside it."""
        view = self.lattice.view
        if self.codes is not None and view.touches(box):
            if self.lattice.cropped:
                brush.clip(view & screen)
            self._paint_cells(brush, box & view, self.codes, squares)
            if self.lattice.cropped:
                brush.clip(screen)

    def _paint_cells(self, brush: Brush, box: Box, codes: np.ndarray, squares: Squares) -> None:
        lattice = self.lattice
        rows, cols = lattice.span(box)
        top, left = (part.start for part in lattice.visible)
        block = codes[rows.start - top : rows.stop - top, cols.start - left : cols.stop - left]
        near_rows, near_cols = lattice.span(box.grown(squares.reach(lattice.size)) & lattice.view)
        own = sorted(
            (row, col)
            for row, col in squares.restyled
            if near_rows.start <= row < near_rows.stop and near_cols.start <= col < near_cols.stop
        )
        plain = np.ones(block.shape, bool)
        for row, col in own:
            if rows.start <= row < rows.stop and cols.start <= col < cols.stop:
                plain[row - rows.start, col - cols.start] = False

        # One batch for each look.
        for code in sorted(set(block[plain].tolist())):
            down, across = np.nonzero((block == code) & plain)
            corners = np.array(lattice.corner(down + rows.start, across + cols.start), float).T
            brush.repeat(tile(self.mould, self.look(code)), Path(corners))

        for row, col in own:
            patch = squares.made[row, col]
            if patch.get_visible():
                squares.draw((row, col), brush.renderer, brush.bbox(lattice.view))
                glyph = tile(self.mould, self.look(int(codes[row - top, col - left])), face=False)
                brush.repeat(glyph, Path([lattice.corner(row, col)]))


def _merged(boxes: list[Box]) -> list[Box]:
    """Join boxes that touch, and all of them if there are many: each costs a pass and a blit."""
    apart: list[Box] = []
    for box in sorted(boxes):
        for other in [other for other in apart if other.touches(box) or len(apart) > 5]:
            apart.remove(other)
            box |= other
        apart.append(box)
    return apart
