"""Sets of cells as Python integers, in which bit ``i`` stands for the cell of index ``i``.

One operation then handles a whole board: ``a | b`` is a union, ``a & b`` an intersection and
``a & ~b`` a difference. A shift moves every cell to a neighbour.
"""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from ...core.grid import Grid, Mask


def to_bits(mask: Mask) -> int:
    """Return the set of the cells that are true in `mask`."""
    return int.from_bytes(np.packbits(mask, bitorder="little").tobytes(), "little")


def to_mask(bits: int, size: int) -> Mask:
    """Return a set of cells as a flat mask of this size."""
    data = np.frombuffer(bits.to_bytes((size + 7) // 8, "little"), np.uint8)
    return np.unpackbits(data, count=size, bitorder="little").view(bool)


def members(bits: int) -> Iterator[int]:
    """Yield the indices in a set, highest first."""
    while bits:
        index = bits.bit_length() - 1
        yield index
        bits ^= 1 << index


def pick(bits: int, stream: np.random.PCG64) -> int:
    """Return a set of one member at random, or of none if there are none."""
    if not bits:
        return 0
    indices = to_mask(bits, bits.bit_length()).nonzero()[0]
    return 1 << int(indices[stream.random_raw() % len(indices)])


class Neighbourhoods:
    """A grid's neighbours, for sets of cells."""

    def __init__(self, grid: Grid) -> None:
        cells = np.arange(grid.size)
        gaps = grid.around(cells) - cells[:, None]
        # For each gap between the indices of two neighbours, the lower cells of such pairs.
        self._links = [
            (gap, to_bits(np.any(gaps == gap, axis=1)))
            for gap in np.unique(gaps[gaps > 0]).tolist()
        ]
        #: The set of one index's neighbours.
        self.of = lru_cache(maxsize=1024)(lambda index: self.touching(1 << index))

    def touching(self, cells: int) -> int:
        """Return the set of the cells that touch any of `cells`."""
        touched = 0
        for gap, lower in self._links:
            touched |= ((cells & lower) << gap) | ((cells >> gap) & lower)
        return touched


@lru_cache(maxsize=4)
def neighbourhoods(grid: Grid) -> Neighbourhoods:
    """Return the `Neighbourhoods` of a grid, which are worth keeping from game to game."""
    return Neighbourhoods(grid)
