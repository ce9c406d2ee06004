"""Minesweeper players, from the weakest to the strongest.

Each is a plain function of a `Position`. It returns a cell to open, or an ``(n, 2)`` array of
cells that are all safe. None of them trusts flags.
"""

from collections.abc import Callable
from math import isclose

import numpy as np
from numpy.typing import NDArray

from ..core.agents import generator
from ..core.grid import Cell, Mask
from .position import Position
from .solver.clues import Frontier, check_unfinished
from .solver.counting.odds import Analysis, limit_for_advice
from .solver.guess.endgame import perfect_guess
from .solver.guess.fifty_fifty import sunk_risks
from .solver.guess.lookahead import candidates, first_cell, most_promising
from .solver.guess.what_if import WhatIf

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
    return _open(position, Analysis.lowest_risk)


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


def best_guess(analysis: Analysis) -> int:
    """Return the cell that gives the best prospect of winning."""
    if analysis.tangled:
        return analysis.lowest_risk()
    what_if = WhatIf(analysis)
    if (cell := perfect_guess(what_if)) is not None:
        return cell
    sunk: dict[int, float] = {}
    for cell, risk in sunk_risks(what_if):
        if isclose(risk, analysis.chances[cell]):  # a toss that must come, so learn from it now
            return cell
        sunk[cell] = max(risk, sunk.get(cell, 0.0))
    return most_promising(what_if, candidates(what_if), sunk)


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
    return divmod(int(generator(rng).choice(np.flatnonzero(cells))), position.grid.cols)
