"""Expectimax on a board of any size: the best of my moves, averaged over what may spawn."""

from collections.abc import Callable
from functools import cache, lru_cache
from itertools import pairwise
from typing import NamedTuple

from ..sliding import DIRECTIONS, FOUR_ODDS, Line, Rows, slide_rows, spawn_rows

# How many cells `quick_values` may judge, which takes a few hundredths of a second.
_BUDGET = 80_000
_MAX_QUICK_DEPTH = 4
_LOSS = 10_000  # what a certain loss costs, on the scale of `tidiness`


class Outlook(NamedTuple):
    """What to expect from a move. Safety compares first, so a heuristic may have any scale."""

    #: Minus the chance of running out of moves within the search.
    safety: float
    #: The expected value of the heuristic where the search stops.
    value: float


def options(rows: Rows) -> dict[str, Rows]:
    """Return the board that each legal direction leaves, before the spawn."""
    slid = ((way, slide_rows(rows, way)[0]) for way in DIRECTIONS)
    return {way: after for way, after in slid if after != rows}


def outlooks(rows: Rows, judge: Callable[[Rows], float], depth: int) -> dict[str, Outlook]:
    """Look `depth` moves ahead from each legal direction, and `judge` the boards reached."""

    def before_move(rows: Rows, moves_left: int) -> Outlook:
        choices = [before_spawn(after, moves_left - 1) for after in options(rows).values()]
        return max(choices) if choices else Outlook(-1.0, judge(rows))

    @cache  # many orders of play reach the same board
    def before_spawn(rows: Rows, moves_left: int) -> Outlook:
        if moves_left == 0:
            return Outlook(0.0, judge(rows))
        safety = value = 0.0
        for odds, spawned in spawn_rows(rows, FOUR_ODDS):
            outlook = before_move(spawned, moves_left)
            safety += odds * outlook.safety
            value += odds * outlook.value
        return Outlook(round(safety, 12), value)  # rounding errors must not outrank the value

    return {way: before_spawn(after, depth - 1) for way, after in options(rows).items()}


def quick_values(rows: Rows) -> dict[str, float]:
    """Return the `tidiness` to expect from each legal direction, searched as deep as is quick."""
    cells = len(rows) * len(rows[0])
    empty = max((sum(after, ()).count(0) for after in options(rows).values()), default=0)
    growth = 3 * 2 * (empty + 1)  # about three legal moves after each of two tiles in each gap
    depth = 1
    while depth < _MAX_QUICK_DEPTH and 4 * growth**depth * cells <= _BUDGET:
        depth += 1
    found = outlooks(rows, tidiness, depth)
    return {way: value + safety * _LOSS for way, (safety, value) in found.items()}


def tidiness(rows: Rows) -> float:
    """Judge a board by its rows and columns. Higher is better, and 0 is an empty board."""
    return -sum(map(_clutter, rows)) - sum(map(_clutter, zip(*rows, strict=True)))


@lru_cache(maxsize=1 << 16)
def _clutter(line: Line) -> float:
    """Charge for each tile, for steps between tiles, and for a line that both rises and falls."""
    heights = [max(tile.bit_length() - 1, 0) ** 2 for tile in line]
    rises = sum(max(second - first, 0) for first, second in pairwise(heights))
    falls = sum(max(first - second, 0) for first, second in pairwise(heights))
    tiles = [height for height in heights if height]
    steps = sum(abs(first - second) for first, second in pairwise(tiles))
    return sum(tiles) + 6 * len(tiles) + 2 * min(rises, falls) + steps / 2
