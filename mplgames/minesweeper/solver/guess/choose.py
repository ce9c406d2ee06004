"""Which risk to take when no cell is safe."""

from math import isclose, log

import numpy as np

from ....core.grid import Cell, Mask
from ...position import Position
from ..counting.odds import Analysis
from ..errors import ContradictionError
from .endgame import Layout, list_layouts, perfect_guess
from .fifty_fifty import sunk_risks
from .lookahead import candidates, most_promising
from .what_if import WhatIf

#: The steps of counting that one guess may spend on looking ahead.
WORK_LIMIT = 400_000
#: With no more layouts than this, every line of play is searched.
MAX_LAYOUTS = 1500


def check_unfinished(position: Position) -> None:
    """Raise ValueError if there is no cell left to open."""
    covered, mines = np.count_nonzero(position.covered), position.mine_count
    if covered < mines:
        raise ContradictionError(f"the mine count is {mines}, but {covered} cells are covered")
    if covered == mines:
        raise ValueError("the game is over: every safe cell is open")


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
    if analysis.odds is None:
        return first
    what_if = WhatIf(analysis, analysis.odds, WORK_LIMIT)
    chances = analysis.chances
    cells = [c for c in candidates(what_if) if allowed[c] and isclose(chances[c], chances[first])]
    return most_promising(what_if, cells or [first], {})


def best_guess(analysis: Analysis) -> int:
    """Return the cell that gives the best prospect of winning."""
    if analysis.odds is None:
        return lowest_risk(analysis)
    what_if = WhatIf(analysis, analysis.odds, WORK_LIMIT)
    if (layouts := _small_game(what_if)) and (cell := perfect_guess(layouts, what_if)) is not None:
        return cell
    sunk: dict[int, float] = {}
    for cell, risk in sunk_risks(what_if):
        if isclose(risk, analysis.chances[cell]):  # a toss that must come, so learn from it now
            return cell
        sunk[cell] = max(risk, sunk.get(cell, 0.0))
    return most_promising(what_if, candidates(what_if), sunk)


def _small_game(what_if: WhatIf) -> list[Layout]:
    """List the layouts of a pocket that is cut off from the rest, or of the board, if few."""
    odds = what_if.odds
    pockets = []
    for part in odds.components:
        (mines, count), *other_totals = part.layouts.items()
        if not other_totals and 1 < count <= MAX_LAYOUTS:
            cells = set(part.cells)
            if all(cells.issuperset(what_if.near(cell)) for cell in cells):
                pockets.append((count, mines, part))
    if pockets:
        _, mines, part = min(pockets, key=lambda pocket: pocket[0])
        return part.listed(mines)
    if odds.shares.log_layouts < log(MAX_LAYOUTS):
        return list_layouts(odds.components, np.flatnonzero(what_if.interior).tolist(), odds.mines)
    return []
