"""Choosing a guess by looking one move ahead.

Each number that a cell may show leads to a position with some *value*: about 1 if play can go on
safely, and less if another guess is needed. The value is a weighted sum of the position's features.
A cell's *score* is the sum of those values, each multiplied by the probability of its number.

A cell is *dead* if it can show only one number. Opening a dead cell gives no information, so it is
useless as a guess, and does not count as progress when it is safe.
"""

from contextlib import suppress
from math import exp, isclose, prod

import numpy as np

from ....core.grid import Cell, Mask
from ...position import Position
from ..counting.mine_total import BoardOdds
from ..counting.odds import Analysis
from ..counting.sweep import TooTangledError
from .what_if import WhatIf

#: The weight of each feature in a position's value. ``benchmarks/fit_lookahead.py`` fits them.
WEIGHTS = {
    "survival": 1.0,
    # With no safe cell: the lowest risk, and the second lowest, since having a choice helps.
    "next risk": -0.723,
    "second risk": -0.283,
    # With only one safe cell: the lowest risk of the other cells, which may well be guessed next.
    "risk after one": -0.369,
    # With any safe cell: a constant, and the probability that one has no new mine around it.
    "safe cells": -0.024,
    "clearing": 0.06,
    # The increase in the frontier's uncertainty.
    "doubt": -0.0094,
    # Each newly proved mine, up to `_MAX_NEW_MINES`, since mines wall the player in.
    "new mines": -0.0085,
    # For a guess whose unknown neighbours are all in the interior.
    "fresh ground": 0.0124,
    # For the part of a guess's risk that would be lost to a 50/50 anyway. See `fifty_fifty`.
    "sunk risk": 0.667,
}

#: A cell is scored only if its probability of being safe is at least this fraction of the highest.
MARGIN = 0.9
# Few positions have a higher value than this, so it serves as an upper bound for pruning.
_HIGH_VALUE = 1.08
_MAX_NEW_MINES = 4
# How many cells of the interior are candidates.
_INTERIOR_CANDIDATES = 8
# Differences beyond this decimal place are rounding errors, which must not break a tie.
_DECIMALS = 9
_TOLERANCE = 1e-9


