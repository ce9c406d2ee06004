"""Expectimax on a board of any size: the best of my moves, averaged over what may spawn.

Each step takes a whole level of the tree, as a stack of boards of shape ``(n, rows, cols)``.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from ..board import DIRECTIONS, FOUR_ODDS, Rows, Tiles, merge_line, slide_rows

Floats = NDArray[np.float64]
#: Returns a number for each board of a stack. Higher is better.
Judge = Callable[[Tiles], Sequence[float] | Floats]

# A stack whose spawns would have more cells than this is searched in halves, to spare memory.
_MAX_CELLS = 2_000_000


def options(rows: Rows) -> dict[str, Rows]:
    """Return the board that each legal direction leaves, before the spawn."""
    slid = ((way, slide_rows(rows, way)[0]) for way in DIRECTIONS)
    return {way: after for way, after in slid if after != rows}


def outlooks(
    rows: Rows, judge: Judge, depth: int, four_odds: float = FOUR_ODDS
) -> dict[str, tuple[float, float]]:
    """Look `depth` moves ahead from each legal direction, and `judge` the boards reached.

    Returns each direction's safety, which is minus the chance of losing within the search, and
    its expected value. Safety compares first, so a judge may have any scale.
    """

    def before_spawn(boards: Tiles, moves_left: int) -> tuple[Floats, Floats]:
        if moves_left == 0:
            return np.zeros(len(boards)), np.asarray(judge(boards), float)
        if len(boards) > 1 and 2 * np.count_nonzero(boards == 0) * boards[0].size > _MAX_CELLS:
            halves = [before_spawn(half, moves_left) for half in np.array_split(boards, 2)]
            safety, value = np.concatenate(halves, axis=1)
            return safety, value
        spawned, parent, odds = _spawns(boards, four_odds)
        safety, value = before_move(spawned, moves_left)
        safety, value = np.array([np.bincount(parent, odds * each) for each in (safety, value)])
        return safety.round(12), value  # rounding errors must not outrank the value

    def before_move(boards: Tiles, moves_left: int) -> tuple[Floats, Floats]:
        after = _slides(boards)
        legal = (after != boards).any(axis=(2, 3))
        safety, value = np.full((2, *legal.shape), -np.inf)
        # Many orders of play reach the same board, which needs judging only once.
        distinct, which = _distinct(after[legal])
        if len(distinct):
            found = before_spawn(distinct, moves_left - 1)
            safety[legal], value[legal] = found[0][which], found[1][which]
        lost = ~legal.any(axis=0)
        if lost.any():
            safety[0, lost], value[0, lost] = -1, judge(boards[lost])
        safest = safety.max(axis=0)
        return safest, np.where(safety == safest, value, -np.inf).max(axis=0)

    choices = options(rows)
    if not choices:
        return {}
    safety, value = before_spawn(np.array(list(choices.values()), np.int64), depth - 1)
    return dict(zip(choices, zip(safety.tolist(), value.tolist(), strict=True), strict=True))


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
    slid = b"".join(map(_slide_both_ways, as_keys(boards, boards.shape[2])))
    both = np.frombuffer(slid, np.int64).reshape(*boards.shape[:2], 2, -1)
    return both.transpose(2, 0, 1, 3)


@lru_cache(maxsize=1 << 16)
def _slide_both_ways(key: bytes) -> bytes:
    line = tuple(np.frombuffer(key, np.int64).tolist())
    return np.array([merge_line(line)[0], merge_line(line[::-1])[0][::-1]], np.int64).tobytes()


def _distinct(boards: Tiles) -> tuple[Tiles, NDArray[np.intp]]:
    """Return the different boards of a stack, and the place of each board among them."""
    _, rows, cols = boards.shape
    places: dict[bytes, int] = {}
    which = [places.setdefault(key, len(places)) for key in as_keys(boards, rows * cols)]
    distinct = np.frombuffer(bytearray().join(places), np.int64)
    return distinct.reshape(-1, rows, cols), np.array(which, np.intp)


def as_keys(boards: Tiles, cells: int) -> list[bytes]:
    """Return each run of `cells` tiles as bytes, which a dict looks up much faster than a tuple."""
    keys: list[bytes] = boards.ravel().view(f"V{8 * cells}").tolist()
    return keys
