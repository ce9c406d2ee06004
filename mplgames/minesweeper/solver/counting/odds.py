"""Each cell's exact chance of a mine, and what stays certain when that is out of reach."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ....core.grid import Mask
from ...position import Position
from ..clues import Clue, Frontier
from ..errors import ContradictionError, TooTangledError
from .mine_total import Shares, share_mines
from .sweep import Component, clues_of, split

#: The steps of counting that a position may take, besides `WORK_PER_GROUP` for each group of cells.
WORK_LIMIT = 500_000
WORK_PER_GROUP = 30
#: With more clues than this, a hint or a move saves time by counting less.
HUGE_FRONTIER = 500


class BoardOdds(NamedTuple):
    """The layouts of a whole board: those of its components and of its interior, taken together."""

    components: list[Component]
    #: How many unknown cells no number touches.
    interior: int
    #: How many mines the components and the interior hold between them.
    mines: int
    shares: Shares

    @classmethod
    def of(cls, components: list[Component], interior: int, mines: int) -> "BoardOdds | None":
        """Spread `mines` over components and `interior` other cells. None if they do not fit."""
        layouts = [component.layouts for component in components]
        shares = share_mines(layouts, interior, mines) if all(layouts) else None
        return None if shares is None else cls(components, interior, mines, shares)

    def groups(self) -> Iterator[tuple[list[int], float]]:
        """Yield the cells of each group, with their chance of a mine."""
        for component, totals in zip(self.components, self.shares.totals, strict=True):
            for (cells, _), chance in zip(component.groups, component.chances(totals), strict=True):
                yield cells, chance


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
    components : list of Component
        The clues that were counted.
    tangled : list of Clue
        The clues that were not, for the work limit.
    odds : BoardOdds or None
        None if any clues are tangled.
    """

    def __init__(self, frontier: Frontier, limit: int | None = WORK_LIMIT) -> None:
        self.frontier = frontier.simplify()
        self.clues = self.tangled = frontier.clues()
        self.components: list[Component] = []
        if limit is not None:
            self._count_components(limit)
            # Pairs of numbers can still be compared in a tangle, and that may undo it.
            if self.tangled and frontier.compare_pairs().clues() != self.clues:
                self.clues = frontier.clues()
                self._count_components(limit)
        self._relaxed = self._weigh_components()
        self.odds = None if self.tangled else self._relaxed

    def _count_components(self, spare: int) -> None:
        self.components, self.tangled = [], []
        # Smallest first, so that one tangle does not use up the others' work.
        for groups in sorted(split(self.clues), key=len):
            own = WORK_PER_GROUP * len(groups)
            try:
                component = Component(self.clues, groups, own + spare)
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
            self.components.append(component)
            spare += own - component.steps

    def _weigh_components(self) -> BoardOdds:
        counted = sum(len(each.cells) for each in self.components)
        others = int(np.count_nonzero(self.frontier.unknown)) - counted
        # Tangled cells count as interior here. That only adds layouts, so proofs still hold.
        odds = BoardOdds.of(self.components, others, self.frontier.mines_left)
        if odds is None:
            raise ContradictionError(self._misfit(others))
        return odds

    def _misfit(self, others: int) -> str:
        total = self.frontier.position.mine_count
        found = total - self.frontier.mines_left
        fewest = found + sum(min(each.layouts) for each in self.components)
        most = found + others + sum(max(each.layouts) for each in self.components)
        if total < fewest:
            return f"the mine count is {total}, but the numbers need at least {fewest}"
        if total > most:
            return f"the mine count is {total}, but the numbers leave room for at most {most}"
        return f"the mine count is {total}, but no layout that fits the numbers has that many"

    @cached_property
    def chances(self) -> NDArray[np.float64]:
        """Each cell's chance of a mine, flat. Estimates if `odds` is None, but for 0 and 1."""
        interior = self._relaxed.shares.interior
        chances = np.where(self.frontier.unknown, interior, self.frontier.mines)
        known = {cell: chance for cells, chance in self._relaxed.groups() for cell in cells}
        if self.tangled and 0 < interior < 1:
            known |= _estimates(self.tangled)
        chances[list(known)] = list(known.values())
        return chances

    @property
    def safe(self) -> Mask:
        """The covered cells that are proved safe, flat."""
        return np.asarray(self.frontier.covered & (self.chances == 0))

    @property
    def mines(self) -> Mask:
        """The cells that are proved to be mines, flat."""
        return np.asarray(self.chances == 1)


def limit_for_advice(frontier: Frontier) -> int:
    """Return the work limit for a hint or a move, which a player is waiting for."""
    return WORK_LIMIT if len(frontier.at) <= HUGE_FRONTIER else WORK_LIMIT // 10


def _estimates(clues: list[Clue]) -> dict[int, float]:
    """Judge each cell by the most alarming of its clues."""
    estimates: dict[int, float] = {}
    for _, cells, mines in clues:
        for cell in cells:
            estimates[cell] = max(estimates.get(cell, 0.0), mines / len(cells))
    return estimates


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
