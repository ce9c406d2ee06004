"""A verdict on each move of a game of Minesweeper."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from math import prod

import numpy as np

from ..core.grid import Cell
from ..core.history import History
from ..toolkit.review import Review, ReviewedMove
from .board import Board
from .solver import Hint, TooTangledError
from .solver.clues import Frontier
from .solver.counting.odds import WORK_LIMIT, Analysis
from .solver.explain.hints import deduction
from .solver.explain.verdicts import against_lowest
from .solver.explain.wording import percent
from .solver.guess.what_if import WhatIf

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
    summary = _count_guesses(moves)
    if steps and board.has_bbbv:
        (done, total), seconds = own_bbbv(board, history.start), steps[-1].time
        summary["3BV"] = f"{done}" if done == total else f"{done} of {total}"
        if seconds >= 0.01:
            summary["3BV/s"] = f"{done / seconds:.2f}"
        summary["efficiency"] = f"{done / max(history.clicks, len(steps)):.0%}"
    return Review(moves, summary, "chance of a mine")


def own_bbbv(board: Board, start: Board) -> tuple[int, int]:
    """Return the 3BV that is cleared, and all of it, less what was open at the `start`."""
    given = start.bbbv_done if start.has_bbbv else 0
    return board.bbbv_done - given, board.bbbv - given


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
            return _explained(move, deduction(analysis, [index]).prefixed("This flag is wrong."))
        reason = f"This flag was a wrong guess. {_risk(analysis, analysis.chances[index])}."
        return replace(move, reason=reason, outlines={cell: "text"})

    def _opening(self, move: ReviewedMove, cells: list[Cell]) -> ReviewedMove:
        indices = [self._index(cell) for cell in cells]
        if self.safe[indices].all() or self._analyse().safe[indices].all():
            return replace(move, reason="Provably safe.")
        analysis = self._analyse()
        risk = _chance_of_any_mine(analysis, [index for index in indices if not self.safe[index]])
        at_risk = {cell: "text" for cell in cells if not self.safe[self._index(cell)]}
        move = replace(move, cost=risk, outlines=at_risk)
        if mines := [index for index in indices if analysis.mines[index]]:
            proof = deduction(analysis, mines).prefixed("This was sure to lose.")
            return _explained(replace(move, kind=CERTAIN_MINE, is_mistake=True), proof)
        if safe := np.flatnonzero(analysis.safe).tolist():
            proof = deduction(analysis, safe).prefixed(f"{_risk(analysis, risk)}, needlessly.")
            return _explained(replace(move, kind=NEEDLESS, is_mistake=True), proof)
        if analysis.tangled:
            reason = f"No safe cell was found in a tangle of numbers. {_risk(analysis, risk)}."
            return replace(move, kind=TANGLED, reason=reason)
        reason = f"No cell was safe. {_risk(analysis, risk)}, {against_lowest(analysis, risk)}."
        return replace(move, kind=FORCED, reason=reason)


def _explained(move: ReviewedMove, hint: Hint) -> ReviewedMove:
    outlines = {**move.outlines, **hint.outlines}
    return replace(move, reason=hint.reason, on_screen=hint.on_screen, outlines=outlines)


def _risk(analysis: Analysis, chance: float) -> str:
    return f"The chance of a mine was {'roughly ' if analysis.tangled else ''}{percent(chance)}"


def _chance_of_any_mine(analysis: Analysis, indices: list[int]) -> float:
    """Return the risk of opening some cells together, of which none is proved safe."""
    worst = float(analysis.chances[indices].max())
    if len(indices) > 1 and worst < 1 and analysis.odds:
        with suppress(TooTangledError):
            what_if = WhatIf(analysis, analysis.odds, WORK_LIMIT)
            return 1 - what_if.chance_of(dict.fromkeys(indices, False))
    return worst
