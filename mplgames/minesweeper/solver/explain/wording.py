"""A sentence for each kind of step in a proof, worded as a good player would say it.

A sentence has two forms. Beside a picture it refers to cells by outlines and letters, and in print
it refers to them by coordinates. Each sentence is written once as a *template*, with `two_forms`
wherever the forms differ, and `split_forms` separates them. Naming a cell in a sentence also
outlines the cell, so the words and the picture always agree.
"""

import re
from collections.abc import Callable, Collection, Sequence
from math import dist

from ....core.grid import Cell
from ...position import COVERED, Position
from ..clues import NO_CELL, Clue, Facts, Frontier
from .reasoner import IMPOSSIBLE, Line

#: The well-known rows of numbers along a wall of covered cells, with the longest first.
PATTERNS = (1, 2, 2, 1), (1, 2, 1), (1, 2), (2, 1), (1, 1)
#: More cells, numbers or groups than this are not listed one by one.
MAX_LISTED = 8
# More cells than this share one letter.
_MAX_SEPARATE_LETTERS = 4
_LETTERS = "ABCDEFGHJKLMNPQRSTUVWXYZ"  # without I and O, which look like digits
_TWO_FORMS = re.compile(r"<(.*?)\|(.*?)>")


def percent(chance: float) -> str:
    """Format a probability as a percentage, which is "0%" or "100%" only if it is certain."""
    if 0 < chance < 0.001:
        return "under 0.1%"
    if 0.999 < chance < 1:
        return "over 99.9%"
    return f"{100 * chance:.1f}".removesuffix(".0") + "%"


def _quantity(count: int, noun: str) -> str:
    """Return a count with its noun, such as "no mines", "1 mine" or "2 mines"."""
    return f"1 {noun}" if count == 1 else f"{count or 'no'} {noun}s"


def two_forms(on_screen: str, in_print: object) -> str:
    """Return a piece of a template that reads one way beside a picture and another way in print."""
    return f"<{on_screen}|{in_print}>"


def split_forms(template: str) -> tuple[str, str]:
    """Return a template's sentence for beside a picture and for print, each with a capital."""
    on_screen = _TWO_FORMS.sub(r"\1", template)
    in_print = _TWO_FORMS.sub(r"\2", template)
    return on_screen[0].upper() + on_screen[1:], in_print[0].upper() + in_print[1:]


def join_words(items: Collection[object], conjunction: str = "and", comma: str = ",") -> str:
    """Join items into an English list, such as "a, b and c"."""
    *others, last = map(str, items)
    if not others:
        return last
    return f"{comma} ".join(others) + f" {conjunction} {last}"


def _list_or_abbreviate(
    indices: list[int], name: Callable[[int], object], noun: str, conjunction: str
) -> str:
    """List the `name` of each index, or abbreviate a long list as in "(0, 1) and 9 more cells"."""
    if len(indices) > MAX_LISTED:
        return f"{name(indices[0])} {conjunction} {len(indices) - 1} more {noun}"
    return join_words([name(index) for index in indices], conjunction)


