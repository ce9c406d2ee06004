"""How much worse than the best move each other move is: for a hint, and for a whole game."""

from collections.abc import Callable
from dataclasses import replace
from heapq import nlargest

from numpy.typing import ArrayLike

from ..core.history import History
from ..toolkit.review import Review, ReviewedMove
from .agents import highest, points_to_come
from .ai.expectimax import RISK_MOVES, quick_values, risk
from .board import Board, Rows, checked_direction, checked_rows, options

#: A move that costs this much is a mistake, if it is among the `MAX_MISTAKES` that cost the most.
MISTAKE, MAX_MISTAKES = 0.03, 20
_BLUNDER = 0.15
_NEGLIGIBLE = 0.0005  # it would print as 0.0%
_POSITIONS_AT_ONCE = 32


def describe_values(tiles: ArrayLike) -> tuple[str, str]:
    """Return the move that `agents.best` makes, and a line on how much worse the others are.

    The position must have a legal move, under the usual rules.
    """
    rows = checked_rows(tiles)
    [points] = points_to_come([rows])
    best, choices = highest(points or quick_values(rows)), options(rows)
    others = [way for way in choices if way != best]
    if not others:
        return best, "It is the only move."
    if points:
        heading = "Expected points lost"
        costs = {way: _share_lost(points[way], points[best]) for way in others}
    else:
        heading = f"Added risk of losing in {RISK_MOVES} moves"
        costs = {way: max(risk(choices[way]) - risk(choices[best]), 0) for way in others}
        if not any(costs.values()):
            return best, "No other move is riskier, but this one keeps the board tidiest."
    others.sort(key=costs.__getitem__)
    figures = [f"{way}\N{NO-BREAK SPACE}{costs[way]:.1%}" for way in others]
    return best, f"{heading}: {', '.join(figures)}"


def review_game(
    history: History[Board], progress: Callable[[float], object] | None = None
) -> Review:
    """Compare each move of a game with the best one, and pick out those that cost the most.

    On 4x4 a move's cost is the share of the expected points that it gave away. On other
    sizes it is what the move added to the chance of losing within the next few moves.

    Parameters
    ----------
    history : History
        A game under the usual rules. It is only read, and must not change meanwhile.
    progress : callable, optional
        Called now and then with the share of the moves that is done.
    """
    board = history.start.copy()
    if not board.has_usual_rules:
        raise ValueError("only a game with the usual rules and one 4 in ten tiles can be reviewed")
    steps = history.steps[: history.cursor]
    moves: list[ReviewedMove] = []
    for first in range(0, len(steps), _POSITIONS_AT_ONCE):
        positions, played = [], []
        for step in steps[first : first + _POSITIONS_AT_ONCE]:
            positions.append(board._rows)
            played.append(checked_direction(step.move[1]))
            board.play(step.move, step.outcomes)
        for rows, way, points in zip(positions, played, points_to_come(positions), strict=True):
            moves.append(_reviewed(len(moves) + 1, rows, way, points))
        if progress:
            progress(len(moves) / len(steps))

    costly = [move for move in moves if move.cost >= MISTAKE]
    for move in nlargest(MAX_MISTAKES, costly, key=lambda move: move.cost):
        kind = "blunder" if move.cost >= _BLUNDER else "mistake"
        moves[move.turn - 1] = replace(move, kind=kind, is_mistake=True)
    good = sum(move.cost < _NEGLIGIBLE for move in moves)
    unmarked = f", the worst {MAX_MISTAKES} marked" if len(costly) > MAX_MISTAKES else ""
    summary = {
        "score": f"{board.score:,}",
        "moves as good as any": f"{good:,} of {len(moves):,}",
        "mistakes": f"{len(costly):,}{unmarked}",
    }
    return Review(moves, summary, "expected points lost" if board.shape == (4, 4) else "added risk")


def _reviewed(turn: int, rows: Rows, way: str, points: dict[str, float]) -> ReviewedMove:
    """Judge a move by the `points` to come after each direction, or with none by its risk."""
    if points:
        best = highest(points)
        cost = _share_lost(points[way], points[best])
        verdict = f"gave away {cost:.1%} of the expected points"
    else:
        choices, best = options(rows), way
        if risk(choices[way]) >= _NEGLIGIBLE:  # most moves have none, and need no more search
            best = min(choices, key=lambda other: risk(choices[other]))
        cost = risk(choices[way]) - risk(choices[best])
        verdict = f"added {cost:.1%} to the risk of losing within {RISK_MOVES} moves"
    verdict = "was as good as anything" if cost < _NEGLIGIBLE else f"{verdict}; {best} was better"
    return ReviewedMove(turn, ("move", way), f"Moving {way} {verdict}.", cost=cost)


def _share_lost(points: float, most: float) -> float:
    return 1 - points / most if most else 0.0
