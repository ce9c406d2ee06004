"""The odds as they would be if some cells turned out one way or another."""

from itertools import compress
from math import exp

import numpy as np

from ..clues import Clue, Facts
from ..counting.mine_total import BoardOdds, share_mines
from ..counting.odds import Analysis
from ..counting.sweep import QUESTION, Component

#: The steps of counting that all the questions about a position may take together.
WORK_LIMIT = 400_000
# Weighing even the smallest component takes as long as this many steps of counting.
_LEAST_STEPS = 100


class WhatIf:
    """Answers questions about a position by recounting only the components that they touch.

    The position must not be tangled. Past the `WORK_LIMIT`, a question raises `TooTangledError`.

    Attributes
    ----------
    risk : dict
        The chance of a mine in each unknown cell that a number touches.
    interior : numpy.ndarray of bool
        The other unknown cells, flat.
    """

    def __init__(self, analysis: Analysis) -> None:
        self.analysis, self.odds, self._steps_left = analysis, analysis.odds, WORK_LIMIT
        parts = self.odds.components
        self._home = {cell: part for part in parts for cell in part.cells}
        self._unknown = analysis.frontier.unknown
        self.interior = self._unknown.copy()
        self.interior[list(self._home)] = False
        # Each outcome weighs every component again.
        self._overhead = max(sum(part.steps for part in parts), _LEAST_STEPS * len(parts))
        self.risk = dict(zip(self._home, analysis.chances[list(self._home)].tolist(), strict=True))
        self._near = self._look_around(list(self._home))

    def _look_around(self, cells: list[int]) -> dict[int, list[int]]:
        around = self.analysis.frontier.grid.around(np.array(cells, np.intp))
        rows = zip(cells, around.tolist(), self._unknown[around].tolist(), strict=True)
        return {c: [o for o in compress(others, unknown) if o != c] for c, others, unknown in rows}

    def near(self, cell: int) -> list[int]:
        """Return the unknown neighbours of a cell."""
        if cell not in self._near:
            self._near |= self._look_around([cell])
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
        merged = Component([*clues, Clue(QUESTION, tuple(asked), 0)], self._steps_left)
        others = [part for part in self.odds.components if part not in touched]
        interior = self.odds.interior - sum(cell not in self._home for cell in cells)
        mines = self.odds.mines - sum(facts.values())
        outcomes = []
        for part in merged.answers().values():
            self._steps_left -= merged.steps + self._overhead
            if odds := share_mines([part, *others], interior, mines):
                outcomes.append((exp(odds.log_layouts - self.odds.log_layouts), odds))
        return outcomes
