"""Perfect play by exhaustive search, for positions with few enough layouts left.

A set of layouts is stored as a bitset: an integer with one bit for each layout.
"""

from contextlib import suppress
from itertools import combinations
from math import log
from typing import NamedTuple

import numpy as np

from ..bitboards import to_bits
from ..counting.sweep import Component, TooTangledError
from .what_if import WhatIf

#: With no more layouts than this, every line of play is searched.
MAX_LAYOUTS = 1500
#: The most steps that a search may take. A step considers one cell in one position.
WORK_LIMIT = 300_000


class _Move(NamedTuple):
    """A cell that could be opened, and its result in each layout."""

    cell: int
    #: The bitset of the layouts in which the cell is safe.
    safe: int
    #: Those layouts, split into one bitset for each number that the cell can show.
    by_number: list[int]


def perfect_guess(what_if: WhatIf) -> int | None:
    """Return the cell that wins in the most layouts, or None if the search would be too large."""
    with suppress(TooTangledError):
        layouts = _layouts_to_search(what_if)
        if layouts:
            every_layout = (1 << len(layouts)) - 1
            _, cell = _Search().best_move(every_layout, _possible_moves(layouts, what_if))
            return cell
    return None


def _layouts_to_search(what_if: WhatIf) -> list[tuple[int, ...]]:
    """List the layouts of an isolated component, or else of the whole board.

    A component is isolated if its number of mines is fixed and it touches no other unknown cell.
    Each layout is a tuple of the cells with mines. The list is empty if there are too many.
    """
    odds = what_if.odds
    for component in sorted(odds.components, key=lambda part: sum(part.layouts.values())):
        if len(component.layouts) > 1:
            continue
        [(mines, count)] = component.layouts.items()
        if 1 < count <= MAX_LAYOUTS:
            cells = set(component.cells)
            if all(cells.issuperset(what_if.unknown_neighbours(cell)) for cell in cells):
                return component.listed(mines)
    if odds.log_layouts >= log(MAX_LAYOUTS):
        return []
    frontier = Component(what_if.analysis.clues, WORK_LIMIT)
    interior = np.flatnonzero(what_if.interior).tolist()
    return [
        frontier_mines + interior_mines
        for total in frontier.layouts
        if 0 <= odds.mines - total <= len(interior)
        for frontier_mines in frontier.listed(total)
        for interior_mines in combinations(interior, odds.mines - total)
    ]


def _possible_moves(layouts: list[tuple[int, ...]], what_if: WhatIf) -> list[_Move]:
    """Return a `_Move` for each cell that is a mine in at least one of `layouts`."""
    cells = sorted(set().union(*layouts))
    row_of = {cell: row for row, cell in enumerate(cells)}
    mined = np.zeros((len(cells), len(layouts)), bool)
    for column, layout in enumerate(layouts):
        mined[[row_of[cell] for cell in layout], column] = True
    moves = []
    for cell, is_mine in zip(cells, mined, strict=True):
        neighbours = what_if.unknown_neighbours(cell)
        numbers = mined[[row_of[other] for other in neighbours if other in row_of]].sum(axis=0)
        possible_numbers = sorted(set(numbers[~is_mine].tolist()))
        by_number = [to_bits(~is_mine & (numbers == number)) for number in possible_numbers]
        moves.append(_Move(cell, sum(by_number), by_number))
    return moves


class _Search:
    """A branch-and-bound search of every line of play, which caches its results."""

    def __init__(self) -> None:
        self._wins_cache: dict[int, int] = {}
        self._steps = 0

    def count_wins(self, layouts: int, moves: list[_Move]) -> int:
        """Return the number of layouts, of the bitset `layouts`, in which perfect play wins."""
        if layouts.bit_count() == 1:
            return 1
        if layouts not in self._wins_cache:
            self._wins_cache[layouts] = self.best_move(layouts, moves)[0]
        return self._wins_cache[layouts]

    def best_move(self, layouts: int, moves: list[_Move]) -> tuple[int, int]:
        """Return in how many of the bitset `layouts` perfect play wins, and the cell to open."""
        self._steps += len(moves)
        if self._steps > WORK_LIMIT:
            raise TooTangledError
        # Each move, with the number of layouts in which it is safe, and the safest move first.
        ranked = [((layouts & move.safe).bit_count(), move) for move in moves]
        ranked.sort(key=lambda pair: -pair[0])
        useful_moves = [move for survivals, move in ranked if survivals > 1]
        # If no move gives any information, the player can only bet on one layout.
        most_wins = 1
        best_cell = ranked[0][1].cell if ranked else -1
        for survivals, move in ranked:
            if survivals <= most_wins:
                break
            outcomes = [showing & layouts for showing in move.by_number if showing & layouts]
            if len(outcomes) == 1:  # the move gives no information, now or later
                useful_moves.remove(move)
                continue
            later_moves = [other for other in useful_moves if other is not move]
            # Start from an upper bound, and subtract the losses after each outcome.
            wins = survivals
            for outcome in sorted(outcomes, key=int.bit_count, reverse=True):
                wins -= outcome.bit_count() - self.count_wins(outcome, later_moves)
                if wins <= most_wins:
                    break
            if wins > most_wins:
                most_wins = wins
                best_cell = move.cell
            if survivals == layouts.bit_count():  # opening a safe cell is never a mistake
                break
        return most_wins, best_cell
