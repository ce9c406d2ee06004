"""Finding few numbers that prove a cell safe or a mine."""

from collections.abc import Collection, Iterator
from heapq import heappop, heappush
from itertools import count
from typing import Literal, NamedTuple

import numpy as np

from ..clues import Clue, Facts, Frontier, by_cell, one_number, two_numbers
from ..counting.odds import WORK_LIMIT, Analysis, Odds
from ..counting.sweep import Component, split
from ..errors import TooTangledError

# How far from the goals, in cells, a proof is sought first.
_REACH = 5
# How many cells may each get a proof by trial, of which the shortest is kept.
_TRIALS = 6


class Proof(NamedTuple):
    """Why a cell is safe or a mine."""

    cell: int
    mine: bool
    #: The last step: one number, two numbers, trying all layouts, or that with the mine count.
    rule: Literal["one", "two", "trial", "count"]
    #: The clues of the last step, less the cells that earlier steps decided.
    clues: tuple[Clue, ...]
    #: The cells of all the numbers that any step uses.
    evidence: frozenset[int]


def simplest_proof(analysis: Analysis, goals: Facts) -> Proof:
    """Prove whichever of `goals` is easiest. All are among what `analysis` found certain."""
    position = analysis.frontier.position
    nearby = np.zeros(position.shape, bool)
    nearby.flat[list(goals)] = True
    for _ in range(_REACH):
        nearby |= position.grid.count(nearby) > 0
    # Most proofs are local, and a large board has far more numbers than they need.
    for within in (nearby.ravel(), None):
        prover = _Prover(Frontier(position, within).clues())
        for proof in prover.step_by_step():
            if proof.cell in goals:
                return proof
    return prover.by_trial(analysis, goals)


class _Prover:
    """Decides cells one at a time, and keeps the evidence for each."""

    def __init__(self, clues: list[Clue]) -> None:
        self.clues, self.places = clues, by_cell(clues)
        self.facts: Facts = {}
        self.evidence: dict[int, frozenset[int]] = {}
        self._queue: list[tuple[int, int, int, Proof]] = []
        self._ticket = count()
        self._steps_left = WORK_LIMIT

    def step_by_step(self) -> Iterator[Proof]:
        """Yield what follows from one number or two at a time, the least evidence first."""
        changed = set(range(len(self.clues)))
        for clue in self.clues:
            self._offer(one_number(clue), (clue,), ())
        yield from self._accept(set())
        # Two numbers as they stand may need less evidence than two that lean on earlier steps.
        for place in changed:
            for first, second in self._pairs(place):
                self._offer(two_numbers(first, second), (first, second), ())
        while changed or self._queue:
            for place in sorted(changed):
                self._look_again(place)
            changed.clear()
            yield from self._accept(changed)

    def _pairs(self, place: int) -> Iterator[tuple[Clue, Clue]]:
        clue = self.clues[place]
        if any(cell not in self.facts for cell in clue.cells):
            for other in {p for cell in clue.cells for p in self.places[cell]} - {place}:
                yield clue, self.clues[other]
                yield self.clues[other], clue

    def _look_again(self, place: int) -> None:
        """Try a clue, alone and with others, in the light of what is decided."""
        clue = self.clues[place]
        rest = clue.given(self.facts)
        if found := one_number(rest):
            # To be all mines, cells need only the safe ones ruled out, and the other way round.
            used = [cell for cell in clue.cells if self.facts.get(cell) == (rest.mines == 0)]
            self._offer(found, (rest,), used)
            return
        for first, second in self._pairs(place):
            rests = first.given(self.facts), second.given(self.facts)
            if not set(rests[0].cells).isdisjoint(rests[1].cells):
                self._offer(two_numbers(*rests), rests, first.cells + second.cells)

    def _offer(self, found: Facts, clues: tuple[Clue, ...], used: Collection[int]) -> None:
        """Queue the proofs of `found`, which rest on `clues` and on the decided cells in `used`."""
        if found:
            evidence = self._support(used).union(clue.at for clue in clues)
            for cell, mine in found.items():
                proof = Proof(cell, mine, "one" if len(clues) == 1 else "two", clues, evidence)
                # With equal evidence, one number is easier than two, and a safe cell more use.
                rank = 2 * len(clues) + mine
                heappush(self._queue, (len(evidence), rank, next(self._ticket), proof))

    def _accept(self, changed: set[int]) -> Iterator[Proof]:
        """Take in the queued proofs of the least evidence, and note the clues that they change."""
        size = self._queue[0][0] if self._queue else 0
        while self._queue and self._queue[0][0] == size:
            proof = heappop(self._queue)[-1]
            if proof.cell not in self.facts:
                self.facts[proof.cell], self.evidence[proof.cell] = proof.mine, proof.evidence
                changed.update(self.places[proof.cell])
                yield proof

    def _support(self, cells: Collection[int]) -> frozenset[int]:
        """Return the evidence for those of `cells` that are decided."""
        return frozenset().union(*(self.evidence[cell] for cell in cells if cell in self.facts))

    def by_trial(self, analysis: Analysis, goals: Facts) -> Proof:
        """Prove a goal that `step_by_step` did not reach, by showing that its opposite fails."""
        local = {
            cell: component
            for component in analysis.components
            for (cells, _), chance in zip(
                component.groups,
                component.chances(dict.fromkeys(component.layouts, 1.0)),
                strict=True,
            )
            for cell in cells
            if chance in (0, 1) and cell in goals
        }
        if local:
            cells = sorted(local, key=lambda cell: (goals[cell], len(local[cell].groups), cell))
            proofs = [self._by_numbers(cell, goals[cell]) for cell in cells[:_TRIALS]]
            return min(proofs, key=lambda proof: len(proof.evidence))
        cell = min(goals, key=lambda cell: (goals[cell], cell))
        return self._by_count(analysis, cell, goals[cell])

    def _by_numbers(self, cell: int, mine: bool) -> Proof:
        """Take in clues ring by ring until they prove the cell, then drop those not needed."""
        opposite = Clue(-1, (cell,), int(not mine))
        taken: dict[int, Clue] = {}
        ring = self.places[cell]
        while ring and not self._impossible([opposite, *taken.values()]):
            taken |= {place: self.clues[place].given(self.facts) for place in ring}
            cells = {other for place in ring for other in taken[place].cells}
            ring = sorted({place for other in cells for place in self.places[other]} - set(taken))
        needed = self._needed(list(taken.values()), opposite)
        ats = {clue.at for clue in needed}
        used = [c for place in taken if taken[place].at in ats for c in self.clues[place].cells]
        return Proof(cell, mine, "trial", needed, self._support(used) | ats)

    def _by_count(self, analysis: Analysis, cell: int, mine: bool) -> Proof:
        """Start from every clue and the mine count, and drop the clues that are not needed."""
        unknown = int(analysis.frontier.covered.sum()) - len(self.facts)
        mines = analysis.frontier.position.mine_count - sum(self.facts.values())
        clues = [rest for clue in self.clues if (rest := clue.given(self.facts)).cells]
        needed = self._needed(clues, Clue(-1, (cell,), int(not mine)), (unknown, mines))
        evidence = self._support(self.facts).union(clue.at for clue in needed)
        return Proof(cell, mine, "count", needed, evidence)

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
        return Odds.of(components, whole[0] - len(by_cell(clues)), whole[1]) is None
