"""Counting the layouts that fit some clues, without listing them.

Cells that belong to the same clues form a *group*, in which only the number of mines matters.
A sweep decides one group after another. All that the rest of it needs to know of the past is a
*state*: the mines placed so far, in all and around each clue that is begun but not finished.
Layouts that reach the same state are merged into one count, so that a long thin frontier takes
time in proportion to its length, and not to its number of layouts.

For example, clue X has 1 mine in ``a b c`` and clue Y has 2 in ``c d e``:

=========  ===========================  =======  ==============================================
Group      State after it               Layouts  From
=========  ===========================  =======  ==============================================
``a b``    0 in all, 0 around X         1        no mine
..         1 in all, 1 around X         2        either cell
``c``      1 in all, 1 around Y         1        the first state and a mine, to finish X
..         1 in all, 0 around Y         2        the second state and no mine
``d e``    2 in all                     2        the first state and either cell, to finish Y
..         3 in all                     2        the second state and both cells
=========  ===========================  =======  ==============================================

For speed, a state is one integer with a field of bits for each tally, so that one addition updates
them all. From the lowest bit up: the total, the answer to a question, and the clues under way.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from copy import copy
from functools import cached_property
from itertools import combinations
from math import comb, nextafter
from typing import NamedTuple

from ..clues import Clue, by_cell

#: The `at` of a clue that is a question. It allows any number of mines, and `answers` sorts by it.
QUESTION = -2

#: The places, in a list of clues, of those that a cell belongs to.
Owners = tuple[int, ...]
#: A number of mines for a group, the ways to place them, and what that adds to a state.
Choice = tuple[int, int, int]

_TOTAL_BITS = 24
_FIELD_BITS = 5
_ANSWER_FIELD = 1 << _TOTAL_BITS  # a field is known by its lowest bit
_TOP_BIT = 1 << (_FIELD_BITS - 1)  # of a field; 16 is more than any tally
_WAYS = [[comb(size, mines) for mines in range(size + 1)] for size in range(9)]
_ALMOST_ONE = nextafter(1, 0)


class TooTangledError(ValueError):
    """Counting the position's layouts would take more than the work limit."""


class Group(NamedTuple):
    """Cells that belong to the same clues."""

    cells: list[int]
    owners: Owners


def chance_from(mine: float, safe: float) -> float:
    """Turn the weights for and against a mine into a chance that is 0 or 1 only if certain."""
    return min(mine / (mine + safe), _ALMOST_ONE) if safe else 1.0


def split(clues: Sequence[Clue]) -> list[list[Group]]:
    """Sort the clues' cells into groups, and the groups into components that share no clue.

    Each component comes in a good order for a sweep.
    """
    cells_of = defaultdict(list)
    for cell, places in by_cell(clues).items():
        cells_of[tuple(places)].append(cell)
    groups_of: list[list[Owners]] = [[] for _ in clues]
    for owners in cells_of:
        for place in owners:
            groups_of[place].append(owners)
    components = []
    seen: set[int] = set()
    for first in range(len(clues)):
        if first not in seen and groups_of[first]:
            # The furthest clue lies at an end, where a sweep has one front and not two.
            order = _narrow_order(_linked(first, groups_of, seen)[-1], groups_of)
            components.append([Group(cells_of[owners], owners) for owners in order])
    return components


def _linked(first: int, groups_of: list[list[Owners]], seen: set[int]) -> list[int]:
    """Return the clues that are linked to one, nearest first, and add them to `seen`."""
    reached = [first]
    seen.add(first)
    for place in reached:
        for owners in groups_of[place]:
            for other in owners:
                if other not in seen:
                    seen.add(other)
                    reached.append(other)
    return reached


def _narrow_order(first: int, groups_of: list[list[Owners]]) -> list[Owners]:
    """Order groups so that few clues are under way at once: always finish the one nearest done."""
    order: dict[Owners, None] = {}
    groups_left = {first: len(groups_of[first])}
    while groups_left:
        for owners in groups_of[min(groups_left, key=groups_left.__getitem__)]:
            if owners not in order:
                order[owners] = None
                for place in owners:
                    if left := groups_left.pop(place, len(groups_of[place])) - 1:
                        groups_left[place] = left
    return list(order)


