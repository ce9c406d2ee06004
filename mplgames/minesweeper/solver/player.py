"""A quick player for building boards. It sees the mines, but opens only what it could prove.

Seeing them saves counting. A number proves its unknown neighbours safe exactly when none of them
is a mine, so that rule can be tested on every number at once. All sets are `cell_sets`.
"""

from ...core.grid import Cell, Grid, Mask
from .cell_sets import members, neighbourhoods, to_bits


class PeekingPlayer:
    """A way through a board by the rules of one number and of two.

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
