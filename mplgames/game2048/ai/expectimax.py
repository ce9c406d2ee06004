"""Expectimax on a board of any size: the best of my moves, averaged over what may spawn.

Each step takes a whole level of the tree, as a stack of boards of shape ``(n, rows, cols)``,
and returns an array of shape ``(2, n)``: the safety of each board, and its expected value.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from ..board import DIRECTIONS, FOUR_ODDS, Rows, Tiles, merge_line, options, slide_rows, spawn_rows

Floats = NDArray[np.float64]
#: Returns a number for each board of a stack. Higher is better.
Judge = Callable[[Tiles], Sequence[float] | Floats]

# A stack whose spawns would have more cells than this is searched in halves, to spare memory.
_MAX_CELLS = 2_000_000


def outlooks(
    rows: Rows, judge: Judge, depth: int, four_odds: float = FOUR_ODDS
) -> dict[str, list[float]]:
    """Look `depth` moves ahead from each legal direction, and `judge` the boards reached.

    Returns each direction's safety, which is minus the chance of losing within the search, and
    its expected value. Safety compares first, so a judge may have any scale.
    """
    shape = len(rows), len(rows[0])

    def before_spawn(boards: Tiles, moves_left: int) -> Floats:
        if moves_left == 0:
            return np.array([np.zeros(len(boards)), judge(boards)])
        if len(boards) > 1 and 2 * np.count_nonzero(boards == 0) * boards[0].size > _MAX_CELLS:
            return np.hstack([before_spawn(half, moves_left) for half in np.array_split(boards, 2)])
        spawned, parent, odds = _spawns(boards, four_odds)
        safety, value = odds * before_move(spawned, moves_left)
        # Rounding errors in the safety must not outrank the value.
        return np.array([np.bincount(parent, safety).round(12), np.bincount(parent, value)])

    def before_move(boards: Tiles, moves_left: int) -> Floats:
        after = _slides(boards)
        legal = (after != boards).any(axis=(2, 3))
        safety, value = np.full((2, *legal.shape), -np.inf)
        if legal.any():
            # Many orders of play reach the same board, which needs judging only once.
            places: dict[bytes, int] = {}
            keys = _as_keys(after[legal], boards[0].size)
            which = np.array([places.setdefault(key, len(places)) for key in keys])
            distinct = np.frombuffer(bytearray().join(places), np.int64).reshape(-1, *shape)
            safety[legal], value[legal] = before_spawn(distinct, moves_left - 1)[:, which]
        lost = ~legal.any(axis=0)
        if lost.any():
            safety[0, lost], value[0, lost] = -1, judge(boards[lost])
        safest = safety.max(axis=0)
        return np.array([safest, np.where(safety == safest, value, -np.inf).max(axis=0)])

    choices = options(rows)
    if not choices:
        return {}
    found = before_spawn(np.array(list(choices.values()), np.int64), depth - 1)
    return dict(zip(choices, found.T.tolist(), strict=True))


def _spawns(boards: Tiles, four_odds: float) -> tuple[Tiles, NDArray[np.intp], Floats]:
    """Return every board that a spawn can give, the index of its parent, and its chance."""
    tile_odds = {tile: odds for tile, odds in ((2, 1 - four_odds), (4, four_odds)) if odds}
    parent, row, col = np.nonzero(boards == 0)
    odds = np.array(list(tile_odds.values())) / np.bincount(parent)[parent, None]
    spawned = boards[parent, None].repeat(len(tile_odds), axis=1)
    spawned[np.arange(len(parent)), :, row, col] = list(tile_odds)
    return spawned.reshape(-1, *boards.shape[1:]), parent.repeat(len(tile_odds)), odds.ravel()


def _slides(boards: Tiles) -> Tiles:
    """Slide n boards in all four `DIRECTIONS`. The result has shape ``(4, n, rows, cols)``."""
    left, right = _slide_rows(boards)
    up, down = _slide_rows(boards.mT).mT
    return np.array([up, right, down, left])


def _slide_rows(boards: Tiles) -> Tiles:
    """Return boards slid left, and the same boards slid right."""
    slid = b"".join(map(_slide_both_ways, _as_keys(boards, boards.shape[2])))
    both = np.frombuffer(slid, np.int64).reshape(*boards.shape[:2], 2, -1)
    return both.transpose(2, 0, 1, 3)


@lru_cache(maxsize=1 << 16)
def _slide_both_ways(key: bytes) -> bytes:
    line = tuple(np.frombuffer(key, np.int64).tolist())
    return np.array([merge_line(line)[0], merge_line(line[::-1])[0][::-1]], np.int64).tobytes()


def _as_keys(boards: Tiles, cells: int) -> list[bytes]:
    """Return each run of `cells` tiles as bytes, which a dict looks up much faster than a tuple."""
    keys: list[bytes] = boards.ravel().view(f"V{8 * cells}").tolist()
    return keys


# How to play where no network can judge: avoid the risk of losing, and keep the board tidy

#: How many moves ahead `risk` looks.
RISK_MOVES = 4
# How many cells `quick_values` may judge, which takes about a hundredth of a second.
_BUDGET = 80_000
_MAX_QUICK_DEPTH = 4
_LOSS = 10_000  # what a certain loss costs, on the scale of `tidiness`


def quick_values(rows: Rows) -> dict[str, float]:
    """Return the `tidiness` to expect from each legal direction, less a charge for its `risk`."""
    choices = options(rows)
    cells = len(rows) * len(rows[0])
    empty = max(map(_empty_cells, choices.values()), default=0)
    growth = 3 * 2 * (empty + 1)  # about three legal moves after each of two tiles in each gap
    depth = 1
    while depth < _MAX_QUICK_DEPTH and 4 * growth**depth * cells <= _BUDGET:
        depth += 1
    found = outlooks(rows, tidiness, depth)
    return {way: value - _LOSS * risk(choices[way]) for way, (_, value) in found.items()}


def _empty_cells(rows: Rows) -> int:
    return sum(row.count(0) for row in rows)


@lru_cache(maxsize=1 << 14)
def risk(after: Rows, moves: int = RISK_MOVES) -> float:
    """Return the chance of losing within `moves` moves, at best, if the first one left `after`."""
    if _empty_cells(after) > moves:  # each move fills at most one cell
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
        clutter = np.fromiter(map(_clutter, _as_keys(lines, lines.shape[2])), float)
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