class Component:
    """The layouts of some groups of cells, counted by one sweep.

    Parameters
    ----------
    clues : sequence of Clue
    limit : int
        The most steps to take before raising `TooTangledError`. A step tries one choice in one
        state.
    groups : list of Group, optional
        One of the components that `split` finds in `clues`. By default, all of them in turn.

    Attributes
    ----------
    layouts : dict
        How many layouts there are with each number of mines. Empty if the clues contradict.
    steps : int
        The work that the sweep took.
    """

    def __init__(self, clues: Sequence[Clue], limit: int, groups: list[Group] | None = None):
        self._clues = clues
        self.groups = groups or [group for part in split(clues) for group in part]
        self.cells = [cell for cells, _ in self.groups for cell in cells]
        self._layers = [{0: 1}]  # before and after each group: the layouts that reach each state
        self._choices: list[list[Choice]] = []
        self._answer = 0  # the answer's field in this component's end states
        self.steps = 0
        for size, per_mine, test_too_many, test_enough, top_bits, finished in self._plan():
            before, after, choices = self._layers[-1], dict[int, int](), []
            self.steps += len(before) * (size + 1)
            if self.steps > limit:
                raise TooTangledError
            for mines, ways in enumerate(_WAYS[size]):
                added = mines * per_mine
                too_many, enough = added + test_too_many, added + test_enough
                change, possible = added - finished, False
                for state, count in before.items():
                    # Too many implies enough, so the two bits differ only where a tally fits.
                    if (((state + too_many) ^ (state + enough)) & top_bits) == top_bits:
                        state += change
                        after[state], possible = after.get(state, 0) + count * ways, True
                if possible:
                    choices.append((mines, ways, change))
            self._layers.append(after)
            self._choices.append(choices)
            if not after:
                break
        self.layouts = self._layers[-1]

    def _plan(self) -> Iterator[tuple[int, int, int, int, int, int]]:
        """Yield each group's size, and the packed numbers with which the sweep decides it.

        To test whether a tally is at least ``n``, add ``16 - n`` and look at the field's top bit.
        One addition does so for all the group's clues. A clue has a field while it is under way.
        """
        under_way: dict[int, tuple[int, int, int]] = {}  # a clue's field, cells left and mines
        free_fields: list[int] = []
        highest_field = _ANSWER_FIELD
        for cells, owners in self.groups:
            per_mine = 1  # what each mine adds to a state
            too_many = 0  # tests whether a clue has more mines than it needs
            enough = 0  # tests whether it has enough for its other cells to make up the rest
            finished = 0  # the tallies of the clues that end here, to take out of a state
            fields, freed = 0, []
            for place in owners:
                if place in under_way:
                    field, cells_left, need = under_way[place]
                elif (clue := self._clues[place]).at == QUESTION:
                    per_mine += _ANSWER_FIELD
                    continue
                else:
                    if not free_fields:
                        highest_field <<= _FIELD_BITS
                        free_fields.append(highest_field)
                    field, cells_left, need = free_fields.pop(), len(clue.cells), clue.mines
                cells_left -= len(cells)
                under_way[place] = field, cells_left, need
                fields += field
                too_many += (_TOP_BIT - (need + 1)) * field
                enough += (_TOP_BIT - (need - cells_left)) * field
                if not cells_left:
                    finished += need * field
                    freed.append(field)
            free_fields += freed
            yield len(cells), per_mine + fields, too_many, enough, fields * _TOP_BIT, finished

    @cached_property
    def clues(self) -> list[Clue]:
        """The clues of this component."""
        return clues_of(self.groups, self._clues)

    @property
    def last_clues(self) -> list[Clue]:
        """The clues of the group at which the sweep ended, or found that nothing fits."""
        return clues_of([self.groups[len(self._choices) - 1]], self._clues)

    def answers(self) -> dict[int, "Component"]:
        """Return this component as it would be for each possible answer to its `QUESTION`."""
        parts: dict[int, Component] = {}
        for state, count in self.layouts.items():
            answer, mines = divmod(state, _ANSWER_FIELD)
            if answer not in parts:
                parts[answer] = copy(self)
                parts[answer].layouts, parts[answer]._answer = {}, state - mines
            parts[answer].layouts[mines] = count
        return parts

    def chances(self, totals: dict[int, float]) -> dict[int, float]:
        """Return each cell's chance of a mine, given the chance of each total.

        Walks the sweep backwards. Each state shares its chance among the states that lead to it,
        in proportion to the layouts that they bring.
        """
        flow = {self._answer + mines: chance for mines, chance in totals.items() if chance}
        chances = []
        for step in reversed(range(len(self.groups))):
            before, after, choices = self._layers[step], self._layers[step + 1], self._choices[step]
            earlier: dict[int, float] = {}
            size, mine, safe = len(self.groups[step].cells), 0.0, 0.0
            for state, chance in flow.items():
                for mines, ways, change in choices:
                    if (source := state - change) in before:
                        share = before[source] * ways / after[state] * chance
                        earlier[source] = earlier.get(source, 0.0) + share
                        mine += share * mines
                        safe += share * (size - mines)
            chances.append(chance_from(mine, safe))
            flow = earlier
        groups = zip(self.groups, reversed(chances), strict=True)
        return {cell: chance for group, chance in groups for cell in group.cells}

    def listed(self, total: int) -> list[tuple[int, ...]]:
        """Return the mined cells of every layout that has `total` mines."""
        paths: list[tuple[int, tuple[int, ...]]] = [(self._answer + total, ())]
        for step in reversed(range(len(self.groups))):
            paths = [
                (state - change, mined + chosen)
                for state, mined in paths
                for mines, _, change in self._choices[step]
                if state - change in self._layers[step]
                for chosen in combinations(self.groups[step].cells, mines)
            ]
        return [mined for _, mined in paths]


def clues_of(groups: list[Group], clues: Sequence[Clue]) -> list[Clue]:
    """Return the clues that some groups belong to."""
    return [clues[place] for place in sorted({p for _, owners in groups for p in owners})]
