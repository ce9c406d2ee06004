"""Finding the easiest proof that a cell is safe or a mine.

One number is tried first, and then two. A harder proof supposes something of one cell, or counts
the mines. If that takes too many steps, the ways to fill the cells are listed instead.
"""

from collections.abc import Collection
from itertools import chain
from typing import NamedTuple

import numpy as np

from ..clues import Clue, Facts, Frontier
from ..counting.odds import Analysis
from .reasoner import IMPOSSIBLE, Inference, Line, Reasoner
from .ways import ways_to_fill

#: The difficulties: one number at a time, two together, several together, and the mine count.
ONE_NUMBER, TWO_NUMBERS, SEVERAL_NUMBERS, MINE_COUNT = 1, 2, 3, 4
#: A proof of this many steps is short enough to stop looking for a better one.
SHORT = 8
# On a large board, a proof is first sought among this many numbers around one goal.
_NEARBY_NUMBERS = 400
# How many cells are tried for a supposition, and how many inferences may follow from each.
_MOST_SUPPOSED, _PATIENCE = 16, 20
# With the mine count, each inference adds up the open clues again. This is how many cells are
# tried, times how many such clues there are.
_COUNTING_EFFORT = 160


class Proof(NamedTuple):
    """The lines that show a cell to be safe or a mine."""

    cell: int
    lines: list[Line]
    difficulty: int


def easiest_proof(analysis: Analysis, goals: Facts) -> Proof:
    """Prove whichever of `goals` is easiest. All are among what `analysis` found certain."""
    everything = Frontier(analysis.frontier.position)
    is_large = len(everything.at) > _NEARBY_NUMBERS
    for frontier in [_around_a_goal(everything, analysis, goals)] * is_large + [everything]:
        known = Reasoner(frontier.clues())
        if proof := _plain_proof(known, goals):
            return proof
        by_trial = {cell: goals[cell] for cell in _decided_by_trial(analysis, goals)}
        if frontier is everything and not by_trial:
            covered = tuple(np.flatnonzero(everything.covered).tolist())
            known.use_count(Clue(-1, covered, everything.position.mine_count))
        proof = _argument(known, analysis, goals if known.board else by_trial)
        if proof and len(proof.lines) <= SHORT:
            return proof
    mine, cell = min((goals[cell], cell) for cell in by_trial or goals)
    known.accept(ways := ways_to_fill(known, cell, mine))
    by_ways = _finish(known, [cell])
    is_better = len(ways.lines) > 1 and proof and len(by_ways.lines) < len(proof.lines)
    return proof if proof and not is_better else by_ways


def difficulty_of(analysis: Analysis, indices: Collection[int]) -> int:
    """Return the difficulty of the easiest of some cells that are certain."""
    if proof := _plain_proof(Reasoner(Frontier(analysis.frontier.position).clues()), indices):
        return proof.difficulty
    return SEVERAL_NUMBERS if _decided_by_trial(analysis, set(indices)) else MINE_COUNT


def _around_a_goal(everything: Frontier, analysis: Analysis, goals: Facts) -> Frontier:
    """Return the numbers that are nearest to one of the goals that the easiest rule decides."""
    position, cells = everything.position, np.array(list(goals))
    easy = cells[~Frontier(position).settle().unknown[cells]].tolist()
    easy = easy or cells[~analysis.frontier.unknown[cells]].tolist()
    row, col = everything.cell(min(easy or _decided_by_trial(analysis, goals) or goals))
    rows, cols = np.divmod(everything.at, position.grid.cols)
    down, across = abs(rows - row), abs(cols - col)
    if position.grid.wrap:
        down = np.minimum(down, position.grid.rows - down)
        across = np.minimum(across, position.grid.cols - across)
    nearby = np.zeros(position.grid.size, bool)
    nearby[everything.at[np.hypot(down, across).argsort(kind="stable")[:_NEARBY_NUMBERS]]] = True
    return Frontier(position, nearby)


def _decided_by_trial(analysis: Analysis, cells: Collection[int]) -> list[int]:
    """Return those of `cells` that their component decides without the mine count."""
    return [
        cell
        for part in analysis.components
        if any(cell in cells for cell in part.cells)
        for group, chance in zip(
            part.groups, part.chances(dict.fromkeys(part.layouts, 1.0)), strict=True
        )
        for cell in group.cells
        if chance in (0, 1) and cell in cells
    ]


