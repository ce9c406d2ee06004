"""Finding the 50/50s that no later number can settle.

A *flip* is two sets of cells, such that moving mines from one set to the other changes no number
on the board. If every other cell that could tell the two apart holds a mine, the player will have
to toss a coin. Half of those games are lost already, so that part of a cell's risk is *sunk*.
"""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress

from ..clues import Facts, by_cell
from ..counting.sweep import TooTangledError
from .what_if import WhatIf

# Larger flips than these are too unlikely to be worth their search.
_MOST_NEIGHBOURS = 5  # unknown ones, of a cell in a flip
_MOST_CHOSEN = 4  # cells, unless the numbers leave no choice of the next one
_MOST_CELLS = 12
_MOST_WITNESSES = 2


def sunk_risks(what_if: WhatIf) -> Iterator[tuple[int, float]]:
    """Yield each cell in or beside a flip, with the chance of losing a toss over that flip."""
    with suppress(TooTangledError):  # out of work: the flips so far will do
        for flip in _flips(what_if):
            witnesses = _witnesses(flip, what_if)
            if len(witnesses) <= _MOST_WITNESSES:
                chance = what_if.chance_of(flip | dict.fromkeys(witnesses, True))
                yield from ((cell, chance) for cell in (*flip, *witnesses))


def _flips(what_if: WhatIf) -> Iterator[Facts]:
    """Yield one side of each small flip: the mines that would move, and where they would go."""
    clues = what_if.analysis.clues
    places = by_cell(clues)
    hemmed_in = {
        cell
        for cell, risk in what_if.risk.items()
        if risk < 1 and len(what_if.near(cell)) <= _MOST_NEIGHBOURS
    }

    def grow(flip: Facts, surplus: dict[int, int], cell: int, mine: bool) -> Iterator[Facts]:
        """Add a cell, and then others until each clue has as many mines as safe cells."""
        flip, surplus = flip | {cell: mine}, surplus.copy()
        for place in places[cell]:
            if balance := surplus.pop(place, 0) + (1 if mine else -1):
                surplus[place] = balance
        if not surplus:
            if 2 * sum(flip.values()) == len(flip):  # or else the mine count would tell
                yield flip
            return
        place = min(surplus, key=lambda place: len(clues[place].cells))
        first = next(iter(flip))  # a flip is found once, from its lowest cell
        choices = [c for c in clues[place].cells if c > first and c in hemmed_in and c not in flip]
        if len(flip) < (_MOST_CELLS if len(choices) == 1 else _MOST_CHOSEN):
            for choice in choices:
                yield from grow(flip, surplus, choice, surplus[place] < 0)

    for cell in sorted(hemmed_in):
        yield from grow({}, {}, cell, True)


def _witnesses(flip: Facts, what_if: WhatIf) -> list[int]:
    """Return the unknown cells whose number would tell the two sides of a flip apart."""
    balance = Counter[int]()
    for cell, mine in flip.items():
        for other in what_if.near(cell):
            balance[other] += 1 if mine else -1
    return [cell for cell, surplus in balance.items() if surplus and cell not in flip]
