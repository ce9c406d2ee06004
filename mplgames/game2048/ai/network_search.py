"""Expectimax for a `Network`, which handles a whole level of the tree in each numpy call."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from .. import bitboards
from ..bitboards import Boards
from ..board import DIRECTIONS, FOUR_ODDS, Rows
from .network import Network, scale_down_ranks

# Training stops a game at 32768, so no network has learnt to play on with that tile.
_LARGEST_TRAINED_TILE = 16384
# A packed board cannot hold a 65536. Tiles with a sum below this cannot make one within 7 moves.
_MAX_SUM = 65536 - 4 * 7
#: A pruned search follows only the moves whose estimate is at least this fraction of the best.
_PRUNING_THRESHOLD = 0.97
# Evaluating boards in blocks of this many keeps their features in the processor's cache.
_BLOCK_SIZE = 2048
_SPAWN_ODDS = np.array([[1 - FOUR_ODDS], [FOUR_ODDS]])


def network_values(
    network: Network, positions: Sequence[Rows], depth: int | None = None
) -> list[dict[str, float]]:
    """Return the expected future points for each legal direction in each 4x4 position.

    With a `depth`, the search tries every sequence of that many moves. By default the search is
    pruned, and its depth depends on the position. A position whose tiles are too large for the
    network gets an empty dict.
    """
    ranks = np.log2(np.maximum(positions, 1)).astype(int).reshape(-1, 16).T
    ranks = scale_down_ranks(ranks, min(network.largest_tile, _LARGEST_TRAINED_TILE))
    tiles = np.where(ranks, 2**ranks, 0)
    can_evaluate = (tiles.max(axis=0) <= _LARGEST_TRAINED_TILE) & (tiles.sum(axis=0) < _MAX_SUM)
    boards = bitboards.pack(tiles.T * can_evaluate[:, None])  # an empty board has no legal move

    after, points = bitboards.slides(boards)
    legal = after != boards
    depths = np.broadcast_to(depth or _search_depths(boards), after.shape)
    values = np.full(after.shape, -np.inf)
    future = _search(network, after[legal], depths[legal] - 1, prune=not depth)
    values[legal] = points[legal] + future
    return [
        {
            direction: value
            for direction, value in zip(DIRECTIONS, column, strict=True)
            if value > -np.inf
        }
        for column in values.T.tolist()
    ]


def _search_depths(boards: Boards) -> NDArray[np.int64]:
    """Return how many moves to look ahead on each board, from 3 to 7.

    The search is deepest where games tend to be lost: late in a game, on a board with many more
    distinct tiles than empty cells.
    """
    ranks = np.sort(bitboards.ranks(boards), axis=0)
    distinct_tiles = np.count_nonzero(np.diff(ranks, axis=0, prepend=0), axis=0)
    crowding = distinct_tiles - np.count_nonzero(ranks == 0, axis=0)
    is_late = bitboards.FACES[ranks[-1]] >= 4096
    return np.asarray(np.where(is_late, 5, 3) + (crowding >= 6) + (crowding >= 9))


def _search(
    network: Network, boards: Boards, depths: NDArray[np.int64], prune: bool
) -> NDArray[np.float64]:
    """Return the expected future points of boards that have just slid, searching `depths` moves.

    Each call expands the boards that have the greatest depth by one move. It then recurses on
    their children together with the remaining boards.
    """
    if not depths.any():
        return _estimate(network, boards)
    depth = depths.max()
    expand = depths == depth
    # Many orders of play reach the same board, which is searched only once.
    distinct, inverse = np.unique(boards[expand], return_inverse=True)
    spawned, parent = bitboards.all_spawns(distinct)
    after, points = bitboards.slides(spawned.ravel())
    after = after.reshape(4, 2, -1)  # by direction, then new tile (2 or 4), then empty cell
    points = points.reshape(4, 2, -1)
    legal = after != spawned
    values = np.full(after.shape, -np.inf)
    values[legal] = points[legal] + _estimate(network, after[legal])

    # A 4 is rare, so a pruned search looks one move less far after a 4 than after a 2.
    depth_after_four = depth - 2 if prune else depth - 1
    child_depths = np.broadcast_to([[depth - 1], [depth_after_four]], after.shape)
    follow = legal & (child_depths > 0)
    if prune:
        follow &= values >= _PRUNING_THRESHOLD * values.max(axis=0, initial=0)
    waiting_depths = depths[~expand]
    next_boards = np.append(boards[~expand], after[follow])
    next_depths = np.append(waiting_depths, child_depths[follow])
    results = _search(network, next_boards, next_depths, prune)
    values[follow] = points[follow] + results[len(waiting_depths) :]

    # Take the best move after each new tile, or 0 if the game is lost, and average over the tiles.
    per_cell = (_SPAWN_ODDS * values.max(axis=0, initial=0)).sum(axis=0)
    future = np.empty(len(boards))
    future[~expand] = results[: len(waiting_depths)]
    future[expand] = (np.bincount(parent, per_cell) / np.bincount(parent))[inverse]
    return future


def _estimate(network: Network, boards: Boards) -> NDArray[np.float64]:
    """Return the network's estimate of each board's future points, with no search."""
    distinct, inverse = np.unique(boards, return_inverse=True)
    future = np.empty(len(distinct))
    for first in range(0, len(distinct), _BLOCK_SIZE):
        block = slice(first, first + _BLOCK_SIZE)
        future[block] = network.total(network.features(distinct[block]))
    return np.maximum(future, 0)[inverse]  # points are never lost
