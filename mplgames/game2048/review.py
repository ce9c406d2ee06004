"""How much worse than the best move each other move is: for a hint, and for a whole game."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from numpy.typing import ArrayLike

from ..core.history import History
from ..toolkit.review import Review, ReviewedMove
from . import agents
from .ai.expectimax import options
from .ai.network_search import network_values
from .ai.tidiness import RISK_MOVES, risk
from .board import Board, Rows, checked_direction, checked_rows

#: A move that costs this much is a mistake, if it is among the `MAX_MISTAKES` that cost the most.
MISTAKE, MAX_MISTAKES = 0.03, 20
_BLUNDER = 0.15
_NEGLIGIBLE = 0.0005  # it would print as 0.0%
_POSITIONS_AT_ONCE = 32


class _Scale(NamedTuple):
    """What a cost measures, and how it is put into words."""

    name: str
    heading: str
    verdict: str


_POINTS = _Scale(
    "expected points lost", "Expected points lost", "gave away {:.1%} of the expected points"
)
_RISK = _Scale(
    "added risk",
    f"Added risk of losing in {RISK_MOVES} moves",
    f"added {{:.1%}} to the risk of losing within {RISK_MOVES} moves",
)


class _Comparison(NamedTuple):
    """The best move in a position, and what each legal move costs beside it, from 0 to 1."""

    best: str
    costs: dict[str, float]
    scale: _Scale


def describe_values(tiles: ArrayLike) -> tuple[str, str]:
    """Return the move that `agents.best` makes, and a line on how much worse the others are.

    The position must have a legal move, under the usual rules.
    """
    rows = checked_rows(tiles)
    [by_points] = _compare_points([rows])
    best, costs, scale = by_points or _compare_risks(rows, agents.best(rows))
    others = sorted((way for way in costs if way != best), key=costs.__getitem__)
    if not others:
        return best, "It is the only move."
    if scale is _RISK and not any(costs.values()):
        return best, "No other move is riskier, but this one keeps the board tidiest."
    figures = [f"{way}\N{NO-BREAK SPACE}{costs[way]:.1%}" for way in others]
    return best, f"{scale.heading}: {', '.join(figures)}"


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
    played = [checked_direction(step.move[1]) for step in steps]
    comparisons: list[_Comparison] = []
    for first in range(0, len(steps), _POSITIONS_AT_ONCE):
        positions = []
        for step in steps[first : first + _POSITIONS_AT_ONCE]:
            positions.append(tuple(map(tuple, board.tiles.tolist())))
            board.play(step.move, step.outcomes)
        for rows, by_points in zip(positions, _compare_points(positions), strict=True):
            way = played[len(comparisons)]
            comparisons.append(by_points or _compare_with_safest(rows, way))
        if progress:
            progress(len(comparisons) / len(steps))

    costs = [each.costs[way] for each, way in zip(comparisons, played, strict=True)]
    costliest = sorted(range(len(costs)), key=costs.__getitem__, reverse=True)[:MAX_MISTAKES]
    mistakes = {index for index in costliest if costs[index] >= MISTAKE}
    moves = [
        _reviewed(index + 1, way, comparison, is_mistake=index in mistakes)
        for index, (way, comparison) in enumerate(zip(played, comparisons, strict=True))
    ]
    scale = _POINTS if board.shape == (4, 4) else _RISK
    summary = {
        "score": f"{board.score:,}",
        "moves as good as any": f"{sum(cost < _NEGLIGIBLE for cost in costs):,} of {len(costs):,}",
        "mistakes": f"{len(mistakes)}",
    }
    if (count := sum(cost >= MISTAKE for cost in costs)) > len(mistakes):
        summary["mistakes"] = f"{count:,}, the worst {len(mistakes)} marked"
    return Review(moves, summary, scale.name)


def _compare_points(positions: Sequence[Rows]) -> list[_Comparison | None]:
    """Compare the moves in positions of one size, or give None where the network cannot."""
    if not len(positions[0]) == len(positions[0][0]) == 4:
        return [None] * len(positions)
    found = network_values(agents.shipped(), positions)
    return [_shares_lost(values) if values else None for values in found]


def _shares_lost(values: dict[str, float]) -> _Comparison:
    best = max(values, key=values.__getitem__)
    most = values[best]
    costs = {way: 1 - value / most if most else 0.0 for way, value in values.items()}
    return _Comparison(best, costs, _POINTS)


def _compare_risks(rows: Rows, best: str) -> _Comparison:
    risks = {way: risk(after) for way, after in options(rows).items()}
    return _Comparison(best, {way: max(risks[way] - risks[best], 0.0) for way in risks}, _RISK)


def _compare_with_safest(rows: Rows, played: str) -> _Comparison:
    """Compare the move that was played with the safest. Most need no search, having no risk."""
    choices = options(rows)
    if risk(choices[played]) < _NEGLIGIBLE:
        return _Comparison(played, {played: 0.0}, _RISK)
    return _compare_risks(rows, min(choices, key=lambda way: risk(choices[way])))


def _reviewed(turn: int, way: str, comparison: _Comparison, *, is_mistake: bool) -> ReviewedMove:
    best, costs, scale = comparison
    cost, kind = costs[way], ""
    if cost < _NEGLIGIBLE:
        reason = f"Moving {way} was as good as anything."
    else:
        reason = f"Moving {way} {scale.verdict.format(cost)}; {best} was better."
    if is_mistake:
        kind = "blunder" if cost >= _BLUNDER else "mistake"
    return ReviewedMove(turn, ("move", way), reason, kind, is_mistake, cost)
