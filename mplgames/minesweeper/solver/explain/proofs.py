"""Finding the easiest proof that a cell is safe or a mine."""

from collections.abc import Collection, Iterator
from heapq import heappop, heappush
from itertools import count
from typing import Literal, NamedTuple

import numpy as np

from ..clues import Clue, Facts, Frontier, by_cell, one_number, two_numbers
from ..counting.odds import Analysis, Layouts
from ..counting.sweep import Component, split
from ..errors import TooTangledError

#: One number, two numbers, trying all the layouts of several, or that with the mine count.
Rule = Literal["one", "two", "trial", "count"]
#: A proof is as difficult as the hardest rule that it uses.
DIFFICULTY: dict[Rule, int] = {"one": 1, "two": 2, "trial": 3, "count": 4}

#: The steps of counting to spend on making a proof short.
WORK_LIMIT = 150_000
# On a large board, a proof is sought among this many numbers around one goal.
_NEARBY_NUMBERS = 400
# How many cells may each get a proof by trial, of which the shortest is kept.
_TRIALS = 6


class Proof(NamedTuple):
    """Why a cell is safe or a mine."""

    cell: int
    mine: bool
    #: The rule of the last step.
    rule: Rule
    #: The clues of the last step, less the cells that earlier steps decided.
    clues: tuple[Clue, ...]
    #: The cells of all the numbers that any step uses.
    evidence: frozenset[int]
    #: The mines that the last step takes as proved.
    mines: frozenset[int]
    difficulty: int


def easiest_proof(analysis: Analysis, goals: Facts) -> Proof:
    """Prove whichever of `goals` is easiest. All are among what `analysis` found certain."""
    everything = Frontier(analysis.frontier.position)
    is_large = len(everything.at) > _NEARBY_NUMBERS
    prover = _Prover(
        (_around_a_goal(everything, analysis, goals) if is_large else everything).clues()
    )
    for proof in prover.step_by_step():
        if proof.cell in goals:
            return proof

    by_trial = decided_by_trial(analysis, goals.keys() & prover.places.keys())
    cells = sorted(by_trial, key=lambda cell: (goals[cell], len(by_trial[cell].groups), cell))
    attempts = (prover.by_trial(cell, goals[cell]) for cell in cells[:_TRIALS])
    if proofs := [proof for proof in attempts if proof]:
        return min(proofs, key=lambda proof: len(proof.evidence))

    cell = min(goals, key=lambda cell: (goals[cell], cell))
    if not is_large:
        return prover.by_count(analysis, cell, goals[cell])
    # Finding which of so many numbers are needed would take too long. All of them will do.
    clues, evidence = tuple(analysis.clues), frozenset(everything.at.tolist())
    mines = frozenset(np.flatnonzero(analysis.frontier.mines).tolist())
    return Proof(cell, goals[cell], "count", clues, evidence, mines, DIFFICULTY["count"])


def _around_a_goal(everything: Frontier, analysis: Analysis, goals: Facts) -> Frontier:
    """Return the numbers that are nearest to one of the goals that the easiest rule decides."""
    position, cells = everything.position, np.array(list(goals))
    easy = cells[~Frontier(position).settle().unknown[cells]].tolist()
    easy = easy or cells[~analysis.frontier.unknown[cells]].tolist()
    row, col = everything.cell(min(easy or decided_by_trial(analysis, goals) or goals))
    rows, cols = np.divmod(everything.at, position.grid.cols)
    down, across = abs(rows - row), abs(cols - col)
    if position.grid.wrap:
        down = np.minimum(down, position.grid.rows - down)
        across = np.minimum(across, position.grid.cols - across)
    nearby = np.zeros(position.grid.size, bool)
    nearby[everything.at[np.hypot(down, across).argsort(kind="stable")[:_NEARBY_NUMBERS]]] = True
    return Frontier(position, nearby)


def decided_by_trial(analysis: Analysis, cells: Collection[int]) -> dict[int, Component]:
    """Return those of `cells` that their component decides without the mine count, each with it."""
    decided: dict[int, Component] = {}
    for component in analysis.components:
        if any(cell in cells for cell in component.cells):
            any_total = dict.fromkeys(component.layouts, 1.0)
            for group, chance in zip(component.groups, component.chances(any_total), strict=True):
                if chance in (0, 1):
                    decided |= {cell: component for cell in group.cells if cell in cells}
    return decided


