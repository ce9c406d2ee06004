"""The review of a game of Minesweeper, which gives a verdict on each move."""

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
from .solver.explain.hints import proof_hint
from .solver.explain.verdicts import chance_of_any_mine, compare_with_lowest_risk
from .solver.explain.wording import percent

# The kinds of move that a review points out.
FORCED = "forced guess"
NEEDLESS = "needless guess"
TANGLED = "guess"
CERTAIN_MINE = "certain mine"
WRONG_FLAG = "wrong flag"


def review_game(history: History[Board], progress: Callable[[float], None] | None = None) -> Review:
    """Judge each move of a game by what the player could see when it was made.

    Parameters
    ----------
    history : History
        The history is not modified, so a copy of it can be reviewed on another thread.
    progress : callable, optional
        Called after each move with the fraction of the review that is done, up to 1.

    Returns
    -------
    Review
        A move's kind is "forced guess", "needless guess", "certain mine", "wrong flag", "guess"
        where the position was too tangled to tell, or else empty. A move's cost is its probability
        of opening a mine.

    Raises
    ------
    ValueError
        If the board is a subclass that changes how mines are placed or counted, or how moves work.
    """
    if not history.board.has_usual_moves:
        raise ValueError(f"{history.board.name} changes the rules of play, so it has no review")
    steps = history.steps[: history.cursor]
    board = history.start.copy()
    moves = []
    # A cell that was once proved safe stays safe, so most moves need no new analysis.
    proved_safe = np.zeros(board.grid.size, bool)
    for turn, step in enumerate(steps, 1):
        moves.append(_judge(ReviewedMove(turn, step.move, ""), board, proved_safe))
        board.play(step.move, step.outcomes)
        if progress:
            progress(turn / len(steps))
    kinds = [move.kind for move in moves]
    survival = percent(prod(1 - move.cost for move in moves))
    summary = {
        "forced guesses": str(kinds.count(FORCED)),
        "needless guesses": str(kinds.count(NEEDLESS) + kinds.count(CERTAIN_MINE)),
        "wrong flags": str(kinds.count(WRONG_FLAG)),
        "chance of surviving them all": f"roughly {survival}" if TANGLED in kinds else survival,
    }
    statistics = format_statistics(history.figures) if steps else {}
    return Review(moves, summary | statistics, "chance of a mine")


def format_statistics(statistics: dict[str, float]) -> dict[str, str]:
    """Format the 3BV, the 3BV/s and the efficiency in a game's statistics, for display.

    `statistics` is the result of `Board.record_figures`. A statistic that it lacks is left out.
    """
    words = {}
    if "3BV" in statistics:
        words["3BV"] = f"{statistics['3BV']}"
        if "3BV cleared" in statistics:
            words["3BV"] = f"{statistics['3BV cleared']} of {statistics['3BV']}"
    if "3BV/s" in statistics:
        words["3BV/s"] = f"{statistics['3BV/s']:.2f}"
    if "Efficiency %" in statistics:
        words["efficiency"] = f"{statistics['Efficiency %']:.0f}%"
    return words


def _judge(move: ReviewedMove, board: Board, proved_safe: Mask) -> ReviewedMove:
    """Return `move` with its verdict filled in. `board` is the state just before the move.

    The flat mask `proved_safe` is updated in place with any cells that are found to be safe.
    """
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
        at_risk = [
            cell for cell, index in zip(cells, indices, strict=True) if not proved_safe[index]
        ]
        if at_risk:
            move = replace(move, outlines=dict.fromkeys(at_risk, "text"))
            return _judge_guess(move, analysis, indices)
    return replace(move, reason="Provably safe.")


def _judge_flag(move: ReviewedMove, board: Board, cell: Cell) -> ReviewedMove:
    """Return the verdict on a move that puts a flag on `cell`, or takes a mark off it."""
    if board.flags[cell] or board.questions[cell]:
        return replace(move, reason="Takes a mark off.")
    if board.status == "ready":
        return replace(move, reason="Flags a cell before any mine is laid.")
    if board.mines[cell]:
        return replace(move, reason="Flags a mine.")
    analysis = Analysis(Frontier(board.position))
    index = cell[0] * board.grid.cols + cell[1]
    if analysis.safe[index]:
        return _mark_mistake(move, WRONG_FLAG, "This move flags a safe cell.", analysis, [index])
    risk = _describe_risk(analysis, analysis.chances[index])
    reason = f"This move's flag was a wrong guess. {risk}."
    move = replace(move, outlines={cell: "text"})
    return _mark_mistake(move, WRONG_FLAG, reason, analysis, provable=[])


def _judge_guess(move: ReviewedMove, analysis: Analysis, indices: list[int]) -> ReviewedMove:
    """Return the verdict on a click or a chord that opens cells which are not all provably safe."""
    chance = chance_of_any_mine(analysis, indices)
    move = replace(move, cost=chance)
    subject = "This"
    cause = ""
    if move.move[0] == "chord":
        chorded_cell = move.move[1:]
        move = replace(move, outlines={**move.outlines, chorded_cell: "accent"})
        subject = "This chord"
        cause = ", because of a wrong flag"
    if chance == 1:
        # This list can be empty: a chord can be sure to lose though no one cell is surely a mine.
        mines = [index for index in indices if analysis.mines[index]]
        reason = f"{subject} was sure to lose{cause}."
        return _mark_mistake(move, CERTAIN_MINE, reason, analysis, mines)
    risk = _describe_risk(analysis, chance)
    safe = np.flatnonzero(analysis.safe).tolist()
    if safe:
        reason = f"{subject} was a needless guess. {risk}."
        return _mark_mistake(move, NEEDLESS, reason, analysis, safe)
    if analysis.tangled:
        reason = f"No safe cell was found in a tangle of numbers. {risk}."
        return replace(move, kind=TANGLED, reason=reason)
    reason = f"No cell was safe. {risk}, {compare_with_lowest_risk(analysis, chance)}."
    return replace(move, kind=FORCED, reason=reason)


def _mark_mistake(
    move: ReviewedMove, kind: str, reason: str, analysis: Analysis, provable: list[int]
) -> ReviewedMove:
    """Return `move` marked as a mistake, with a proof of the easiest of any `provable` cells."""
    move = replace(move, kind=kind, reason=reason, is_mistake=True)
    if not provable:
        return move
    hint = proof_hint(analysis, provable)
    claim = "green was safe" if hint.kind == "safe" else "red was certain to be a mine"
    # The move's cells come last in the dict, since a review pans to the last outline. But if the
    # proved cell is one of them, it keeps the hint's colour.
    proved = {hint.cell: hint.outlines[hint.cell]}
    outlines = {**proved, **move.outlines, **proved}
    words = f"{reason} The cell outlined in {claim}."
    return replace(move, reason=f"{reason} {hint}", on_screen=words, outlines=outlines, proof=hint)


def _describe_risk(analysis: Analysis, chance: float) -> str:
    """Return a sentence that gives the probability of a mine, without its full stop."""
    roughly = "roughly " if analysis.tangled else ""
    return f"The chance of a mine was {roughly}{percent(chance)}"
