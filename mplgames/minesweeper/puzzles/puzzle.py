"""Small positions to practise on, each with a safe cell to find."""

from collections.abc import Iterator
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Any

import numpy as np

from ...core.grid import Cell, Grid, Mask
from ...core.rng import bits, fresh_seed
from ...core.rules import read_only
from ...core.validation import cell_on, whole_number
from ..mine_placement import scatter
from ..position import COVERED, Position
from ..solver.bitboards import PeekingPlayer, pick, to_mask
from ..solver.clues import Frontier
from ..solver.counting.odds import Analysis
from ..solver.explain.hints import Hint, deduction, unproved
from ..solver.explain.proofs import easiest
from ..solver.explain.wording import percent

#: The board of every puzzle.
GRID, MINES = Grid(6, 7), 9
#: What the easiest answer needs, at each difficulty.
DIFFICULTIES = {1: "One number", 2: "Two numbers", 3: "Several numbers", 4: "Mine count"}
MAX_COUNT = 10_000
# With fewer covered cells than this for each safe one, a blind click is right too often.
_COVERED_PER_SAFE = 3
_FEWEST_OPEN = 10


@dataclass(frozen=True, eq=False)
class Puzzle:
    """A position in which the task is to find a safe cell.

    Attributes
    ----------
    position : Position
    safe : numpy.ndarray of bool
        The right answers: every covered cell that is provably safe.
    hint : Hint
        The easiest of them, with the cells that prove it.
    """

    position: Position
    safe: Mask
    hint: Hint

    @property
    def reason(self) -> str:
        """The easiest answer and its proof."""
        return self.hint.reason

    @property
    def on_screen(self) -> str:
        """The easiest answer, worded for a figure that outlines it."""
        return self.hint.on_screen

    @property
    def difficulty(self) -> int:
        """That of the easiest answer, from 1 to 4."""
        return self.hint.difficulty

    def judge(self, cell: Cell) -> Hint:
        """Explain why a covered cell is a right answer or a wrong one.

        Returns
        -------
        Hint
            About `cell`. Its kind is "safe" if the answer is right. A wrong one is a "mine", or a
            "guess" if it may be either.
        """
        cell = cell_on(self.position.shape, *cell)
        if not self.position.covered[cell]:
            raise ValueError(f"{cell} is open already: choose a covered cell")
        analysis = Analysis(Frontier(self.position))
        index = cell[0] * self.position.grid.cols + cell[1]
        chance = analysis.chances[index]
        if chance in (0, 1):
            return deduction(analysis, [index]).prefixed("Wrong." if chance else "Right.")
        words = f"Wrong. Nothing proves {{cell}} safe: its chance of a mine is {percent(chance)}."
        return unproved(analysis, index, words)

    def show(self, **figure_options: Any) -> Any:
        """Open a figure that takes a click and explains the answer, and return its game.

        Parameters
        ----------
        **figure_options
            Those of `Game`, such as ``ax``, ``theme`` and ``labels``.

        Returns
        -------
        mplgames.minesweeper.puzzles.view.PuzzleView
        """
        # The view imports this module, so it is looked up by name.
        return resolve_name("mplgames.minesweeper.puzzles.view:PuzzleView")(self, **figure_options)

    def _ipython_display_(self) -> None:
        self.show()._ipython_display_()

    def __repr__(self) -> str:
        mines = self.position.mine_count
        return f"<Puzzle of difficulty {self.difficulty}, {mines} mines>\n{self.position}"


def puzzles(count: int = 10, difficulty: int = 2, seed: int | None = None) -> list[Puzzle]:
    """Make small positions in which some cell is provably safe, but none by an easier rule.

    Parameters
    ----------
    count : int
        Up to 10,000.
    difficulty : {1, 2, 3, 4}
        What it takes: one number at a time, two together, several together, or the mine count.
    seed : int, optional
        A seed always gives the same puzzles, and a larger `count` only adds to them.

    Returns
    -------
    list of Puzzle
    """
    count = whole_number("count", count, 0, MAX_COUNT)
    difficulty = whole_number("difficulty", difficulty, 1, max(DIFFICULTIES))
    stream = bits(fresh_seed() if seed is None else whole_number("seed", seed, 0), difficulty)
    found: list[Puzzle] = []
    while len(found) < count:
        for position in _play(stream, difficulty):
            analysis = Analysis(Frontier(position))
            safe = np.flatnonzero(analysis.safe).tolist()
            is_fair = 0 < len(safe) * _COVERED_PER_SAFE <= np.count_nonzero(position.covered)
            if is_fair and easiest(analysis, safe)[0] == difficulty:
                answers = read_only(analysis.safe.reshape(GRID.shape))
                found.append(Puzzle(position, answers, deduction(analysis, safe)))
                break  # one from each board, so that no two look alike
    return found


def _play(stream: np.random.PCG64, difficulty: int) -> Iterator[Position]:
    """Play a new board with only the easier deductions, and yield where they get stuck."""
    start = divmod(stream.random_raw() % GRID.size, GRID.cols)
    mines = scatter(GRID, MINES, stream.random_raw(), start, opening=True)
    player, counts = PeekingPlayer(GRID, mines, start), GRID.count(mines)
    while not player.finished:
        before = player.unknown
        player.open_around_blanks()
        if difficulty > 1:
            player.use_single_numbers()
        if difficulty > 2:
            player.use_pairs()
        if player.unknown == before:
            if player.opened.bit_count() >= _FEWEST_OPEN:
                opened = to_mask(player.opened, GRID.size).reshape(GRID.shape)
                yield Position(np.where(opened, counts, COVERED), MINES)
            player.decide(pick(player.unknown & ~player.mines, stream))  # a lucky guess
