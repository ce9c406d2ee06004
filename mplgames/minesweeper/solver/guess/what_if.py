"""The odds as they would be if some cells turned out one way or another."""

from math import exp

import numpy as np

from ..clues import Clue, Facts
from ..counting.odds import Analysis, BoardOdds
from ..counting.sweep import Component, split

# Weighing even the smallest component takes as long as this many steps of counting.
_LEAST_STEPS = 100


class WhatIf:
    """Answers questions about a position by recounting only the components that they touch.

    Parameters
    ----------
    analysis : Analysis
        Of a position in which no cell is proved safe.
    odds : BoardOdds
        Its exact odds.
    limit : int
        The steps that all questions together may take. Then they raise `TooTangledError`.

    Attributes
    ----------
    risk : dict
        The chance of a mine in each unknown cell that a number touches.
    interior : numpy.ndarray of bool
        The other unknown cells, flat.
    """

    def __init__(self, analysis: Analysis, odds: BoardOdds, limit: int) -> None:
        self.analysis, self.odds, self._steps_left = analysis, odds, limit
        self._home = {cell: part for part in odds.components for cell in part.cells}
        self._unknown = analysis.frontier.unknown
        self.interior = self._unknown.copy()
        self.interior[list(self._home)] = False
        self._near: dict[int, list[int]] = {}
        # Each outcome weighs every component again.
        steps = sum(part.steps for part in odds.components)
        self._overhead = max(steps, _LEAST_STEPS * len(odds.components))
        self.risk = dict(zip(self._home, analysis.chances[list(self._home)].tolist(), strict=True))
        self.look_around(list(self._home))

    def look_around(self, cells: list[int]) -> None:
        """Find the neighbours of many cells at once, which is quicker than `near` on each."""
        if not (cells := [cell for cell in cells if cell not in self._near]):
            return
        around = self.analysis.frontier.grid.around(np.array(cells, np.intp))
        rows = zip(cells, around.tolist(), self._unknown[around].tolist(), strict=True)
        for cell, others, unknown in rows:
            self._near[cell] = [o for o, u in zip(others, unknown, strict=True) if u and o != cell]

    def near(self, cell: int) -> list[int]:
        """Return the unknown neighbours of a cell."""
        if cell not in self._near:
            self.look_around([cell])
        return self._near[cell]

    def chance_of(self, facts: Facts) -> float:
        """Return the chance that all of `facts` are true."""
        return sum(chance for chance, _ in self.outcomes(facts, []))

    def opening(self, cell: int) -> list[tuple[float, BoardOdds]]:
        """Return the chance of each number that a cell may show, with the odds that follow."""
        return self.outcomes({cell: False}, self.near(cell))

    def outcomes(self, facts: Facts, asked: list[int]) -> list[tuple[float, BoardOdds]]:
        """Suppose `facts`, and return a chance and odds for each count of mines in `asked`."""
        cells = [*facts, *asked]
        touched = dict.fromkeys(self._home[cell] for cell in cells if cell in self._home)
        clues = [clue.given(facts) for part in touched for clue in part.clues]
        if any(not 0 <= clue.mines <= len(clue.cells) for clue in clues):
            return []
        clues.append(Clue(-1, tuple(asked), 0))
        groups = [group for groups in split(clues) for group in groups]
        merged = Component(clues, groups, self._steps_left, asked=len(clues) - 1)
        others = [part for part in self.odds.components if part not in touched]
        interior = self.odds.interior - sum(cell not in self._home for cell in cells)
        mines = self.odds.mines - sum(facts.values())
        outcomes = []
        for part in merged.answers().values():
            self._steps_left -= merged.steps + self._overhead
            if odds := BoardOdds.of([part, *others], interior, mines):
                outcomes.append((exp(odds.shares.log_layouts - self.odds.shares.log_layouts), odds))
        return outcomes
