"""A verdict on each move of a game of Minesweeper."""

from collections.abc import Callable
from dataclasses import replace
from math import prod

import numpy as np

from ..core.grid import Cell, Mask
from ..core.history import History
from ..toolkit.review import Review, ReviewedMove
from .board import Board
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
    steps, board, moves = history.steps[: history.cursor], history.start.copy(), []
    # A cell that was once proved safe stays so, which spares most moves an analysis.
    proved_safe = np.zeros(board.grid.size, bool)
    for turn, step in enumerate(steps, 1):
        moves.append(_judge(ReviewedMove(turn, step.move, ""), board, proved_safe))
        board.play(step.move, step.outcomes)
        if progress:
            progress(turn / len(steps))
    kinds, survival = [move.kind for move in moves], percent(prod(1 - move.cost for move in moves))
    summary = {
        "forced guesses": str(kinds.count(FORCED)),
        "needless guesses": str(kinds.count(NEEDLESS) + kinds.count(CERTAIN_MINE)),
        "wrong flags": str(kinds.count(WRONG_FLAG)),
        "chance of surviving them all": f"roughly {survival}" if TANGLED in kinds else survival,
    }
    figures = figures_in_words(history.figures) if steps else {}
    return Review(moves, summary | figures, "chance of a mine")


def figures_in_words(figures: dict[str, float]) -> dict[str, str]:
    """Format "3BV", "3BV/s" and "efficiency" from what `Board.record_figures` returns."""
    total = "{3BV cleared} of {3BV}" if "3BV cleared" in figures else "{3BV}"
    forms = [
        ("3BV", "3BV", total),
        ("3BV/s", "3BV/s", "{3BV/s:.2f}"),
        ("Efficiency %", "efficiency", "{Efficiency %:.0f}%"),
    ]
    return {name: form.format_map(figures) for key, name, form in forms if key in figures}


def _judge(move: ReviewedMove, board: Board, proved_safe: Mask) -> ReviewedMove:
    """Fill in the verdict on a move that is about to be made, and add to `proved_safe`."""
    match move.move:
        case ("reveal", _, _) if board.status == "ready":
            return replace(move, reason="The first click is always safe.")
        case ("reveal", row, col):
            cells = [(row, col)]
        case ("chord", row, col):
            around = board.grid.neighbours(row, col)
            cells = [cell for cell in around if not (board.clicked[cell] or board.flags[cell])]
        case ("flag", row, col):
            return _judge_flag(move, board, (row, col))
        case _:
            return replace(move, reason="Not a move that the solver knows.")
    indices = [row * board.grid.cols + col for row, col in cells]
    if not proved_safe[indices].all():
        analysis = Analysis(Frontier(board.position))
        proved_safe |= analysis.safe
        if at_risk := [cell for cell, i in zip(cells, indices, strict=True) if not proved_safe[i]]:
            move = replace(move, outlines=dict.fromkeys(at_risk, "text"))
            return _judge_guess(move, analysis, indices)
    return replace(move, reason="Provably safe.")


def _judge_flag(move: ReviewedMove, board: Board, cell: Cell) -> ReviewedMove:
    if board.flags[cell] or board.questions[cell]:
        return replace(move, reason="Takes a mark off.")
    if board.status == "ready":
        return replace(move, reason="Flags a cell before any mine is laid.")
    if board.mines[cell]:
        return replace(move, reason="Flags a mine.")
    analysis, index = Analysis(Frontier(board.position)), cell[0] * board.grid.cols + cell[1]
    if analysis.safe[index]:
        return _mistake(move, WRONG_FLAG, "This move flags a safe cell.", analysis, [index])
    reason = f"This move's flag was a wrong guess. {_risk(analysis, analysis.chances[index])}."
    return _mistake(replace(move, outlines={cell: "text"}), WRONG_FLAG, reason, analysis, [])


def _judge_guess(move: ReviewedMove, analysis: Analysis, indices: list[int]) -> ReviewedMove:
    """Judge a click or a chord that opens these cells, which are not all provably safe."""
    risk, this, cause = chance_of_any_mine(analysis, indices), "This", ""
    move = replace(move, cost=risk)
    if move.move[0] == "chord":
        move = replace(move, outlines={**move.outlines, move.move[1:]: "accent"})
        this, cause = "This chord", ", because of a wrong flag"
    if risk == 1:
        # A chord can be sure to lose though no one of its cells is sure to be a mine.
        mines = [index for index in indices if analysis.mines[index]]
        return _mistake(move, CERTAIN_MINE, f"{this} was sure to lose{cause}.", analysis, mines)
    if safe := np.flatnonzero(analysis.safe).tolist():
        reason = f"{this} was a needless guess. {_risk(analysis, risk)}."
        return _mistake(move, NEEDLESS, reason, analysis, safe)
    if analysis.tangled:
        reason = f"No safe cell was found in a tangle of numbers. {_risk(analysis, risk)}."
        return replace(move, kind=TANGLED, reason=reason)
    reason = f"No cell was safe. {_risk(analysis, risk)}, {against_lowest(analysis, risk)}."
    return replace(move, kind=FORCED, reason=reason)


def _mistake(
    move: ReviewedMove, kind: str, reason: str, analysis: Analysis, certain: list[int]
) -> ReviewedMove:
    """Mark a move as a mistake, with the proof of the easiest of any `certain` cells."""
    move = replace(move, kind=kind, reason=reason, is_mistake=True)
    if not certain:
        return move
    hint = deduction(analysis, certain)
    claim = "green was safe" if hint.kind == "safe" else "red was certain to be a mine"
    proved = {hint.cell: hint.outlines[hint.cell]}
    outlines = {**proved, **move.outlines, **proved}  # the move last, for a review to pan to
    words = f"{reason} The cell outlined in {claim}."
    return replace(move, reason=f"{reason} {hint}", on_screen=words, outlines=outlines, proof=hint)


def _risk(analysis: Analysis, chance: float) -> str:
    return f"The chance of a mine was {'roughly ' if analysis.tangled else ''}{percent(chance)}"