class CellNamer:
    """Makes the pieces of a template that refer to cells, and records which cells were named.

    Attributes
    ----------
    outlined : list of int
        The cells that the current sentence has named, for its picture to outline.
    labels : dict
        The letter of each covered cell that the current sentence has named.
    """

    def __init__(self, position: Position) -> None:
        self.position = position
        self.digits = position.numbers.ravel()
        self.outlined: list[int] = []
        self.labels: dict[int, str] = {}
        # The letter of each set of cells in the whole proof, with the most recently used last.
        self._letters: dict[frozenset[int], str] = {}

    def start_sentence(self) -> None:
        """Clear `outlined` and `labels`. A cell that is named again keeps its letter."""
        self.outlined = []
        self.labels = {}

    def coordinates(self, index: int) -> Cell:
        """Convert a flat index to ``(row, col)``."""
        return divmod(index, self.position.grid.cols)

    def name_cells(self, indices: Collection[int], conjunction: str = "and") -> str:
        """Name some covered cells, as in "A and B" or "the 6 cells marked A"."""
        ordered = sorted(indices)
        if len(indices) > _MAX_SEPARATE_LETTERS:
            letters = f"the {len(indices)} cells marked {self.assign_letter(indices)}"
        else:
            each_letter = [self.assign_letter([index]) for index in ordered]
            letters = join_words(sorted(each_letter), conjunction)
        in_print = _list_or_abbreviate(ordered, self.coordinates, "cells", conjunction)
        return two_forms(letters, in_print)

    def locate_group(self, indices: Collection[int], noun: str = "group ") -> str:
        """Say where some covered cells are by a single letter, as in "in group A" or "at B"."""
        if len(indices) == 1:
            return f"at {self.name_cells(indices)}"
        in_print = _list_or_abbreviate(sorted(indices), self.coordinates, "cells", "and")
        return two_forms(f"in {noun}{self.assign_letter(indices)}", f"among {in_print}")

    def locate_mines(self, mines: Collection[int]) -> str:
        """Outline some known mines, and say where they are, as in ", at A and B".

        Beside a picture, mines that do not already have a letter each are only outlined.
        """
        self.outlined += mines
        have_letters = all(frozenset([index]) in self._letters for index in mines)
        if have_letters and len(mines) <= _MAX_SEPARATE_LETTERS:
            return f", at {self.name_cells(mines)}"
        in_print = join_words([self.coordinates(index) for index in sorted(mines)])
        return two_forms("", f", at {in_print}")

    def name_number(self, index: int, among: Collection[int] = ()) -> str:
        """Name an open number, as in "the outlined 2".

        If another cell in `among` shows the same digit, the name is like "the left 2" instead.
        """
        self.outlined.append(index)
        adjective = "outlined"
        for other in among:
            if other != index and self.digits[other] == self.digits[index]:
                if self.coordinates(other)[0] == self.coordinates(index)[0]:
                    adjective = "right" if index > other else "left"
                else:
                    adjective = "lower" if index > other else "upper"
        return two_forms(f"the {adjective} {self.digits[index]}", self._number_in_print(index))

    def name_numbers(self, indices: list[int]) -> str:
        """Name one open number or several together, as in "the outlined numbers"."""
        if len(indices) == 1:
            return self.name_number(indices[0])
        self.outlined += indices
        in_print = _list_or_abbreviate(indices, self._number_in_print, "numbers", "and")
        return two_forms("the outlined numbers", in_print)

    def crosses_an_edge(self, clues: Collection[Clue]) -> bool:
        """Return whether an outlined number of `clues` touches a cell across a wrapped edge."""
        if not self.position.grid.wrap:
            return False
        return any(
            dist(self.coordinates(clue.at), self.coordinates(cell)) >= 2
            for clue in clues
            if clue.at in self.outlined
            for cell in clue.cells
        )

    def assign_letter(self, indices: Collection[int]) -> str:
        """Outline some covered cells, label them all with one letter, and return the letter."""
        key = frozenset(indices)
        if key in self._letters:
            letter = self._letters.pop(key)  # and put back below, as the most recently used
        elif len(self._letters) == len(_LETTERS):
            least_recently_used = next(iter(self._letters))
            letter = self._letters.pop(least_recently_used)
        else:
            letter = _LETTERS[len(self._letters)]
        self._letters[key] = letter
        self.outlined += indices
        self.labels |= dict.fromkeys(indices, letter)
        return letter

    def _number_in_print(self, index: int) -> str:
        """Name an open number by its coordinates, as in "the 2 at (3, 4)"."""
        return f"the {self.digits[index]} at {self.coordinates(index)}"


