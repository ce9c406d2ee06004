"""Counting the layouts that fit some clues by dynamic programming, without listing the layouts.

Cells that belong to the same clues form a *group*, in which only the number of mines matters.
A *sweep* decides one group after another. A clue is *active* while some of its groups are decided
and some are not. The rest of the sweep depends only on a *state*: the number of mines placed so
far, in total and around each active clue. Layouts that reach the same state are merged into one
count, so a long thin frontier takes time in proportion to its length, and not to its number of
layouts.

For example, clue X has 1 mine in ``a b c`` and clue Y has 2 in ``c d e``:

=========  ===========================  =======  ==============================================
Group      State after the group        Layouts  From
=========  ===========================  =======  ==============================================
``a b``    0 in all, 0 around X         1        no mine
..         1 in all, 1 around X         2        either cell
``c``      1 in all, 1 around Y         1        the first state and a mine, to finish X
..         1 in all, 0 around Y         2        the second state and no mine
``d e``    2 in all                     2        the first state and either cell, to finish Y
..         3 in all                     2        the second state and both cells
=========  ===========================  =======  ==============================================

For speed, a state is packed into one integer with a bit field for each tally, so that one addition
updates every tally. From the lowest bit up, the fields are the total, the answer to a `QUESTION`,
and the tallies of the active clues. In the code, a field is identified by the value of its lowest
bit, so adding ``n * field`` to a state adds ``n`` to that field.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from copy import copy
from functools import cached_property
from itertools import combinations
from math import comb, nextafter
from typing import NamedTuple

from ..clues import Clue, clue_indices_by_cell

#: The `at` of a clue that is a question: "how many mines are in these cells?" Such a clue allows
#: any number of mines, and `Component.answers` splits the layouts by that number.
QUESTION = -2

#: The indices, in a list of clues, of the clues that contain a cell. They identify its group.
ClueIndices = tuple[int, ...]
#: A number of mines for a group, the number of ways to place them, and what they add to a state.
Choice = tuple[int, int, int]

_TOTAL_BITS = 24
_FIELD_BITS = 5
_ANSWER_FIELD = 1 << _TOTAL_BITS
_TOP_BIT = 1 << (_FIELD_BITS - 1)  # of a field. It is 16, which is more than any tally.
_MAX_GROUP_SIZE = 8  # a number has at most 8 neighbours
_BINOMIALS = [
    [comb(size, mines) for mines in range(size + 1)] for size in range(_MAX_GROUP_SIZE + 1)
]
_ALMOST_ONE = nextafter(1, 0)


class TooTangledError(ValueError):
    """Counting the position's layouts would take more steps than the work limit allows."""


class Group(NamedTuple):
    """Cells that belong to exactly the same clues, and so are interchangeable."""

    cells: list[int]
    clue_indices: ClueIndices


def mine_probability(mine_weight: float, safe_weight: float) -> float:
    """Return the probability of a mine from two relative weights, never rounded up to 1."""
    return min(mine_weight / (mine_weight + safe_weight), _ALMOST_ONE) if safe_weight else 1.0


def split_into_components(clues: Sequence[Clue]) -> list[list[Group]]:
    """Sort the clues' cells into groups, and the groups into components that share no clue.

    The groups of each component come in an order that keeps the sweep's states few.
    """
    cells_of_group = defaultdict(list)
    for cell, indices in clue_indices_by_cell(clues).items():
        cells_of_group[tuple(indices)].append(cell)
    groups_of_clue: list[list[ClueIndices]] = [[] for _ in clues]
    for group in cells_of_group:
        for index in group:
            groups_of_clue[index].append(group)
    components = []
    seen: set[int] = set()
    for first in range(len(clues)):
        if first not in seen and groups_of_clue[first]:
            # The furthest clue lies at an end, where a sweep has one front and not two.
            furthest = _connected_clues(first, groups_of_clue, seen)[-1]
            order = _sweep_order(furthest, groups_of_clue)
            components.append([Group(cells_of_group[group], group) for group in order])
    return components


