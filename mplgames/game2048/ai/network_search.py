"""Expectimax for a `Network`, which handles a whole level of the tree in each numpy call."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from .. import bitboards
from ..bitboards import Boards
from ..board import DIRECTIONS, FOUR_ODDS, Rows
from .network import Network, scaled_down

# Training stops a game at 32768, so no network has learnt to play on with that tile.
_LARGEST_KNOWN = 16384
# Tiles that sum to less cannot make a 65536, which no packed board holds, within 7 moves.
_MAX_SUM = 65536 - 4 * 7
#: A pruned search follows only the moves that look worth this share of the best one.
_PROMISING = 0.97
# Judging boards in blocks of this many keeps their features in the processor's cache.
_BLOCK = 2048
_SPAWN_ODDS = np.array([[1 - FOUR_ODDS], [FOUR_ODDS]])


def network_values(
    network: Network, positions: Sequence[Rows], depth: int | None = None
) -> list[dict[str, float]]:
    """Return the points to expect from each legal direction in each 4x4 position.

    The search follows every line for `depth` moves. By default it is pruned, and as deep as the
    position needs. A position that the network cannot judge gets no values.
    """
    ranks = np.log2(np.maximum(positions, 1)).astype(int).reshape(-1, 16).T
    ranks = scaled_down(ranks, min(network.largest_tile, _LARGEST_KNOWN))
    tiles = np.where(ranks, 2**ranks, 0)
    can_judge = (tiles.max(axis=0) <= _LARGEST_KNOWN) & (tiles.sum(axis=0) < _MAX_SUM)
    boards = bitboards.pack(tiles.T * can_judge[:, None])  # an empty board has no legal move

    after, points = bitboards.slides(boards)
    legal = after != boards
    depths = np.broadcast_to(depth or _depths(boards), after.shape)
    values = np.full(after.shape, -np.inf)
    values[legal] = points[legal] + _search(network, after[legal], depths[legal] - 1, not depth)
    return [
        {way: value for way, value in zip(DIRECTIONS, column, strict=True) if value > -np.inf}
        for column in values.T.tolist()
    ]


def _depths(boards: Boards) -> NDArray[np.int64]:
    """Return how many moves to look ahead: the most where games are lost.

    That is late in a game, on a board with many more different tiles than empty cells.
    """
    ranks = np.sort(bitboards.ranks(boards), axis=0)
    different = np.count_nonzero(np.diff(ranks, axis=0, prepend=0), axis=0)
    crowding = different - np.count_nonzero(ranks == 0, axis=0)
    is_late = bitboards.FACES[ranks[-1]] >= 4096
    return np.asarray(np.where(is_late, 5, 3) + (crowding >= 6) + (crowding >= 9))


def _search(
    network: Network, boards: Boards, depths: NDArray[np.int64], prune: bool
) -> NDArray[np.float64]:
    """Return the points to come on boards that have just slid, looking `depths` moves ahead.

    Each call expands the boards with the greatest depth by one move, and recurses on them all.
    """
    if not depths.any():
        return _estimate(network, boards)
    depth = depths.max()
    now = depths == depth
    # Many orders of play reach the same board, which needs searching only once.
    distinct, which = np.unique(boards[now], return_inverse=True)
    spawned, parent = bitboards.all_spawns(distinct)
    after, points = (each.reshape(4, 2, -1) for each in bitboards.slides(spawned.ravel()))
    legal = after != spawned
    values = np.full(after.shape, -np.inf)
    values[legal] = points[legal] + _estimate(network, after[legal])

    # A 4 is rare, so a pruned search looks one move less far after it than after a 2.
    left = np.broadcast_to([[depth - 1], [depth - 1 - prune]], after.shape)
    follow = legal & (left > 0)
    if prune:
        follow &= values >= _PROMISING * values.max(axis=0, initial=0)
    next_boards, next_depths = np.append(boards[~now], after[follow]), depths[~now]
    found = _search(network, next_boards, np.append(next_depths, left[follow]), prune)
    values[follow] = points[follow] + found[len(next_depths) :]

    per_cell = (_SPAWN_ODDS * values.max(axis=0, initial=0)).sum(axis=0)  # 0 where it is lost
    future = np.empty(len(boards))
    future[~now] = found[: len(next_depths)]
    future[now] = (np.bincount(parent, per_cell) / np.bincount(parent))[which]
    return future


def _estimate(network: Network, boards: Boards) -> NDArray[np.float64]:
    """Return the network's estimate of the points to come, with no search."""
    distinct, which = np.unique(boards, return_inverse=True)
    future = np.empty(len(distinct))
    for first in range(0, len(distinct), _BLOCK):
        block = slice(first, first + _BLOCK)
        future[block] = network.total(network.features(distinct[block]))
    return np.maximum(future, 0)[which]  # points are never lost
