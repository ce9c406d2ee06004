"""A sentence for each kind of step in a proof, as a good player would say it.

A sentence calls cells by outlines and letters beside a picture, and by coordinates in print. It is
written once, with `either` wherever the two differ. Naming a cell is what outlines it, so the words
and the picture always agree.
"""

import re
from collections.abc import Callable, Collection, Sequence
from math import dist

from ....core.grid import Cell
from ...position import COVERED, Position
from ..clues import Clue, Facts, Frontier
from .reasoner import IMPOSSIBLE, Line

#: The well-known rows of numbers along a wall of covered cells, the longest first.
PATTERNS = (1, 2, 2, 1), (1, 2, 1), (1, 2), (2, 1), (1, 1)
#: More things than this are not listed one by one.
MANY = 8
# More cells than this share one letter.
_FEW = 4
_LETTERS = "ABCDEFGHJKLMNPQRSTUVWXYZ"  # I and O look like digits


def percent(chance: float) -> str:
    """Write a chance, without rounding a doubt to a certainty."""
    if 0 < chance < 0.001:
        return "under 0.1%"
    if 0.999 < chance < 1:
        return "over 99.9%"
    return f"{100 * chance:.1f}".removesuffix(".0") + "%"


def _count(count: int, thing: str) -> str:
    return f"1 {thing}" if count == 1 else f"{count or 'no'} {thing}s"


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


def _some_of(indices: list[int], name: Callable[[int], object], noun: str, word: str) -> str:
    if len(indices) > MANY:
        return f"{name(indices[0])} {word} {len(indices) - 1} more {noun}"
    return listed([name(index) for index in indices], word)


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
        cells = _some_of(sorted(indices), self.cell, "cells", "and")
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
        return either("the outlined numbers", _some_of(indices, self._in_print, "numbers", "and"))

    def reaches_across(self, clues: Collection[Clue]) -> bool:
        """Return whether a named number touches a cell across an edge of the board."""
        named = [clue for clue in clues if self.position.grid.wrap and clue.at in self.outlined]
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


