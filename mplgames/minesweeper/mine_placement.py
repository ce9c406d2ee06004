"""Where the mines go: the standard levels, a fair shuffle, and a layout as text."""

import numpy as np

from ..core.grid import Cell, Grid, Mask
from ..core.rng import raw
from ..core.validation import one_of, whole_number

#: Rows, columns and mines.
LEVELS = {"beginner": (8, 8, 10), "intermediate": (16, 16, 40), "expert": (16, 30, 99)}


def dimensions(
    level: str | None, rows: int | None, cols: int | None, mines: int | None
) -> tuple[int, int, int]:
    """Return the rows, columns and mines of a level, with any that are given in their place.

    A custom size with no number of mines gets the level's density.
    """
    name = one_of("level", "beginner" if level is None else level, [*LEVELS, "advanced"])
    usual_rows, usual_cols, usual_mines = LEVELS["expert" if name == "advanced" else name]
    grid = Grid(usual_rows if rows is None else rows, usual_cols if cols is None else cols)
    if mines is None:
        mines = round(grid.size * usual_mines / (usual_rows * usual_cols))
    if whole_number("mines", mines, 0) >= grid.size:
        raise ValueError(
            f"too many mines: a {grid.rows}x{grid.cols} board holds at most {grid.size - 1}, "
            f"not {mines}"
        )
    return grid.rows, grid.cols, int(mines)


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
