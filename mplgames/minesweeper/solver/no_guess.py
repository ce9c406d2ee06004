"""Boards that logic can solve from the first click.

A player that knows where the mines are, but opens only what it can prove, works through an
ordinary board. Whenever it is stuck, a mine is moved among the cells that it has not decided.

That never spoils a step already taken. Each rule below applies exactly when the cells that it
decides are as it says, whatever the undecided cells hold. So one pass both builds the board and
proves it.
"""

import numpy as np

from ...core.grid import Cell, Grid, Mask
from ...core.rng import bits
from ...core.validation import cell_on, whole_number
from ..mine_placement import scatter
from .cell_sets import members, neighbourhoods, to_bits, to_mask
from .errors import NoBoardFoundError

#: The largest board, in cells.
MAX_CELLS = 256 * 256
#: The most steps of reasoning to spend on a board. On a large board each counts as several.
WORK_LIMIT = 60_000
# Moves of a mine in a row that may fail to help, before the player goes back.
_PATIENCE = 12
_STREAM = 2


def no_guess_mines(grid: Grid, mine_count: int, seed: int, start: Cell) -> Mask:
    """Lay mines so that the board can be solved from `start` without a guess.

    Every step follows from one number or two, so the player need never count the mines.

    Parameters
    ----------
    grid : Grid
        Of at most 65,536 cells.
    mine_count : int
    seed : int
        The same arguments always give the same board.
    start : (int, int)
        The first cell to be opened. Its neighbours are clear too, where there is room.

    Returns
    -------
    numpy.ndarray of bool, shape (rows, cols)

    Raises
    ------
    NoBoardFoundError
        If the board is too large, or none is found within the work limit.
    """
    start = cell_on(grid.shape, *start)
    mine_count = whole_number("mines", mine_count, 0, grid.size - 1)
    if grid.size > MAX_CELLS:
        raise NoBoardFoundError(
            f"a no-guess board has at most {MAX_CELLS:,} cells, not {grid.size:,}"
        )
    builder = _Builder(grid, scatter(grid, mine_count, seed, start, opening=True), seed, start)
    while not builder.solve():
        if builder.work > WORK_LIMIT:
            raise NoBoardFoundError(
                f"found no {grid.rows}x{grid.cols} board with {mine_count} mines that needs no "
                f"guess from {start}: try fewer mines"
            )
        builder.shake()
    return to_mask(builder.mines, grid.size).reshape(grid.shape)


class _Builder:
    """A layout, and a player's way through it. All sets of cells are bitboards."""

    def __init__(self, grid: Grid, mines: Mask, seed: int, start: Cell) -> None:
        self.size, self.near = grid.size, neighbourhoods(grid)
        self.mines = to_bits(mines)
        self.work, self.step_cost = 0, 1 + grid.size // 8192
        self.stream = bits(seed, _STREAM)
        self.board = (1 << grid.size) - 1
        self.start = 1 << start[0] * grid.cols + start[1]
        opening = self.near.touching(self.start)
        self.movable = self.board ^ self.start ^ (0 if opening & self.mines else opening)
        self.unknown, self.opened, self.changed = self.board ^ self.start, self.start, self.board
        self.trail = [(self.unknown, self.opened)]  # the stages of play, to go back to
        self.dead_ends = 0

    def solve(self) -> bool:
        """Play on, moving mines where stuck. Return whether the board was cleared."""
        futile_moves = 0
        while futile_moves < _PATIENCE and self.work <= WORK_LIMIT:
            before = self.unknown
            self.use_single_numbers()
            if not self.unknown & ~self.mines:
                return True
            self.use_pairs()
            if self.unknown != before:
                self.trail.append((self.unknown, self.opened))
                futile_moves = 0
            elif self.swap(self.unknown & self.near.touching(self.opened), self.unknown):
                futile_moves += 1
            else:
                break
        return False

    def shake(self) -> None:
        """Take a mine out of the wall that stopped the player, and go back to before it counted."""
        wall = self.mines & ~self.unknown & self.near.touching(self.unknown)
        mine = self.pick(wall & self.movable) or self.pick(self.unknown & self.mines)
        # Each dead end goes back further, since the trouble may have begun long before.
        self.dead_ends += 1
        del self.trail[max(1, len(self.trail) - self.dead_ends) :]
        while not self.trail[-1][0] & mine:
            self.trail.pop()
        self.unknown, self.opened = self.trail[-1]
        self.changed = self.board
        self.swap(mine, self.unknown)

    def use_single_numbers(self) -> None:
        """Decide the neighbours of numbers that touch no unknown mine, or nothing else."""
        touching, unknown, opened = self.near.touching, self.unknown, self.opened
        mines, safe = unknown & self.mines, unknown & ~self.mines
        while True:
            self.work += self.step_cost
            mines ^= mines & touching(opened ^ opened & touching(safe))
            proved = safe & touching(opened ^ opened & touching(mines))
            if not proved:
                break
            safe ^= proved
            opened |= proved
        self.decide(unknown ^ (mines | safe))

    def use_pairs(self) -> None:
        """Decide the cells that two numbers do not share, if one's are mines and the other's safe.

        Only numbers near a change since the last call are looked at.
        """
        touching, near = self.near.touching, self.near.of
        mines, safe = self.unknown & self.mines, self.unknown & ~self.mines
        numbers = self.opened & touching(self.unknown)
        affected = numbers & (self.changed | touching(self.changed))
        proved = self.changed = 0
        for first in members(numbers & touching(self.unknown & touching(affected))):
            self.work += 1
            around = near(first)
            # The second number must touch all the safe cells of the first.
            partners = numbers ^ 1 << first
            for cell in members(around & safe):
                partners &= near(cell)
            for second in members(partners):
                if not near(second) & mines & ~around:
                    proved |= near(second) ^ around
        self.decide(proved & self.unknown)

    def decide(self, cells: int) -> None:
        """Open the safe ones among `cells`, and note the others as mines."""
        self.unknown ^= cells
        self.opened |= cells & ~self.mines
        self.changed |= cells

    def swap(self, here: int, there: int) -> bool:
        """Exchange a cell of `here` with one of the other kind in `there`, if there are such."""
        self.work += self.step_cost
        first = self.pick(here & self.movable)
        second = self.pick(
            there & self.movable & (~self.mines if first & self.mines else self.mines)
        )
        if not (first and second):
            return False
        self.mines ^= first | second
        self.changed |= first | second
        return True

    def pick(self, cells: int) -> int:
        """Return a set of one of `cells` at random, or of none if there are none."""
        indices = np.flatnonzero(to_mask(cells, self.size))
        return cells and 1 << int(indices[self.stream.random_raw() % len(indices)])
