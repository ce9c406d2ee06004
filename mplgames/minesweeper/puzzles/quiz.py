"""The rules of answering puzzles: one alone, or one after another with a tally."""

from functools import lru_cache

from ...core.history import CHECKPOINT
from ...core.rng import nth
from ...core.rules import move
from ...core.settings import Number
from ..position import Position
from ..position_rules import PositionRules
from ..solver import Hint
from .puzzle import Puzzle, puzzles

#: What each difficulty takes.
DIFFICULTIES = {1: "One number", 2: "Two numbers", 3: "Several numbers", 4: "Mine count"}
DIFFICULTY = Number("difficulty", 2, "from 1 to 4", low=1, high=max(DIFFICULTIES))


class Question(PositionRules):
    """One puzzle. Any covered cell can be tried, and only the first try counts.

    Parameters
    ----------
    puzzle : Puzzle
    seed : int, optional

    Attributes
    ----------
    verdict : Hint or None
        What there is to say of the cell that was tried last, or of the answer that was shown.
    right, answered : int
        How many puzzles were solved at the first try, and how many were tried or given up.
    """

    name = "Minesweeper puzzle"
    verdict: Hint | None = None
    right = answered = 0

    def __init__(self, puzzle: Puzzle, seed: int | None = None) -> None:
        super().__init__(seed)
        self.puzzle = puzzle

    @property
    def position(self) -> Position:
        """The puzzle's position."""
        return self.puzzle.position

    @property
    def label(self) -> str:
        """The difficulty."""
        return f"difficulty {self.puzzle.difficulty}"

    @move
    def answer(self, row: int, col: int) -> bool:
        """Claim that a covered cell is safe."""
        verdict = self.puzzle.judge((row, col))
        return self._conclude(verdict, is_right=verdict.kind == "safe")

    @move
    def show_answer(self) -> bool:
        """Show the easiest answer. Before any try, that is giving up."""
        return self._conclude(self.puzzle.hint, is_right=False)

    def _conclude(self, verdict: Hint, is_right: bool) -> bool:
        if verdict == self.verdict:
            return False
        if self.verdict is None:
            self.answered += 1
            self.right += int(is_right)
        self.verdict = verdict
        return True


class Quiz(Question):
    """One puzzle after another, without end.

    Parameters
    ----------
    difficulty : {1, 2, 3, 4}
    seed : int, optional
        A seed always gives the same puzzles.
    """

    name = "Minesweeper puzzles"
    setting_table = (DIFFICULTY,)

    def __init__(self, difficulty: int = DIFFICULTY.default, seed: int | None = None) -> None:
        PositionRules.__init__(self, seed, difficulty=difficulty)
        self.puzzle = _puzzle(self.settings["difficulty"], self.seed)
        self._number = 0

    @move
    def next_puzzle(self) -> None:
        """Go on to another puzzle. One that was not tried does not count."""
        # By its number and not the turn, so that a class gets the same puzzles however it answers.
        self._number += 1
        self.puzzle = _puzzle(self.settings["difficulty"], nth(self.seed, self._number))
        self.verdict = None


@lru_cache(maxsize=CHECKPOINT)  # undo makes the moves since the last checkpoint again
def _puzzle(difficulty: int, seed: int) -> Puzzle:
    return puzzles(1, difficulty, seed)[0]
