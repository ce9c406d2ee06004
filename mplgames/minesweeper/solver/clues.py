"""The constraint that each open number gives, and the deductions from one number or two.

Inside the solver, a cell is identified by its flat index, ``row * cols + col``. A *clue* is the
constraint from one number. A covered cell is *decided* once it is proved to be safe or a mine, and
*unknown* until then.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import compress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...core.grid import Cell, Mask
from ..position import COVERED, Position

#: Maps each decided cell to True if it is a mine, and to False if it is safe.
Facts = dict[int, bool]

#: With more clues than this, comparing pairs first saves more time in counting than it costs.
MANY_CLUES = 80
#: The `at` of a clue that comes from no number on the board, such as the total mine count.
NO_CELL = -1


class ContradictionError(ValueError):
    """No layout of mines fits the position. The message says where the position goes wrong.

    Attributes
    ----------
    cells : tuple of (int, int)
        The cells of the numbers that cannot be satisfied. Empty if the mine count is at fault.
    on_screen : str
        The message without coordinates, for a figure that outlines those cells.
    """

    def __init__(self, message: str, cells: tuple[Cell, ...] = (), on_screen: str = "") -> None:
        super().__init__(message)
        self.cells = cells
        self.on_screen = on_screen or message


class Clue(NamedTuple):
    """A constraint: the number in cell `at` says that exactly `mines` of `cells` are mines."""

    at: int
    cells: tuple[int, ...]
    mines: int

    def given(self, facts: Mapping[int, bool]) -> "Clue":
        """Return this clue without the cells that `facts` decide, and without their mines."""
        undecided = []
        mines = self.mines
        for cell in self.cells:
            if cell not in facts:
                undecided.append(cell)
            elif facts[cell]:
                mines -= 1
        return Clue(self.at, tuple(undecided), mines)

    def needs(self, mine: bool) -> int:
        """Return how many of the clue's cells are mines if `mine` is true, or else are safe."""
        return self.mines if mine else len(self.cells) - self.mines


def clue_indices_by_cell(clues: Iterable[Clue]) -> dict[int, list[int]]:
    """Map each cell to the indices in `clues` of the clues that contain the cell."""
    indices = defaultdict(list)
    for index, clue in enumerate(clues):
        for cell in clue.cells:
            indices[cell].append(index)
    return dict(indices)


def check_usual_numbers(position: Position) -> None:
    """Raise ValueError if the position is from a variant whose numbers have another meaning."""
    if not position.usual_numbers:
        raise ValueError("the solver cannot read this board, which counts mines its own way")


def check_unfinished(position: Position) -> None:
    """Raise ValueError if no safe cell is left to open."""
    covered = np.count_nonzero(position.covered)
    mines = position.mine_count
    if covered < mines:
        raise ContradictionError(f"the mine count is {mines}, but {covered} cells are covered")
    if covered == mines:
        raise ValueError("the game is over: every safe cell is open")


