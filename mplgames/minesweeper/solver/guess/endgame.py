"""Perfect play, where few enough layouts remain to try every move against each.

A set of layouts is an integer with one bit for each.
"""

from itertools import combinations
from typing import NamedTuple

import numpy as np

from ..cell_sets import to_bits
from ..counting.sweep import Component
from ..errors import TooTangledError
from .what_if import WhatIf

#: The most steps that a search may take. A step looks at one cell.
WORK_LIMIT = 300_000

#: The cells that hold mines.
Layout = tuple[int, ...]


class _Option(NamedTuple):
    """A cell, the layouts in which it is safe, and those sorted by the number that it shows."""

    cell: int
    safe: int
    by_number: list[int]


def list_layouts(components: list[Component], interior: list[int], mines: int) -> list[Layout]:
    """Return every way to lay `mines` in some components and cells that no number touches."""
    # The totals that the interior can take, then it and the first component, and so on.
    possible = [set(range(len(interior) + 1))]
    for part in components:
        possible.append({before + total for before in possible[-1] for total in part.layouts})
    layouts: list[Layout] = [()]
    for part, rest in zip(components[::-1], possible[-2::-1], strict=True):
        layouts = [
            layout + more
            for total in part.layouts
            if (fitting := [each for each in layouts if mines - len(each) - total in rest])
            for more in part.listed(total)
            for layout in fitting
        ]
    return [each + more for each in layouts for more in combinations(interior, mines - len(each))]


def perfect_guess(layouts: list[Layout], what_if: WhatIf) -> int | None:
    """Return the cell that wins in the most of `layouts`, or None at the work limit."""
    cells = sorted(set().union(*layouts))
    column = {cell: place for place, cell in enumerate(cells)}
    mined = np.zeros((len(cells), len(layouts)), bool)
    for place, layout in enumerate(layouts):
        mined[[column[cell] for cell in layout], place] = True
    what_if.look_around(cells)
    options = []
    for cell, mine in zip(cells, mined, strict=True):
        numbers = mined[[column[other] for other in what_if.near(cell) if other in column]].sum(0)
        by_number = [to_bits(~mine & (numbers == n)) for n in sorted(set(numbers[~mine].tolist()))]
        options.append(_Option(cell, sum(by_number), by_number))
    try:
        return _Search().best_move((1 << len(layouts)) - 1, options)[1]
    except TooTangledError:
        return None


class _Search:
    def __init__(self) -> None:
        self._wins: dict[int, int] = {}
        self._steps = 0

    def wins(self, layouts: int, options: list[_Option]) -> int:
        """Return in how many of `layouts` perfect play wins."""
        if layouts.bit_count() == 1:
            return 1
        if layouts not in self._wins:
            self._wins[layouts] = self.best_move(layouts, options)[0]
        return self._wins[layouts]

    def best_move(self, layouts: int, options: list[_Option]) -> tuple[int, int]:
        """Return the most wins that can be had, and the cell to open for them."""
        self._steps += len(options)
        if self._steps > WORK_LIMIT:
            raise TooTangledError
        ranked = [((layouts & option.safe).bit_count(), option) for option in options]
        ranked.sort(key=lambda pair: -pair[0])
        options = [option for survivals, option in ranked if survivals > 1]
        # If no cell tells anything, all that one can do is to bet on one layout.
        most, choice = 1, ranked[0][1].cell if ranked else -1
        for survivals, option in ranked:
            if survivals <= most:
                break
            parts = [part for shown in option.by_number if (part := shown & layouts)]
            if len(parts) == 1:  # it tells nothing, now or later
                options.remove(option)
                continue
            others = [other for other in options if other is not option]
            hope = survivals
            for part in sorted(parts, key=int.bit_count, reverse=True):
                hope -= part.bit_count() - self.wins(part, others)
                if hope <= most:
                    break
            else:
                most, choice = hope, option.cell
            if survivals == layouts.bit_count():  # a safe cell is never a mistake
                break
        return most, choice
