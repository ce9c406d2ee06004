"""Which risk to take when no cell is safe."""

from math import isclose

import numpy as np

from ....core.grid import Cell, Mask
from ...position import Position
from ..counting.odds import Analysis
from .endgame import perfect_guess
from .fifty_fifty import sunk_risks
from .lookahead import candidates, most_promising
from .what_if import WhatIf


def first_cell(position: Position) -> Cell:
    """Return the best cell to begin with.

    A corner is the likeliest cell to give an opening. But where the rules promise one, it is
    larger a little way in.
    """
    rows, cols = position.shape
    return (min(2, rows // 3), min(2, cols // 3)) if position.first_click == "opening" else (0, 0)


def lowest_risk(analysis: Analysis, allowed: Mask | None = None) -> int:
    """Return the first covered cell, or `allowed` one, that has the lowest chance of a mine."""
    cells = analysis.frontier.covered if allowed is None else allowed
    return int(np.where(cells, analysis.chances, np.inf).argmin())


def safest_guess(analysis: Analysis, allowed: Mask) -> int:
    """Return the most promising of the `allowed` cells that have the lowest chance of a mine."""
    first = lowest_risk(analysis, allowed)
    if analysis.tangled:
        return first
    what_if, chances = WhatIf(analysis), analysis.chances
    cells = [c for c in candidates(what_if) if allowed[c] and isclose(chances[c], chances[first])]
    return most_promising(what_if, cells or [first], {})


def best_guess(analysis: Analysis) -> int:
    """Return the cell that gives the best prospect of winning."""
    if analysis.tangled:
        return lowest_risk(analysis)
    what_if = WhatIf(analysis)
    if (cell := perfect_guess(what_if)) is not None:
        return cell
    sunk: dict[int, float] = {}
    for cell, risk in sunk_risks(what_if):
        if isclose(risk, analysis.chances[cell]):  # a toss that must come, so learn from it now
            return cell
        sunk[cell] = max(risk, sunk.get(cell, 0.0))
    return most_promising(what_if, candidates(what_if), sunk)
