"""A verdict on each move of a game of Minesweeper."""

from collections.abc import Callable
from dataclasses import replace
from math import prod

import numpy as np

from ..core.grid import Cell
from ..core.history import History
from ..toolkit.review import Review, ReviewedMove
from .board import Board
from .solver import Hint
from .solver.clues import Frontier
from .solver.counting.odds import Analysis
from .solver.explain.hints import deduction
from .solver.explain.verdicts import against_lowest, chance_of_any_mine
from .solver.explain.wording import percent

FORCED, NEEDLESS, TANGLED = "forced guess", "needless guess", "guess"
CERTAIN_MINE, WRONG_FLAG = "certain mine", "wrong flag"


def review_game(history: History[Board], progress: Callable[[float], None] | None = None) -> Review:
    """Judge each move of a game by what the player could see when it was made.

    Parameters
    ----------
    history : History
        It is only read, so a copy of it can be reviewed on another thread.
    progress : callable, optional
        Called after each move with the share that is done, up to 1.

    Returns
    -------
    Review
        A move's kind is "forced guess", "needless guess", "certain mine", "wrong flag", "guess"
        where the position was too tangled to tell, or else empty. Its cost is its chance of
        opening a mine.

    Raises
    ------
    ValueError
        If a subclass lays mines, counts them or makes moves in its own way.
    """
    if not history.board.has_usual_moves:
        raise ValueError(f"{history.board.name} changes the rules of play, so it has no review")
    steps, board = history.steps[: history.cursor], history.start.copy()
    judge, moves = _Judge(board), []
    for turn, step in enumerate(steps, 1):
        moves.append(judge.before(ReviewedMove(turn, step.move, "")))
        board.play(step.move, step.outcomes)
        if progress:
            progress(turn / len(steps))
    figures = figures_in_words(history.figures) if steps else {}
    return Review(moves, _count_guesses(moves) | figures, "chance of a mine")


def figures_in_words(figures: dict[str, float]) -> dict[str, str]:
    """Format "3BV", "3BV/s" and "efficiency" from what `Board.record_figures` returns."""
    total = "{3BV cleared} of {3BV}" if "3BV cleared" in figures else "{3BV}"
    forms = [
        ("3BV", "3BV", total),
        ("3BV/s", "3BV/s", "{3BV/s:.2f}"),
        ("Efficiency %", "efficiency", "{Efficiency %:.0f}%"),
    ]
    return {name: form.format_map(figures) for key, name, form in forms if key in figures}


def _count_guesses(moves: list[ReviewedMove]) -> dict[str, str]:
    kinds = [move.kind for move in moves]
    survival = percent(prod(1 - move.cost for move in moves))
    return {
        "forced guesses": str(kinds.count(FORCED)),
        "needless guesses": str(kinds.count(NEEDLESS) + kinds.count(CERTAIN_MINE)),
        "wrong flags": str(kinds.count(WRONG_FLAG)),
        "chance of surviving them all": f"roughly {survival}" if TANGLED in kinds else survival,
    }


class _Judge:
    """Follows a board, and judges each move just before it is made."""

    def __init__(self, board: Board) -> None:
        self.board = board
        # A cell that was once proved safe stays so, which spares most moves an analysis.
        self.safe = np.zeros(board.grid.size, bool)
        self.analysis: Analysis | None = None  # until more cells open

    def before(self, move: ReviewedMove) -> ReviewedMove:
        """Fill in the verdict on a move."""
        board = self.board
        if board.status == "ready" and move.move[0] == "reveal":
            return replace(move, reason="The first click is always safe.")
        match move.move:
            case ("reveal", row, col):
                verdict = self._opening(move, [(row, col)])
            case ("chord", row, col):
                around, closed = board.grid.neighbours(row, col), board.clicked | board.flags
                verdict = self._opening(move, [cell for cell in around if not closed[cell]])
            case ("flag", row, col):
                return self._flag(move, (row, col))
            case _:
                verdict = replace(move, reason="Not a move that the solver knows.")
        self.analysis = None
        return verdict

    def _analyse(self) -> Analysis:
        self.analysis = self.analysis or Analysis(Frontier(self.board.position))
        self.safe |= self.analysis.safe
        return self.analysis

    def _index(self, cell: Cell) -> int:
        return cell[0] * self.board.grid.cols + cell[1]

    def _flag(self, move: ReviewedMove, cell: Cell) -> ReviewedMove:
        board = self.board
        if board.flags[cell] or board.questions[cell]:
            return replace(move, reason="Takes a mark off.")
        if board.status == "ready":
            return replace(move, reason="Flags a cell before any mine is laid.")
        if board.mines[cell]:
            return replace(move, reason="Flags a mine.")
        analysis, index = self._analyse(), self._index(cell)
        move = replace(move, kind=WRONG_FLAG, is_mistake=True)
        if analysis.safe[index]:
            return _proved(move, "This move flags a safe cell.", deduction(analysis, [index]))
        reason = f"This move's flag was a wrong guess. {_risk(analysis, analysis.chances[index])}."
        return replace(move, reason=reason, outlines={cell: "text"})

    def _opening(self, move: ReviewedMove, cells: list[Cell]) -> ReviewedMove:
        indices = [self._index(cell) for cell in cells]
        if self.safe[indices].all() or self._analyse().safe[indices].all():
            return replace(move, reason="Provably safe.")
        analysis = self._analyse()
        risk = chance_of_any_mine(analysis, indices)
        at_risk = {cell: "text" for cell in cells if not self.safe[self._index(cell)]}
        is_chord = move.move[0] == "chord"
        number = {move.move[1:]: "accent"} if is_chord else {}
        move = replace(move, cost=risk, outlines=at_risk | number)
        this, cause = ("This chord", ", because of a wrong flag") if is_chord else ("This", "")
        if risk == 1:
            reason = f"{this} was sure to lose{cause}."
            move = replace(move, kind=CERTAIN_MINE, is_mistake=True, reason=reason)
            # A chord can be sure to lose though no one of its cells is sure to be a mine.
            mines = [index for index in indices if analysis.mines[index]]
            return _proved(move, reason, deduction(analysis, mines)) if mines else move
        if safe := np.flatnonzero(analysis.safe).tolist():
            move = replace(move, kind=NEEDLESS, is_mistake=True)
            reason = f"{this} was a needless guess. {_risk(analysis, risk)}."
            return _proved(move, reason, deduction(analysis, safe))
        if analysis.tangled:
            reason = f"No safe cell was found in a tangle of numbers. {_risk(analysis, risk)}."
            return replace(move, kind=TANGLED, reason=reason)
        reason = f"No cell was safe. {_risk(analysis, risk)}, {against_lowest(analysis, risk)}."
        return replace(move, kind=FORCED, reason=reason)


def _proved(move: ReviewedMove, verdict: str, hint: Hint) -> ReviewedMove:
    """Add a proof to the verdict on a move."""
    claim = "green was safe" if hint.kind == "safe" else "red was certain to be a mine"
    proved = {hint.cell: hint.outlines[hint.cell]}
    return replace(
        move,
        reason=f"{verdict} {hint.reason}",
        on_screen=f"{verdict} The cell outlined in {claim}.",
        outlines={**proved, **move.outlines, **proved},  # the move last, for a review to pan to
        proof=hint,
    )


def _risk(analysis: Analysis, chance: float) -> str:
    return f"The chance of a mine was {'roughly ' if analysis.tangled else ''}{percent(chance)}"
