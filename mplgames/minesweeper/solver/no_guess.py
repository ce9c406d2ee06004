"""Boards that logic can solve from the first click.

A `PeekingPlayer` works through an ordinary board. Whenever it is stuck, a mine is moved among
the cells that it has not decided.

That never spoils a step already taken. Each of its rules applies exactly when the cells that it
decides are as it says, whatever the undecided cells hold. So one pass both builds the board and
proves it.

A dead end is usually a wall of proved mines. The builder takes one out, goes back a good way and
tries again, which leaves the mines evenly spread. On a crowded board that seldom gets through, so
then it digs: it keeps the progress made, and piles the mines up where the player has not been.
"""

from functools import partial

from ...core.grid import Cell, Grid, Mask
from ...core.rng import bits
from ...core.validation import UnplayableError, cell_on, whole_number
from ..mine_placement import scatter
from .bitboards import PeekingPlayer, pick, to_mask

#: The largest board, in cells.
MAX_CELLS = 256 * 256
#: The steps to spend on going back, and then on digging for each cell of the board.
#: The first, like `_PATIENCE` and what counts as a step, decides which board a seed gives.
WORK_LIMIT = 60_000
DIGGING_PER_CELL = 200
# Moves of a mine in a row that may fail to help, before that is a dead end.
_PATIENCE = 12
_STREAM = 2


class NoBoardFoundError(UnplayableError):
    """No board that needs no guess was found within the work limit."""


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
    for way_out, limit in (
        (builder.go_back, WORK_LIMIT),
        (builder.dig, WORK_LIMIT + DIGGING_PER_CELL * grid.size),
    ):
        while not builder.play(limit) and builder.work <= limit:
            way_out()
        if builder.finished:
            return to_mask(builder.mines, grid.size).reshape(grid.shape)
    raise NoBoardFoundError(
        f"found no {grid.rows}x{grid.cols} board with {mine_count} mines that needs no "
        f"guess from {start}: try fewer mines"
    )


class _Builder(PeekingPlayer):
    """A player that may move the mines which it has not proved."""

    def __init__(self, grid: Grid, mines: Mask, seed: int, start: Cell) -> None:
        super().__init__(grid, mines, start)
        self.pick = partial(pick, stream=bits(seed, _STREAM))
        opening = self.touching(self.opened)
        # The first cell stays clear, and so do its neighbours if there was room for that.
        self.movable = self.unknown if opening & self.mines else self.unknown & ~opening
        self.trail = [(self.unknown, self.opened)]  # the stages of the play, to go back to
        self.dead_ends = 0

    def play(self, limit: int) -> bool:
        """Play on, moving mines where stuck. Return whether the board was cleared."""
        futile_moves = 0
        while futile_moves < _PATIENCE and self.work <= limit:
            before = self.unknown
            self.use_single_numbers()
            if self.finished:
                return True
            self.use_pairs()
            if self.unknown != before:
                self.trail.append((self.unknown, self.opened))
                futile_moves = 0
            elif self.swap(self.unknown & self.touching(self.opened), self.unknown):
                futile_moves += 1
            else:
                break
        return False

    def go_back(self) -> None:
        """Undo more of the play than last time, and move a mine of the wall anywhere unknown."""
        mine = self.mine_in_the_way()
        # Each dead end goes back further, since the trouble may have begun long before.
        self.dead_ends += 1
        del self.trail[max(1, len(self.trail) - self.dead_ends) :]
        self.forget(mine)
        self.swap(mine, self.unknown)

    def dig(self) -> None:
        """Move a mine of the wall to a cell that the player could not reach."""
        mine, out_of_reach = self.mine_in_the_way(), self.unknown
        self.forget(mine)
        self.swap(mine, out_of_reach)

    def mine_in_the_way(self) -> int:
        """Pick a mine of the wall between the player and the unknown cells, or else any."""
        wall = self.mines & ~self.unknown & self.touching(self.unknown)
        return self.pick(wall & self.movable) or self.pick(self.unknown & self.mines)

    def forget(self, mine: int) -> None:
        """Return to the last stage at which a mine was not proved."""
        self.unknown, self.opened = self.trail[-1]
        while not self.unknown & mine:
            self.trail.pop()
            self.unknown, self.opened = self.trail[-1]
        self.changed = self.board

    def swap(self, here: int, there: int) -> bool:
        """Exchange a cell of `here` with one of the other kind in `there`, if there are such."""
        self.work += self.step_cost
        first = self.pick(here & self.movable)
        other_kind = ~self.mines if first & self.mines else self.mines
        second = self.pick(there & self.movable & other_kind)
        if not (first and second):
            return False
        self.mines ^= first | second
        self.changed |= first | second
        return True