class Sentences:
    """Words for a line of a proof, given the `facts` that come before it."""

    def __init__(self, names: Names, line: Line, facts: Facts, supposing: bool) -> None:
        self.names, self.position, self.facts = names, names.position, facts
        self.rule, self.clues, self.found, _, _, self.groups = line
        self.numbers = [clue.at for clue in self.clues]
        self.rests = [clue.given(facts) for clue in self.clues]
        self.broken = IMPOSSIBLE in self.found
        self.opening = "but then " if self.broken else "then " if supposing else ""
        if self.rule in ("all mines", "pair") and self.found and not self.broken:
            # Say too the mines that the proof does not need, so that the number's count adds up.
            shared = self.clues[1].cells if self.rule == "pair" else ()
            self.found = {c: True for rest in self.rests for c in rest.cells if c not in shared}

    def words(self, way: int, ways: int) -> str:
        """Return the sentence, with no capital or full stop. The line may be a `way` of `ways`."""
        match self.rule:
            case "full":
                return self.opening + self._full(*self.clues)
            case "all mines":
                return self.opening + self._all_mines(self.clues[0], self.rests[0])
            case "pair":
                return self.opening + self._pair(*self.rests)
            case "fills":
                return self._fills(self.rests[1])
            case "at least" | "at most":
                return self.opening + self._sum()
            case "count at least" | "count at most":
                return self._mine_count()
            case "settled":
                self.numbers = Frontier(self.position).at.tolist()  # too many to outline
                return f"the board's numbers, singly or in pairs, show that {self._claim()}"
            case "suppose":
                return f"suppose that {self._claim()}"
            case "so":
                ending = "safe: it is a mine" if all(self.found.values()) else "a mine: it is safe"
                return f"so {self.names.cells(self.found)} cannot be {ending}"
            case "first case":
                return f"there are two cases: first, suppose that {self._claim()}"
            case "second case":
                return f"second, suppose that {self._claim()}"
            case "either way":
                return f"so in both cases {self._claim()}"
            case "way":
                return f"{f'way {way}' if ways > 1 else 'that way'} satisfies {self._way()}"
            case "every way":
                return self._every_way(ways)
        satisfy = f"to satisfy {self.names.numbers(self.numbers)}"
        if self.rule.endswith("count"):
            total, found = self.position.mine_count, sum(self.facts.values())
            satisfy += f" with {total} - {found} = {_count(total - found, 'mine')} left"
        if self.rule.startswith("trial"):
            return f"the ways {satisfy} are too many to show, but in all of them {self._claim()}"
        return f"there {'are' if ways > 1 else 'is'} only {_count(ways, 'way')} {satisfy}"

    def _claim(self) -> str:
        """Say what the line decides."""
        claims = []
        for mine, one, many in ((True, "is a mine", "are mines"), (False, "is safe", "are safe")):
            if cells := [cell for cell in self.found if self.found[cell] == mine]:
                claims.append(f"{self.names.cells(cells)} {many if len(cells) > 1 else one}")
        return " and ".join(claims)

    def _needs(self, rest: Clue) -> str:
        """Say how many mines a number still needs."""
        has_some = rest.mines < self.names.digits[rest.at]
        return _count(rest.mines, "more mine" if has_some else "mine")

    def _mines_of(self, clue: Clue) -> list[int]:
        return [cell for cell in clue.cells if self.facts.get(cell)]

    def _full(self, clue: Clue) -> str:
        number, mines = self.names.number(clue.at), self._mines_of(clue)
        if not mines:
            return f"{number} touches no mines, so {self._claim()}"
        where = self.names.where(mines)
        if self.broken:
            return f"{number} touches {_count(len(mines), 'mine')}{where}, which is too many"
        has = {1: "its mine", 2: "both its mines"}.get(clue.mines, f"all {clue.mines} of its mines")
        return f"{number} already has {has}{where}, so {self._claim()}"

    def _all_mines(self, clue: Clue, rest: Clue) -> str:
        numbers = self.names.numbers(self.numbers)
        if len(self.numbers) > 1:
            return f"{numbers} need a mine in every covered cell they touch, so {self._claim()}"
        needs = f"{numbers} needs {self._needs(rest)} and has"
        if self.broken:
            left = rest.cells and f"only {self.names.cells(rest.cells)} left, which is too few"
            return f"{needs} {left or 'no cell left'}"
        words = f"{needs} only {_count(len(rest.cells), 'cell')} left"
        if clue.mines == len(clue.cells):
            words = f"{numbers} touches only {_count(clue.mines, 'covered cell')}"
        return f"{words}, so {self._claim()}"

    def _shared(self) -> Clue:
        """Return the cells that a pair shares, with the most mines that they can hold."""
        more, fewer = self.rests
        return fewer._replace(cells=tuple(cell for cell in fewer.cells if cell in more.cells))

    def _there(self) -> str:
        _, cells, mines = self._shared()
        if mines == 1 and not self.broken:
            return f"in {self.names.cells(cells, 'or')}"
        return f"{'among' if cells[1:] else 'at'} {self.names.cells(cells)}"

    def _fills(self, fewer: Clue) -> str:
        full = f"{self.names.number(fewer.at)} is full"
        return f"with {self._needs(fewer)} {self._there()}, {full}, so {self._claim()}"

    def _pair(self, more: Clue, fewer: Clue) -> str:
        names, pattern = self.names, self._pattern()
        own, there = [cell for cell in more.cells if cell not in fewer.cells], self._there()
        first = names.number(more.at, self.numbers * bool(self.found) + pattern)
        words = f"{first} needs {self._needs(more)}"
        if self.found:
            limit = f"{names.number(fewer.at, self.numbers + pattern)} allows only {fewer.mines}"
            if self.broken:
                least = _count(more.mines - len(own), "mine")
                return f"{first} needs {'at least ' * bool(own)}{least} {there}, where {limit}"
            words += f" but {limit} {there}, so {self._claim()}"
        elif own:
            words += f" and {names.cells(own)} can hold only {len(own)}, "
            words += f"so at least {fewer.mines} must be {there}"
        else:
            words += f" {there}"
        if pattern:
            names.numbers(pattern)
            digits = names.digits[pattern].tolist()
            words = f"a {'-'.join(map(str, min(digits, digits[::-1])))} pattern: {words}"
        return words

    def _pattern(self) -> list[int]:
        """Return the numbers of the well-known pattern that a pair is part of, if there is one."""
        grid, digits = self.position.grid, self.names.digits
        first, gap = min(self.numbers), max(self.numbers) - min(self.numbers)
        if self.opening or any(map(self._mines_of, self.clues)) or grid.kind != "square":
            return []
        axis = 0 if gap == 1 else 1  # the coordinate that is the same all along the wall
        for pattern in PATTERNS if gap in (1, grid.cols) else ():
            for before in range(len(pattern) - 1):
                row = [first + gap * (place - before) for place in range(len(pattern))]
                if row[0] >= 0 and row[-1] < grid.size and tuple(digits[row]) == pattern:
                    cells = list(map(self.names.cell, row))
                    around = (other for cell in cells for other in grid.neighbours(*cell))
                    wall = [other for other in around if self.position.numbers[other] == COVERED]
                    if all(len({cell[axis] for cell in line}) == 1 for line in (cells, wall)):
                        return row
        return []

    def parts(self) -> Sequence[Clue]:
        """Return the groups of cells whose mines the line counts."""
        if not self.rule.endswith(("at least", "at most")):
            return [self._shared()] if self.rule == "pair" and not self.found else self.groups
        # Each cell goes to the first number that has it, so that none is counted twice.
        parts, taken = [], set[int]()
        for at, cells, mines in self.rests:
            own = tuple(cell for cell in cells if cell not in taken)
            elsewhere = len(cells) - len(own) if self.rule.endswith("at least") else 0
            parts.append(Clue(at, own, mines - elsewhere))
            taken.update(own)
        return parts

    def _named_parts(self) -> Sequence[Clue]:
        """Return the `parts`, joined into one if they are too many to list."""
        parts = self.parts()
        cells, mines = [c for part in parts for c in part.cells], sum(part.mines for part in parts)
        return [Clue(-1, tuple(cells), mines)] if len(parts) > MANY else parts

    def _amounts(self, before: str = "") -> str:
        """Say how many mines each of the `parts` holds."""
        amounts = [before] if before else []
        for place, (_, cells, mines) in enumerate(self._named_parts()):
            name = self.names.group(cells, "" if place else "group ")
            amounts.append(f"{mines if amounts else _count(mines, 'mine')} {name}")
        return listed(amounts, comma=either(",", ";"))

    def _sum(self) -> str:
        parts, names = self._named_parts(), self.names
        need, bound = "need", ""
        if self.parts() != self.rests:  # the numbers overlap
            need, bound = "need" if self.rule == "at least" else "allow", f" {self.rule}"
        if any(map(self._mines_of, self.clues)):
            need = f"still {need}"
        if len(self.numbers) <= 2:
            words = ", and ".join(
                f"{names.number(at, self.numbers)} {need}s{bound} {_count(mines, 'mine')} "
                + names.group(cells)
                for at, cells, mines in parts
            )
        else:
            words = f"{names.numbers(self.numbers)} {need}{bound} {self._amounts()}"
        mines = [part.mines for part in parts]
        return f"{words}: {' + '.join(map(str, mines))} = {sum(mines)}" if mines[1:] else words

    def _mine_count(self) -> str:
        parts, total = self._named_parts(), self.position.mine_count
        placed = {"so far" if self.opening else "found": sum(self.facts.values())}
        if letters := [self.names.letter(part.cells) for part in parts]:
            where = f"group {letters[0]}" if parts[0].cells[1:] else letters[0]
            where = either("those groups" if letters[1:] else where, "those cells")
            placed[f"in {where}"] = sum(part.mines for part in parts)
        terms = [str(mines) for mines in placed.values() if mines]
        less = " and ".join(f"{mines} {where}" for where, mines in placed.items() if mines)
        words = f"the board has {_count(total, 'mine')}"
        if (left := total - sum(placed.values())) < 0:
            make = f"make {' + '.join(terms)} = {total - left}" if terms[1:] else "are too many"
            return f"but the board has only {_count(total, 'mine')}, and {less} {make}"
        if terms:
            words += f"; with {less}, that leaves {' - '.join([str(total), *terms])} = {left}"
        if self.rule == "count at most":
            counted = len(self.facts) + sum(len(part.cells) for part in parts)
            others = int(self.position.covered.sum()) - counted
            words += f" for {_count(others, 'remaining cell')}"
        elif terms:
            words += " for the other cells"
        return f"but {words}, which is too many" if self.broken else f"{words}, so {self._claim()}"

    def _way(self) -> str:
        mines = [cell for cell in self.found if self.found[cell]]
        at = mines and f"{'mines' if mines[1:] else 'a mine'} at {self.names.cells(mines)}"
        numbers = self.names.numbers(self.numbers)
        them = either("the outlined numbers", "them") if self.numbers[1:] else numbers
        amounts = self._amounts(at or "") if mines or self.groups else "no more mines"
        return f"{them} with {amounts}"

    def _every_way(self, ways: int) -> str:
        every = "every way" if ways > 1 else "that way"
        if any(cell in self.found for clue in self.clues for cell in clue.cells):
            return f"in {every}, {self._claim()}"
        leaves = "a mine for each of" if all(self.found.values()) else "no mine for"
        return f"{every} leaves {leaves} the other cells, so {self._claim()}"
