"""Finding the 50/50 guesses that no later number can settle.

A *flip* is two sets of cells, such that moving mines from one set to the other changes no number
on the board. A *witness* is another unknown cell whose number would show which set has the mines.
If every witness is a mine, the player will have to make a 50/50 guess. Half of those games are
lost whatever the player does, so that part of a cell's risk is *sunk*, like a sunk cost.
"""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress

from ..clues import Facts, clue_indices_by_cell
from ..counting.sweep import TooTangledError
from .what_if import WhatIf

# Flips beyond these limits are too unlikely to be worth searching for.
_MAX_UNKNOWN_NEIGHBOURS = 5  # of each cell in a flip
_MAX_CELLS_WITH_CHOICE = 4  # past this size, a flip grows only if just one cell can come next
_MAX_CELLS = 12
_MAX_WITNESSES = 2


def sunk_risks(what_if: WhatIf) -> Iterator[tuple[int, float]]:
    """Yield ``(cell, probability)`` for each cell and each witness of each flip.

    The probability is that of losing the game to an unavoidable 50/50 guess about the flip.
    """
    with suppress(TooTangledError):  # at the work limit, the flips found so far are enough
        for flip in _find_flips(what_if):
            witnesses = _find_witnesses(flip, what_if)
            if len(witnesses) <= _MAX_WITNESSES:
                chance = what_if.chance_of(flip | dict.fromkeys(witnesses, True))
                for cell in (*flip, *witnesses):
                    yield cell, chance


def _find_flips(what_if: WhatIf) -> Iterator[Facts]:
    """Yield each small flip, as a dict with True for one set of cells and False for the other."""
    clues = what_if.analysis.clues
    clue_indices = clue_indices_by_cell(clues)
    eligible = {
        cell
        for cell, risk in what_if.risk.items()
        if risk < 1 and len(what_if.unknown_neighbours(cell)) <= _MAX_UNKNOWN_NEIGHBOURS
    }

    def extend(flip: Facts, surplus: dict[int, int], cell: int, mine: bool) -> Iterator[Facts]:
        """Add `cell` to a partial flip, and yield each complete flip that can be grown from it.

        `surplus` maps a clue's index to its mines minus its safe cells in the flip, unless that
        is 0. A flip is complete when no clue has a surplus.
        """
        flip = flip | {cell: mine}
        surplus = surplus.copy()
        for index in clue_indices[cell]:
            balance = surplus.pop(index, 0) + (1 if mine else -1)
            if balance:
                surplus[index] = balance
        if not surplus:
            # If the two sets differed in size, the mine count would tell them apart.
            if 2 * sum(flip.values()) == len(flip):
                yield flip
            return
        smallest_clue = min(surplus, key=lambda index: len(clues[index].cells))
        first = next(iter(flip))  # each flip is found only once, starting from its lowest cell
        choices = [
            other
            for other in clues[smallest_clue].cells
            if other > first and other in eligible and other not in flip
        ]
        max_cells = _MAX_CELLS if len(choices) == 1 else _MAX_CELLS_WITH_CHOICE
        if len(flip) < max_cells:
            for choice in choices:
                yield from extend(flip, surplus, choice, mine=surplus[smallest_clue] < 0)

    for cell in sorted(eligible):
        yield from extend({}, {}, cell, mine=True)


def _find_witnesses(flip: Facts, what_if: WhatIf) -> list[int]:
    """Return the unknown cells whose number would show which side of a flip has the mines."""
    balance = Counter[int]()
    for cell, mine in flip.items():
        for other in what_if.unknown_neighbours(cell):
            balance[other] += 1 if mine else -1
    return [cell for cell, surplus in balance.items() if surplus and cell not in flip]