class Frontier:
    """The open numbers that touch covered cells, and which of those cells have been decided.

    No cell is decided until `settle`, `simplify` or `compare_pairs` is called. Each of these
    methods changes the frontier in place and returns it. All the masks are flat.

    Parameters
    ----------
    position : Position
    within : list of int, optional
        Use only the numbers in these cells.

    Attributes
    ----------
    at : numpy.ndarray of int
        The cells of the numbers. `settle` drops the numbers that no longer touch an unknown cell.
    unknown, mines : numpy.ndarray of bool
        The covered cells that are not decided, and the cells that are proved to be mines.
    """

    def __init__(self, position: Position, within: list[int] | None = None) -> None:
        check_usual_numbers(position)
        self.position = position
        self.grid = position.grid
        numbers = position.numbers.ravel()
        self.covered: Mask = numbers == COVERED
        self.unknown = self.covered.copy()
        self.mines = np.zeros_like(self.covered)
        covered_neighbours = self.grid.count(self.covered.reshape(self.grid.shape)).ravel()
        # A positive number with no covered neighbour is kept, so that it is reported as an error.
        self.at = np.flatnonzero((numbers + covered_neighbours > 0) & ~self.covered)
        if within is not None:
            self.at = self.at[np.isin(self.at, within)]
        # These three arrays have a row for each number. `Grid.around` fills in an open cell for a
        # neighbour that is off the board, so such a neighbour adds nothing to a count.
        self._neighbours = self.grid.around(self.at)
        self._unknown_counts = covered_neighbours[self.at]
        self._mines_needed = numbers[self.at]

    @property
    def safe(self) -> Mask:
        """The flat mask of the covered cells that are proved safe."""
        return np.asarray(self.covered & ~(self.unknown | self.mines))

    def cell(self, index: int | np.intp) -> Cell:
        """Convert a flat index to ``(row, col)``."""
        return divmod(int(index), self.grid.cols)

    def clues(self) -> list[Clue]:
        """Return a clue for each number: its unknown neighbours, and the mines among them."""
        neighbours = self._neighbours.tolist()
        are_unknown = self.unknown[self._neighbours].tolist()
        unknown_neighbours = map(tuple, map(compress, neighbours, are_unknown))
        return list(map(Clue, self.at.tolist(), unknown_neighbours, self._mines_needed.tolist()))

    def settle(self) -> "Frontier":
        """Decide every cell that follows from one number at a time, until no more follow.

        A number decides its unknown neighbours if it needs a mine in all of them, or in none.
        """
        while True:
            self._check_satisfiable()
            active = self._unknown_counts > 0
            mines = self._neighbours[active & (self._mines_needed == self._unknown_counts)]
            safe = self._neighbours[active & (self._mines_needed == 0)]
            self.at = self.at[active]
            self._neighbours = self._neighbours[active]
            if not (len(mines) or len(safe)):
                self._unknown_counts = self._unknown_counts[active]
                self._mines_needed = self._mines_needed[active]
                return self
            self._decide(mines, safe)

    def simplify(self) -> "Frontier":
        """Call `settle`, and then `compare_pairs` if so many clues remain that it saves time."""
        self.settle()
        if len(self.at) > MANY_CLUES:
            self.compare_pairs()
        return self

    def compare_pairs(self) -> "Frontier":
        """Decide every cell that follows from one number or from two, until no more follow.

        The cells that two numbers share hold no more mines than the second number needs, so the
        first number must find its other mines in its unshared cells. If that takes all of those
        cells, they are mines, and the second number's unshared cells are safe.
        """
        while True:
            self.settle()
            count = len(self.at)
            if not count:
                return self
            row_of_cell = np.full(self.grid.size, -1)
            row_of_cell[self.at] = np.arange(count)
            # Go from each number to its unknown cells, and from those cells to their numbers.
            rows, directions = np.nonzero(self.unknown[self._neighbours])
            partners = row_of_cell[self.grid.around(self._neighbours[rows, directions])]
            # A pair is encoded as one integer, and appears once for each cell that it shares.
            pairs = (rows[:, None] * count + partners)[partners >= 0]
            pairs, shared = np.unique(pairs, return_counts=True)
            first, second = np.divmod(pairs, count)
            first_only = self._unknown_counts[first] - shared
            second_only = self._unknown_counts[second] - shared
            extra_mines = self._mines_needed[first] - self._mines_needed[second]
            applies = (first_only == extra_mines) & (first_only + second_only > 0)
            if not applies.any():
                return self
            first_cells = self._neighbours[first[applies]]
            second_cells = self._neighbours[second[applies]]
            same = first_cells[:, :, None] == second_cells[:, None, :]
            self._decide(first_cells[~same.any(axis=2)], second_cells[~same.any(axis=1)])

    def _decide(self, mines: NDArray[np.intp], safe: NDArray[np.intp]) -> None:
        """Record these cells as mines and as safe, and update the counts around each number.

        Cells that are open or already decided are ignored.
        """
        self.mines[mines[self.unknown[mines]]] = True
        self.unknown[mines] = False
        self.unknown[safe] = False
        self._unknown_counts = self.unknown[self._neighbours].sum(axis=1)
        mines_found = self.mines[self._neighbours].sum(axis=1)
        self._mines_needed = self.position.numbers.take(self.at) - mines_found

    def _check_satisfiable(self) -> None:
        """Raise `ContradictionError` if a number touches too many mines, or too few cells."""
        wrong = (self._mines_needed < 0) | (self._mines_needed > self._unknown_counts)
        if np.count_nonzero(wrong):
            has_too_many = self._mines_needed[wrong][0] < 0
            fault = "too many mines" if has_too_many else "too few cells that can be mines"
            cells = tuple(map(self.cell, self.at[wrong]))
            number = self.position.numbers[cells[0]]
            article = "the" if len(cells) == 1 else "an"
            raise ContradictionError(
                f"the {number} at {cells[0]} touches {fault}",
                cells,
                on_screen=f"{article} outlined {number} touches {fault}",
            )
