"""What a sentence calls cells: outlines and letters beside a picture, and coordinates in print.

Each sentence is written once, with `either` wherever the two differ. Naming a cell is what
outlines it, so the words and the picture always agree.
"""

import re
from collections.abc import Callable, Collection
from math import dist

from ....core.grid import Cell
from ...position import Position
from ..clues import Clue

#: More things than this are not listed one by one.
MANY = 8
# More cells than this share one letter.
_FEW = 4
_LETTERS = "ABCDEFGHJKLMNPQRSTUVWXYZ"  # I and O look like digits


def either(by_picture: str, in_print: object) -> str:
    """Return a part of a sentence that has two forms."""
    return f"<{by_picture}|{in_print}>"


def both_forms(words: str) -> tuple[str, str]:
    """Return a sentence as it reads beside a picture, and as it reads in print."""
    by_picture, in_print = (re.sub(r"<(.*?)\|(.*?)>", form, words) for form in (r"\1", r"\2"))
    return by_picture[0].upper() + by_picture[1:], in_print[0].upper() + in_print[1:]


def listed(things: Collection[object], word: str = "and", comma: str = ",") -> str:
    """Write things as "a, b and c"."""
    *most, last = map(str, things)
    return f"{f'{comma} '.join(most)} {word} {last}" if most else last


class Names:
    """Names the cells of one proof. `outlined` and `labels` collect those that it has named."""

    def __init__(self, position: Position) -> None:
        self.position, self.digits = position, position.numbers.ravel()
        self.outlined: list[int] = []
        self.labels: dict[int, str] = {}
        self._letters: dict[frozenset[int], str] = {}  # so that a cell keeps its letter

    def cell(self, index: int) -> Cell:
        """Return the ``(row, col)`` of an index."""
        return divmod(index, self.position.grid.cols)

    def cells(self, indices: Collection[int], word: str = "and") -> str:
        """Name some covered cells."""
        if len(indices) > _FEW:
            letters = f"the {len(indices)} cells marked {self.letter(indices)}"
        else:
            letters = listed(sorted(self.letter([index]) for index in sorted(indices)), word)
        return either(letters, _some_of(sorted(indices), self.cell, "cells", word))

    def group(self, indices: Collection[int], noun: str = "group ") -> str:
        """Say where some covered cells are, by one letter."""
        if len(indices) == 1:
            return f"at {self.cells(indices)}"
        cells = _some_of(sorted(indices), self.cell, "cells")
        return either(f"in {noun}{self.letter(indices)}", f"among {cells}")

    def where(self, mines: Collection[int]) -> str:
        """Point out the mines that were just spoken of, by letter if they have their own."""
        self.outlined += mines
        if len(mines) <= _FEW and all(frozenset([index]) in self._letters for index in mines):
            return f", at {self.cells(mines)}"
        return either("", f", at {listed([self.cell(index) for index in sorted(mines)])}")

    def number(self, index: int, among: Collection[int] = ()) -> str:
        """Name an open number, by its side if it has a twin `among` those of the sentence."""
        self.outlined.append(index)
        side = "outlined"
        for twin in among:
            if twin != index and self.digits[twin] == self.digits[index]:
                same_row = self.cell(twin)[0] == self.cell(index)[0]
                side = (("left", "right") if same_row else ("upper", "lower"))[index > twin]
        return either(f"the {side} {self.digits[index]}", self._in_print(index))

    def numbers(self, indices: list[int]) -> str:
        """Name some open numbers together."""
        if len(indices) == 1:
            return self.number(indices[0])
        self.outlined += indices
        return either("the outlined numbers", _some_of(indices, self._in_print, "numbers"))

    def reaches_across(self, clues: Collection[Clue]) -> bool:
        """Return whether a named number touches a cell across an edge of the board."""
        named = (
            [clue for clue in clues if clue.at in self.outlined] if self.position.grid.wrap else []
        )
        return any(dist(self.cell(at), self.cell(c)) >= 2 for at, cells, _ in named for c in cells)

    def letter(self, indices: Collection[int]) -> str:
        """Label some covered cells with their letter, and return it."""
        letter = self._letters.pop(frozenset(indices), None)
        if not letter and len(self._letters) == len(_LETTERS):  # reuse the one named longest ago
            letter = self._letters.pop(next(iter(self._letters)))
        self._letters[frozenset(indices)] = letter = letter or _LETTERS[len(self._letters)]
        self.outlined += indices
        self.labels |= dict.fromkeys(indices, letter)
        return letter

    def _in_print(self, number: int) -> str:
        return f"the {self.digits[number]} at {self.cell(number)}"


def _some_of(
    indices: list[int], name: Callable[[int], object], noun: str, word: str = "and"
) -> str:
    if len(indices) > MANY:
        return f"{name(indices[0])} {word} {len(indices) - 1} more {noun}"
    return listed([name(index) for index in indices], word)
