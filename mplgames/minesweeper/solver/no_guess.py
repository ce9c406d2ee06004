"""Generating boards that logic can solve from the first click.

A `PeekingPlayer` plays an ordinary random board. Whenever the player is stuck, a mine is moved
from one undecided cell to another.

Moving such a mine never invalidates an earlier deduction. Each of the player's rules applies
exactly when the cells that it decides are as the rule says, whatever the undecided cells hold. So
one pass both builds the board and proves that it is solvable.

A dead end is usually a wall of proved mines. The builder first *backtracks*: it undoes part of the
game, moves one mine out of the wall and tries again, which leaves the mines evenly spread. On a
crowded board backtracking seldom succeeds, so the builder then *digs*: it keeps its progress, and
moves the wall's mines to cells that the player has not reached.
"""

from functools import partial

from ...core.grid import Cell, Grid, Mask
from ...core.rng import bits
from ...core.validation import UnplayableError, cell_on, whole_number
from ..mine_placement import place_mines
from .bitboards import PeekingPlayer, pick, to_mask

#: The largest board, in cells.
MAX_CELLS = 256 * 256
#: The steps of work that backtracking may take. Changing this limit, `_MAX_FUTILE_SWAPS` or what
#: counts as a step changes which board a seed gives.
WORK_LIMIT = 60_000
#: The further steps that digging may take, for each cell of the board.
DIGGING_PER_CELL = 200
# After this many swaps in a row that lead to no deduction, the player is at a dead end.
_MAX_FUTILE_SWAPS = 12
# Which of the seed's independent streams of random numbers the builder uses.
_RANDOM_STREAM = 2


class NoBoardFoundError(UnplayableError):
    """No board that can be solved without guessing was found within the work limit."""


def no_guess_mines(grid: Grid, mine_count: int, seed: int, start: Cell) -> Mask:
    """Place mines so that the board can be solved from `start` without a guess.

    Every step follows from one number or two, so the player never needs the total mine count.

    Parameters
    ----------
    grid : Grid
        The board's geometry, with at most 65,536 cells.
    mine_count : int
        How many mines to place.
    seed : int
        The random seed. The same arguments always give the same board.
    start : (int, int)
        The first cell to be opened. Its neighbours have no mines either, if there is room.

    Returns
    -------
    numpy.ndarray of bool, shape (rows, cols)
        True at each mine.

    Raises
    ------
    NoBoardFoundError
        If the grid is too large, or no board is found within the work limit.
    """
    start = cell_on(grid.shape, *start)
    mine_count = whole_number("mines", mine_count, 0, grid.size - 1)
    if grid.size > MAX_CELLS:
        raise NoBoardFoundError(
            f"a no-guess board has at most {MAX_CELLS:,} cells, not {grid.size:,}"
        )
    mines = place_mines(grid, mine_count, seed, start, opening=True)
    builder = _Builder(grid, mines, seed, start)
    for escape_dead_end, limit in (
        (builder.backtrack, WORK_LIMIT),
        (builder.dig, WORK_LIMIT + DIGGING_PER_CELL * grid.size),
    ):
        while not builder.play(limit) and builder.work <= limit:
            escape_dead_end()
        if builder.finished:
            return to_mask(builder.mines, grid.size).reshape(grid.shape)
    raise NoBoardFoundError(
        f"found no {grid.rows}x{grid.cols} board with {mine_count} mines that needs no "
        f"guess from {start}: try fewer mines"
    )


class _Builder(PeekingPlayer):
    """A player that makes a board solvable by moving the mines that it has not yet proved.

    Every cell or set of cells in its methods is a bitboard.
    """

    def __init__(self, grid: Grid, mines: Mask, seed: int, start: Cell) -> None:
        super().__init__(grid, mines, start)
        self.pick = partial(pick, stream=bits(seed, _RANDOM_STREAM))
        opening = self.touching(self.opened)
        # The first cell stays free of mines, and so do its neighbours if there was room for that.
        self.movable = self.unknown if opening & self.mines else self.unknown & ~opening
        self.checkpoints = [(self.unknown, self.opened)]  # the states to backtrack to
        self.dead_ends = 0

    def play(self, limit: int) -> bool:
        """Play, moving a mine whenever stuck, and return whether the board was cleared.

        Play also stops at a dead end, or when `work` passes `limit`.
        """
        futile_swaps = 0
        while futile_swaps < _MAX_FUTILE_SWAPS and self.work <= limit:
            unknown_before = self.unknown
            self.use_single_numbers()
            if self.finished:
                return True
            self.use_pairs()
            if self.unknown != unknown_before:
                self.checkpoints.append((self.unknown, self.opened))
                futile_swaps = 0
            elif self.swap(self.unknown & self.touching(self.opened), self.unknown):
                futile_swaps += 1
            else:
                break
        return False

    def backtrack(self) -> None:
        """Undo more of the game than last time, and move a blocking mine to any unknown cell."""
        mine = self.pick_blocking_mine()
        # Each dead end goes back further, since the trouble may have begun long before.
        self.dead_ends += 1
        kept = max(1, len(self.checkpoints) - self.dead_ends)
        del self.checkpoints[kept:]
        self.rewind_until_unknown(mine)
        self.swap(mine, self.unknown)

    def dig(self) -> None:
        """Move a blocking mine to a cell that the player could not reach."""
        mine = self.pick_blocking_mine()
        out_of_reach = self.unknown
        self.rewind_until_unknown(mine)
        self.swap(mine, out_of_reach)

    def pick_blocking_mine(self) -> int:
        """Choose at random a proved mine next to an unknown cell, or else an unproved mine."""
        wall = self.mines & ~self.unknown & self.touching(self.unknown)
        return self.pick(wall & self.movable) or self.pick(self.unknown & self.mines)

    def rewind_until_unknown(self, mine: int) -> None:
        """Restore the latest checkpoint at which `mine` had not been proved."""
        self.unknown, self.opened = self.checkpoints[-1]
        while not self.unknown & mine:
            self.checkpoints.pop()
            self.unknown, self.opened = self.checkpoints[-1]
        self.changed = self.board

    def swap(self, first_cells: int, second_cells: int) -> bool:
        """Swap a mine and a safe cell, one chosen at random from each bitboard.

        Return False, and move nothing, if no such pair is found.
        """
        self.work += self.step_cost
        first = self.pick(first_cells & self.movable)
        other_kind = ~self.mines if first & self.mines else self.mines
        second = self.pick(second_cells & self.movable & other_kind)
        if not (first and second):
            return False
        self.mines ^= first | second
        self.changed |= first | second
        return True
