"""Bitboards, which store a set of cells in one Python integer, and a fast player that uses them.

Bit ``i`` stands for the cell with flat index ``i``, so one operation handles a whole board:
``a | b`` is a union, ``a & b`` an intersection and ``a & ~b`` a difference. A shift moves every
cell to one of its neighbours.
"""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from ...core.grid import Cell, Grid, Mask

# An operation on a whole bitboard counts as one more step of work for every this many cells.
_CELLS_PER_STEP = 8192


def to_bits(mask: Mask) -> int:
    """Return the bitboard of the cells that are true in `mask`."""
    return int.from_bytes(np.packbits(mask, bitorder="little").tobytes(), "little")


def to_mask(bits: int, size: int) -> Mask:
    """Convert a bitboard to a flat boolean mask of `size` cells."""
    data = np.frombuffer(bits.to_bytes((size + 7) // 8, "little"), np.uint8)
    return np.unpackbits(data, count=size, bitorder="little").view(bool)


def set_bits(bits: int) -> Iterator[int]:
    """Yield the index of each bit that is set, highest first."""
    while bits:
        index = bits.bit_length() - 1
        yield index
        bits ^= 1 << index


def pick(bits: int, stream: np.random.PCG64) -> int:
    """Choose one cell of a bitboard at random, and return the bitboard of that cell alone.

    `stream` is the random bit generator. An empty bitboard gives 0.
    """
    if not bits:
        return 0
    indices = to_mask(bits, bits.bit_length()).nonzero()[0]
    return 1 << int(indices[stream.random_raw() % len(indices)])


class Neighbourhoods:
    """Finds the neighbours of the cells in a bitboard, on one grid."""

    def __init__(self, grid: Grid) -> None:
        cells = np.arange(grid.size)
        offsets = grid.around(cells) - cells[:, None]
        # For each positive difference between the indices of two neighbours: that offset, and the
        # bitboard of the cells that have a neighbour at that offset.
        self._shifts = [
            (offset, to_bits(np.any(offsets == offset, axis=1)))
            for offset in np.unique(offsets[offsets > 0]).tolist()
        ]
        #: A cached function from a cell's index to the bitboard of the cell's neighbours.
        self.of_cell = lru_cache(maxsize=1024)(lambda index: self.touching(1 << index))

    def touching(self, cells: int) -> int:
        """Return the bitboard of the cells that are next to any cell in the bitboard `cells`."""
        touched = 0
        for offset, lower_cells in self._shifts:
            touched |= ((cells & lower_cells) << offset) | ((cells >> offset) & lower_cells)
        return touched


#: Returns the `Neighbourhoods` of a grid, cached so that they are not rebuilt for each game.
neighbourhoods = lru_cache(maxsize=4)(Neighbourhoods)


class PeekingPlayer:
    """A player for generating boards. It knows the mines, but opens only provably safe cells.

    Knowing the mines saves counting. A number proves its unknown neighbours safe exactly when none
    of those neighbours is a mine, so the rule can be tested on every number at once.

    Attributes
    ----------
    mines, opened, unknown : int
        Bitboards. A mine is removed from `unknown` when it is proved to be a mine.
    board : int
        The bitboard of every cell.
    changed : int
        The bitboard of the cells that have changed since the last call of `use_pairs`.
    work : int
        The number of steps taken. An operation on the whole of a large board counts as several.
    """

    def __init__(self, grid: Grid, mines: Mask, start: Cell) -> None:
        lookup = neighbourhoods(grid)
        self.touching = lookup.touching
        self.neighbours = lookup.of_cell
        self.board = (1 << grid.size) - 1
        self.mines = to_bits(mines)
        self.opened = 1 << (start[0] * grid.cols + start[1])
        self.unknown = self.board & ~self.opened
        self.changed = self.board
        self.work = 0
        self.step_cost = 1 + grid.size // _CELLS_PER_STEP

    @property
    def finished(self) -> bool:
        """Whether every safe cell is open."""
        return not self.unknown & ~self.mines

    def open_around_blanks(self) -> None:
        """Flood fill as the game does: open the neighbours of every open cell that shows 0."""
        blanks = ~self.touching(self.mines)
        while cells := self.unknown & self.touching(self.opened & blanks):
            self.decide(cells)

    def use_single_numbers(self) -> None:
        """Decide every cell that follows from one number at a time, until no more follow.

        A number decides its unknown neighbours if they are all mines, or all safe.
        """
        touching = self.touching
        opened = self.opened
        unknown_mines = self.unknown & self.mines
        unknown_safe = self.unknown & ~self.mines
        while True:
            self.work += self.step_cost
            next_to_mines_only = opened & ~touching(unknown_safe)
            unknown_mines &= ~touching(next_to_mines_only)
            next_to_safe_only = opened & ~touching(unknown_mines)
            proved_safe = unknown_safe & touching(next_to_safe_only)
            if not proved_safe:
                break
            unknown_safe &= ~proved_safe
            opened |= proved_safe
        self.decide(self.unknown & ~(unknown_mines | unknown_safe))

    def use_pairs(self) -> None:
        """Decide the cells that follow from comparing two numbers, in one pass.

        A pair decides the cells that its numbers do not share, if those of the first number are
        all mines and those of the second are all safe. Only the numbers near a cell that has
        changed since the last call are compared.
        """
        touching = self.touching
        neighbours = self.neighbours
        unknown_mines = self.unknown & self.mines
        unknown_safe = self.unknown & ~self.mines
        numbers = self.opened & touching(self.unknown)
        affected = numbers & (self.changed | touching(self.changed))
        self.changed = 0
        proved = 0
        for first in set_bits(numbers & touching(self.unknown & touching(affected))):
            self.work += 1
            around_first = neighbours(first)
            # The second number must touch all the safe cells of the first.
            partners = numbers & ~(1 << first)
            for cell in set_bits(around_first & unknown_safe):
                partners &= neighbours(cell)
            # And the first number must touch all the mines of the second.
            for second in set_bits(partners):
                if not neighbours(second) & unknown_mines & ~around_first:
                    proved |= neighbours(second) ^ around_first  # next to one, but not to both
        self.decide(proved & self.unknown)

    def decide(self, cells: int) -> None:
        """Mark the unknown cells in the bitboard `cells` as known, and open the safe ones."""
        self.unknown &= ~cells
        self.opened |= cells & ~self.mines
        self.changed |= cells
