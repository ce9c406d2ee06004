"""Expectimax on a board of any size: maximise over the player's moves, average over new tiles.

The search handles a whole level of the tree at once, as a stack of boards of shape
``(n, rows, cols)``. Each level returns an array of shape ``(2, n)``: the safety of each board,
which is minus its probability of losing, and its expected value.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from ..board import DIRECTIONS, FOUR_ODDS, Rows, Tiles, merge_line, options, slide_rows, spawn_rows

Floats = NDArray[np.float64]
#: A heuristic that returns a number for each board of a stack. Higher is better.
Evaluator = Callable[[Tiles], Sequence[float] | Floats]

# A stack whose spawns would have more cells than this is searched in halves, to save memory.
_MAX_CELLS = 2_000_000


def search_directions(
    rows: Rows, evaluate: Evaluator, depth: int, four_odds: float = FOUR_ODDS
) -> dict[str, list[float]]:
    """Search `depth` moves ahead, and return ``[safety, value]`` for each legal direction.

    Safety is minus the probability of losing within the search. The value is the expected result
    of `evaluate` on the boards reached. The lists compare by safety first, so `evaluate` may have
    any scale.
    """
    shape = len(rows), len(rows[0])

    def chance_level(boards: Tiles, moves_left: int) -> Floats:
        """Return the safety and value of boards that have just slid, averaged over new tiles."""
        if moves_left == 0:
            return np.array([np.zeros(len(boards)), evaluate(boards)])
        if len(boards) > 1 and 2 * np.count_nonzero(boards == 0) * boards[0].size > _MAX_CELLS:
            return np.hstack([chance_level(half, moves_left) for half in np.array_split(boards, 2)])
        spawned, parent, odds = _spawns(boards, four_odds)
        safety, value = odds * max_level(spawned, moves_left)
        # Rounding errors in the safety must not outrank the value.
        return np.array([np.bincount(parent, safety).round(12), np.bincount(parent, value)])

    def max_level(boards: Tiles, moves_left: int) -> Floats:
        """Return the safety and value of each board after the player's best move."""
        after = _slides(boards)
        legal = (after != boards).any(axis=(2, 3))
        safety, value = np.full((2, *legal.shape), -np.inf)
        if legal.any():
            # Many orders of play reach the same board, which is evaluated only once.
            index_of_board: dict[bytes, int] = {}
            keys = _as_byte_keys(after[legal], boards[0].size)
            inverse = np.array(
                [index_of_board.setdefault(key, len(index_of_board)) for key in keys]
            )
            distinct = np.frombuffer(bytearray().join(index_of_board), np.int64).reshape(-1, *shape)
            safety[legal], value[legal] = chance_level(distinct, moves_left - 1)[:, inverse]
        lost = ~legal.any(axis=0)
        if lost.any():
            safety[0, lost] = -1
            value[0, lost] = evaluate(boards[lost])
        safest = safety.max(axis=0)
        return np.array([safest, np.where(safety == safest, value, -np.inf).max(axis=0)])

    afterstates = options(rows)
    if not afterstates:
        return {}
    results = chance_level(np.array(list(afterstates.values()), np.int64), depth - 1)
    return dict(zip(afterstates, results.T.tolist(), strict=True))


def _spawns(boards: Tiles, four_odds: float) -> tuple[Tiles, NDArray[np.intp], Floats]:
    """Return every board that a new tile can give, its parent's index, and its probability."""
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
    slid = b"".join(map(_slide_both_ways, _as_byte_keys(boards, boards.shape[2])))
    both = np.frombuffer(slid, np.int64).reshape(*boards.shape[:2], 2, -1)
    return both.transpose(2, 0, 1, 3)


@lru_cache(maxsize=1 << 16)
def _slide_both_ways(key: bytes) -> bytes:
    """Take one line of tiles as bytes. Return the line slid left and then slid right, as bytes."""
    line = tuple(np.frombuffer(key, np.int64).tolist())
    left, _ = merge_line(line)
    reversed_right, _ = merge_line(line[::-1])
    return np.array([left, reversed_right[::-1]], np.int64).tobytes()