class SentenceWriter:
    """Writes the sentence for one line of a proof.

    Parameters
    ----------
    namer : CellNamer
        Shared by all the lines of the proof.
    line : Line
    facts : dict
        The cells that are proved or assumed before this line.
    supposing : bool
        Whether the line follows from an assumption.

    Attributes
    ----------
    numbers : list of int
        The cells of the numbers that the line reasons from.
    found : dict
        The cells that the sentence decides, which may be more than the line does.
    is_contradiction : bool
        Whether the line shows that the assumption is impossible.
    """

    def __init__(self, namer: CellNamer, line: Line, facts: Facts, supposing: bool) -> None:
        self.namer = namer
        self.position = namer.position
        self.facts = facts
        self.rule = line.rule
        self.clues = line.clues
        self.found = line.found
        self.groups = line.groups
        self.numbers = [clue.at for clue in self.clues]
        # What remains of each clue, without the cells that `facts` decide.
        self.remaining = [clue.given(facts) for clue in self.clues]
        self.is_contradiction = IMPOSSIBLE in self.found
        if self.is_contradiction:
            self.connective = "but then "
        elif supposing:
            self.connective = "then "
        else:
            self.connective = ""
        if self.rule in ("all mines", "pair") and self.found and not self.is_contradiction:
            # Also name the mines that the proof does not need, so that the number's count adds up.
            shared = self.clues[1].cells if self.rule == "pair" else ()
            self.found = {
                cell: True for clue in self.remaining for cell in clue.cells if cell not in shared
            }

    def template(self, way: int, ways: int) -> str:
        """Return the template of the line's sentence, with no capital or full stop.

        The proof lists `ways` ways to fill some cells. A line with the rule "way" is number `way`.
        """
        match self.rule:
            case "full":
                return self.connective + self._say_full(self.clues[0])
            case "all mines":
                return self.connective + self._say_all_mines(self.clues[0], self.remaining[0])
            case "pair":
                return self.connective + self._say_pair(self.remaining[0], self.remaining[1])
            case "fills":
                return self._say_fills(self.remaining[1])
            case "at least" | "at most":
                return self.connective + self._say_sum()
            case "count at least" | "count at most":
                return self._say_mine_count()
            case "settled":
                self.numbers = Frontier(self.position).at.tolist()  # too many to outline
                return f"the board's numbers, singly or in pairs, show that {self._claim()}"
            case "suppose":
                return f"suppose that {self._claim()}"
            case "so":
                ending = "safe: it is a mine" if all(self.found.values()) else "a mine: it is safe"
                return f"so {self.namer.name_cells(self.found)} cannot be {ending}"
            case "first case":
                return f"there are two cases: first, suppose that {self._claim()}"
            case "second case":
                return f"second, suppose that {self._claim()}"
            case "either way":
                return f"so in both cases {self._claim()}"
            case "way":
                return self._say_way(way, ways)
            case "every way":
                return self._say_every_way(ways)
            case _:  # "ways" or "trial", with or without " and count"
                return self._say_how_many_ways(ways)

    def counted_groups(self) -> Sequence[Clue]:
        """Return the groups of cells whose mines the line counts, each as a clue."""
        if self.rule == "pair" and not self.found:
            return [self._shared_cells()]
        if not self.rule.endswith(("at least", "at most")):
            return self.groups
        # Each cell goes to the first number that touches it, so that no cell is counted twice.
        groups = []
        taken: set[int] = set()
        for at, cells, mines in self.remaining:
            new_cells = tuple(cell for cell in cells if cell not in taken)
            # For a lower bound, allow for a mine in each cell that went to an earlier number.
            elsewhere = len(cells) - len(new_cells) if self.rule.endswith("at least") else 0
            groups.append(Clue(at, new_cells, mines - elsewhere))
            taken.update(new_cells)
        return groups

    def _say_full(self, clue: Clue) -> str:
        """Say that a number already has all its mines, or in a contradiction has too many."""
        number = self.namer.name_number(clue.at)
        mines = self._known_mines(clue)
        if not mines:
            return f"{number} touches no mines, so {self._claim()}"
        where = self.namer.locate_mines(mines)
        if self.is_contradiction:
            return f"{number} touches {_quantity(len(mines), 'mine')}{where}, which is too many"
        has = {1: "its mine", 2: "both its mines"}.get(clue.mines, f"all {clue.mines} of its mines")
        return f"{number} already has {has}{where}, so {self._claim()}"

    def _say_all_mines(self, clue: Clue, remaining: Clue) -> str:
        """Say that a number needs a mine in every cell left, or in a contradiction has too few."""
        numbers = self.namer.name_numbers(self.numbers)
        if len(self.numbers) > 1:
            return f"{numbers} need a mine in every covered cell they touch, so {self._claim()}"
        needs = f"{numbers} needs {self._mines_needed(remaining)} and has"
        if self.is_contradiction:
            if not remaining.cells:
                return f"{needs} no cell left"
            return f"{needs} only {self.namer.name_cells(remaining.cells)} left, which is too few"
        if clue.mines == len(clue.cells):
            words = f"{numbers} touches only {_quantity(clue.mines, 'covered cell')}"
        else:
            words = f"{needs} only {_quantity(len(remaining.cells), 'cell')} left"
        return f"{words}, so {self._claim()}"

    def _say_pair(self, first: Clue, second: Clue) -> str:
        """Say what follows from the first number needing more mines than the second allows."""
        namer = self.namer
        pattern = self._find_pattern()
        unshared = [cell for cell in first.cells if cell not in second.cells]
        there = self._locate_shared_cells()
        # The second number is named only if the line decides something.
        mentioned = self.numbers + pattern if self.found else pattern
        first_name = namer.name_number(first.at, among=mentioned)
        words = f"{first_name} needs {self._mines_needed(first)}"
        if self.found:
            limit = f"{namer.name_number(second.at, among=mentioned)} allows only {second.mines}"
            if self.is_contradiction:
                needed = _quantity(first.mines - len(unshared), "mine")
                if unshared:
                    needed = f"at least {needed}"
                return f"{first_name} needs {needed} {there}, where {limit}"
            words += f" but {limit} {there}, so {self._claim()}"
        elif unshared:
            words += f" and {namer.name_cells(unshared)} can hold only {len(unshared)}, "
            words += f"so at least {second.mines} must be {there}"
        else:
            words += f" {there}"
        if pattern:
            namer.name_numbers(pattern)  # only to outline them
            digits = namer.digits[pattern].tolist()
            digits = min(digits, digits[::-1])  # so that 2-1 is called 1-2
            words = f"a {'-'.join(map(str, digits))} pattern: {words}"
        return words

    def _say_fills(self, second: Clue) -> str:
        """Say that the mines in a pair's shared cells are all that the second number needs."""
        number = self.namer.name_number(second.at)
        mines = f"{self._mines_needed(second)} {self._locate_shared_cells()}"
        return f"with {mines}, {number} is full, so {self._claim()}"

    def _say_sum(self) -> str:
        """Say how many mines some numbers need or allow in separate groups, and add them up."""
        namer = self.namer
        groups = self._groups_to_name()
        verb = "need"
        bound = ""
        if self.counted_groups() != self.remaining:  # the numbers overlap, so the sum is a bound
            verb = "need" if self.rule == "at least" else "allow"
            bound = f" {self.rule}"
        if any(map(self._known_mines, self.clues)):
            verb = f"still {verb}"
        if len(self.numbers) <= 2:
            clauses = []
            for at, cells, mines in groups:
                number = namer.name_number(at, among=self.numbers)
                where = namer.locate_group(cells)
                clauses.append(f"{number} {verb}s{bound} {_quantity(mines, 'mine')} {where}")
            words = ", and ".join(clauses)
        else:
            words = f"{namer.name_numbers(self.numbers)} {verb}{bound} {self._list_group_mines()}"
        if len(groups) > 1:
            terms = [group.mines for group in groups]
            words += f": {' + '.join(map(str, terms))} = {sum(terms)}"
        return words

    def _say_mine_count(self) -> str:
        """Say what is left of the mine count after the mines found and those in the groups."""
        groups = self._groups_to_name()
        total = self.position.mine_count
        # The mines to subtract, each with the words that follow the amount, as in "3 found".
        amounts = [(sum(self.facts.values()), "so far" if self.connective else "found")]
        if groups:
            letters = [self.namer.assign_letter(group.cells) for group in groups]
            if len(groups) > 1:
                name = "those groups"
            elif len(groups[0].cells) > 1:
                name = f"group {letters[0]}"
            else:
                name = letters[0]
            in_groups = sum(group.mines for group in groups)
            amounts.append((in_groups, f"in {two_forms(name, 'those cells')}"))
        terms = [str(mines) for mines, _ in amounts if mines]
        placed = " and ".join(f"{mines} {where}" for mines, where in amounts if mines)
        left = total - sum(mines for mines, _ in amounts)
        if left < 0:
            excess = "are too many"
            if len(terms) > 1:
                excess = f"make {' + '.join(terms)} = {total - left}"
            return f"but the board has only {_quantity(total, 'mine')}, and {placed} {excess}"
        words = f"the board has {_quantity(total, 'mine')}"
        if terms:
            words += f"; with {placed}, that leaves {total} - {' - '.join(terms)} = {left}"
        if self.rule == "count at most":
            counted_cells = len(self.facts) + sum(len(group.cells) for group in groups)
            other_cells = int(self.position.covered.sum()) - counted_cells
            words += f" for {_quantity(other_cells, 'remaining cell')}"
        elif terms:
            words += " for the other cells"
        if self.is_contradiction:
            return f"but {words}, which is too many"
        return f"{words}, so {self._claim()}"

    def _say_how_many_ways(self, ways: int) -> str:
        """Say how many ways satisfy the numbers or, if there are too many, what they all show."""
        satisfy = f"to satisfy {self.namer.name_numbers(self.numbers)}"
        if self.rule.endswith("count"):
            total = self.position.mine_count
            found = sum(self.facts.values())
            satisfy += f" with {total} - {found} = {_quantity(total - found, 'mine')} left"
        if self.rule.startswith("trial"):
            return f"the ways {satisfy} are too many to show, but in all of them {self._claim()}"
        return f"there {'are' if ways > 1 else 'is'} only {_quantity(ways, 'way')} {satisfy}"

    def _say_way(self, way: int, ways: int) -> str:
        """Say where the mines are in way number `way` of the `ways` that satisfy the numbers."""
        mines = [cell for cell, mine in self.found.items() if mine]
        single_mines = ""
        if mines:
            noun = "mines" if len(mines) > 1 else "a mine"
            single_mines = f"{noun} at {self.namer.name_cells(mines)}"
        numbers = self.namer.name_numbers(self.numbers)  # which also outlines them
        if len(self.numbers) > 1:
            numbers = two_forms("the outlined numbers", "them")
        amounts = self._list_group_mines(single_mines) if mines or self.groups else "no more mines"
        subject = f"way {way}" if ways > 1 else "that way"
        return f"{subject} satisfies {numbers} with {amounts}"

    def _say_every_way(self, ways: int) -> str:
        """Say the conclusion that holds in all the ways that were listed."""
        every = "every way" if ways > 1 else "that way"
        if any(cell in self.found for clue in self.clues for cell in clue.cells):
            return f"in {every}, {self._claim()}"
        leaves = "a mine for each of" if all(self.found.values()) else "no mine for"
        return f"{every} leaves {leaves} the other cells, so {self._claim()}"

    def _claim(self) -> str:
        """Say which cells the line decides, as in "A is a mine and B and C are safe"."""
        claims = []
        for mine, one, many in ((True, "is a mine", "are mines"), (False, "is safe", "are safe")):
            cells = [cell for cell in self.found if self.found[cell] == mine]
            if cells:
                claims.append(f"{self.namer.name_cells(cells)} {many if len(cells) > 1 else one}")
        return " and ".join(claims)

    def _mines_needed(self, remaining: Clue) -> str:
        """Say how many mines a number still needs, as in "2 mines" or "1 more mine"."""
        has_some = remaining.mines < self.namer.digits[remaining.at]
        return _quantity(remaining.mines, "more mine" if has_some else "mine")

    def _known_mines(self, clue: Clue) -> list[int]:
        """Return the cells of a clue that are proved or assumed to be mines."""
        return [cell for cell in clue.cells if self.facts.get(cell)]

    def _shared_cells(self) -> Clue:
        """Return a clue of the cells that a pair shares, and the most mines that they can hold."""
        first, second = self.remaining
        return second._replace(cells=tuple(cell for cell in second.cells if cell in first.cells))

    def _locate_shared_cells(self) -> str:
        """Say where a pair's shared cells are, as in "in A or B" or "among A, B and C"."""
        _, cells, mines = self._shared_cells()
        if mines == 1 and not self.is_contradiction:
            return f"in {self.namer.name_cells(cells, 'or')}"
        preposition = "among" if len(cells) > 1 else "at"
        return f"{preposition} {self.namer.name_cells(cells)}"

    def _find_pattern(self) -> list[int]:
        """Return the cells of the numbers in one of `PATTERNS` that includes the line's pair.

        The list is empty if the pair is not part of such a pattern.
        """
        grid = self.position.grid
        if self.connective or any(map(self._known_mines, self.clues)) or grid.kind != "square":
            return []
        first = min(self.numbers)
        stride = max(self.numbers) - first
        if stride not in (1, grid.cols):  # the two numbers are not side by side
            return []
        axis = 0 if stride == 1 else 1  # the coordinate that is the same all along the wall
        for pattern in PATTERNS:
            for before in range(len(pattern) - 1):  # how many of its numbers precede the pair
                indices = [first + stride * (step - before) for step in range(len(pattern))]
                if (
                    indices[0] >= 0
                    and indices[-1] < grid.size
                    and tuple(self.namer.digits[indices]) == pattern
                    and self._is_along_a_wall(indices, axis)
                ):
                    return indices
        return []

    def _is_along_a_wall(self, indices: list[int], axis: int) -> bool:
        """Return whether some numbers lie in one line, and their covered neighbours in another.

        The lines are rows if `axis` is 0, and columns if it is 1.
        """
        position = self.position
        cells = [self.namer.coordinates(index) for index in indices]
        neighbours = [other for cell in cells for other in position.grid.neighbours(*cell)]
        wall = [other for other in neighbours if position.numbers[other] == COVERED]
        return len({cell[axis] for cell in cells}) == 1 and len({cell[axis] for cell in wall}) == 1

    def _groups_to_name(self) -> Sequence[Clue]:
        """Return the `counted_groups`, merged into one group if they are too many to list."""
        groups = self.counted_groups()
        if len(groups) <= MAX_LISTED:
            return groups
        cells = tuple(cell for group in groups for cell in group.cells)
        return [Clue(NO_CELL, cells, sum(group.mines for group in groups))]

    def _list_group_mines(self, first_item: str = "") -> str:
        """List the mines in each group, as in "2 mines in group A and 1 in B"."""
        items = [first_item] if first_item else []
        for index, (_, cells, mines) in enumerate(self._groups_to_name()):
            # The words "group" and "mines" are said only once.
            where = self.namer.locate_group(cells, "group " if index == 0 else "")
            amount = str(mines) if items else _quantity(mines, "mine")
            items.append(f"{amount} {where}")
        return join_words(items, comma=two_forms(",", ";"))
