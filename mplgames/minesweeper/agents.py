"""Agents that play Minesweeper, from the weakest to the strongest.

Each agent is a plain function of a `Position`. It returns a cell to open, or an ``(n, 2)`` array of
cells that are all safe. No agent trusts flags.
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
    """Choose a covered cell at random.

    Parameters
    ----------
    position : Position
    rng : numpy.random.Generator, optional
        The random number generator.
    """
    check_unfinished(position)
    return _random_cell(position, position.covered, rng)


def simple(position: Position, *, rng: np.random.Generator | None = None) -> Answer:
    """Open the cells that one number at a time proves safe, or else guess at random.

    The guess is never a cell that one number at a time proves to be a mine.

    Parameters
    ----------
    position : Position
    rng : numpy.random.Generator, optional
        The random number generator.
    """
    check_unfinished(position)
    frontier = Frontier(position).settle()
    if frontier.safe.any():
        return np.argwhere(frontier.safe.reshape(position.shape))
    return _random_cell(position, frontier.unknown, rng)


def safest(position: Position) -> Answer:
    """Open provably safe cells, or else the first cell with the lowest probability of a mine.

    Parameters
    ----------
    position : Position
    """
    return _safe_cells_or_guess(position, Analysis.lowest_risk)


def best(position: Position) -> Answer:
    """Open provably safe cells, or else the cell that gives the best prospect of winning.

    The agent makes unavoidable 50/50 guesses at once, looks one move ahead, and plays small
    endgames perfectly.

    Parameters
    ----------
    position : Position
    """
    if position.covered.all():
        check_unfinished(position)
        return first_cell(position)
    return _safe_cells_or_guess(position, best_guess)


def best_guess(analysis: Analysis) -> int:
    """Return the flat index of the guess that gives the best prospect of winning."""
    if analysis.tangled:
        return analysis.lowest_risk()
    what_if = WhatIf(analysis)
    cell = perfect_guess(what_if)
    if cell is not None:
        return cell
    sunk: dict[int, float] = {}
    for cell, risk in sunk_risks(what_if):
        # If all the risk is sunk, this 50/50 is unavoidable, and its number may help elsewhere.
        if isclose(risk, analysis.chances[cell]):
            return cell
        sunk[cell] = max(risk, sunk.get(cell, 0.0))
    return most_promising(what_if, candidates(what_if), sunk)


def _safe_cells_or_guess(position: Position, guess: Callable[[Analysis], int]) -> Answer:
    """Return the safe cells found by the cheapest method that finds any, or else call `guess`."""
    check_unfinished(position)
    frontier = Frontier(position)
    safe = frontier.settle().safe
    if not safe.any():
        safe = frontier.simplify().safe
        if not safe.any():
            analysis = Analysis(frontier, limit_for_advice(frontier))
            safe = analysis.safe
            if not safe.any():
                return frontier.cell(guess(analysis))
    return np.argwhere(safe.reshape(position.shape))


def _random_cell(position: Position, cells: Mask, rng: np.random.Generator | None) -> Cell:
    """Return the ``(row, col)`` of a random cell that is true in the mask `cells`."""
    index = generator(rng).choice(np.flatnonzero(cells))
    return divmod(int(index), position.grid.cols)
