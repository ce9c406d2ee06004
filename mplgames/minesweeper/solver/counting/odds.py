"""Each cell's exact probability of a mine, and the cells that are provably safe or mines.

A component is *tangled* if counting its layouts would pass the work limit. A position with a
tangled component has no exact probabilities, but some of its cells can still be proved.
"""

import numpy as np
from numpy.typing import NDArray

from ....core.grid import Mask
from ...position import Position
from ..clues import ContradictionError, Frontier
from .mine_total import BoardOdds, share_mines
from .sweep import Component, TooTangledError, clues_of, split_into_components

#: The steps of counting that a position may take, besides `WORK_PER_GROUP` for each group of cells.
WORK_LIMIT = 500_000
WORK_PER_GROUP = 30
#: With more clues than this, a hint or an agent's move saves time by counting less.
HUGE_FRONTIER = 500


class Analysis:
    """The mine probabilities and the proved cells of a position, computed by the constructor.

    Parameters
    ----------
    frontier : Frontier
        The position's frontier, which is simplified in place.
    limit : int or None
        The most steps of counting, besides `WORK_PER_GROUP` for each group of cells. With None,
        no layouts are counted.

    Attributes
    ----------
    frontier : Frontier
        Holds the cells that one number or two have decided.
    clues : list of Clue
        The constraints on the remaining unknown cells.
    tangled : list of Clue
        The clues that were not counted because of the work limit.
    odds : BoardOdds
        The result of counting. The cells of tangled clues are treated as interior cells. Dropping
        constraints only adds layouts, so a cell that is certain here is still proved.
    chances : numpy.ndarray of float
        Each cell's probability of a mine, as a flat array. If any clues are tangled, only the
        values 0 and 1 are exact.
    safe, mines : numpy.ndarray of bool
        Flat masks of the covered cells that are proved safe, and of those proved to be mines.
    """

    def __init__(self, frontier: Frontier, limit: int | None = WORK_LIMIT) -> None:
        self.frontier = frontier.simplify()
        self.clues = frontier.clues()
        self.tangled = self.clues  # until they are counted
        components = [] if limit is None else self._count_components(limit)
        if limit and self.tangled:
            # Comparing pairs of numbers may simplify a tangled component enough to count it.
            simpler_clues = frontier.compare_pairs().clues()
            if simpler_clues != self.clues:
                self.clues = simpler_clues
                components = self._count_components(limit)
        self.odds = self._share_mines(components)
        chances = self.odds.chances()
        if 0 < self.odds.interior_chance < 1:
            # Estimate a tangled cell's probability as the highest mine density among its clues.
            for _, cells, mines in self.tangled:
                for cell in cells:
                    chances[cell] = max(chances.get(cell, 0.0), mines / len(cells))
        self.chances = np.where(frontier.unknown, self.odds.interior_chance, frontier.mines)
        self.chances[list(chances)] = list(chances.values())
        self.safe: Mask = frontier.covered & (self.chances == 0)
        self.mines: Mask = self.chances == 1

    def lowest_risk(self, allowed: Mask | None = None) -> int:
        """Return the index of the first cell with the lowest probability of a mine.

        The cell is chosen from the flat mask `allowed`, or by default from all covered cells.
        """
        cells = self.frontier.covered if allowed is None else allowed
        return int(np.where(cells, self.chances, np.inf).argmin())

    def _count_components(self, spare_steps: int) -> list[Component]:
        """Count the layouts of each component, and return the components that were counted.

        The clues of the other components are put in `tangled`. The components share
        `spare_steps`, on top of each one's allowance for its groups of cells.
        """
        components = []
        self.tangled = []
        # Smallest first, so that one tangled component does not use up the steps of the others.
        for groups in sorted(split_into_components(self.clues), key=len):
            allowance = WORK_PER_GROUP * len(groups)
            try:
                component = Component(self.clues, allowance + spare_steps, groups)
            except TooTangledError:
                self.tangled += clues_of(groups, self.clues)
                spare_steps = 0
                continue
            if not component.layouts:
                cells = tuple(self.frontier.cell(clue.at) for clue in component.last_clues)
                raise ContradictionError(
                    f"no layout of mines fits the numbers around {cells[0]}",
                    cells,
                    on_screen="no layout of mines fits the outlined numbers and those near them",
                )
            components.append(component)
            spare_steps += allowance - component.steps
        return components

    def _share_mines(self, components: list[Component]) -> BoardOdds:
        """Combine the components with the board's mine count, or raise `ContradictionError`."""
        total = self.frontier.position.mine_count
        found = int(np.count_nonzero(self.frontier.mines))
        counted_cells = sum(len(component.cells) for component in components)
        interior = int(np.count_nonzero(self.frontier.unknown)) - counted_cells
        odds = share_mines(components, interior, total - found)
        if odds is not None:
            return odds
        fewest = found + sum(min(component.layouts) for component in components)
        most = found + interior + sum(max(component.layouts) for component in components)
        if total < fewest:
            fault = f"the numbers need at least {fewest}"
        elif total > most:
            fault = f"the numbers leave room for at most {most}"
        else:
            fault = "no layout that fits the numbers has that many"
        raise ContradictionError(f"the mine count is {total}, but {fault}")


def limit_for_advice(frontier: Frontier) -> int:
    """Return the work limit for a hint or a move: lower on a huge frontier, as a player waits."""
    return WORK_LIMIT if len(frontier.at) <= HUGE_FRONTIER else WORK_LIMIT // 10


def probabilities(position: Position) -> NDArray[np.float64]:
    """Return each covered cell's exact probability of being a mine.

    Every layout that fits the numbers and the mine count is taken as equally likely.

    Parameters
    ----------
    position : Position
        The position to analyse. Its flags are ignored.

    Returns
    -------
    numpy.ndarray of float, shape (rows, cols)
        0 on open cells. A covered cell has exactly 0 or 1 only if it is proved safe or a mine.

    Raises
    ------
    ContradictionError
        If no layout fits the position.
    TooTangledError
        If counting the layouts would pass the work limit. `certain` still works in that case.
    """
    analysis = Analysis(Frontier(position))
    if analysis.tangled:
        raise TooTangledError(
            f"the numbers around {analysis.frontier.cell(analysis.tangled[0].at)} are too tangled "
            f"for exact odds within the work limit of {WORK_LIMIT:,} steps"
        )
    return analysis.chances.reshape(position.shape)


def certain(position: Position) -> tuple[Mask, Mask]:
    """Return the covered cells that are proved safe, and those that are proved to be mines.

    The masks hold every provable cell, unless the position is too tangled for `probabilities`.
    In that case they hold what follows from pairs of numbers, and from the parts of the board
    whose layouts can be counted.

    Parameters
    ----------
    position : Position
        The position to analyse. Its flags are ignored.

    Returns
    -------
    safe, mines : numpy.ndarray of bool, shape (rows, cols)

    Raises
    ------
    ContradictionError
        If the solver finds that no layout fits the position.
    """
    analysis = Analysis(Frontier(position))
    return analysis.safe.reshape(position.shape), analysis.mines.reshape(position.shape)