def first_cell(position: Position) -> Cell:
    """Return the best cell for the first click of a game.

    A corner is the likeliest cell to give an opening. But if the rules promise an opening, a cell
    a little way in from the corner gives a larger one.
    """
    rows, cols = position.shape
    if position.first_click == "opening":
        return min(2, rows // 3), min(2, cols // 3)
    return 0, 0


def safest_guess(analysis: Analysis, allowed: Mask) -> int:
    """Return the safest cell of the flat mask `allowed`, breaking ties by looking ahead."""
    safest = analysis.lowest_risk(allowed)
    if analysis.tangled:
        return safest
    what_if = WhatIf(analysis)
    chances = analysis.chances
    tied = [
        cell
        for cell in candidates(what_if)
        if allowed[cell] and isclose(chances[cell], chances[safest])
    ]
    return most_promising(what_if, tied or [safest], sunk={})


def candidates(what_if: WhatIf) -> list[int]:
    """Return the cells to consider for a guess: the frontier, and a few cells of the interior.

    Cells that are proved to be mines are left out.
    """
    cells = [cell for cell, risk in what_if.risk.items() if risk < 1]
    if what_if.odds.interior and what_if.odds.interior_chance < 1:
        # Take the cells with the fewest interior neighbours: corners, and cells by the frontier.
        grid = what_if.analysis.frontier.grid
        interior = np.flatnonzero(what_if.interior)
        neighbour_counts = grid.count(what_if.interior.reshape(grid.shape)).ravel()[interior]
        fewest_first = np.argsort(neighbour_counts, kind="stable")
        cells += interior[fewest_first[:_INTERIOR_CANDIDATES]].tolist()
    return cells


def most_promising(what_if: WhatIf, cells: list[int], sunk: dict[int, float]) -> int:
    """Return the one of `cells` that has the highest look-ahead score as a guess.

    `sunk` maps a cell to the part of its risk that would be lost to a 50/50 anyway.
    """
    chances = what_if.analysis.chances
    safety = {cell: (1 - float(chances[cell])) / (1 - sunk.get(cell, 0.0)) for cell in cells}

    def safest_first(cell: int) -> tuple[float, int]:
        """Return a sort key: the safest cell first, and then the fewest unknown neighbours."""
        # A cell with few unknown neighbours is the likeliest to decide them.
        return -round(safety[cell], _DECIMALS), len(what_if.unknown_neighbours(cell))

    cells = sorted(cells, key=safest_first)
    lookahead = Lookahead(what_if)
    best_cell = cells[0]
    best_score = 0.0
    min_safety = 0.0
    with suppress(TooTangledError):  # at the work limit, take the best cell so far
        for cell in cells:
            if safety[cell] < min_safety or safety[cell] * _HIGH_VALUE <= best_score:
                break
            if cell in lookahead.dead:
                continue
            outcomes = what_if.outcomes_of_opening(cell)
            if len(outcomes) == 1:
                lookahead.dead.add(cell)
                continue
            if not min_safety:  # this is the safest cell that is not dead
                min_safety = safety[cell] * MARGIN
            # Start by assuming a high value for every outcome, and correct the outcomes one by one.
            score = (1 - chances[cell]) * _HIGH_VALUE + WEIGHTS["sunk risk"] * sunk.get(cell, 0.0)
            for chance, odds in sorted(outcomes, key=lambda outcome: -outcome[0]):
                features = lookahead.features(cell, odds)
                value = sum(WEIGHTS[name] * amount for name, amount in features.items())
                score += chance * (value - _HIGH_VALUE)
                if score < best_score:
                    break
            if score > best_score + _TOLERANCE:
                best_cell = cell
                best_score = score
    return best_cell


class Lookahead:
    """Computes the features of the positions that a guess can lead to."""

    def __init__(self, what_if: WhatIf) -> None:
        self.what_if = what_if
        self.dead = _obviously_dead_cells(what_if)
        self._uncertainty_now = self._uncertainty(what_if.risk)
        self._mines_now = list(what_if.risk.values()).count(1)

    def features(self, guess: int, odds: BoardOdds) -> dict[str, float]:
        """Return the features, named as in `WEIGHTS`, of the position with `odds` after `guess`."""
        risk = odds.chances()
        new_mines = list(risk.values()).count(1) - self._mines_now
        frontier_cells = self.what_if.risk.keys()
        features = {
            "survival": 1.0,
            "doubt": self._uncertainty(risk) - self._uncertainty_now,
            "new mines": min(new_mines, _MAX_NEW_MINES),
            "fresh ground": frontier_cells.isdisjoint(self.what_if.unknown_neighbours(guess)),
        }
        # The risks of the cells that are worth opening next. Only the lowest two matter.
        risks = [chance for cell, chance in risk.items() if chance < 1 and cell not in self.dead]
        risks += [odds.interior_chance] * min(odds.interior, 2)
        risks.sort()
        if not risks:  # nothing more can be learned, so the player must bet on one layout
            return features | {"survival": exp(-odds.log_layouts)}
        lowest = risks[0]
        second = risks[1] if len(risks) > 1 else lowest
        if lowest > 0:
            return features | {"next risk": lowest, "second risk": second}
        clearing = self._chance_of_clearing(guess, risk, odds.interior_chance)
        return features | {"risk after one": second, "safe cells": 1, "clearing": clearing}

    def _uncertainty(self, risk: dict[int, float]) -> float:
        """Return how much more uncertain the cells in `risk` are than as many interior cells.

        A cell with mine probability ``p`` has an uncertainty of ``4 * p * (1 - p)``, at most 1.
        """
        interior_chance = self.what_if.odds.interior_chance
        variance = sum([chance * (1 - chance) for chance in risk.values()])
        return 4 * (variance - len(risk) * interior_chance * (1 - interior_chance))

    def _chance_of_clearing(
        self, guess: int, risk: dict[int, float], interior_chance: float
    ) -> float:
        """Estimate the probability that some safe cell's undecided neighbours are all safe too."""
        safe = [cell for cell, chance in risk.items() if not chance and cell not in self.dead]
        chance_of_none = 1.0
        for cell in safe:
            neighbours = self.what_if.unknown_neighbours(cell)
            risks = [risk.get(other, interior_chance) for other in neighbours if other != guess]
            safeties = [1 - chance for chance in risks if 0 < chance < 1]
            if safeties:
                chance_of_none *= 1 - prod(safeties)
        return 1 - chance_of_none


def _obviously_dead_cells(what_if: WhatIf) -> set[int]:
    """Return the frontier cells that can show only one number, as far as a quick test finds.

    Such a cell has no unknown neighbour, or it and its unknown neighbours are one clue's cells.
    """
    cells_of_clues = {frozenset(clue.cells) for clue in what_if.analysis.clues}
    dead = set()
    for cell in what_if.risk:
        neighbours = what_if.unknown_neighbours(cell)
        if not neighbours or frozenset([cell, *neighbours]) in cells_of_clues:
            dead.add(cell)
    return dead
