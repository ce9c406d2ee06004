"""Where the mines go: a fair shuffle, and a layout as text."""

import numpy as np

from ..core.grid import Cell, Grid, Mask
from ..core.rng import raw


def choose(allowed: Mask, count: int, seed: int, stream: int = 0) -> Mask:
    """Choose `count` of the allowed cells uniformly.

    Every cell draws a ticket and the lowest allowed tickets win. So a seed gives nearly the same
    choice whichever few cells are not allowed.
    """
    if count == 0:
        return np.zeros_like(allowed)
    tickets = raw(seed, allowed.size, stream).reshape(allowed.shape)
    tickets[~allowed] = np.iinfo(np.uint64).max
    return np.asarray(tickets <= np.partition(tickets, count - 1, axis=None)[count - 1])


def scatter(grid: Grid, count: int, seed: int, start: Cell, opening: bool) -> Mask:
    """Lay mines anywhere but on `start` and, for an `opening` that has room, its neighbours."""
    allowed = np.ones(grid.shape, bool)
    allowed[start] = False
    neighbours = grid.neighbours(*start)
    if opening and count < grid.size - len(neighbours):
        for cell in neighbours:
            allowed[cell] = False
    return choose(allowed, count, seed)


def to_hex(mask: Mask) -> str:
    """Write a mask row by row as hexadecimal, high bit first."""
    return np.packbits(mask).tobytes().hex()


def from_hex(text: object, grid: Grid) -> Mask:
    """Read what `to_hex` wrote."""
    if not isinstance(text, str) or len(data := bytes.fromhex(text)) != (grid.size + 7) // 8:
        raise ValueError(f"the layout does not fit a {grid.rows}x{grid.cols} board")
    bits = np.unpackbits(np.frombuffer(data, np.uint8), count=grid.size)
    return bits.astype(bool).reshape(grid.shape)
