"""Reasoning as a player does: from one number, from two, or from the mine count."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from copy import copy
from heapq import heappop, heappush
from itertools import count, permutations
from typing import NamedTuple

from ..clues import Clue, Facts, by_cell
from ..counting.sweep import clues_of, split
from .sums import best_sum, parts_of

#: Stands in for a cell. It is "decided" when a supposition leads to a contradiction.
IMPOSSIBLE = -1
_NO_CLUE = Clue(-1, (), 0)


class Line(NamedTuple):
    """One step of a proof, before it is put into words. `wording` has a sentence for each rule."""

    rule: str
    clues: tuple[Clue, ...]
    #: The cells that it decides.
    found: Facts
    #: In one way to fill some cells, the groups that are neither all mines nor all safe.
    groups: tuple[Clue, ...] = ()


class Inference(NamedTuple):
    """Some lines, of which the last decides cells, and the decided cells that they rest on."""

    lines: tuple[Line, ...]
    premises: Collection[int]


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

    @classmethod
    def of(cls, rule: str, more: Clue, fewer: Clue) -> "_Comparison":
        own = {cell: True for cell in more.cells if cell not in fewer.cells}
        wants = own | {cell: False for cell in fewer.cells if cell not in more.cells}
        clues = tuple(clue for clue in (more, fewer) if clue is not _NO_CLUE)
        return cls(rule, clues, wants, len(own) + fewer.mines - more.mines)


class Reasoner:
    """Decides cells, by the fewest numbers first, and keeps the reason for each.

    It begins with one number at a time. `use_pairs` and `use_count` add the harder rules.
    """

    def __init__(self, clues: list[Clue]) -> None:
        self.clues, self.places = clues, by_cell(clues)
        self.facts: Facts = {}
        self._reasons: dict[int, Inference] = {}
        self._evidence: dict[int, frozenset[int]] = {}  # all the numbers behind each fact
        self._watchers: dict[tuple[int, bool], list[_Comparison]] = defaultdict(list)
        self._queue: list[tuple[int, int, bool, int, _Comparison]] = []
        self._arrival = count()
        #: All the covered cells and their mines, once the mine count is in use.
        self.board: Clue | None = None
        #: With it, the clues that had an undecided cell then.
        self.open_clues: list[Clue] = []
        self._count_after = {True: 0, False: 0}  # this many facts, before which it cannot help
        for clue in clues:
            self._watch(_Comparison.of("all mines", clue, _NO_CLUE))
            self._watch(_Comparison.of("full", _NO_CLUE, clue))

    def use_pairs(self) -> None:
        """From now on, compare numbers that share an undecided cell."""
        shared = (places for cell, places in self.places.items() if cell not in self.facts)
        for more, fewer in sorted({pair for places in shared for pair in permutations(places, 2)}):
            self._watch(_Comparison.of("pair", self.clues[more], self.clues[fewer]))

    def use_count(self, board: Clue) -> None:
        """From now on, use the clue that is about the whole board."""
        parts = split([clue.given(self.facts) for clue in self.clues])
        self.open_clues = [clue for groups in parts for clue in clues_of(groups, self.clues)]
        self.board = board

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
        other.facts, other._reasons = self.facts.copy(), self._reasons.copy()
        other._evidence, other._queue = self._evidence.copy(), self._queue.copy()
        other._count_after = self._count_after.copy()
        return other

    def reach(self, goals: Collection[int], patience: float = float("inf")) -> list[int]:
        """Make up to `patience` inferences, until some `goals` are decided, and return those."""
        reached = [cell for cell in goals if cell in self.facts]
        while not reached and patience > 0 and (inference := self._next(goals)):
            self.accept(inference)
            reached = [cell for cell in inference.lines[-1].found if cell in goals]
            patience -= 1
        return reached

    def accept(self, inference: Inference) -> None:
        """Take an inference's cells as decided."""
        found = inference.lines[-1].found
        clues = (clue for line in inference.lines for clue in line.clues)
        self._evidence |= dict.fromkeys(found, self._numbers_behind(clues, inference.premises))
        self._reasons |= dict.fromkeys(found, inference)
        self.facts |= found
        for fact in found.items():
            for comparison in self._watchers.get(fact, ()):
                self._offer(comparison)

    def proof_of(self, goal: int, given: Collection[int] = ()) -> Inference:
        """Return just the lines that lead to a decided cell, from the `given` ones."""
        needed, waiting = {goal}, [goal]
        while waiting:
            if (cell := waiting.pop()) not in given:
                waiting += (new := set(self._reasons[cell].premises) - needed)
                needed |= new
        lines: list[Line] = []
        used = (self._reasons[cell] for cell in self.facts if cell in needed and cell not in given)
        for inference in {id(inference): inference for inference in used}.values():
            *earlier, last = inference.lines
            found = {cell: mine for cell, mine in last.found.items() if cell in needed}
            lines += [*earlier, last._replace(found=found)]
            if last.rule == "pair" and (safe := {c: False for c in found if not found[c]}):
                mines = {cell: True for cell in found if found[cell]}
                lines[-1:] = last._replace(found=mines), Line("fills", last.clues, safe)
        return Inference(tuple(lines), [cell for cell in needed if cell in given])

    def _numbers_behind(self, clues: Iterable[Clue], premises: Iterable[int]) -> frozenset[int]:
        earlier = [self._evidence[cell] for cell in premises]
        return frozenset(clue.at for clue in clues).union(*earlier)

    def _watch(self, comparison: _Comparison) -> None:
        for cell, mine in comparison.wants.items():
            self._watchers[cell, not mine].append(comparison)
        self._offer(comparison)

    def _against(self, comparison: _Comparison) -> list[int]:
        fact = self.facts.get
        return [cell for cell, mine in comparison.wants.items() if fact(cell, mine) != mine]

    def _offer(self, comparison: _Comparison) -> None:
        if len(against := self._against(comparison)) >= comparison.spare:
            numbers = len(self._numbers_behind(comparison.clues, against))
            # With as many numbers behind it, one is easier than two, and a safe cell of more use.
            rank = numbers, len(comparison.clues), all(comparison.wants.values())
            heappush(self._queue, (*rank, next(self._arrival), comparison))

    def _next(self, goals: Collection[int]) -> Inference | None:
        counts = list(filter(None, map(self._count, (True, False))))
        for inference in counts:
            if any(cell in goals for cell in inference.lines[-1].found):
                return inference
        while self._queue:
            rule, clues, wants, spare = comparison = heappop(self._queue)[-1]
            if rule == "pair" and not self._is_of_use(*(clue.given(self.facts) for clue in clues)):
                continue
            against = self._against(comparison)
            found = {cell: mine for cell, mine in wants.items() if cell not in self.facts}
            if len(against) > spare:
                found = {} if IMPOSSIBLE in self.facts else {IMPOSSIBLE: True}
            if found:
                return Inference((Line(rule, clues, found),), against)
        return counts[0] if counts else None

    @staticmethod
    def _is_of_use(more: Clue, fewer: Clue) -> bool:
        """Return whether two clues still overlap, and neither can speak for itself."""
        in_doubt = all(0 < clue.mines < len(clue.cells) for clue in (more, fewer))
        return in_doubt and not set(more.cells).isdisjoint(fewer.cells)

    def _count(self, mine: bool) -> Inference | None:
        """See if some numbers need all the mines that are left, or else all the safe cells."""
        if self.board is None or len(self.facts) < self._count_after[mine]:
            return None
        rest, clues = self.board.given(self.facts), best_sum(self.open_clues, self.facts, mine)
        parts = parts_of(clues, self.facts, mine)
        spare = rest.needs(mine) - sum(part.needs(mine) for part in parts)
        self._count_after[mine] = len(self.facts) + spare
        counted = Counter(cell for clue in clues for cell in clue.cells)
        others = dict.fromkeys([cell for cell in rest.cells if not counted[cell]], not mine)
        if spare > 0 or not (found := {IMPOSSIBLE: True} if spare else others):
            return None
        # A cell that just one of the numbers touches is in the sum, whether it is decided or not.
        premises = [
            cell
            for cell, is_mine in self.facts.items()
            if counted[cell] > 1 or (not counted[cell] and (is_mine or not mine))
        ]
        bound = "at least" if mine else "at most"
        adding_up = [Line(bound, clues, {})] if clues else []
        return Inference((*adding_up, Line(f"count {bound}", clues, found)), premises)
