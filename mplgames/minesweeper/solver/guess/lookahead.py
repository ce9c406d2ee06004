"""Judging a guess by what it leads to.

Each number that a cell may show leaves a position with some *worth*: about 1 if play can go on,
and less if it needs another guess. The cell's score is the sum of those, each times its chance.

A cell is *dead* if it can show only one number. Opening it tells nothing, so it is no use as a
guess, and no progress when it is safe.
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

#: What each feature adds to a position's worth. ``benchmarks/fit_lookahead.py`` fits them.
WEIGHTS = {
    "survival": 1.0,
    # With no safe cell: the lowest risk, and the second lowest, since a choice is worth something.
    "next risk": -0.723,
    "second risk": -0.283,
    # With one safe cell only: the lowest risk of the others, which may well be needed next.
    "risk after one": -0.369,
    # With safe cells: a fixed part, and the chance that one has no new mine around it.
    "safe cells": -0.024,
    "clearing": 0.06,
    # The doubt that is added, and each new mine up to `_MOST_MINES`, which walls the player in.
    "doubt": -0.0094,
    "new mines": -0.0085,
    # For a guess whose unknown neighbours no number touches.
    "fresh ground": 0.0124,
    # For the part of a guess's risk that is lost anyway, to a 50/50.
    "sunk risk": 0.667,
}

#: Only cells that are at least this safe, as a share of the safest, are looked at.
MARGIN = 0.9
# A worth that few positions pass. A cell is dropped once even that could not make it the best.
_HIGH_WORTH = 1.08
_MOST_MINES = 4
# How many cells of the interior are tried.
_INTERIOR_CELLS = 8


def first_cell(position: Position) -> Cell:
    """Return the best cell to begin with.

    A corner is the likeliest cell to give an opening. But where the rules promise one, it is
    larger a little way in.
    """
    rows, cols = position.shape
    return (min(2, rows // 3), min(2, cols // 3)) if position.first_click == "opening" else (0, 0)


def safest_guess(analysis: Analysis, allowed: Mask) -> int:
    """Return the most promising of the `allowed` cells that have the lowest chance of a mine."""
    first = analysis.lowest_risk(allowed)
    if analysis.tangled:
        return first
    what_if, chances = WhatIf(analysis), analysis.chances
    cells = [c for c in candidates(what_if) if allowed[c] and isclose(chances[c], chances[first])]
    return most_promising(what_if, cells or [first], {})


def candidates(what_if: WhatIf) -> list[int]:
    """Return the cells that are worth a thought: the frontier, and a few of the interior."""
    cells = [cell for cell, risk in what_if.risk.items() if risk < 1]
    if what_if.odds.interior and what_if.odds.interior_chance < 1:
        # Those that see least of the interior: corners, and cells by the frontier.
        grid, interior = what_if.analysis.frontier.grid, np.flatnonzero(what_if.interior)
        crowd = grid.count(what_if.interior.reshape(grid.shape)).ravel()[interior]
        cells += interior[np.argsort(crowd, kind="stable")[:_INTERIOR_CELLS]].tolist()
    return cells


def most_promising(what_if: WhatIf, cells: list[int], sunk: dict[int, float]) -> int:
    """Return the best of `cells` to guess, given the `sunk` part of each one's risk."""
    chances = what_if.analysis.chances
    safety = {cell: (1 - float(chances[cell])) / (1 - sunk.get(cell, 0.0)) for cell in cells}
    # Among equals, a cell with few unknown neighbours is the likeliest to settle them.
    cells = sorted(cells, key=lambda cell: (-round(safety[cell], 9), len(what_if.near(cell))))
    ahead = Lookahead(what_if)
    best_cell, best_score, least_safety = cells[0], 0.0, 0.0
    with suppress(TooTangledError):  # out of work: the best so far will do
        for cell in cells:
            if safety[cell] < least_safety or safety[cell] * _HIGH_WORTH <= best_score:
                break
            if cell in ahead.dead or len(outcomes := what_if.opening(cell)) == 1:
                ahead.dead.add(cell)
                continue
            least_safety = least_safety or safety[cell] * MARGIN
            # Begin by hoping for the best from every number, and put that right one by one.
            score = (1 - chances[cell]) * _HIGH_WORTH + WEIGHTS["sunk risk"] * sunk.get(cell, 0.0)
            for chance, odds in sorted(outcomes, key=lambda outcome: -outcome[0]):
                features = ahead.features(cell, odds).items()
                score += chance * (sum(WEIGHTS[name] * n for name, n in features) - _HIGH_WORTH)
                if score < best_score:
                    break
            if score > best_score + 1e-9:  # rounding must not break a tie
                best_cell, best_score = cell, score
    return best_cell


class Lookahead:
    """Describes the positions that guesses lead to."""

    def __init__(self, what_if: WhatIf) -> None:
        self.what_if, self.dead = what_if, _plainly_dead(what_if)
        self._doubt_now = self._doubt(what_if.risk)
        self._mines_now = list(what_if.risk.values()).count(1)

    def features(self, guess: int, odds: BoardOdds) -> dict[str, float]:
        """Return the features of the position that has these odds, after a guess."""
        risk = odds.chances()
        features = {
            "survival": 1.0,
            "doubt": self._doubt(risk) - self._doubt_now,
            "new mines": min(list(risk.values()).count(1) - self._mines_now, _MOST_MINES),
            "fresh ground": self.what_if.risk.keys().isdisjoint(self.what_if.near(guess)),
        }
        useful = [chance for cell, chance in risk.items() if chance < 1 and cell not in self.dead]
        useful = sorted(useful + [odds.interior_chance] * min(odds.interior, 2))
        if not useful:  # nothing more to learn, so the rest is a bet on one layout
            return features | {"survival": exp(-odds.log_layouts)}
        lowest, second = useful[0], useful[min(1, len(useful) - 1)]
        if lowest:
            return features | {"next risk": lowest, "second risk": second}
        clearing = self._chance_of_clearing(guess, risk, odds.interior_chance)
        return features | {"risk after one": second, "safe cells": 1, "clearing": clearing}

    def _doubt(self, risk: dict[int, float]) -> float:
        """Sum how much more unsure some cells are than the interior. A 50% cell is unsure by 1."""
        interior = self.what_if.odds.interior_chance
        unsure = sum([chance * (1 - chance) for chance in risk.values()])
        return 4 * (unsure - len(risk) * interior * (1 - interior))

    def _chance_of_clearing(self, guess: int, risk: dict[int, float], interior: float) -> float:
        """Estimate the chance that all the doubtful neighbours of some safe cell are safe too."""
        safe = [cell for cell, chance in risk.items() if not chance and cell not in self.dead]
        none = 1.0
        for cell in safe:
            around = [risk.get(c, interior) for c in self.what_if.near(cell) if c != guess]
            if doubtful := [1 - chance for chance in around if 0 < chance < 1]:
                none *= 1 - prod(doubtful)
        return 1 - none


def _plainly_dead(what_if: WhatIf) -> set[int]:
    """Return cells that can show only one number, since they see just what some clue does."""
    clues = {frozenset(clue.cells) for clue in what_if.analysis.clues}
    return {
        cell
        for cell in what_if.risk
        if not (near := what_if.near(cell)) or frozenset([cell, *near]) in clues
    }
