"""Minesweeper players, from the weakest to the strongest.

Each is a plain function of a `Position`. It returns a cell to open, or an ``(n, 2)`` array of
cells that are all safe. None of them trusts flags.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from ..core.grid import Cell, Mask
from .position import Position
from .solver.clues import Frontier, check_unfinished
from .solver.counting.odds import Analysis, limit_for_advice
from .solver.guess.choose import best_guess, first_cell, lowest_risk

__all__ = ["best", "random", "safest", "simple"]

#: One cell to open, or several.
Answer = Cell | NDArray[np.intp]


def random(position: Position, *, rng: np.random.Generator | None = None) -> Cell:
    """Open any covered cell.

    Parameters
    ----------
    position : Position
    rng : numpy.random.Generator, optional
        The source of chance.
    """
    check_unfinished(position)
    return _any_of(position, position.covered, rng)


def simple(position: Position, *, rng: np.random.Generator | None = None) -> Answer:
    """Open what one number at a time proves safe, or else any cell not proved to be a mine.

    Parameters
    ----------
    position : Position
    rng : numpy.random.Generator, optional
        The source of chance.
    """
    check_unfinished(position)
    frontier = Frontier(position).settle()
    if frontier.safe.any():
        return np.argwhere(frontier.safe.reshape(position.shape))
    return _any_of(position, frontier.unknown, rng)


def safest(position: Position) -> Answer:
    """Open what is proved safe, or else the first cell with the lowest chance of a mine.

    Parameters
    ----------
    position : Position
    """
    return _open(position, lowest_risk)


def best(position: Position) -> Answer:
    """Open what is proved safe, or else the cell that gives the best prospect of winning.

    It takes unavoidable coin flips at once, looks a move ahead, and plays small endgames
    perfectly.

    Parameters
    ----------
    position : Position
    """
    if position.covered.all():
        check_unfinished(position)
        return first_cell(position)
    return _open(position, best_guess)


def _open(position: Position, guess: Callable[[Analysis], int]) -> Answer:
    """Return some safe cells, for as little work as possible, or else make a `guess`."""
    check_unfinished(position)
    frontier = Frontier(position).settle()
    if not (safe := frontier.safe).any() and not (safe := frontier.simplify().safe).any():
        analysis = Analysis(frontier, limit_for_advice(frontier))
        if not (safe := analysis.safe).any():
            return frontier.cell(guess(analysis))
    return np.argwhere(safe.reshape(position.shape))


def _any_of(position: Position, cells: Mask, rng: np.random.Generator | None) -> Cell:
    return divmod(int(np.random.default_rng(rng).choice(np.flatnonzero(cells))), position.grid.cols)
