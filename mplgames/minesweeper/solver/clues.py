"""What the numbers say, and what follows from one of them or from two.

Inside the solver a cell is its index, ``row * cols + col``.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import compress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...core.grid import Cell, Mask
from ..position import COVERED, Position

#: For each cell that has been decided, whether it is a mine.
Facts = dict[int, bool]

#: With more clues than this, comparing pairs saves more counting than it costs.
MANY_CLUES = 80


class ContradictionError(ValueError):
    """No layout of mines fits the position. The message says where it goes wrong.

    Attributes
    ----------
    cells : tuple of (int, int)
        The numbers where it goes wrong. Empty if the fault is in the mine count.
    on_screen : str
        The message with no coordinates, for a figure that outlines those cells.
    """

    def __init__(self, message: str, cells: tuple[Cell, ...] = (), on_screen: str = "") -> None:
        super().__init__(message)
        self.cells, self.on_screen = cells, on_screen or message


class Clue(NamedTuple):
    """The number in cell `at` says that exactly `mines` of these `cells` are mines."""

    at: int
    cells: tuple[int, ...]
    mines: int

    def given(self, facts: Mapping[int, bool]) -> "Clue":
        """Return what this clue says about the cells that `facts` leave undecided."""
        cells = tuple([cell for cell in self.cells if cell not in facts])
        return Clue(self.at, cells, self.mines - [*map(facts.get, self.cells)].count(True))

    def needs(self, mine: bool) -> int:
        """Return how many of its cells are mines, or else how many are safe."""
        return self.mines if mine else len(self.cells) - self.mines


def by_cell(clues: Iterable[Clue]) -> dict[int, list[int]]:
    """Return, for each cell, the places in `clues` of those that speak of it."""
    places = defaultdict(list)
    for place, clue in enumerate(clues):
        for cell in clue.cells:
            places[cell].append(place)
    return dict(places)


def check_numbers(position: Position) -> None:
    """Raise ValueError unless each number counts the mines around it."""
    if not position.usual_numbers:
        raise ValueError("the solver cannot read this board, which counts mines its own way")


def check_unfinished(position: Position) -> None:
    """Raise ValueError if there is no cell left to open."""
    covered, mines = np.count_nonzero(position.covered), position.mine_count
    if covered < mines:
        raise ContradictionError(f"the mine count is {mines}, but {covered} cells are covered")
    if covered == mines:
        raise ValueError("the game is over: every safe cell is open")


class Frontier:
    """The numbers that touch covered cells, and what has been decided about those cells.

    Nothing is decided until a rule is applied, as by `settle`. Masks are flat.

    Parameters
    ----------
    position : Position
    within : list of int, optional
        Use only the numbers in these cells.

    Attributes
    ----------
    at : numpy.ndarray of int
        The cells of the numbers. `settle` drops those that no longer touch an unknown cell.
    unknown, mines : numpy.ndarray of bool
        The covered cells that are not decided, and those that are proved to be mines.
    """

    def __init__(self, position: Position, within: list[int] | None = None) -> None:
        check_numbers(position)
        self.position, self.grid = position, position.grid
        numbers = position.numbers.ravel()
        self.covered: Mask = numbers == COVERED
        self.unknown, self.mines = self.covered.copy(), np.zeros_like(self.covered)
        touching = self.grid.count(self.covered.reshape(self.grid.shape)).ravel()
        self.at = np.flatnonzero((numbers + touching > 0) & ~self.covered)
        if within is not None:
            self.at = self.at[np.isin(self.at, within)]
        # For each number: its neighbours, how many of them are unknown, and the mines among those.
        # The cell that stands in for a neighbour off the board is open, so it adds nothing.
        self._near = self.grid.around(self.at)
        self._room, self._need = touching[self.at], numbers[self.at]

    @property
    def safe(self) -> Mask:
        """The covered cells that are proved safe."""
        return np.asarray(self.covered & ~(self.unknown | self.mines))

    def cell(self, index: int | np.intp) -> Cell:
        """Return the ``(row, col)`` of an index."""
        return divmod(int(index), self.grid.cols)

    def clues(self) -> list[Clue]:
        """Return what each number says about the unknown cells."""
        cells = map(tuple, map(compress, self._near.tolist(), self.unknown[self._near].tolist()))
        return list(map(Clue, self.at.tolist(), cells, self._need.tolist()))

    def settle(self) -> "Frontier":
        """Decide the cells of each number that needs none of them or all, until stuck."""
        while True:
            self._check()
            live = self._room > 0
            full, empty = live & (self._need == self._room), live & (self._need == 0)
            mines, safe = self._near[full], self._near[empty]
            self.at, self._near = self.at[live], self._near[live]
            if not (len(mines) or len(safe)):
                self._room, self._need = self._room[live], self._need[live]
                return self
            self._decide(mines, safe)

    def simplify(self) -> "Frontier":
        """`settle`, and `compare_pairs` if that is quicker than counting the layouts."""
        return self.compare_pairs() if len(self.settle().at) > MANY_CLUES else self

    def compare_pairs(self) -> "Frontier":
        """Decide the cells that two numbers do not share, and `settle`, until stuck.

        The shared cells hold no more mines than the second number needs, so the first must find
        the rest in its own cells. If that takes every one, the second's own cells are safe.
        """
        while count := len(self.settle().at):
            row_at = np.full(self.grid.size, -1)
            row_at[self.at] = np.arange(count)
            # Go from each number to its unknown cells, and from those to their numbers.
            rows, sides = np.nonzero(self.unknown[self._near])
            partners = row_at[self.grid.around(self._near[rows, sides])]
            pairs = (rows[:, None] * count + partners)[partners >= 0]
            pairs, shared = np.unique(pairs, return_counts=True)
            more, fewer = np.divmod(pairs, count)
            own, others = self._room[more] - shared, self._room[fewer] - shared
            applies = (own == self._need[more] - self._need[fewer]) & (own + others > 0)
            if not applies.any():
                break
            first, second = self._near[more[applies]], self._near[fewer[applies]]
            same = first[:, :, None] == second[:, None, :]
            self._decide(first[~same.any(axis=2)], second[~same.any(axis=1)])
        return self

    def _decide(self, mines: NDArray[np.intp], safe: NDArray[np.intp]) -> None:
        """Decide those of some cells that are unknown, and count again around each number."""
        self.mines[mines[self.unknown[mines]]] = True
        self.unknown[mines] = self.unknown[safe] = False
        self._room = self.unknown[self._near].sum(axis=1)
        self._need = self.position.numbers.take(self.at) - self.mines[self._near].sum(axis=1)

    def _check(self) -> None:
        wrong = (self._need < 0) | (self._need > self._room)
        if np.count_nonzero(wrong):
            is_over = self._need[wrong][0] < 0
            fault = "too many mines" if is_over else "too few cells that can be mines"
            cells = tuple(map(self.cell, self.at[wrong]))
            number, article = self.position.numbers[cells[0]], "the" if len(cells) == 1 else "an"
            raise ContradictionError(
                f"the {number} at {cells[0]} touches {fault}",
                cells,
                on_screen=f"{article} outlined {number} touches {fault}",
            )
