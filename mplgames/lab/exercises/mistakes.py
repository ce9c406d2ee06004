"""The mistakes that students often make, told from the answers that they give."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...core.grid import Grid, Mask
from ...game2048 import merge_line


def in_counts(mines: Mask, actual: NDArray[Any]) -> str:
    """Return the mistake that would give these neighbour counts, or an empty string."""
    rows, cols = mines.shape
    right = Grid(rows, cols).count(mines)
    padded = np.pad(mines, 1).astype(int)
    sides = padded[:-2, 1:-1] + padded[2:, 1:-1] + padded[1:-1, :-2] + padded[1:-1, 2:]
    if np.array_equal(actual, right + mines):
        return "Does a mine count itself?"
    if np.array_equal(actual, right > 0):
        return "No count is over 1: are you adding booleans? Use mines.astype(int)"
    if np.array_equal(actual, sides):
        return "Are the diagonal neighbours left out?"
    inner = (slice(1, -1),) * 2
    if (actual >= right).all() and np.array_equal(actual[inner], right[inner]):
        return "A cell at the edge counts too many: does an index of -1 wrap round?"
    return ""


def in_flood(counts: NDArray[Any], start: tuple[int, int], opened: Mask, actual: Mask) -> str:
    """Return the mistake that would open these cells, or an empty string."""
    if actual.any() and not actual[start] and actual.sum() == opened.sum():
        return "The clicked cell is missing: are the pairs (col, row)?"
    if not actual[start]:
        return "The clicked cell opens too, whatever its number"
    if np.array_equal(actual, opened & (counts == 0)):
        return "The numbers around the zeros open too"
    if counts[start] and (actual & ~opened).any():
        return "Only a 0 opens its neighbours"
    return ""


def in_merge(line: Sequence[int], actual: NDArray[Any]) -> str:
    """Return the mistake that would give this line, or an empty string."""
    tiles, right = tuple(actual.tolist()), merge_line(tuple(line))[0]
    from_the_end = [tile for tile in merge_line(tuple(line[::-1]))[0][::-1] if tile]
    if tiles == merge_line(right)[0]:
        return "A tile that was just made must not merge again in the same move"
    if tiles == (*from_the_end, *[0] * (len(line) - len(from_the_end))):
        return "The pair nearest the start merges first"
    return ""


def in_form_of_cells(answer: Any, shape: tuple[int, ...]) -> str:
    """Return how an answer misses being a mask or a collection of cells, or an empty string."""
    if isinstance(answer, tuple) and [getattr(part, "ndim", 0) for part in answer] == [1, 1]:
        return "This looks like what np.where or np.nonzero returns: use np.argwhere"
    try:
        array = np.asarray(answer)
    except ValueError:  # rows of different lengths
        return ""
    if array.dtype.kind not in "iuf":
        return ""
    if array.shape == shape and np.isin(array, (0, 1)).all():
        if shape[1] == 2:  # its rows pass for (row, col) pairs
            return "If this is a mask of 0 and 1, make it boolean with .astype(bool)"
        return "This is a mask of 0 and 1: make it boolean with .astype(bool)"
    if array.shape == (2,):
        return "This looks like one cell: put it in a list"
    return ""
