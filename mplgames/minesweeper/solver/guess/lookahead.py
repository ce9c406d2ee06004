"""Judging a guess by what it leads to: the chance to survive it and the move after it.

A cell is *dead* if it can show only one number. Opening it tells nothing, so it is no use as a
guess, and no progress when it is safe.
"""

from contextlib import suppress
from math import exp

import numpy as np

from ..counting.odds import Odds
from ..errors import TooTangledError
from .what_if import WhatIf

#: Only cells that are at least this safe, as a share of the safest, are looked at.
MARGIN = 0.9
#: What a guess gains if it is sure to yield a safe cell.
PROGRESS_BONUS = 0.052
#: The weight of the second safest next move. Having a choice is worth something.
RUNNER_UP = 0.2
# How many cells of the interior are tried.
_INTERIOR_CELLS = 8


def candidates(what_if: WhatIf) -> list[int]:
    """Return the cells that are worth a thought: the frontier, and a few of the interior."""
    return [cell for cell, risk in what_if.risk.items() if risk < 1] + _interior_cells(what_if)


def most_promising(what_if: WhatIf, cells: list[int], sunk: dict[int, float]) -> int:
    """Return the best of `cells` to guess, leaving aside each one's `sunk` risk."""
    chances = what_if.analysis.chances
    safety = {cell: (1 - float(chances[cell])) / (1 - sunk.get(cell, 0.0)) for cell in cells}
    # Among equals, a cell with few unknown neighbours is the likeliest to settle them.
    cells = sorted(cells, key=lambda cell: (-round(safety[cell], 9), len(what_if.near(cell))))
    dead = _plainly_dead(what_if)
    best_cell, best_score, least_safety = cells[0], 0.0, 0.0
    with suppress(TooTangledError):  # out of work: the best so far will do
        for cell in cells:
            if safety[cell] < least_safety or safety[cell] * (1 + PROGRESS_BONUS) <= best_score:
                break
            if cell in dead or len(outcomes := what_if.opening(cell)) == 1:
                dead.add(cell)
                continue
            least_safety = least_safety or safety[cell] * MARGIN
            score = _score(outcomes, dead, 1 / (1 - sunk.get(cell, 0.0)), best_score)
            if score > best_score + 1e-9:  # rounding must not break a tie
                best_cell, best_score = cell, score
    return best_cell


def _score(outcomes: list[tuple[float, Odds]], dead: set[int], scale: float, rival: float) -> float:
    """Return the chance to survive two moves, with a bonus for progress. 0 if under `rival`."""
    # Begin by hoping that every number yields a safe cell, and take off what does not.
    survival = progress = sum(chance for chance, _ in outcomes)
    score = 0.0
    for chance, odds in sorted(outcomes, key=lambda outcome: -outcome[0]):
        if risk := _next_risk(odds, dead):
            survival -= chance * risk
            progress -= chance
        score = scale * survival * (1 + PROGRESS_BONUS * progress)
        if score < rival:
            return 0.0
    return score


def _next_risk(odds: Odds, dead: set[int]) -> float:
    """Return the risk of the next useful move, which is 0 if a useful cell is safe."""
    risks = [odds.shares.interior] * min(odds.interior, 2)
    for cells, risk in odds.groups():
        if not dead.issuperset(cells):
            if not risk:
                return 0.0
            if risk < 1:
                risks += [risk] * min(len(cells), 2)
    if not risks:  # nothing more to learn, so the rest is a bet on one layout
        return 1 - exp(-odds.shares.log_layouts)
    lowest = sorted(risks)[:2]
    return lowest[0] + RUNNER_UP * (lowest[-1] - lowest[0])


def _plainly_dead(what_if: WhatIf) -> set[int]:
    """Return cells that can show only one number, since they see just what some clue does."""
    clues = {frozenset(clue.cells) for clue in what_if.analysis.clues}
    return {
        cell
        for cell in what_if.risk
        if not (near := what_if.near(cell)) or frozenset([cell, *near]) in clues
    }


def _interior_cells(what_if: WhatIf) -> list[int]:
    """Return the interior cells that see least of the interior: corners, and by the frontier."""
    if not what_if.odds.interior or what_if.odds.shares.interior == 1:
        return []
    grid, cells = what_if.analysis.frontier.grid, np.flatnonzero(what_if.interior)
    crowd = grid.count(what_if.interior.reshape(grid.shape)).ravel()[cells]
    chosen: list[int] = cells[np.argsort(crowd, kind="stable")[:_INTERIOR_CELLS]].tolist()
    what_if.look_around(chosen)
    return chosen
