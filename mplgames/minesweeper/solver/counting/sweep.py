"""Counting the layouts that fit some clues, without listing them.

Cells that belong to the same clues form a *group*, in which only the number of mines matters.
A sweep decides one group after another. All that the rest of it needs to know of the past is a
*state*: the mines placed so far, in all and around each clue that is begun but not finished.
Layouts that reach the same state are merged into one count, so that a long thin frontier takes
time in proportion to its length, and not to its number of layouts.

A state is one integer with a field of bits for each tally, so one addition updates them all.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from copy import copy
from functools import cached_property
from itertools import combinations
from math import comb, nextafter

from ..clues import Clue, by_cell
from ..errors import TooTangledError

#: Cells, and the places in a list of the clues that they all belong to.
Group = tuple[list[int], tuple[int, ...]]
#: A number of mines for a group, the ways to place them, and what that adds to a state.
Choice = tuple[int, int, int]

_TOTAL_BITS = 24  # the lowest field, which counts all the mines
_CLUE_BITS = 5
_TOP = 1 << (_CLUE_BITS - 1)  # more than any clue's tally, and the top bit of its field
_WAYS = [[comb(size, mines) for mines in range(size + 1)] for size in range(9)]
_ALMOST_ONE = nextafter(1, 0)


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
    groups_of: list[list[tuple[int, ...]]] = [[] for _ in clues]
    for owners in cells_of:
        for place in owners:
            groups_of[place].append(owners)
    components = []
    seen: set[int] = set()
    for first in range(len(clues)):
        if first not in seen and groups_of[first]:
            reached = _spread(first, groups_of, seen)
            # What was reached last lies at an end, where a sweep has one front and not two.
            components.append([(cells_of[g], g) for g in _narrow_order(reached[-1], groups_of)])
    return components


def _spread(first: int, groups_of: list[list[tuple[int, ...]]], seen: set[int]) -> list[int]:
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


def _narrow_order(first: int, groups_of: list[list[tuple[int, ...]]]) -> list[tuple[int, ...]]:
    """Order groups so that few clues are under way at once: always finish the one nearest done."""
    order: dict[tuple[int, ...], None] = {}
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
        The list that the groups refer to.
    groups : list of Group
        In the order of the sweep.
    limit : int
        The most steps to take before raising `TooTangledError`. A step tries one choice in one
        state.
    asked : int, optional
        The place of a clue that is a question: it allows any number, and `answers` sorts by it.

    Attributes
    ----------
    layouts : dict
        How many layouts there are with each number of mines. Empty if the clues contradict.
    steps : int
        The work that the sweep took.
    """

    def __init__(
        self, clues: Sequence[Clue], groups: list[Group], limit: int, asked: int | None = None
    ) -> None:
        self._clues, self._asked, self.groups = clues, asked, groups
        self._layers = [{0: 1}]  # before and after each group: the layouts that reach each state
        self._choices: list[list[Choice]] = []
        self._answer = 0  # what end states hold above the total
        self.steps = 0
        for size, unit, finished, most, least, tops in self._plan():
            before, after, choices = self._layers[-1], dict[int, int](), []
            self.steps += len(before) * (size + 1)
            if self.steps > limit:
                raise TooTangledError
            for mines, ways in enumerate(_WAYS[size]):
                added = mines * unit
                over, enough, change = added + most, added + least, added - finished
                choices.append((mines, ways, change))
                for state, count in before.items():
                    # Each top bit must be set by `enough`, but not by `over`.
                    if ((state + over) ^ (state + enough)) & tops == tops:
                        state += change
                        after[state] = after.get(state, 0) + count * ways
            self._layers.append(after)
            self._choices.append(choices)
            if not after:
                break
        self.layouts = self._layers[-1]

    def _plan(self) -> Iterator[tuple[int, int, int, int, int, int]]:
        """Yield, for each group, its size and the numbers that update and test a state.

        ``unit`` is what one mine adds, and ``finished`` empties the fields of clues that end here.
        Adding ``most`` sets the top bit of each field that has too many mines, and adding
        ``least`` of each that has enough for its other cells to make up the rest. ``tops`` has
        those bits.
        """
        under_way: dict[int, tuple[int, int, int]] = {}
        free: list[int] = []
        fresh = 1 << (_TOTAL_BITS + _CLUE_BITS)
        for cells, owners in self.groups:
            size, unit, finished, most, least, tested = len(cells), 1, 0, 0, 0, 0
            freed = []
            for place in owners:
                if place == self._asked:
                    unit += 1 << _TOTAL_BITS
                    continue
                if place in under_way:
                    field, room, need = under_way[place]
                else:
                    _, members, need = self._clues[place]
                    room = len(members)
                    if free:
                        field = free.pop()
                    else:
                        field, fresh = fresh, fresh << _CLUE_BITS
                room -= size
                under_way[place] = field, room, need
                tested += field
                most += (_TOP - 1 - need) * field
                least += (_TOP - need + room) * field
                if not room:
                    finished += need * field
                    freed.append(field)
            free += freed
            yield size, unit + tested, finished, most, least, tested * _TOP

    @property
    def cells(self) -> list[int]:
        """The cells of this component."""
        return [cell for cells, _ in self.groups for cell in cells]

    @cached_property
    def clues(self) -> list[Clue]:
        """The clues of this component."""
        return clues_of(self.groups, self._clues)

    @property
    def last_clues(self) -> list[Clue]:
        """The clues of the group at which the sweep ended, or found that nothing fits."""
        return clues_of([self.groups[len(self._choices) - 1]], self._clues)

    def answers(self) -> dict[int, "Component"]:
        """Return this component as it would be for each possible answer to the asked clue."""
        parts: dict[int, Component] = {}
        for state, count in self.layouts.items():
            answer, mines = divmod(state, 1 << _TOTAL_BITS)
            if answer not in parts:
                parts[answer] = copy(self)
                parts[answer].layouts, parts[answer]._answer = {}, state - mines
            parts[answer].layouts[mines] = count
        return parts

    def chances(self, totals: dict[int, float]) -> list[float]:
        """Return each group's chance of a mine in a cell, given the chance of each total.

        Walks the sweep backwards. Each state shares its chance among the states that lead to it,
        in proportion to the layouts that they bring.
        """
        flow = {self._answer + mines: chance for mines, chance in totals.items() if chance}
        chances = []
        for step in reversed(range(len(self.groups))):
            before, after, choices = self._layers[step], self._layers[step + 1], self._choices[step]
            earlier: dict[int, float] = {}
            size, mine, safe = len(choices) - 1, 0.0, 0.0
            for state, chance in flow.items():
                for mines, ways, change in choices:
                    if (source := state - change) in before:
                        share = before[source] * ways / after[state] * chance
                        earlier[source] = earlier.get(source, 0.0) + share
                        mine += share * mines
                        safe += share * (size - mines)
            chances.append(chance_from(mine, safe))
            flow = earlier
        return chances[::-1]

    def listed(self, total: int) -> list[tuple[int, ...]]:
        """Return the mined cells of every layout that has `total` mines."""
        paths: list[tuple[int, tuple[int, ...]]] = [(self._answer + total, ())]
        for step in reversed(range(len(self.groups))):
            paths = [
                (state - change, mined + chosen)
                for state, mined in paths
                for mines, _, change in self._choices[step]
                if state - change in self._layers[step]
                for chosen in combinations(self.groups[step][0], mines)
            ]
        return [mined for _, mined in paths]


def clues_of(groups: list[Group], clues: Sequence[Clue]) -> list[Clue]:
    """Return the clues that some groups belong to."""
    return [clues[place] for place in sorted({p for _, owners in groups for p in owners})]
