"""Placing mines at random from a seed, and converting a layout to and from hexadecimal."""

import numpy as np

from ..core.grid import Cell, Grid, Mask
from ..core.rng import raw


def choose(allowed: Mask, count: int, seed: int, stream: int = 0) -> Mask:
    """Return a mask of `count` cells, chosen uniformly at random from the mask `allowed`.

    Every cell gets a random key, and the allowed cells with the lowest keys are chosen. So a seed
    gives nearly the same cells, whichever few cells are not allowed. `stream` selects one of the
    seed's independent streams of random numbers.
    """
    if count == 0:
        return np.zeros_like(allowed)
    keys = raw(seed, allowed.size, stream).reshape(allowed.shape)
    keys[~allowed] = np.iinfo(np.uint64).max
    highest_chosen = np.partition(keys, count - 1, axis=None)[count - 1]
    return np.asarray(keys <= highest_chosen)


def place_mines(grid: Grid, count: int, seed: int, start: Cell, opening: bool) -> Mask:
    """Return a mask of `count` random mines, none of which is on the cell `start`.

    If `opening` is true and the board has room, the neighbours of `start` have no mines either.
    """
    allowed = np.ones(grid.shape, bool)
    allowed[start] = False
    neighbours = grid.neighbours(*start)
    if opening and count < grid.size - len(neighbours):
        for cell in neighbours:
            allowed[cell] = False
    return choose(allowed, count, seed)


def to_hex(mask: Mask) -> str:
    """Encode a mask as hexadecimal: one bit for each cell, row by row, high bit first."""
    return np.packbits(mask).tobytes().hex()


def from_hex(text: object, grid: Grid) -> Mask:
    """Decode the text from `to_hex` into a mask of the shape of `grid`, or raise ValueError."""
    data = bytes.fromhex(text) if isinstance(text, str) else None
    if data is None or len(data) != (grid.size + 7) // 8:
        raise ValueError(f"the layout does not fit a {grid.rows}x{grid.cols} board")
    bits = np.unpackbits(np.frombuffer(data, np.uint8), count=grid.size)
    return bits.astype(bool).reshape(grid.shape)
