"""Comparing moves with the best move, for hints and for the review of a whole game."""

from collections.abc import Callable
from dataclasses import replace
from heapq import nlargest

from numpy.typing import ArrayLike

from ..core.history import History
from ..toolkit.review import Review, ReviewedMove
from .agents import best_direction, shipped_values
from .ai.expectimax import RISK_MOVES, heuristic_values, risk
from .board import Board, Rows, checked_direction, checked_rows, options

#: A move that costs at least this much is a mistake.
MISTAKE_COST = 0.03
#: A review marks only this many mistakes, the most costly ones.
MAX_MISTAKES = 20
_BLUNDER_COST = 0.15
_NEGLIGIBLE = 0.0005  # it would print as 0.0%
_POSITIONS_AT_ONCE = 32


def hint_for(tiles: ArrayLike) -> tuple[str, str]:
    """Return the direction that `agents.best` plays, and a sentence on what the others cost.

    The position must have a legal move, under the usual rules.
    """
    rows = checked_rows(tiles)
    [points] = shipped_values([rows])
    best = best_direction(points or heuristic_values(rows))
    afterstates = options(rows)
    others = [direction for direction in afterstates if direction != best]
    if not others:
        return best, "It is the only move."
    if points:
        heading = "Expected points lost"
        costs = {direction: _fraction_lost(points[direction], points[best]) for direction in others}
    else:
        heading = f"Added risk of losing in {RISK_MOVES} moves"
        costs = {
            direction: max(risk(afterstates[direction]) - risk(afterstates[best]), 0)
            for direction in others
        }
        if not any(costs.values()):
            return best, "No other move is riskier, but this one keeps the board tidiest."
    others.sort(key=costs.__getitem__)
    entries = [f"{direction}\N{NO-BREAK SPACE}{costs[direction]:.1%}" for direction in others]
    return best, f"{heading}: {', '.join(entries)}"


def review_game(
    history: History[Board], progress: Callable[[float], object] | None = None
) -> Review:
    """Compare each move of a game with the best one, and pick out those that cost the most.

    On 4x4 a move's cost is the fraction of the expected points that the move lost. On other
    sizes the cost is what the move added to the probability of losing within the next few moves.

    Parameters
    ----------
    history : History
        A game under the usual rules. It is only read, and must not change during the review.
    progress : callable, optional
        Called periodically with the fraction of the moves that have been reviewed.
    """
    board = history.start.copy()
    if not board.has_usual_rules:
        raise ValueError("only a game with the usual rules and one 4 in ten tiles can be reviewed")
    steps = history.steps[: history.cursor]
    moves: list[ReviewedMove] = []
    for first in range(0, len(steps), _POSITIONS_AT_ONCE):
        positions = []
        played = []
        for step in steps[first : first + _POSITIONS_AT_ONCE]:
            positions.append(board._rows)
            played.append(checked_direction(step.move[1]))
            board.play(step.move, step.outcomes)
        for rows, direction, points in zip(
            positions, played, shipped_values(positions), strict=True
        ):
            moves.append(_review_move(len(moves) + 1, rows, direction, points))
        if progress:
            progress(len(moves) / len(steps))

    costly = [move for move in moves if move.cost >= MISTAKE_COST]
    for move in nlargest(MAX_MISTAKES, costly, key=lambda move: move.cost):
        kind = "blunder" if move.cost >= _BLUNDER_COST else "mistake"
        moves[move.turn - 1] = replace(move, kind=kind, is_mistake=True)
    good = sum(move.cost < _NEGLIGIBLE for move in moves)
    unmarked = f", the worst {MAX_MISTAKES} marked" if len(costly) > MAX_MISTAKES else ""
    summary = {
        "score": f"{board.score:,}",
        "moves as good as any": f"{good:,} of {len(moves):,}",
        "mistakes": f"{len(costly):,}{unmarked}",
    }
    return Review(moves, summary, "expected points lost" if board.shape == (4, 4) else "added risk")


def _review_move(turn: int, rows: Rows, direction: str, points: dict[str, float]) -> ReviewedMove:
    """Return the cost of moving in `direction` from the position `rows`, with a comment on it.

    `points` holds the expected future points for each direction. If it is empty, the cost is the
    added risk of losing.
    """
    if points:
        best = best_direction(points)
        cost = _fraction_lost(points[direction], points[best])
        verdict = f"gave away {cost:.1%} of the expected points"
    else:
        afterstates = options(rows)
        best = direction
        if risk(afterstates[direction]) >= _NEGLIGIBLE:  # most moves have no risk: skip the search
            best = min(afterstates, key=lambda other: risk(afterstates[other]))
        cost = risk(afterstates[direction]) - risk(afterstates[best])
        verdict = f"added {cost:.1%} to the risk of losing within {RISK_MOVES} moves"
    if cost < _NEGLIGIBLE:
        verdict = "was as good as anything"
    else:
        verdict += f"; {best} was better"
    return ReviewedMove(turn, ("move", direction), f"Moving {direction} {verdict}.", cost=cost)


def _fraction_lost(points: float, most: float) -> float:
    """Return the fraction by which `points` falls short of `most`, or 0 if `most` is 0."""
    return 1 - points / most if most else 0.0