def _as_byte_keys(boards: Tiles, cells: int) -> list[bytes]:
    """Return each run of `cells` tiles as bytes, which a dict looks up much faster than a tuple."""
    keys: list[bytes] = boards.ravel().view(f"V{8 * cells}").tolist()
    return keys


# The built-in heuristic, for boards that no network can evaluate: avoid losing, and stay tidy.

#: How many moves ahead `risk` looks.
RISK_MOVES = 4
# How many cells `heuristic_values` may evaluate, which takes about a hundredth of a second.
_CELL_BUDGET = 80_000
_MAX_HEURISTIC_DEPTH = 4
_LOSS_PENALTY = 10_000  # the cost of a certain loss, on the scale of `tidiness`


def heuristic_values(rows: Rows) -> dict[str, float]:
    """Return each legal direction's expected `tidiness`, minus a penalty for its `risk`.

    The search goes as deep as a fixed budget of work allows.
    """
    afterstates = options(rows)
    cells = len(rows) * len(rows[0])
    empty = max(map(_count_empty_cells, afterstates.values()), default=0)
    # About three legal moves follow each of two possible tiles in each empty cell.
    branching = 3 * 2 * (empty + 1)
    depth = 1
    while depth < _MAX_HEURISTIC_DEPTH and 4 * branching**depth * cells <= _CELL_BUDGET:
        depth += 1
    results = search_directions(rows, tidiness, depth)
    return {
        direction: value - _LOSS_PENALTY * risk(afterstates[direction])
        for direction, (_, value) in results.items()
    }


def _count_empty_cells(rows: Rows) -> int:
    return sum(row.count(0) for row in rows)


@lru_cache(maxsize=1 << 14)
def risk(after: Rows, moves: int = RISK_MOVES) -> float:
    """Return the probability of losing within `moves` moves, when playing as safely as possible.

    `after` is the board after the first of those moves, before its new tile appears.
    """
    if _count_empty_cells(after) > moves:  # each move fills at most one cell
        return 0.0
    return sum(odds * _least_risk(rows, moves - 1) for odds, rows in spawn_rows(after, FOUR_ODDS))


def _least_risk(rows: Rows, moves: int) -> float:
    """Return the lowest `risk` among a board's legal moves, or 1 if there is no legal move."""
    least = 1.0
    for direction in DIRECTIONS:
        after = slide_rows(rows, direction)[0]
        if after != rows:
            least = min(least, risk(after, moves))
            if least == 0:
                break
    return least


def tidiness(boards: Tiles) -> Floats:
    """Rate how well ordered each board's rows and columns are. The best, 0, is an empty board."""
    total = np.zeros(len(boards))
    for lines in (boards, boards.mT):
        penalties = np.fromiter(map(_line_penalty, _as_byte_keys(lines, lines.shape[2])), float)
        total -= penalties.reshape(len(boards), -1).sum(axis=1)
    return total


@lru_cache(maxsize=1 << 16)
def _line_penalty(key: bytes) -> float:
    """Return how untidy one row or column is, given its tiles as bytes.

    The penalty grows with the number and size of the tiles, with the differences between
    neighbouring tiles, and if the line both rises and falls.
    """
    line: list[int] = np.frombuffer(key, np.int64).tolist()
    heights = [max(tile.bit_length() - 1, 0) ** 2 for tile in line]
    rises = sum(max(second - first, 0) for first, second in pairwise(heights))
    falls = sum(max(first - second, 0) for first, second in pairwise(heights))
    tiles = [height for height in heights if height]
    steps = sum(abs(first - second) for first, second in pairwise(tiles))
    return sum(tiles) + 6 * len(tiles) + 2 * min(rises, falls) + steps / 2