class _Prover:
    """Decides cells one at a time, and keeps the proof of each."""

    def __init__(self, clues: list[Clue]) -> None:
        self.clues, self.places = clues, by_cell(clues)
        self.facts: Facts = {}
        self.proofs: dict[int, Proof] = {}
        self._queue: list[tuple[int, int, bool, int, Proof]] = []
        self._arrival = count()
        self._steps_left = WORK_LIMIT

    def step_by_step(self) -> Iterator[Proof]:
        """Yield what follows from one number at a time, then from two, the least evidence first."""
        yield from self._until_stuck(use_pairs=False)
        # Two numbers as they stand may need less evidence than two that lean on earlier steps.
        for place in range(len(self.clues)):
            for first, second in self._pairs(place):
                self._offer(two_numbers(first, second), (first, second), ())
        yield from self._until_stuck(use_pairs=True)

    def _until_stuck(self, use_pairs: bool) -> Iterator[Proof]:
        changed = set(range(len(self.clues)))
        while changed or self._queue:
            for place in sorted(changed):
                self._try_clue(place, use_pairs)
            changed.clear()
            # Accept only the proofs of the least evidence: they may give shorter ones of the rest.
            least = self._queue[0][0] if self._queue else 0
            while self._queue and self._queue[0][0] == least:
                proof = heappop(self._queue)[-1]
                if proof.cell not in self.facts:
                    self.facts[proof.cell], self.proofs[proof.cell] = proof.mine, proof
                    changed.update(self.places[proof.cell])
                    yield proof

    def _pairs(self, place: int) -> Iterator[tuple[Clue, Clue]]:
        """Yield a clue that has undecided cells with each that overlaps it, in both orders."""
        clue = self.clues[place]
        if any(cell not in self.facts for cell in clue.cells):
            for other in {p for cell in clue.cells for p in self.places[cell]} - {place}:
                yield clue, self.clues[other]
                yield self.clues[other], clue

    def _try_clue(self, place: int, use_pairs: bool) -> None:
        """Offer what a clue proves in the light of what is decided."""
        clue = self.clues[place]
        rest = clue.given(self.facts)
        if found := one_number(rest):
            # To be all mines, cells need only the safe ones ruled out, and the other way round.
            used = [cell for cell in clue.cells if self.facts.get(cell) == (rest.mines == 0)]
            self._offer(found, (rest,), used)
        elif use_pairs:
            for first, second in self._pairs(place):
                rests = first.given(self.facts), second.given(self.facts)
                if not set(rests[0].cells).isdisjoint(rests[1].cells):
                    self._offer(two_numbers(*rests), rests, first.cells + second.cells)

    def _offer(self, found: Facts, clues: tuple[Clue, ...], used: Collection[int]) -> None:
        """Queue the proofs of `found`, which rest on `clues` and on the decided cells in `used`."""
        for cell, mine in found.items():
            proof = self._proof(cell, mine, "one" if len(clues) == 1 else "two", clues, used)
            # With equal evidence, one number is easier than two, and a safe cell more use.
            rank = len(proof.evidence), len(clues), mine, next(self._arrival)
            heappush(self._queue, (*rank, proof))

    def _proof(
        self, cell: int, mine: bool, rule: Rule, clues: tuple[Clue, ...], used: Collection[int]
    ) -> Proof:
        """Join a last step to the proofs of the decided cells in `used`."""
        earlier = [self.proofs[other] for other in used if other in self.proofs]
        evidence = frozenset(clue.at for clue in clues).union(*(p.evidence for p in earlier))
        mines = frozenset(proof.cell for proof in earlier if proof.mine)
        difficulty = max([DIFFICULTY[rule], *(proof.difficulty for proof in earlier)])
        return Proof(cell, mine, rule, clues, evidence, mines, difficulty)

    def by_trial(self, cell: int, mine: bool) -> Proof | None:
        """Take in clues ring by ring until they prove a cell, then drop those not needed."""
        opposite = Clue(-1, (cell,), int(not mine))
        taken: dict[int, Clue] = {}
        ring = self.places[cell]
        while not self._impossible([opposite, *taken.values()]):
            if not ring:
                return None
            taken |= {place: self.clues[place].given(self.facts) for place in ring}
            cells = {other for place in ring for other in taken[place].cells}
            ring = sorted({place for other in cells for place in self.places[other]} - set(taken))
        needed = self._needed(list(taken.values()), opposite)
        used = [c for place in taken if taken[place] in needed for c in self.clues[place].cells]
        return self._proof(cell, mine, "trial", needed, used)

    def by_count(self, analysis: Analysis, cell: int, mine: bool) -> Proof:
        """Start from every clue and the mine count, and drop the clues that are not needed."""
        unknown = int(analysis.frontier.covered.sum()) - len(self.facts)
        mines = analysis.frontier.position.mine_count - sum(self.facts.values())
        clues = [rest for clue in self.clues if (rest := clue.given(self.facts)).cells]
        needed = self._needed(clues, Clue(-1, (cell,), int(not mine)), (unknown, mines))
        return self._proof(cell, mine, "count", needed, self.facts)

    def _needed(
        self, clues: list[Clue], opposite: Clue, whole: tuple[int, int] | None = None
    ) -> tuple[Clue, ...]:
        """Drop clues, from the last, as long as the others still rule out `opposite`."""
        for place in reversed(range(len(clues))):
            if self._steps_left <= 0:
                break
            others = clues[:place] + clues[place + 1 :]
            if self._impossible([opposite, *others], whole):
                clues = others
        return tuple(clues)

    def _impossible(self, clues: list[Clue], whole: tuple[int, int] | None = None) -> bool:
        """Return whether no layout fits `clues` and, if given, the board's cells and mines.

        Past the work limit the answer is False, which only leaves a proof longer than need be.
        """
        if self._steps_left <= 0:
            return False
        components = []
        self._steps_left -= 10 * len(clues)
        for groups in split(clues):
            try:
                components.append(Component(clues, groups, self._steps_left))
            except TooTangledError:
                self._steps_left = 0
                return False
            self._steps_left -= components[-1].steps
        if whole is None:
            return not all(component.layouts for component in components)
        return Layouts.of(components, whole[0] - len(by_cell(clues)), whole[1]) is None
