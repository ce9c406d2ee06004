"""Expectimax for a `Network`, which handles a whole level of the tree in each numpy call."""

import numpy as np
from numpy.typing import NDArray

from .. import bitboards
from ..bitboards import Boards
from ..sliding import DIRECTIONS, FOUR_ODDS, Rows
from .network import Network

MAX_DEPTH = 5
# Training ends a game at 32768, so a network knows nothing of that tile.
_LARGEST_KNOWN = 16384
# Tiles that sum to less cannot make a 65536, which no packed board holds, within a search.
_MAX_SUM = 65536 - 4 * MAX_DEPTH
_SPAWN_ODDS = np.array([[1 - FOUR_ODDS], [FOUR_ODDS]])


def packed(rows: Rows) -> Boards | None:
    """Return a 4x4 board as a network should see it, or None if no network can judge it.

    Where tiles are too large, those above the largest missing value are halved. That keeps which
    tiles are equal, and so which moves are legal and which plans work.
    """
    tiles = np.array(rows)
    while tiles.max() > _LARGEST_KNOWN:
        missing = tiles.max() // 2
        while missing > 1 and missing in tiles:
            missing //= 2
        if missing == 1:
            return None
        tiles[tiles > missing] //= 2
    return bitboards.pack(tiles) if tiles.sum() < _MAX_SUM else None


def network_values(network: Network, board: Boards, depth: int) -> dict[str, float]:
    """Return the points to expect from each legal direction on one board, `depth` moves deep."""
    values = _move_values(network, board, depth)[:, 0].tolist()
    return {way: value for way, value in zip(DIRECTIONS, values, strict=True) if value > -np.inf}


def _move_values(network: Network, boards: Boards, depth: int) -> NDArray[np.float64]:
    """Return the worth of each move on n boards, with shape ``(4, n)``, and -inf if illegal."""
    after, points = bitboards.slides(boards)
    legal = after != boards
    # Many orders of play reach the same board, which needs judging only once.
    distinct, which = np.unique(after[legal], return_inverse=True)
    if depth == 1:
        future = network.total(network.features(distinct)).astype(float)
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
