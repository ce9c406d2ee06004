"""Perfect play, where few enough layouts remain to try every move against each.

A set of layouts is an integer with one bit for each.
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
#: The most steps that a search may take. A step looks at one cell.
WORK_LIMIT = 300_000


class _Option(NamedTuple):
    """A cell, the layouts in which it is safe, and those sorted by the number that it shows."""

    cell: int
    safe: int
    by_number: list[int]


def perfect_guess(what_if: WhatIf) -> int | None:
    """Return the cell that wins in the most layouts, or None if they are too many to search."""
    with suppress(TooTangledError):
        if layouts := _few_layouts(what_if):
            return _Search().best_move((1 << len(layouts)) - 1, _options(layouts, what_if))[1]
    return None


def _few_layouts(what_if: WhatIf) -> list[tuple[int, ...]]:
    """List the layouts of a pocket that is cut off from the rest, or of the board, if few."""
    odds = what_if.odds
    for part in sorted(odds.components, key=lambda part: sum(part.layouts.values())):
        (mines, count), *other_totals = part.layouts.items()
        if not other_totals and 1 < count <= MAX_LAYOUTS:
            cells = set(part.cells)
            if all(cells.issuperset(what_if.near(cell)) for cell in cells):
                return part.listed(mines)
    if odds.log_layouts >= log(MAX_LAYOUTS):
        return []
    frontier = Component(what_if.analysis.clues, WORK_LIMIT)
    interior = np.flatnonzero(what_if.interior).tolist()
    return [
        layout + others
        for total in frontier.layouts
        if 0 <= odds.mines - total <= len(interior)
        for layout in frontier.listed(total)
        for others in combinations(interior, odds.mines - total)
    ]


def _options(layouts: list[tuple[int, ...]], what_if: WhatIf) -> list[_Option]:
    cells = sorted(set().union(*layouts))
    column = {cell: place for place, cell in enumerate(cells)}
    mined = np.zeros((len(cells), len(layouts)), bool)
    for place, layout in enumerate(layouts):
        mined[[column[cell] for cell in layout], place] = True
    options = []
    for cell, mine in zip(cells, mined, strict=True):
        numbers = mined[[column[other] for other in what_if.near(cell) if other in column]].sum(0)
        by_number = [to_bits(~mine & (numbers == n)) for n in sorted(set(numbers[~mine].tolist()))]
        options.append(_Option(cell, sum(by_number), by_number))
    return options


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
