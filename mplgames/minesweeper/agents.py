"""Minesweeper players, from the weakest to the strongest.

Each is a plain function of a `Position`. It returns a cell to open, or an ``(n, 2)`` array of
cells that are all safe. None of them trusts flags.
"""

import numpy as np
from numpy.typing import NDArray

from ..core.grid import Cell, Mask
from .position import Position
from .solver.clues import Frontier
from .solver.counting.odds import Analysis, limit_for_advice
from .solver.guess.choose import best_guess, check_unfinished, first_cell, lowest_risk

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
        return _all_of(position, frontier.safe)
    return _any_of(position, frontier.unknown, rng)


def safest(position: Position) -> Answer:
    """Open what is proved safe, or else the first cell with the lowest chance of a mine.

    Parameters
    ----------
    position : Position
    """
    found = _think(position)
    return found.frontier.cell(lowest_risk(found)) if isinstance(found, Analysis) else found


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
    found = _think(position)
    return found.frontier.cell(best_guess(found)) if isinstance(found, Analysis) else found


def _think(position: Position) -> NDArray[np.intp] | Analysis:
    """Return some safe cells, for as little work as possible, or the analysis that found none."""
    check_unfinished(position)
    frontier = Frontier(position).settle()
    if (safe := frontier.safe).any() or (safe := frontier.simplify().safe).any():
        return _all_of(position, safe)
    analysis = Analysis(frontier, limit_for_advice(frontier))
    return _all_of(position, safe) if (safe := analysis.safe).any() else analysis


def _all_of(position: Position, cells: Mask) -> NDArray[np.intp]:
    return np.argwhere(cells.reshape(position.shape))


def _any_of(position: Position, cells: Mask, rng: np.random.Generator | None) -> Cell:
    return divmod(int(np.random.default_rng(rng).choice(np.flatnonzero(cells))), position.grid.cols)
