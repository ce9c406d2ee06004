"""Sets of cells as Python integers, and a quick player that is built on them.

Bit ``i`` stands for the cell of index ``i``, so one operation handles a whole board: ``a | b`` is a
union, ``a & b`` an intersection and ``a & ~b`` a difference. A shift moves cells to a neighbour.
"""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from ...core.grid import Cell, Grid, Mask


def to_bits(mask: Mask) -> int:
    """Return the set of the cells that are true in `mask`."""
    return int.from_bytes(np.packbits(mask, bitorder="little").tobytes(), "little")


def to_mask(bits: int, size: int) -> Mask:
    """Return a set of cells as a flat mask of this size."""
    data = np.frombuffer(bits.to_bytes((size + 7) // 8, "little"), np.uint8)
    return np.unpackbits(data, count=size, bitorder="little").view(bool)


def members(bits: int) -> Iterator[int]:
    """Yield the indices in a set, highest first."""
    while bits:
        index = bits.bit_length() - 1
        yield index
        bits ^= 1 << index


def pick(bits: int, stream: np.random.PCG64) -> int:
    """Return a set of one member at random, or of none if there are none."""
    if not bits:
        return 0
    indices = to_mask(bits, bits.bit_length()).nonzero()[0]
    return 1 << int(indices[stream.random_raw() % len(indices)])


class Neighbourhoods:
    """A grid's neighbours, for sets of cells."""

    def __init__(self, grid: Grid) -> None:
        cells = np.arange(grid.size)
        gaps = grid.around(cells) - cells[:, None]
        # For each gap between the indices of two neighbours, the lower cells of such pairs.
        self._links = [
            (gap, to_bits(np.any(gaps == gap, axis=1)))
            for gap in np.unique(gaps[gaps > 0]).tolist()
        ]
        #: The set of one index's neighbours.
        self.of = lru_cache(maxsize=1024)(lambda index: self.touching(1 << index))

    def touching(self, cells: int) -> int:
        """Return the set of the cells that touch any of `cells`."""
        touched = 0
        for gap, lower in self._links:
            touched |= ((cells & lower) << gap) | ((cells >> gap) & lower)
        return touched


#: The `Neighbourhoods` of a grid are worth keeping from game to game.
neighbourhoods = lru_cache(maxsize=4)(Neighbourhoods)


class PeekingPlayer:
    """A player for building boards. It sees the mines, but opens only what it could prove.

    Seeing them saves counting. A number proves its unknown neighbours safe exactly when none of
    them is a mine, so that rule can be tested on every number at once.

    Attributes
    ----------
    mines, opened, unknown : int
        Sets of cells. A mine leaves `unknown` when it is proved.
    work : int
        The steps taken. One that handles the whole of a large board counts as several.
    """

    def __init__(self, grid: Grid, mines: Mask, start: Cell) -> None:
        near = neighbourhoods(grid)
        self.touching, self.neighbours = near.touching, near.of
        self.board = (1 << grid.size) - 1
        self.mines = to_bits(mines)
        self.opened = 1 << (start[0] * grid.cols + start[1])
        self.unknown = self.board & ~self.opened
        self.changed = self.board  # since the last look at pairs
        self.work, self.step_cost = 0, 1 + grid.size // 8192

    @property
    def finished(self) -> bool:
        """Whether every safe cell is open."""
        return not self.unknown & ~self.mines

    def open_around_blanks(self) -> None:
        """Open what the game itself does: the neighbours of each open cell that touches no mine."""
        blanks = ~self.touching(self.mines)
        while cells := self.unknown & self.touching(self.opened & blanks):
            self.decide(cells)

    def use_single_numbers(self) -> None:
        """Decide the neighbours of numbers that touch no unknown mine, or nothing else."""
        touching, opened = self.touching, self.opened
        mines, safe = self.unknown & self.mines, self.unknown & ~self.mines
        while True:
            self.work += self.step_cost
            only_by_mines = opened & ~touching(safe)
            mines &= ~touching(only_by_mines)
            only_by_safe = opened & ~touching(mines)
            proved_safe = safe & touching(only_by_safe)
            if not proved_safe:
                break
            safe &= ~proved_safe
            opened |= proved_safe
        self.decide(self.unknown & ~(mines | safe))

    def use_pairs(self) -> None:
        """Decide the cells that two numbers do not share, if one's are mines and the other's safe.

        Only numbers near a change since the last call are looked at.
        """
        touching, neighbours = self.touching, self.neighbours
        mines, safe = self.unknown & self.mines, self.unknown & ~self.mines
        numbers = self.opened & touching(self.unknown)
        affected = numbers & (self.changed | touching(self.changed))
        proved = self.changed = 0
        for first in members(numbers & touching(self.unknown & touching(affected))):
            self.work += 1
            around = neighbours(first)
            # The second number must touch all the safe cells of the first.
            partners = numbers & ~(1 << first)
            for cell in members(around & safe):
                partners &= neighbours(cell)
            # And the first must touch all the mines of the second.
            for second in members(partners):
                if not neighbours(second) & mines & ~around:
                    proved |= neighbours(second) ^ around  # in one, but not in both
        self.decide(proved & self.unknown)

    def decide(self, cells: int) -> None:
        """Open the safe ones among some unknown cells, and note the others as mines."""
        self.unknown &= ~cells
        self.opened |= cells & ~self.mines
        self.changed |= cells
