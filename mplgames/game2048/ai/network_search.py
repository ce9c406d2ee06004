"""Expectimax for a `Network`, which handles a whole level of the tree in each numpy call."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from .. import bitboards
from ..bitboards import Boards
from ..sliding import DIRECTIONS, FOUR_ODDS, Rows
from .network import Network

MAX_DEPTH = 5
# Training stops a game at 32768, so no network has learnt to play on with that tile.
_LARGEST_KNOWN = 16384
# Tiles that sum to less cannot make a 65536, which no packed board holds, within a search.
_MAX_SUM = 65536 - 4 * MAX_DEPTH
#: The `_pressure` from which a search goes four moves deep instead of three.
_HIGH_PRESSURE = 9
# Judging boards in blocks of this many keeps their features in the processor's cache.
_BLOCK = 2048
_SPAWN_ODDS = np.array([[1 - FOUR_ODDS], [FOUR_ODDS]])


def network_values(
    network: Network, positions: Sequence[Rows], depth: int | None = None
) -> list[dict[str, float] | None]:
    """Return the points to expect from each legal direction in each position.

    The search is `depth` moves deep, or by default as deep as the position needs. A position that
    the network cannot judge gets None.
    """
    found: list[dict[str, float] | None] = [None] * len(positions)
    fitted = {index: _fitted(rows, network.largest_tile) for index, rows in enumerate(positions)}
    judged = {index: tiles for index, tiles in fitted.items() if tiles is not None}
    if judged:
        boards = bitboards.pack(list(judged.values()))
        values = _move_values(network, boards, depth) if depth else _deepened(network, boards)
        for index, column in zip(judged, values.T.tolist(), strict=True):
            pairs = zip(DIRECTIONS, column, strict=True)
            found[index] = {way: value for way, value in pairs if value > -np.inf}
    return found


def _fitted(rows: Rows, largest_tile: int) -> list[int] | None:
    """Return a board's tiles as a network should see them, or None if it cannot.

    While tiles are larger than it knows, those above the largest missing value are halved. That
    keeps which tiles are equal, and so which moves are legal and which plans work: the way from
    16384 to 32768 looks, piece by piece, like the way from 8192 to 16384.
    """
    if not len(rows) == len(rows[0]) == 4:
        return None
    tiles = [tile for row in rows for tile in row]
    while max(tiles) > min(largest_tile, _LARGEST_KNOWN):
        missing = max(tiles) // 2
        while missing > 1 and missing in tiles:
            missing //= 2
        if missing == 1:
            break
        tiles = [tile // 2 if tile > missing else tile for tile in tiles]
    return tiles if max(tiles) <= _LARGEST_KNOWN and sum(tiles) < _MAX_SUM else None


def _deepened(network: Network, boards: Boards) -> NDArray[np.float64]:
    """Search deepest where games are lost. The tree is narrowest there, too."""
    depths = np.where(_pressure(boards) >= _HIGH_PRESSURE, 4, 3)
    values = np.empty((4, len(boards)))
    for depth in set(depths.tolist()):
        values[:, depths == depth] = _move_values(network, boards[depths == depth], depth)
    return values


def _pressure(boards: Boards) -> NDArray[np.int64]:
    """Return how many more different tiles than empty cells each board has."""
    ranks = np.sort(bitboards.ranks(boards), axis=0)
    different = np.count_nonzero(np.diff(ranks, axis=0, prepend=0), axis=0)
    pressure: NDArray[np.int64] = different - np.count_nonzero(ranks == 0, axis=0)
    return pressure


def _move_values(network: Network, boards: Boards, depth: int) -> NDArray[np.float64]:
    """Return the worth of each move on n boards, with shape ``(4, n)``, and -inf if illegal."""
    after, points = bitboards.slides(boards)
    legal = after != boards
    # Many orders of play reach the same board, which needs judging only once.
    distinct, which = np.unique(after[legal], return_inverse=True)
    if depth == 1:
        future = np.empty(len(distinct))
        for first in range(0, len(distinct), _BLOCK):
            block = slice(first, first + _BLOCK)
            future[block] = network.total(network.features(distinct[block]))
    else:
        future = _spawn_average(network, distinct, depth - 1)
    values = np.full(after.shape, -np.inf)
    values[legal] = points[legal] + np.maximum(future, 0)[which]  # points are never lost
    return values


def _spawn_average(network: Network, boards: Boards, depth: int) -> NDArray[np.float64]:
    """Return the worth of the best next move, averaged over all that can spawn on each board."""
    spawned, parent = bitboards.all_spawns(boards)
    best = _move_values(network, spawned.ravel(), depth).max(axis=0, initial=0)  # 0 if it is lost
    per_cell = (_SPAWN_ODDS * best.reshape(spawned.shape)).sum(axis=0)
    return np.bincount(parent, per_cell) / np.bincount(parent)
