"""The rules of answering puzzles: one alone, or one after another."""

from functools import lru_cache
from typing import Any, Self

from ...core.history import CHECKPOINT
from ...core.rng import nth
from ...core.rules import move
from ...core.settings import Number
from ..position_view import PositionRules
from ..solver import Hint
from .puzzle import DIFFICULTIES, Puzzle, puzzles

DIFFICULTY = Number("difficulty", 2, "from 1 to 4", low=1, high=max(DIFFICULTIES))


class Question(PositionRules):
    """One puzzle, in which any covered cell can be tried.

    Attributes
    ----------
    puzzle : Puzzle
    verdict : Hint or None
        What there is to say of the cell that was tried last, or of the answer that was shown.
    """

    name = "Minesweeper puzzle"
    verdict: Hint | None
    _unchanging = frozenset({"puzzle", "position", "verdict"})

    def __init__(self, puzzle: Puzzle, seed: int | None = None) -> None:
        super().__init__(seed)
        self._set(puzzle)

    @move
    def answer(self, row: int, col: int) -> bool:
        """Claim that a covered cell is safe."""
        before, self.verdict = self.verdict, self.puzzle.judge((row, col))
        return self.verdict != before

    @move
    def show_answer(self) -> bool:
        """Show the easiest answer."""
        before, self.verdict = self.verdict, self.puzzle.hint
        return self.verdict != before

    def _set(self, puzzle: Puzzle) -> None:
        self.puzzle, self.position, self.verdict = puzzle, puzzle.position, None


class Quiz(Question):
    """One puzzle after another, without end. A seed and a difficulty always give the same ones.

    Attributes
    ----------
    number : int
        How many puzzles came before this one.
    """

    name = "Minesweeper puzzles"
    setting_table = (DIFFICULTY,)
    number = 0

    def __init__(self, difficulty: int = DIFFICULTY.default, seed: int | None = None) -> None:
        PositionRules.__init__(self, seed, difficulty=difficulty)
        self._set(_puzzle(self.settings["difficulty"], self.seed))

    @move
    def next_puzzle(self) -> None:
        """Go on to another puzzle."""
        # By its number and not the turn, so that a class gets the same puzzles however it answers.
        self.number += 1
        self._set(_puzzle(self.settings["difficulty"], nth(self.seed, self.number)))

    def fresh(self, seed: int | None = None, **changes: Any) -> Self:
        """Return the puzzles of another difficulty or seed. The seed stays unless one is given."""
        return super().fresh(self.seed if seed is None else seed, **changes)


@lru_cache(maxsize=CHECKPOINT)  # undo makes the moves since the last checkpoint again
def _puzzle(difficulty: int, seed: int) -> Puzzle:
    return puzzles(1, difficulty, seed)[0]
