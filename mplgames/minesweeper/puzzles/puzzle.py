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
from ..mine_placement import place_mines
from ..position import COVERED, Position
from ..solver.bitboards import PeekingPlayer, pick, to_mask
from ..solver.clues import Frontier
from ..solver.counting.odds import Analysis
from ..solver.explain.hints import Hint, guess_hint_for, proof_hint
from ..solver.explain.proofs import easiest_cells
from ..solver.explain.wording import percent

#: The grid and the mine count of every puzzle.
GRID = Grid(6, 7)
MINES = 9
#: For each difficulty, the information that a puzzle's easiest answer needs.
DIFFICULTIES = {1: "One number", 2: "Two numbers", 3: "Several numbers", 4: "Mine count"}
#: The most puzzles that one call can make.
MAX_COUNT = 10_000
#: With fewer covered cells than this for each safe cell, a random click is right too often.
_MIN_COVERED_PER_SAFE = 3
_MIN_OPEN_CELLS = 10


@dataclass(frozen=True, eq=False)
class Puzzle:
    """A position in which the task is to find a safe cell.

    Attributes
    ----------
    position : Position
    safe : numpy.ndarray of bool
        The right answers: every covered cell that is provably safe.
    hint : Hint
        The easiest right answer, with the cells that prove it.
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
        """The difficulty of the easiest answer, from 1 to 4."""
        return self.hint.difficulty

    def judge(self, cell: Cell) -> Hint:
        """Explain why a covered cell is a right answer or a wrong one.

        Returns
        -------
        Hint
            The verdict on `cell`. Its kind is "safe" for a right answer, "mine" for a certain
            mine, and "guess" for a cell that may or may not be a mine.
        """
        cell = cell_on(self.position.shape, *cell)
        if not self.position.covered[cell]:
            raise ValueError(f"{cell} is open already: choose a covered cell")
        analysis = Analysis(Frontier(self.position))
        index = cell[0] * self.position.grid.cols + cell[1]
        probability = analysis.chances[index]
        if probability in (0, 1):
            verdict = "Wrong." if probability else "Right."
            return proof_hint(analysis, [index]).prefixed(verdict)
        odds = percent(probability)
        words = f"Wrong. Nothing proves {{cell}} safe: its chance of a mine is {odds}."
        return guess_hint_for(analysis, index, words)

    def show(self, **figure_options: Any) -> Any:
        """Open a figure in which a click answers the puzzle, and return that figure's game.

        Parameters
        ----------
        **figure_options
            The options of `Game`, such as ``ax``, ``theme`` and ``labels``.

        Returns
        -------
        mplgames.minesweeper.puzzles.view.PuzzleView
        """
        # The view imports this module, so look the view up by name to avoid a circular import.
        view_class = resolve_name("mplgames.minesweeper.puzzles.view:PuzzleView")
        return view_class(self, **figure_options)

    def _ipython_display_(self) -> None:
        self.show()._ipython_display_()

    def __repr__(self) -> str:
        mines = self.position.mine_count
        return f"<Puzzle of difficulty {self.difficulty}, {mines} mines>\n{self.position}"


def puzzles(count: int = 10, difficulty: int = 2, seed: int | None = None) -> list[Puzzle]:
    """Make small positions that each have a provably safe cell, at a given difficulty.

    Parameters
    ----------
    count : int
        The number of puzzles, up to 10,000.
    difficulty : {1, 2, 3, 4}
        What the easiest answer needs: one number at a time, two numbers together, several
        together, or the mine count. No cell can be proved safe by an easier rule.
    seed : int, optional
        A seed always gives the same puzzles, and a larger `count` only adds to them.

    Returns
    -------
    list of Puzzle
    """
    count = whole_number("count", count, 0, MAX_COUNT)
    difficulty = whole_number("difficulty", difficulty, 1, max(DIFFICULTIES))
    seed = fresh_seed() if seed is None else whole_number("seed", seed, 0)
    stream = bits(seed, difficulty)
    found: list[Puzzle] = []
    while len(found) < count:
        for position in _stuck_positions(stream, difficulty):
            analysis = Analysis(Frontier(position))
            safe = np.flatnonzero(analysis.safe).tolist()
            covered_count = np.count_nonzero(position.covered)
            is_fair = 0 < len(safe) * _MIN_COVERED_PER_SAFE <= covered_count
            if is_fair and easiest_cells(analysis, safe)[0] == difficulty:
                answers = read_only(analysis.safe.reshape(GRID.shape))
                found.append(Puzzle(position, answers, proof_hint(analysis, safe)))
                break  # take one puzzle from each board, so that no two look alike
    return found


def _stuck_positions(stream: np.random.PCG64, difficulty: int) -> Iterator[Position]:
    """Play a new board with only the rules below `difficulty`, and yield each stuck position."""
    start = divmod(stream.random_raw() % GRID.size, GRID.cols)
    mines = place_mines(GRID, MINES, stream.random_raw(), start, opening=True)
    player = PeekingPlayer(GRID, mines, start)
    counts = GRID.count(mines)
    while not player.finished:
        unknown_before = player.unknown
        player.open_around_blanks()
        if difficulty > 1:
            player.use_single_numbers()
        if difficulty > 2:
            player.use_pairs()
        if player.unknown == unknown_before:
            if player.opened.bit_count() >= _MIN_OPEN_CELLS:
                opened = to_mask(player.opened, GRID.size).reshape(GRID.shape)
                yield Position(np.where(opened, counts, COVERED), MINES)
            lucky_guess = pick(player.unknown & ~player.mines, stream)
            player.decide(lucky_guess)
