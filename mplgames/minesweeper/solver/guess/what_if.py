"""Conditional probabilities: the odds if some cells turn out to be safe or to be mines."""

from itertools import compress
from math import exp

import numpy as np

from ..clues import Clue, Facts
from ..counting.mine_total import BoardOdds, share_mines
from ..counting.odds import Analysis
from ..counting.sweep import QUESTION, Component

#: The steps of counting that all the questions about one position may take together.
WORK_LIMIT = 400_000
# Computing the odds of even the smallest component takes as long as this many steps of counting.
_MIN_STEPS_PER_COMPONENT = 100


class WhatIf:
    """Answers hypothetical questions about a position, recounting only the components affected.

    The position must not be tangled. Once the questions have used up the `WORK_LIMIT`, the next
    question raises `TooTangledError`.

    Attributes
    ----------
    risk : dict
        The probability of a mine in each unknown cell that a number touches.
    interior : numpy.ndarray of bool
        The flat mask of the other unknown cells.
    """

    def __init__(self, analysis: Analysis) -> None:
        self.analysis = analysis
        self.odds = analysis.odds
        self._steps_left = WORK_LIMIT
        components = self.odds.components
        self._component_of = {cell: part for part in components for cell in part.cells}
        cells = list(self._component_of)
        self._unknown = analysis.frontier.unknown
        self.interior = self._unknown.copy()
        self.interior[cells] = False
        # Each outcome needs the odds of every component to be computed again.
        self._steps_per_outcome = max(
            sum(component.steps for component in components),
            _MIN_STEPS_PER_COMPONENT * len(components),
        )
        self.risk = dict(zip(cells, analysis.chances[cells].tolist(), strict=True))
        self._neighbour_cache = self._find_unknown_neighbours(cells)

    def _find_unknown_neighbours(self, cells: list[int]) -> dict[int, list[int]]:
        """Map each of `cells` to its unknown neighbours, without using the cache."""
        around = self.analysis.frontier.grid.around(np.array(cells, np.intp))
        rows = zip(cells, around.tolist(), self._unknown[around].tolist(), strict=True)
        # `Grid.around` fills in the cell itself for a neighbour that is off the board.
        return {
            cell: [other for other in compress(neighbours, are_unknown) if other != cell]
            for cell, neighbours, are_unknown in rows
        }

    def unknown_neighbours(self, cell: int) -> list[int]:
        """Return the neighbours of a cell that are covered and not decided."""
        if cell not in self._neighbour_cache:
            self._neighbour_cache |= self._find_unknown_neighbours([cell])
        return self._neighbour_cache[cell]

    def chance_of(self, facts: Facts) -> float:
        """Return the probability that all of `facts` are true."""
        return sum(chance for chance, _ in self.outcomes(facts, []))

    def outcomes_of_opening(self, cell: int) -> list[tuple[float, BoardOdds]]:
        """Return, for each number that a cell may show, its probability and the odds after it."""
        return self.outcomes({cell: False}, self.unknown_neighbours(cell))

    def outcomes(self, facts: Facts, asked: list[int]) -> list[tuple[float, BoardOdds]]:
        """Return an outcome for each possible number of mines in the cells `asked`, given `facts`.

        An outcome is the joint probability of `facts` and that number, and the odds that follow.
        """
        cells = [*facts, *asked]
        component_of = self._component_of
        affected = dict.fromkeys(component_of[cell] for cell in cells if cell in component_of)
        clues = [clue.given(facts) for component in affected for clue in component.clues]
        if any(not 0 <= clue.mines <= len(clue.cells) for clue in clues):
            return []
        question = Clue(QUESTION, tuple(asked), 0)
        merged = Component([*clues, question], self._steps_left)
        unaffected = [component for component in self.odds.components if component not in affected]
        interior = self.odds.interior - sum(cell not in component_of for cell in cells)
        mines = self.odds.mines - sum(facts.values())
        outcomes = []
        for component in merged.answers().values():
            self._steps_left -= merged.steps + self._steps_per_outcome
            odds = share_mines([component, *unaffected], interior, mines)
            if odds is not None:
                chance = exp(odds.log_layouts - self.odds.log_layouts)
                outcomes.append((chance, odds))
        return outcomes
