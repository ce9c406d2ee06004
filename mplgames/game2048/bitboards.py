"""4x4 boards packed into 64-bit numbers, so that numpy can move thousands in one call.

A cell holds its tile's rank in four bits: 0 if empty, 1 for a 2, 2 for a 4, up to 15 for 32768.
Cell ``(row, col)`` starts at bit ``16 * row + 4 * col``. So a row is a 16-bit number, and the
result of a move can be looked up in a table of all 65,536 rows.

Nothing here checks its input. Callers must keep two 32768s from ever meeting.
"""

from functools import cache
from itertools import chain, product
from typing import NamedTuple, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .board import Tiles, merge_line

Boards = NDArray[np.uint64]
Points = NDArray[np.int32]

#: The face value of each rank.
FACES = np.array([0] + [2**rank for rank in range(1, 16)], np.int64)
#: The lowest bit of every cell.
_LOW_BITS = np.uint64(0x1111_1111_1111_1111)
_CELL_SHIFTS = np.arange(0, 64, 4, dtype=np.uint64)


class _RowTables(NamedTuple):
    """Lookup tables indexed by a packed row: its face values, its two slides and their points."""

    faces: Tiles
    left: NDArray[np.uint16]
    right: NDArray[np.uint16]
    points: Points  # the same either way: a run of equal tiles has as many pairs from each end


@cache
def _row_tables() -> _RowTables:
    """Build the lookup tables, by calling `merge_line` on all 65,536 rows."""
    numbers = np.arange(2**16, dtype=np.uint16)
    reversed_rows = numbers.reshape(16, 16, 16, 16).T.ravel()
    # `product` lists the rows in order but each from its last cell, so they merge to the right.
    results = map(merge_line, product(FACES.tolist(), repeat=4))
    table = np.fromiter(chain.from_iterable((*line, points) for line, points in results), np.int32)
    merged, points = np.hsplit(table.reshape(-1, 5), [4])
    right = (np.searchsorted(FACES, merged) @ [4096, 256, 16, 1]).astype(np.uint16)
    # A 65536 does not fit in four bits, so a row that would make one is left unchanged.
    right = np.where(merged.max(axis=1) > FACES[-1], numbers, right)
    faces = FACES[ranks(numbers.astype(np.uint64))[:4].T.copy()]
    return _RowTables(faces, reversed_rows[right[reversed_rows]], right, points.ravel())


def pack(tiles: ArrayLike) -> Boards:
    """Pack face values of shape ``(n, 4, 4)`` or ``(4, 4)`` into an array of 64-bit boards."""
    ranks = np.searchsorted(FACES, np.reshape(tiles, (-1, 16))).astype(np.uint64)
    boards: Boards = np.bitwise_or.reduce(ranks << _CELL_SHIFTS, axis=1)
    return boards


def unpack(boards: Boards) -> Tiles:
    """Unpack n 64-bit boards into face values of shape ``(n, 4, 4)``."""
    rows = np.ascontiguousarray(boards, "<u8").view("<u2")
    return _row_tables().faces.take(rows, axis=0).reshape(-1, 4, 4)


def ranks(boards: Boards) -> NDArray[np.uint8]:
    """Return the rank in each cell of n boards, row by row, with shape ``(16, n)``."""
    pairs = np.ascontiguousarray(boards, "<u8").view(np.uint8).reshape(-1, 8).T.copy()
    return np.stack([pairs & 15, pairs >> 4], axis=1).reshape(16, len(boards))


def _swap_bits(boards: Boards, mask: int, distance: int) -> Boards:
    """Exchange the bits under `mask` with those `distance` places higher."""
    differ = (boards ^ (boards >> distance)) & mask
    return cast(Boards, boards ^ differ ^ (differ << distance))


def transpose(boards: Boards) -> Boards:
    """Exchange rows and columns: first within each 2x2 block, then the blocks themselves."""
    return _swap_bits(_swap_bits(boards, 0x0000_F0F0_0000_F0F0, 12), 0x0000_0000_FF00_FF00, 24)


def slides(boards: Boards) -> tuple[Boards, Points]:
    """Slide n boards in all four `DIRECTIONS`. The boards and the points have shape ``(4, n)``."""
    up, down, column_points = _slide_rows(transpose(boards))
    left, right, row_points = _slide_rows(boards)
    after = np.array([transpose(up), right, transpose(down), left])
    return after, np.array([column_points, row_points, column_points, row_points])


def _slide_rows(boards: Boards) -> tuple[Boards, Boards, Points]:
    """Return boards slid left, the same boards slid right, and the points for either."""
    tables = _row_tables()
    rows = boards.view(np.uint16).astype(np.intp)
    points = tables.points.take(rows)
    return (
        tables.left.take(rows).view(np.uint64),
        tables.right.take(rows).view(np.uint64),
        points[0::4] + points[1::4] + points[2::4] + points[3::4],  # far quicker than sum(axis=1)
    )


def empty_cells(boards: Boards) -> Boards:
    """Return boards that have a 1 in each cell that was empty, and 0 elsewhere."""
    folded = boards | (boards >> 2)
    return cast(Boards, ~(folded | (folded >> 1)) & _LOW_BITS)


def holds(boards: Boards, tile: int) -> NDArray[np.bool_]:
    """Return a boolean mask of the boards that contain a tile with this face value."""
    everywhere = _LOW_BITS * np.uint64(tile.bit_length() - 1)
    return np.not_equal(empty_cells(boards ^ everywhere), 0)


def add_tile(boards: Boards, draws: NDArray[np.uint64], four_odds: float) -> Boards:
    """Return the boards with a 2 or a 4 in a random empty cell. `draws` has 64 random bits each."""
    empty = empty_cells(boards)
    # The high 32 bits choose the cell, and the low 32 bits choose the tile.
    chosen = ((draws >> 32) * np.bitwise_count(empty)) >> 32
    # One multiplication writes into every cell how many empty cells come before it. The new
    # tile goes in the empty cell where that count equals `chosen`.
    before = empty * (_LOW_BITS << 4)
    two = empty & empty_cells(before ^ (chosen * _LOW_BITS))
    is_four = (draws & 0xFFFF_FFFF) < round(four_odds * 2**32)
    return boards | (two << is_four)


def all_spawns(boards: Boards) -> tuple[Boards, NDArray[np.intp]]:
    """Put a 2, and then a 4, in every empty cell of every board.

    Returns the results with shape ``(2, m)``, and the index of the board that each came from.
    """
    parent, cell = np.nonzero(((boards[:, None] >> _CELL_SHIFTS) & 15) == 0)
    new_tiles = np.array([[1], [2]], np.uint64) << _CELL_SHIFTS[cell]
    return boards[parent] | new_tiles, parent