def _connected_clues(
    first: int, groups_of_clue: list[list[ClueIndices]], seen: set[int]
) -> list[int]:
    """Return the indices of the clues connected to clue `first`, and add them to `seen`.

    The search is breadth-first, so the nearest clues come first.
    """
    reached = [first]
    seen.add(first)
    for index in reached:
        for group in groups_of_clue[index]:
            for other in group:
                if other not in seen:
                    seen.add(other)
                    reached.append(other)
    return reached


def _sweep_order(first: int, groups_of_clue: list[list[ClueIndices]]) -> list[ClueIndices]:
    """Order a component's groups, starting at clue `first`, so that few clues are active at once.

    The rule is greedy: always finish the active clue that has the fewest groups left.
    """
    order: dict[ClueIndices, None] = {}  # an ordered set
    groups_left = {first: len(groups_of_clue[first])}  # for each active clue
    while groups_left:
        nearest_done = min(groups_left, key=groups_left.__getitem__)
        for group in groups_of_clue[nearest_done]:
            if group not in order:
                order[group] = None
                for index in group:
                    left = groups_left.pop(index, len(groups_of_clue[index])) - 1
                    if left:
                        groups_left[index] = left
    return list(order)


class Component:
    """The mine layouts of some groups of cells, which the constructor counts in one sweep.

    Parameters
    ----------
    clues : sequence of Clue
    limit : int
        The most steps to take before raising `TooTangledError`. A step tries one number of mines
        for one group in one state.
    groups : list of Group, optional
        One of the components that `split_into_components` finds in `clues`. By default, the
        groups of all those components are swept in turn.

    Attributes
    ----------
    layouts : dict
        Maps each possible number of mines to its number of layouts. Empty if the clues contradict
        each other.
    steps : int
        The number of steps that the sweep took.
    """

    def __init__(self, clues: Sequence[Clue], limit: int, groups: list[Group] | None = None):
        self._clues = clues
        self.groups = groups or [group for part in split_into_components(clues) for group in part]
        self.cells = [cell for cells, _ in self.groups for cell in cells]
        # Before the first group and after each group: how many layouts reach each state.
        self._layers = [{0: 1}]
        # For each group, the choices that fit at least one state.
        self._choices: list[list[Choice]] = []
        # The bits of the answer field in the final states. Only `answers` makes them nonzero.
        self._answer_bits = 0
        self.steps = 0
        for size, per_mine, test_too_many, test_enough, top_bits, finished in self._transitions():
            before = self._layers[-1]
            after: dict[int, int] = {}
            choices = []
            self.steps += len(before) * (size + 1)
            if self.steps > limit:
                raise TooTangledError
            for mines, ways in enumerate(_BINOMIALS[size]):
                added = mines * per_mine
                too_many = added + test_too_many
                enough = added + test_enough
                change = added - finished
                possible = False
                for state, count in before.items():
                    # Too many implies enough, so the two top bits differ only where a tally fits.
                    if (((state + too_many) ^ (state + enough)) & top_bits) == top_bits:
                        next_state = state + change
                        after[next_state] = after.get(next_state, 0) + count * ways
                        possible = True
                if possible:
                    choices.append((mines, ways, change))
            self._layers.append(after)
            self._choices.append(choices)
            if not after:
                break
        self.layouts = self._layers[-1]

    def _transitions(self) -> Iterator[tuple[int, int, int, int, int, int]]:
        """Yield, for each group, the packed integers with which the sweep updates a state.

        To test whether a tally is at least ``n``, add ``16 - n`` and look at the field's top bit.
        One addition makes that test for all the group's clues. A clue has a field only while it
        is active, and the field is then reused.

        Yields
        ------
        size : int
            The number of cells in the group.
        per_mine : int
            What each mine in the group adds to a state.
        too_many : int
            The addend that tests whether each clue has more mines than it needs.
        enough : int
            The addend that tests whether each clue's remaining cells can supply its other mines.
        top_bits : int
            The mask of the top bits of the fields of the group's clues.
        finished : int
            The tallies of the clues that end at this group, to subtract from a state.
        """
        # For each clue that has begun: its field, its number of undecided cells, and its mines.
        begun: dict[int, tuple[int, int, int]] = {}
        free_fields: list[int] = []
        highest_field = _ANSWER_FIELD
        for cells, clue_indices in self.groups:
            per_mine = 1  # every mine adds to the total, which is the lowest field
            too_many = enough = finished = fields = 0
            freed = []
            for index in clue_indices:
                if index in begun:
                    field, cells_left, needed = begun[index]
                else:
                    clue = self._clues[index]
                    if clue.at == QUESTION:
                        per_mine += _ANSWER_FIELD
                        continue
                    if not free_fields:
                        highest_field <<= _FIELD_BITS
                        free_fields.append(highest_field)
                    field = free_fields.pop()
                    cells_left = len(clue.cells)
                    needed = clue.mines
                cells_left -= len(cells)
                begun[index] = field, cells_left, needed
                fields += field
                too_many += (_TOP_BIT - (needed + 1)) * field
                enough += (_TOP_BIT - (needed - cells_left)) * field
                if not cells_left:
                    finished += needed * field
                    freed.append(field)
            free_fields += freed
            yield len(cells), per_mine + fields, too_many, enough, fields * _TOP_BIT, finished

    @cached_property
    def clues(self) -> list[Clue]:
        """The clues of this component."""
        return clues_of(self.groups, self._clues)

    @property
    def last_clues(self) -> list[Clue]:
        """The clues of the last group that was swept. If no layout fits, that group failed."""
        return clues_of([self.groups[len(self._choices) - 1]], self._clues)

    def answers(self) -> dict[int, "Component"]:
        """Split the layouts by the number of mines in the cells of the `QUESTION` clue.

        Return a dict from each possible number to a copy of this component with those layouts.
        """
        parts: dict[int, Component] = {}
        for state, count in self.layouts.items():
            answer, mines = divmod(state, _ANSWER_FIELD)
            if answer not in parts:
                part = copy(self)
                part.layouts = {}
                part._answer_bits = state - mines
                parts[answer] = part
            parts[answer].layouts[mines] = count
        return parts

    def chances(self, totals: dict[int, float]) -> dict[int, float]:
        """Return each cell's probability of a mine.

        `totals` gives the relative probability of each number of mines in the component. The sweep
        is walked backwards. Each state divides its probability among the states that lead to it,
        in proportion to the number of layouts that come from each.
        """
        state_chances = {
            self._answer_bits + mines: chance for mines, chance in totals.items() if chance
        }
        group_chances = []
        for step in reversed(range(len(self.groups))):
            before = self._layers[step]
            after = self._layers[step + 1]
            choices = self._choices[step]
            size = len(self.groups[step].cells)
            earlier_chances: dict[int, float] = {}
            mine_weight = safe_weight = 0.0
            for state, chance in state_chances.items():
                for mines, ways, change in choices:
                    source = state - change
                    if source in before:
                        share = before[source] * ways / after[state] * chance
                        earlier_chances[source] = earlier_chances.get(source, 0.0) + share
                        mine_weight += share * mines
                        safe_weight += share * (size - mines)
            group_chances.append(mine_probability(mine_weight, safe_weight))
            state_chances = earlier_chances
        groups = zip(self.groups, reversed(group_chances), strict=True)
        return {cell: chance for group, chance in groups for cell in group.cells}

    def listed(self, total: int) -> list[tuple[int, ...]]:
        """List every layout that has `total` mines, each as a tuple of the cells with mines."""
        # Each path is a state, and the mines chosen on the way back to that state from the end.
        paths: list[tuple[int, tuple[int, ...]]] = [(self._answer_bits + total, ())]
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
    """Return those of `clues` that contain any of `groups`, in their original order."""
    indices = {index for group in groups for index in group.clue_indices}
    return [clues[index] for index in sorted(indices)]
