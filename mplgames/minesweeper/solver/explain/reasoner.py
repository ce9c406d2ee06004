"""Deducing cells as a human player does: from one number, from two, or from the mine count."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from copy import copy
from heapq import heappop, heappush
from itertools import count, permutations
from math import inf
from typing import NamedTuple

from ..clues import NO_CELL, Clue, Facts, clue_indices_by_cell

#: A dummy cell that is "decided" when an assumption leads to a contradiction. So a search for a
#: contradiction is a search for a proof of this cell.
IMPOSSIBLE = -1
_EMPTY_CLUE = Clue(NO_CELL, (), 0)
# How many partial sums the beam search in `Reasoner._best_sum` keeps.
_BEAM_WIDTH = 12


class Line(NamedTuple):
    """One step of a proof, before it is put into words. `wording` has a sentence for each rule."""

    rule: str
    clues: tuple[Clue, ...]
    #: The cells that this line decides.
    found: Facts
    #: The cells, decided by earlier lines, that this line depends on.
    premises: Collection[int] = ()
    #: The lines that this line concludes, such as those from an assumption to its contradiction.
    subproof: tuple["Line", ...] = ()
    #: For the rule "way", the groups of cells that are neither all mines nor all safe.
    groups: tuple[Clue, ...] = ()


class _Comparison(NamedTuple):
    """A deduction from one clue needing more mines than a second allows in their shared cells.

    The first clue is easiest to satisfy if its unshared cells are mines, and if the second clue's
    unshared cells are safe, which leaves the most mines for the shared cells. Those values are
    `wanted`. Up to `slack` of the cells may turn out the other way. Once exactly that many have,
    the other cells must have their wanted values, and one more would be a contradiction.

    A single number is handled by comparing it with an empty clue, in both orders.
    """

    rule: str
    clues: tuple[Clue, ...]
    wanted: Facts
    slack: int

    def mismatches(self, facts: Facts) -> list[int]:
        """Return the cells that `facts` decide the opposite way to `wanted`."""
        return [cell for cell, mine in self.wanted.items() if facts.get(cell, mine) != mine]


class Reasoner:
    """Decides cells one deduction at a time, and records each deduction in `lines`.

    The deduction that depends on the fewest numbers is made first. A new reasoner uses one number
    at a time. `use_pairs` and `use_mine_count` add the harder rules.

    Attributes
    ----------
    facts : dict
        Whether each cell that has been decided is a mine.
    lines : list of Line
        The deductions so far, in order.
    board_clue : Clue or None
        Set by `use_mine_count`: the cells that were undecided then, and the mines among them.
    open_clues : list of Clue
        Set by `use_mine_count`: the clues that still had an undecided cell then.
    """

    def __init__(self, clues: list[Clue]) -> None:
        self.clues = clues
        self.facts: Facts = {}
        self.lines: list[Line] = []
        self.board_clue: Clue | None = None
        self.open_clues: list[Clue] = []
        self._clue_indices = clue_indices_by_cell(clues)
        # For each decided cell, all the numbers that its proof uses.
        self._evidence: dict[int, frozenset[int]] = {}
        # For each fact, as (cell, is a mine), the comparisons to check again when it is found.
        self._watchers: dict[tuple[int, bool], list[_Comparison]] = defaultdict(list)
        # A heap of the comparisons that are ready to decide something, with the easiest on top.
        self._queue: list[tuple[int, int, bool, int, _Comparison]] = []
        self._tie_breaker = count()
        for clue in clues:
            self._add_comparison("all mines", clue, _EMPTY_CLUE)
            self._add_comparison("full", _EMPTY_CLUE, clue)

    def use_pairs(self) -> None:
        """From now on, also compare pairs of numbers that share an undecided cell."""
        pairs = {
            pair
            for cell, indices in self._clue_indices.items()
            if cell not in self.facts
            for pair in permutations(indices, 2)
        }
        for first, second in sorted(pairs):
            self._add_comparison("pair", self.clues[first], self.clues[second])

    def use_mine_count(self, board_clue: Clue) -> None:
        """From now on, also use `board_clue`, which gives the mines among all the covered cells."""
        self.open_clues = [clue for clue in self.clues if clue.given(self.facts).cells]
        self.board_clue = board_clue.given(self.facts)

    def clue_rings(self, cells: Collection[int]) -> Iterator[list[Clue]]:
        """Yield the clues that contain `cells`, then the clues that overlap those, and so on."""
        seen: set[int] = set()
        while True:
            indices = {index for cell in cells for index in self._clue_indices.get(cell, ())}
            indices -= seen
            if not indices:
                return
            seen |= indices
            ring = [self.clues[index] for index in sorted(indices)]
            yield ring
            cells = [cell for clue in ring for cell in clue.given(self.facts).cells]

    def branch(self) -> "Reasoner":
        """Return a copy whose further deductions do not affect this reasoner."""
        other = copy(self)
        other.facts = self.facts.copy()
        other.lines = self.lines.copy()
        other._evidence = self._evidence.copy()
        other._queue = self._queue.copy()
        return other

    def deduce_until(self, goals: Collection[int], max_lines: float = inf) -> list[int]:
        """Make deductions until any of the cells `goals` is decided, and return the decided goals.

        The list is empty if the reasoner gets stuck, or adds `max_lines` lines without a result.
        """
        reached = [cell for cell in goals if cell in self.facts]
        added = 0
        while not reached and added < max_lines:
            line = self._next_deduction(goals)
            if line is None:
                break
            self.add_line(line)
            added += 1
            reached = [cell for cell in line.found if cell in goals]
        return reached

    def add_line(self, line: Line) -> None:
        """Record a line and the facts that it finds, and queue the comparisons that they enable."""
        self._evidence |= dict.fromkeys(line.found, self._numbers_used(line.clues, line.premises))
        self.lines.append(line)
        self.facts |= line.found
        for fact in line.found.items():
            for comparison in self._watchers.get(fact, ()):
                self._queue_if_ready(comparison)

    def proof_of(self, goal: int, start: int = 0) -> list[Line]:
        """Return only the lines that the decided cell `goal` depends on, from ``lines[start:]``."""
        needed = {goal}
        backwards: list[Line] = []
        for line in reversed(self.lines[start:]):
            found = {cell: mine for cell, mine in line.found.items() if cell in needed}
            if not found:
                continue
            needed.update(line.premises)
            if line.rule == "pair" and not all(found.values()):
                # The safe cells of a pair get a line of their own, after the line for its mines.
                safe = {cell: False for cell, mine in found.items() if not mine}
                backwards.append(Line("fills", line.clues, safe))
                found = {cell: True for cell, mine in found.items() if mine}
            backwards.append(line._replace(found=found))
            backwards += reversed(line.subproof)
        return backwards[::-1]

    def _numbers_used(self, clues: Iterable[Clue], premises: Iterable[int]) -> frozenset[int]:
        """Return the cells of the numbers in `clues`, and of those that prove `premises`."""
        earlier = {self._evidence[cell] for cell in premises}
        return frozenset(clue.at for clue in clues).union(*earlier)

    def _add_comparison(self, rule: str, first: Clue, second: Clue) -> None:
        """Create the `_Comparison` of two clues, and watch for the facts that bear on it."""
        mines = {cell: True for cell in first.cells if cell not in second.cells}
        safe = {cell: False for cell in second.cells if cell not in first.cells}
        wanted = mines | safe
        clues = tuple(clue for clue in (first, second) if clue is not _EMPTY_CLUE)
        comparison = _Comparison(rule, clues, wanted, len(mines) + second.mines - first.mines)
        for cell, mine in wanted.items():
            self._watchers[cell, not mine].append(comparison)
        self._queue_if_ready(comparison)

    def _queue_if_ready(self, comparison: _Comparison) -> None:
        """Put a comparison in the priority queue if its slack is used up."""
        mismatches = comparison.mismatches(self.facts)
        if len(mismatches) >= comparison.slack:
            numbers = len(self._numbers_used(comparison.clues, mismatches))
            # Among deductions that depend on equally many numbers, one clue is easier than two,
            # and a safe cell is more useful than a mine.
            finds_only_mines = all(comparison.wanted.values())
            priority = numbers, len(comparison.clues), finds_only_mines
            heappush(self._queue, (*priority, next(self._tie_breaker), comparison))

    def _next_deduction(self, goals: Collection[int]) -> Line | None:
        """Return the easiest line that decides a new cell, or None if there is no such line.

        A line that uses the mine count comes first if it decides one of `goals`, and otherwise
        last.
        """
        by_mine_count = []
        for mine in (True, False):
            line = self._deduce_from_mine_count(mine)
            if line is not None:
                if any(cell in goals for cell in line.found):
                    return line
                by_mine_count.append(line)
        while self._queue:
            comparison = heappop(self._queue)[-1]
            rule, clues, wanted, slack = comparison
            if rule == "pair":
                first, second = clues
                if not _is_worth_comparing(first.given(self.facts), second.given(self.facts)):
                    continue
            mismatches = comparison.mismatches(self.facts)
            if len(mismatches) > slack:
                found = {IMPOSSIBLE: True}
            else:
                found = {cell: mine for cell, mine in wanted.items() if cell not in self.facts}
            if found:
                return Line(rule, clues, found, mismatches)
        return by_mine_count[0] if by_mine_count else None

    def _deduce_from_mine_count(self, mine: bool) -> Line | None:
        """Return a line in which some numbers need all the remaining mines, or None.

        Such a line proves that every other cell is safe. If `mine` is false, the numbers need all
        the remaining safe cells, and every other cell is a mine.
        """
        if self.board_clue is None:
            return None
        remaining = self.board_clue.given(self.facts)
        total, clues = self._best_sum(mine)
        if total < remaining.needs(mine):
            return None
        counted = Counter(cell for clue in clues for cell in clue.cells)
        if total > remaining.needs(mine):
            found = {IMPOSSIBLE: True}
        else:
            found = {cell: not mine for cell in remaining.cells if cell not in counted}
        if not found:
            return None
        premises = []
        for cell, is_mine in self.facts.items():
            if cell in counted:
                # A cell that only one of the numbers touches is in the sum, decided or not.
                if counted[cell] > 1:
                    premises.append(cell)
            # Counting mines depends on the mines found. Counting safe cells depends on every fact.
            elif is_mine or not mine:
                premises.append(cell)
        bound = "at least" if mine else "at most"
        subproof = (Line(bound, clues, {}),) if clues else ()
        return Line(f"count {bound}", clues, found, premises, subproof)

    def _best_sum(self, mine: bool) -> tuple[int, tuple[Clue, ...]]:
        """Choose open clues that together need as many mines as possible.

        Return that number of mines, and the clues. If `mine` is false, safe cells are counted
        instead. This is a beam search. Like the sweep that counts layouts, it takes the clues in
        turn, and merges the choices that have used the same cells of the clues still to come.
        """
        # Each clue that still needs a mine, with what remains of the clue given the facts.
        pairs = [(clue, clue.given(self.facts)) for clue in self.open_clues]
        pairs = [(clue, rest) for clue, rest in pairs if 0 < rest.mines <= len(rest.cells)]
        last_use = {cell: turn for turn, (_, rest) in enumerate(pairs) for cell in rest.cells}
        # The beam maps the cells used to the best score and the clues chosen for that score.
        # A score is the tuple (sum, -overlap, -number of clues), so a higher score is better.
        beam: dict[frozenset[int], tuple[tuple[int, int, int], tuple[Clue, ...]]]
        beam = {frozenset(): ((0, 0, 0), ())}
        for turn, (clue, rest) in enumerate(pairs):
            cells = frozenset(rest.cells)
            needs = rest.needs(mine)
            finished_cells = [cell for cell in cells if last_use[cell] == turn]
            # Each earlier choice may leave this clue out, or add it.
            choices = [(score, used, chosen) for used, (score, chosen) in beam.items()]
            for (total, minus_overlap, minus_clues), used, chosen in choices.copy():
                shared = len(cells & used)
                if shared < needs:
                    score = total + needs - shared, minus_overlap - shared, minus_clues - 1
                    choices.append((score, used | cells, (*chosen, clue)))
            beam = {}
            for score, used, chosen in sorted(choices, key=lambda choice: choice[0], reverse=True):
                if len(beam) < _BEAM_WIDTH:
                    beam.setdefault(used.difference(finished_cells), (score, chosen))
        best_score, chosen = beam[frozenset()]
        return best_score[0], chosen


def _is_worth_comparing(first: Clue, second: Clue) -> bool:
    """Return whether two clues share a cell, and neither clue decides its cells by itself."""
    return (
        0 < first.mines < len(first.cells)
        and 0 < second.mines < len(second.cells)
        and not set(first.cells).isdisjoint(second.cells)
    )
