"""How to play where no network can judge: avoid the risk of losing, and keep the board tidy."""

from functools import lru_cache
from itertools import pairwise

import numpy as np

from ..board import DIRECTIONS, FOUR_ODDS, Rows, Tiles, slide_rows, spawn_rows
from .expectimax import Floats, as_keys, options, outlooks

#: How many moves ahead `risk` looks.
RISK_MOVES = 4
# How many cells `quick_values` may judge, which takes about a hundredth of a second.
_BUDGET = 80_000
_MAX_DEPTH = 4
_LOSS = 10_000  # what a certain loss costs, on the scale of `tidiness`


def quick_values(rows: Rows) -> dict[str, float]:
    """Return the `tidiness` to expect from each legal direction, less a charge for its `risk`."""
    choices = options(rows)
    cells = len(rows) * len(rows[0])
    empty = max(map(empty_cells, choices.values()), default=0)
    growth = 3 * 2 * (empty + 1)  # about three legal moves after each of two tiles in each gap
    depth = 1
    while depth < _MAX_DEPTH and 4 * growth**depth * cells <= _BUDGET:
        depth += 1
    found = outlooks(rows, tidiness, depth)
    return {way: value - _LOSS * risk(choices[way]) for way, (_, value) in found.items()}


def empty_cells(rows: Rows) -> int:
    """Count a board's empty cells."""
    return sum(row.count(0) for row in rows)


@lru_cache(maxsize=1 << 14)
def risk(after: Rows, moves: int = RISK_MOVES) -> float:
    """Return the chance of losing within `moves` moves, at best, if the first one left `after`."""
    if empty_cells(after) > moves:  # each move fills at most one cell
        return 0.0
    return sum(odds * _least_risk(rows, moves - 1) for odds, rows in spawn_rows(after, FOUR_ODDS))


def _least_risk(rows: Rows, moves: int) -> float:
    least = 1.0
    for way in DIRECTIONS:
        after = slide_rows(rows, way)[0]
        if after != rows:
            least = min(least, risk(after, moves))
            if least == 0:
                break
    return least


def tidiness(boards: Tiles) -> Floats:
    """Judge each board by its rows and columns. Higher is better, and 0 is an empty board."""
    total = np.zeros(len(boards))
    for lines in (boards, boards.mT):
        clutter = np.fromiter(map(_clutter, as_keys(lines, lines.shape[2])), float)
        total -= clutter.reshape(len(boards), -1).sum(axis=1)
    return total


@lru_cache(maxsize=1 << 16)
def _clutter(key: bytes) -> float:
    """Charge for each tile, for steps between tiles, and for a line that both rises and falls."""
    line: list[int] = np.frombuffer(key, np.int64).tolist()
    heights = [max(tile.bit_length() - 1, 0) ** 2 for tile in line]
    rises = sum(max(second - first, 0) for first, second in pairwise(heights))
    falls = sum(max(first - second, 0) for first, second in pairwise(heights))
    tiles = [height for height in heights if height]
    steps = sum(abs(first - second) for first, second in pairwise(tiles))
    return sum(tiles) + 6 * len(tiles) + 2 * min(rises, falls) + steps / 2
