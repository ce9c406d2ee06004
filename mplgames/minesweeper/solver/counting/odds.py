"""Each cell's exact chance of a mine, and what stays certain when that is out of reach."""

import numpy as np
from numpy.typing import NDArray

from ....core.grid import Mask
from ...position import Position
from ..clues import ContradictionError, Frontier
from .mine_total import BoardOdds, share_mines
from .sweep import Component, TooTangledError, clues_of, split

#: The steps of counting that a position may take, besides `WORK_PER_GROUP` for each group of cells.
WORK_LIMIT = 500_000
WORK_PER_GROUP = 30
#: With more clues than this, a hint or a move saves time by counting less.
HUGE_FRONTIER = 500


class Analysis:
    """All that the solver can work out about a position.

    Parameters
    ----------
    frontier : Frontier
    limit : int or None
        The steps of counting, besides those for each group. With None, nothing is counted.

    Attributes
    ----------
    frontier : Frontier
        What simple rules decided.
    clues : list of Clue
        What the numbers say about the other cells.
    tangled : list of Clue
        The clues that were not counted, for the work limit.
    odds : BoardOdds
        Tangled cells count as interior here. That only adds layouts, so proofs still hold.
    chances : numpy.ndarray of float
        Each cell's chance of a mine, flat. If any clues are tangled, only 0 and 1 are exact.
    safe, mines : numpy.ndarray of bool
        The covered cells that are proved safe and those proved to be mines, flat.
    """

    def __init__(self, frontier: Frontier, limit: int | None = WORK_LIMIT) -> None:
        self.frontier = frontier.simplify()
        self.clues = self.tangled = frontier.clues()
        components = [] if limit is None else self._count_components(limit)
        # Pairs of numbers can still be compared in a tangle, and that may undo it.
        if limit and self.tangled and frontier.compare_pairs().clues() != self.clues:
            self.clues = frontier.clues()
            components = self._count_components(limit)
        self.odds = self._share_mines(components)
        known = self.odds.chances()
        if 0 < self.odds.interior_chance < 1:
            # A tangled cell is judged by the most alarming of its clues.
            for _, cells, mines in self.tangled:
                known |= {cell: max(known.get(cell, 0.0), mines / len(cells)) for cell in cells}
        self.chances = np.where(frontier.unknown, self.odds.interior_chance, frontier.mines)
        self.chances[list(known)] = list(known.values())
        self.safe: Mask = frontier.covered & (self.chances == 0)
        self.mines: Mask = self.chances == 1

    def lowest_risk(self, allowed: Mask | None = None) -> int:
        """Return the first covered cell, or `allowed` one, that has the lowest chance of a mine."""
        cells = self.frontier.covered if allowed is None else allowed
        return int(np.where(cells, self.chances, np.inf).argmin())

    def _count_components(self, spare: int) -> list[Component]:
        components, self.tangled = [], []
        # Smallest first, so that one tangle does not use up the others' work.
        for groups in sorted(split(self.clues), key=len):
            own = WORK_PER_GROUP * len(groups)
            try:
                component = Component(self.clues, own + spare, groups)
            except TooTangledError:
                self.tangled += clues_of(groups, self.clues)
                spare = 0
                continue
            if not component.layouts:
                cells = tuple(self.frontier.cell(clue.at) for clue in component.last_clues)
                raise ContradictionError(
                    f"no layout of mines fits the numbers around {cells[0]}",
                    cells,
                    on_screen="no layout of mines fits the outlined numbers and those near them",
                )
            components.append(component)
            spare += own - component.steps
        return components

    def _share_mines(self, components: list[Component]) -> BoardOdds:
        total, found = self.frontier.position.mine_count, int(np.count_nonzero(self.frontier.mines))
        counted = sum(len(each.cells) for each in components)
        others = int(np.count_nonzero(self.frontier.unknown)) - counted
        if odds := share_mines(components, others, total - found):
            return odds
        fewest = found + sum(min(each.layouts) for each in components)
        most = found + others + sum(max(each.layouts) for each in components)
        fault = "no layout that fits the numbers has that many"
        if total < fewest:
            fault = f"the numbers need at least {fewest}"
        elif total > most:
            fault = f"the numbers leave room for at most {most}"
        raise ContradictionError(f"the mine count is {total}, but {fault}")


def limit_for_advice(frontier: Frontier) -> int:
    """Return the work limit for a hint or a move, which a player is waiting for."""
    return WORK_LIMIT if len(frontier.at) <= HUGE_FRONTIER else WORK_LIMIT // 10


def probabilities(position: Position) -> NDArray[np.float64]:
    """Return each covered cell's exact chance of being a mine.

    Every layout that fits the numbers and the mine count is taken as equally likely.

    Parameters
    ----------
    position : Position
        Its flags are ignored.

    Returns
    -------
    numpy.ndarray of float, shape (rows, cols)
        0 on open cells. A covered cell has exactly 0 or 1 only if that is proved.

    Raises
    ------
    ContradictionError
        If no layout fits.
    TooTangledError
        If counting would pass the work limit. `certain` still answers then.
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

    These are all such cells, unless the position is too tangled for `probabilities`. Then they
    are what follows from pairs of numbers, and from the parts of the board that can be counted.

    Parameters
    ----------
    position : Position
        Its flags are ignored.

    Returns
    -------
    safe, mines : numpy.ndarray of bool, shape (rows, cols)

    Raises
    ------
    ContradictionError
        If it finds that no layout fits.
    """
    analysis = Analysis(Frontier(position))
    return analysis.safe.reshape(position.shape), analysis.mines.reshape(position.shape)
