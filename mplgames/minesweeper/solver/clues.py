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
from .errors import ContradictionError

#: For each cell that has been decided, whether it is a mine.
Facts = dict[int, bool]

#: With more clues than this, comparing pairs saves more counting than it costs.
MANY_CLUES = 80

# What is known of a cell. One sum over its neighbours counts both the unknown ones and the mines.
_CLEAR, _UNKNOWN, _MINE = 0, 1, 16


class Clue(NamedTuple):
    """The number in cell `at` says that exactly `mines` of these `cells` are mines."""

    at: int
    cells: tuple[int, ...]
    mines: int

    def given(self, facts: Mapping[int, bool]) -> "Clue":
        """Return what this clue says about the cells that `facts` leave undecided."""
        cells = tuple([cell for cell in self.cells if cell not in facts])
        if len(cells) == len(self.cells):
            return self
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


class Frontier:
    """The numbers that touch covered cells, and what has been decided about those cells.

    Nothing is decided until a rule is applied, as by `settle`. Masks are flat.

    Parameters
    ----------
    position : Position
    within : numpy.ndarray of bool, optional
        Use only the numbers in these cells.

    Attributes
    ----------
    at : numpy.ndarray of int
        The cells of the numbers. `settle` drops those that no longer touch an unknown cell.
    """

    def __init__(self, position: Position, within: Mask | None = None) -> None:
        check_numbers(position)
        self.position, self.grid = position, position.grid
        numbers = position.numbers.ravel()
        self.covered: Mask = numbers == COVERED
        self._state = self.covered.astype(np.uint8)
        touching = self.grid.count(self.covered.reshape(self.grid.shape)).ravel()
        telling = (numbers + touching > 0) & ~self.covered
        self.at = np.flatnonzero(telling if within is None else telling & within)
        # The cell that stands in for a neighbour off the board is open, so it adds nothing.
        self._near = self.grid.around(self.at)
        self._numbers = numbers[self.at]
        self._room, self._need = touching[self.at], self._numbers

    @property
    def unknown(self) -> Mask:
        """The covered cells that are not decided."""
        return np.asarray(self._state == _UNKNOWN)

    @property
    def mines(self) -> Mask:
        """The cells that are proved to be mines."""
        return np.asarray(self._state == _MINE)

    @property
    def safe(self) -> Mask:
        """The covered cells that are proved safe."""
        return np.asarray(self.covered & (self._state == _CLEAR))

    @property
    def mines_left(self) -> int:
        """How many mines the unknown cells hold."""
        return self.position.mine_count - int(np.count_nonzero(self.mines))

    def cell(self, index: int | np.intp) -> Cell:
        """Return the ``(row, col)`` of an index."""
        return divmod(int(index), self.grid.cols)

    def clues(self) -> list[Clue]:
        """Return what each number says about the unknown cells."""
        unknown = (self._state[self._near] == _UNKNOWN).tolist()
        cells = map(tuple, map(compress, self._near.tolist(), unknown))
        return list(map(Clue, self.at.tolist(), cells, self._need.tolist()))

    def settle(self) -> "Frontier":
        """Decide the cells of each number that needs none of them or all, until stuck."""
        while True:
            self._check()
            live = self._room > 0
            full, empty = live & (self._need == self._room), live & (self._need == 0)
            if not np.count_nonzero(full | empty):
                self._keep(live)
                return self
            self._decide(self._near[full], _MINE)
            self._decide(self._near[empty], _CLEAR)
            self._keep(live)
            self._recount()

    def simplify(self) -> "Frontier":
        """`settle`, and `compare_pairs` if that is quicker than counting the layouts."""
        return self.compare_pairs() if len(self.settle().at) > MANY_CLUES else self

    def compare_pairs(self) -> "Frontier":
        """Decide the cells that two numbers do not share, and `settle`, until stuck.

        The shared cells hold no more mines than the second number needs, so the first must find
        the rest in its own cells. If that takes every one, the second's own cells are safe.
        """
        from scipy.sparse import csr_array  # slow to import, and small boards seldom need it

        while len(self.settle().at):
            # A row for each number, with a 1 for each of its unknown cells.
            rows, sides = np.nonzero(self._state[self._near] == _UNKNOWN)
            touches = csr_array((np.ones(len(rows), np.int8), (rows, self._near[rows, sides])))
            shared = (touches @ touches.T).tocoo()
            more, fewer = shared.coords
            own, others = self._room[more] - shared.data, self._room[fewer] - shared.data
            applies = (own == self._need[more] - self._need[fewer]) & (own + others > 0)
            if not applies.any():
                break
            difference = touches[more[applies]] - touches[fewer[applies]]
            self._decide(difference.indices[difference.data > 0], _MINE)
            self._decide(difference.indices[difference.data < 0], _CLEAR)
            self._recount()
        return self

    def _decide(self, cells: NDArray[np.intp], state: int) -> None:
        self._state[cells[self._state[cells] == _UNKNOWN]] = state

    def _keep(self, rows: Mask) -> None:
        self.at, self._near, self._numbers = self.at[rows], self._near[rows], self._numbers[rows]
        self._room, self._need = self._room[rows], self._need[rows]

    def _recount(self) -> None:
        mines, room = np.divmod(self._state[self._near].sum(axis=1, dtype=np.int16), _MINE)
        self._room, self._need = room, self._numbers - mines

    def _check(self) -> None:
        wrong = (self._need < 0) | (self._need > self._room)
        if np.count_nonzero(wrong):
            row = wrong.argmax()
            fault = "too many mines" if self._need[row] < 0 else "too few cells that can be mines"
            cells = tuple(map(self.cell, self.at[wrong]))
            number, article = self._numbers[row], "the" if len(cells) == 1 else "an"
            raise ContradictionError(
                f"the {number} at {cells[0]} touches {fault}",
                cells,
                on_screen=f"{article} outlined {number} touches {fault}",
            )
