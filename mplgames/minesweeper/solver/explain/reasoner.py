"""Reasoning as a player does: from one number, from two, or from the mine count."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from copy import copy
from heapq import heappop, heappush
from itertools import count, permutations
from math import inf
from typing import NamedTuple

from ..clues import Clue, Facts, by_cell

#: Stands in for a cell. It is "decided" when a supposition leads to a contradiction.
IMPOSSIBLE = -1
_NO_CLUE = Clue(-1, (), 0)
# How many choices of numbers to add up are kept, while going through the numbers.
_MOST_CHOICES = 12


class Line(NamedTuple):
    """One step of a proof, before it is put into words. `wording` has a sentence for each rule."""

    rule: str
    clues: tuple[Clue, ...]
    #: The cells that it decides.
    found: Facts
    #: The decided cells that it rests on.
    premises: Collection[int] = ()
    #: The lines that it concludes, such as those from a supposition to its contradiction.
    lead_in: tuple["Line", ...] = ()
    #: In one way to fill some cells, the groups that are neither all mines nor all safe.
    groups: tuple[Clue, ...] = ()


class _Comparison(NamedTuple):
    """What follows from one clue needing more mines than another allows in their shared cells.

    The first clue wants mines in its own cells, and wants the second's own cells to be safe, which
    leaves the most for the shared ones. It can do without `spare` of these. Once that many have
    gone against it, the rest are decided, and one more is a contradiction.

    A single number is compared with no clue at all, either way round.
    """

    rule: str
    clues: tuple[Clue, ...]
    wants: Facts
    spare: int

    def against(self, facts: Facts) -> list[int]:
        """Return the cells that are decided otherwise than it wants."""
        return [cell for cell, mine in self.wants.items() if facts.get(cell, mine) != mine]


class Reasoner:
    """Decides cells, by the fewest numbers first, and keeps the `lines` that decided them.

    It begins with one number at a time. `use_pairs` and `use_count` add the harder rules.
    """

    def __init__(self, clues: list[Clue]) -> None:
        self.clues, self.places = clues, by_cell(clues)
        self.facts: Facts = {}
        self.lines: list[Line] = []
        self._evidence: dict[int, frozenset[int]] = {}  # all the numbers behind each fact
        self._watchers: dict[tuple[int, bool], list[_Comparison]] = defaultdict(list)
        self._queue: list[tuple[int, int, bool, int, _Comparison]] = []
        self._arrival = count()
        #: Once the mine count is in use: the cells that were undecided then, and their clues.
        self.board: Clue | None = None
        self.open_clues: list[Clue] = []
        for clue in clues:
            self._compare("all mines", clue, _NO_CLUE)
            self._compare("full", _NO_CLUE, clue)

    def use_pairs(self) -> "Reasoner":
        """From now on, compare numbers that share an undecided cell."""
        shared = (places for cell, places in self.places.items() if cell not in self.facts)
        for more, fewer in sorted({pair for places in shared for pair in permutations(places, 2)}):
            self._compare("pair", self.clues[more], self.clues[fewer])
        return self

    def use_count(self, board: Clue) -> None:
        """From now on, use the clue that is about the whole board."""
        self.open_clues = [clue for clue in self.clues if clue.given(self.facts).cells]
        self.board = board.given(self.facts)

    def rings(self, cells: Collection[int]) -> Iterator[list[Clue]]:
        """Yield the clues of some cells, then the clues that overlap those, and so on."""
        seen: set[int] = set()
        while ring := sorted({at for cell in cells for at in self.places.get(cell, ())} - seen):
            seen.update(ring)
            yield (clues := [self.clues[place] for place in ring])
            cells = [cell for clue in clues for cell in clue.given(self.facts).cells]

    def branch(self) -> "Reasoner":
        """Return a copy that can go its own way."""
        other = copy(self)
        other.facts, other.lines = self.facts.copy(), self.lines.copy()
        other._evidence, other._queue = self._evidence.copy(), self._queue.copy()
        return other

    def reach(self, goals: Collection[int], patience: float = inf) -> list[int]:
        """Add up to `patience` lines, until some `goals` are decided, and return those."""
        reached = [cell for cell in goals if cell in self.facts]
        while not reached and patience > 0 and (line := self._next(goals)):
            self.accept(line)
            reached = [cell for cell in line.found if cell in goals]
            patience -= 1
        return reached

    def accept(self, line: Line) -> "Reasoner":
        """Take a line's cells as decided."""
        self._evidence |= dict.fromkeys(line.found, self._numbers_behind(line.clues, line.premises))
        self.lines.append(line)
        self.facts |= line.found
        for fact in line.found.items():
            for comparison in self._watchers.get(fact, ()):
                self._offer(comparison)
        return self

    def proof_of(self, goal: int, start: int = 0) -> list[Line]:
        """Return just the lines that lead to a decided cell, of those from `start` on."""
        needed, proof = {goal}, list[Line]()
        for line in reversed(self.lines[start:]):
            if found := {cell: mine for cell, mine in line.found.items() if cell in needed}:
                needed.update(line.premises)
                if line.rule == "pair" and (safe := {c: False for c in found if not found[c]}):
                    proof.append(Line("fills", line.clues, safe))  # a sentence of their own
                    found = {cell: True for cell in found if found[cell]}
                proof += [line._replace(found=found), *reversed(line.lead_in)]
        return proof[::-1]

    def _numbers_behind(self, clues: Iterable[Clue], premises: Iterable[int]) -> frozenset[int]:
        earlier = {self._evidence[cell] for cell in premises}
        return frozenset(clue.at for clue in clues).union(*earlier)

    def _compare(self, rule: str, more: Clue, fewer: Clue) -> None:
        own = {cell: True for cell in more.cells if cell not in fewer.cells}
        wants = own | {cell: False for cell in fewer.cells if cell not in more.cells}
        clues = tuple(clue for clue in (more, fewer) if clue is not _NO_CLUE)
        comparison = _Comparison(rule, clues, wants, len(own) + fewer.mines - more.mines)
        for cell, mine in wants.items():
            self._watchers[cell, not mine].append(comparison)
        self._offer(comparison)

    def _offer(self, comparison: _Comparison) -> None:
        if len(against := comparison.against(self.facts)) >= comparison.spare:
            numbers = len(self._numbers_behind(comparison.clues, against))
            # With as many numbers behind it, one is easier than two, and a safe cell of more use.
            rank = numbers, len(comparison.clues), all(comparison.wants.values())
            heappush(self._queue, (*rank, next(self._arrival), comparison))

    def _next(self, goals: Collection[int]) -> Line | None:
        counts = list(filter(None, map(self._count, (True, False))))
        for line in counts:
            if any(cell in goals for cell in line.found):
                return line
        while self._queue:
            rule, clues, wants, spare = comparison = heappop(self._queue)[-1]
            if rule == "pair" and not _is_of_use(*(clue.given(self.facts) for clue in clues)):
                continue
            against = comparison.against(self.facts)
            found = {cell: mine for cell, mine in wants.items() if cell not in self.facts}
            if len(against) > spare:
                found = {IMPOSSIBLE: True}
            if found:
                return Line(rule, clues, found, against)
        return counts[0] if counts else None

    def _count(self, mine: bool) -> Line | None:
        """See if some numbers need all the mines that are left, or else all the safe cells."""
        if self.board is None:
            return None
        rest, (total, clues) = self.board.given(self.facts), self._best_sum(mine)
        if total < rest.needs(mine):
            return None
        counted = Counter(cell for clue in clues for cell in clue.cells)
        found = dict.fromkeys([cell for cell in rest.cells if cell not in counted], not mine)
        if total > rest.needs(mine):
            found = {IMPOSSIBLE: True}
        # A cell that just one of the numbers touches is in the sum, whether it is decided or not.
        premises = [
            cell
            for cell, is_mine in self.facts.items()
            if (counted[cell] > 1 if cell in counted else is_mine or not mine)
        ]
        bound = "at least" if mine else "at most"
        adding_up = (Line(bound, clues, {}),) if clues else ()
        return Line(f"count {bound}", clues, found, premises, adding_up) if found else None

    def _best_sum(self, mine: bool) -> tuple[int, tuple[Clue, ...]]:
        """Return the most mines, or else safe cells, that some clues need together, and the clues.

        Like the sweep that counts layouts, it takes the clues in turn, and merges the choices that
        have used the same cells of the clues still to come.
        """
        rests = [(clue, clue.given(self.facts)) for clue in self.open_clues]
        rests = [(clue, rest) for clue, rest in rests if 0 < rest.mines <= len(rest.cells)]
        last_use = {cell: turn for turn, (_, rest) in enumerate(rests) for cell in rest.cells}
        # A score is the sum, then how little the clues overlap, and then how few they are.
        best: dict[frozenset[int], tuple[tuple[int, int, int], tuple[Clue, ...]]]
        best = {frozenset(): ((0, 0, 0), ())}
        for turn, (clue, rest) in enumerate(rests):
            cells, needs = frozenset(rest.cells), rest.needs(mine)
            done = [cell for cell in cells if last_use[cell] == turn]
            choices = [(score, taken, chosen) for taken, (score, chosen) in best.items()]
            for (total, apart, few), taken, chosen in choices.copy():
                if (shared := len(cells & taken)) < needs:
                    score = total + needs - shared, apart - shared, few - 1
                    choices.append((score, taken | cells, (*chosen, clue)))
            best = {}
            for score, taken, chosen in sorted(choices, key=lambda choice: choice[0], reverse=True):
                if len(best) < _MOST_CHOICES:
                    best.setdefault(taken.difference(done), (score, chosen))
        (total, _, _), chosen = best[frozenset()]
        return total, chosen


def _is_of_use(more: Clue, fewer: Clue) -> bool:
    """Return whether two clues still overlap, and neither can speak for itself."""
    in_doubt = all(0 < clue.mines < len(clue.cells) for clue in (more, fewer))
    return in_doubt and not set(more.cells).isdisjoint(fewer.cells)