def _plain_proof(reasoner: Reasoner, goals: Collection[int]) -> Proof | None:
    if reached := reasoner.reach(goals):
        return _finish(reasoner, reached, ONE_NUMBER)
    reasoner.use_pairs()
    return _finish(reasoner, reached, TWO_NUMBERS) if (reached := reasoner.reach(goals)) else None


def _finish(reasoner: Reasoner, reached: list[int], difficulty: int = SEVERAL_NUMBERS) -> Proof:
    """Return the proof of one of some decided cells: a safe one, if there is any."""
    cell = min(reached, key=reasoner.facts.__getitem__)
    lines, plain, others = reasoner.proof_of(cell).lines, list[Line](), list[Line]()
    for line in lines:
        is_plain = line.rule == "all mines" and line.clues[0].mines == len(line.clues[0].cells)
        (plain if is_plain and IMPOSSIBLE not in line.found else others).append(line)
    if len(plain) > 1 and len(lines) > 3:  # the mines that anyone can see take one step together
        found = {cell: True for line in plain for cell in line.found}
        clues = [line.clues[0] for line in plain]
        widest = {
            cell: clue for clue in sorted(clues, key=lambda c: c.mines) for cell in clue.cells
        }
        plain = [Line("all mines", tuple(sorted({widest[cell] for cell in found})), found)]
    return Proof(cell, plain + others, MINE_COUNT if reasoner.board else difficulty)


def _argument(known: Reasoner, analysis: Analysis, goals: Facts) -> Proof | None:
    """Return the shortest proof that is found with no supposition or with one."""
    proofs: list[Proof] = []
    for cell in [None, *_cells_to_suppose(known, goals)]:
        if cell not in goals and any(len(proof.lines) <= SHORT for proof in proofs):
            break
        reasoner = known.branch()
        if cell is not None:
            if not (inference := _suppose(known, cell, analysis.chances[cell], goals)):
                continue
            reasoner.accept(inference)
        if reached := reasoner.reach(goals, _PATIENCE):
            proofs.append(_finish(reasoner, reached))
    return min(proofs, key=_length, default=None)


def _length(proof: Proof) -> tuple[int, int]:
    return len(proof.lines), sum(len(line.clues) for line in proof.lines)


def _cells_to_suppose(known: Reasoner, goals: Facts) -> list[int]:
    """Return some goals, then other cells. Of those that touch the same numbers, one will do."""

    def unalike(cells: list[int]) -> list[int]:
        return list({tuple(known.places.get(cell, ())): cell for cell in cells}.values())

    most = min(_MOST_SUPPOSED, _COUNTING_EFFORT // (len(known.open_clues) + 1))
    cells = unalike(sorted(goals, key=lambda cell: (goals[cell], cell)))[: most // 2]
    clues = known.open_clues or chain(*known.rings(cells))
    others = [cell for clue in clues for cell in clue.given(known.facts).cells if cell not in goals]
    return (cells + unalike(others))[:most]


def _suppose(known: Reasoner, cell: int, chance: float, goals: Facts) -> Inference | None:
    """Rule out what a certain cell is not. Of any other, try both cases for one goal."""

    def case(rule: str, mine: bool) -> Reasoner:
        reasoner = known.branch()
        reasoner.accept(Inference((Line(rule, (), {cell: mine}),), ()))
        return reasoner

    if chance in (0, 1):
        cases, rule, found = [case("suppose", not chance)], "so", {cell: bool(chance)}
        reached = cases[0].reach([IMPOSSIBLE], _PATIENCE)
    else:
        cases = [case("first case", True), case("second case", False)]
        reached = (first := cases[0].reach(goals, _PATIENCE)) and cases[1].reach(first, _PATIENCE)
        rule, found = "either way", {goal: goals[goal] for goal in reached[:1]}
    if not reached:
        return None
    parts = [reasoner.proof_of(reached[0], known.facts) for reasoner in cases]
    lines = (*(line for part in parts for line in part.lines), Line(rule, (), found))
    return Inference(lines, [premise for part in parts for premise in part.premises])
