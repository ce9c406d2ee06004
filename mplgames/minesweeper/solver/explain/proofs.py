"""Finding the easiest proof that a cell is safe or a mine.

One number is tried first, and then two. A harder proof supposes something of one cell, or counts
the mines. If that takes too many steps, the ways to fill the cells are listed instead.
"""

from contextlib import suppress
from itertools import chain

import numpy as np

from ..clues import Clue, Facts, Frontier
from ..counting.odds import Analysis
from ..counting.sweep import Component, TooTangledError
from .reasoner import IMPOSSIBLE, Line, Reasoner

#: The difficulties: one number at a time, two together, several together, and the mine count.
ONE_NUMBER, TWO_NUMBERS, SEVERAL_NUMBERS, MINE_COUNT = 1, 2, 3, 4
#: A proof of this many steps is short enough to stop looking for a better one.
SHORT = 8
# On a board with more numbers than this, a proof is sought within so many cells of one goal.
_MANY_NUMBERS, _NEARBY = 400, 16
# How many cells are tried for a supposition, and how many lines may follow from each.
_MOST_SUPPOSED, _PATIENCE = 16, 20
# With the mine count, each line adds up the open clues again. This is how many cells are tried,
# times how many such clues there are.
_COUNTING_EFFORT = 160
# The most numbers whose ways are counted, and the steps that one count may take.
_MOST_NUMBERS, _WORK_LIMIT = 40, 5000
# The most ways to show, the most groups to name in one, and the most layouts to look through.
_MOST_WAYS, _MOST_GROUPS, _MOST_LAYOUTS = 10, 8, 1000


def easiest(analysis: Analysis, cells: list[int]) -> tuple[int, list[int]]:
    """Return the lowest difficulty among some cells that are certain, and those that have it."""
    frontier = Frontier(analysis.frontier.position)
    for difficulty, rule in (ONE_NUMBER, frontier.settle), (TWO_NUMBERS, frontier.compare_pairs):
        if decided := np.compress(~rule().unknown[cells], cells).tolist():
            return difficulty, decided
    chances: dict[int, float] = {}  # without the mine count, which allows a component any total
    for part in analysis.odds.components:
        chances |= part.chances(dict.fromkeys(part.layouts, 1.0))
    decided = [cell for cell in cells if chances.get(cell) in (0, 1)]
    return (SEVERAL_NUMBERS, decided) if decided else (MINE_COUNT, cells)


def prove(analysis: Analysis, cells: list[int], difficulty: int) -> list[Line]:
    """Return a short proof of one of the cells that `easiest` gave. Its last line finds it."""
    frontier, position = analysis.frontier, analysis.frontier.position
    cells = sorted(cells, key=analysis.mines.__getitem__)  # the safe ones first
    goals = dict(zip(cells, analysis.mines[cells].tolist(), strict=True))
    is_large = np.count_nonzero(position.numbers > 0) > _MANY_NUMBERS
    within = _numbers_for(cells[0], difficulty, analysis) if is_large else None
    known = Reasoner(Frontier(position, within).clues())
    if is_large and difficulty == MINE_COUNT:  # proving each mine would take thousands of steps
        known.accept(_settled(frontier, known))
    if not (known.reach(goals) or known.use_pairs().reach(goals)) and is_large:
        known.accept(_settled(frontier, known))  # in case the nearby numbers are not enough
    if reached := known.reach(goals):
        return _finish(known, reached)
    if difficulty == MINE_COUNT:
        covered = tuple(np.flatnonzero(frontier.covered).tolist())
        known.use_count(Clue(-1, covered, position.mine_count))
    if (proof := _argument(known, analysis, goals)) and len(proof) <= SHORT:
        return proof
    ways = _ways_to_fill(known, cells[0], goals[cells[0]])
    by_ways = _finish(known.accept(ways), cells[:1])
    return by_ways if not proof or (ways.lead_in and len(by_ways) < len(proof)) else proof


def _numbers_for(goal: int, difficulty: int, analysis: Analysis) -> list[int]:
    """Return the cells of a large board whose numbers are to prove a goal."""
    if difficulty == MINE_COUNT:
        return [clue.at for clue in analysis.clues]
    nearby = np.array([goal])
    for _ in range(_NEARBY):
        nearby = np.union1d(nearby, analysis.frontier.grid.around(nearby))
    own = (part.clues for part in analysis.odds.components if goal in part.cells)
    return [*nearby.tolist(), *(clue.at for clue in chain(*own))]


def _settled(frontier: Frontier, known: Reasoner) -> Line:
    """Return one line that states all else that simple rules prove."""
    cells = np.flatnonzero(frontier.covered & ~frontier.unknown).tolist()
    facts = zip(cells, frontier.mines[cells].tolist(), strict=True)
    return Line("settled", (), {cell: mine for cell, mine in facts if cell not in known.facts})


def _finish(reasoner: Reasoner, reached: list[int]) -> list[Line]:
    """Return the proof of one of some decided cells: a safe one, if there is any."""
    lines = reasoner.proof_of(min(reached, key=reasoner.facts.__getitem__))
    plain = [line for line in lines if line.rule == "all mines" and not line.premises]
    others = [line for line in lines if line.rule != "all mines" or line.premises]
    if len(plain) > 1 and len(lines) > 3:  # the mines that anyone can see take one step together
        found = {cell: True for line in plain for cell in line.found}
        clues = sorted((line.clues[0] for line in plain), key=lambda clue: clue.mines)
        widest = {cell: clue for clue in clues for cell in clue.cells}
        plain = [Line("all mines", tuple(sorted({widest[cell] for cell in found})), found)]
    return plain + others


def _argument(known: Reasoner, analysis: Analysis, goals: Facts) -> list[Line]:
    """Return the shortest proof that is found with no supposition or with one, if any is."""
    proofs: list[list[Line]] = []
    for cell in [None, *_cells_to_suppose(known, goals)]:
        if cell not in goals and any(len(proof) <= SHORT for proof in proofs):
            break
        reasoner = known.branch()
        if cell is not None:
            lines = _suppose(known, cell, analysis.chances[cell], goals)
            if not lines:
                continue
            for line in lines:
                reasoner.accept(line)
        if reached := reasoner.reach(goals, _PATIENCE):
            proofs.append(_finish(reasoner, reached))
    return min(proofs, key=len, default=[])


def _cells_to_suppose(known: Reasoner, goals: Facts) -> list[int]:
    """Return some goals, and then other cells near them."""
    most = min(_MOST_SUPPOSED, _COUNTING_EFFORT // (len(known.open_clues) + 1))
    cells = list(goals)[: most // 2]
    clues = known.open_clues or chain(*known.rings(cells))
    others = [cell for clue in clues for cell in clue.given(known.facts).cells if cell not in goals]
    return list(dict.fromkeys(cells + others))[:most]


def _suppose(known: Reasoner, cell: int, chance: float, goals: Facts) -> list[Line]:
    """Return the lines that follow from supposing something of a cell, if any do.

    A certain cell is proved by contradiction. For any other, both cases must reach one goal.
    """
    if chance in (0, 1):
        case = known.branch().accept(Line("suppose", (), {cell: not chance}))
        if not case.reach([IMPOSSIBLE], _PATIENCE):
            return []
        return [_conclusion(known, "so", {cell: bool(chance)}, [case], IMPOSSIBLE)]

    first = known.branch().accept(Line("first case", (), {cell: True}))
    second = known.branch().accept(Line("second case", (), {cell: False}))
    reached = first.reach(goals, _PATIENCE)
    reached = reached and second.reach(reached, _PATIENCE)
    if not reached:
        return []
    goal, start = reached[0], len(known.lines)
    for case in (first, second):
        used = {each for line in case.proof_of(goal, start) for each in line.found}
        if cell not in used:  # the case never needed its supposition, so it is a proof by itself
            return [line for line in case.lines[start:] if not used.isdisjoint(line.found)]
    return [_conclusion(known, "either way", {goal: goals[goal]}, [first, second], goal)]


def _conclusion(known: Reasoner, rule: str, found: Facts, cases: list[Reasoner], end: int) -> Line:
    """Return the line that closes some cases, led in by each one's proof of the cell `end`."""
    lines = tuple(line for case in cases for line in case.proof_of(end, len(known.lines)))
    premises = [premise for line in lines for premise in line.premises if premise in known.facts]
    return Line(rule, (), found, premises, lines)


def _ways_to_fill(known: Reasoner, cell: int, mine: bool) -> Line:
    """Prove a cell by a line for each way, or just state the result if the ways are too many."""
    clues, facts = _clues_needed(known, Clue(-1, (cell,), int(not mine))), known.facts
    premises = [*facts] if known.board else [c for clue in clues for c in clue.cells if c in facts]
    and_count = " and count" if known.board else ""
    if not (ways := _ways(known, clues)):
        return Line("trial" + and_count, clues, {cell: mine}, premises)
    lead_in = Line("ways" + and_count, clues, {}), *ways
    return Line("every way", clues, {cell: mine}, premises, lead_in)


def _count(known: Reasoner, *clues: Clue) -> Component | None:
    """Count the layouts that fit some clues and any mine count in use. None if that is slow."""
    if len(clues) <= _MOST_NUMBERS:
        with suppress(TooTangledError):
            part = Component([clue.given(known.facts) for clue in clues], _WORK_LIMIT)
            if board := known.board:
                fitting = range(board.mines - len(board.cells) + len(part.cells), board.mines + 1)
                part.layouts = {total: n for total, n in part.layouts.items() if total in fitting}
            return part
    return None


def _clues_needed(known: Reasoner, opposite: Clue) -> tuple[Clue, ...]:
    """Take in clues until they rule out the `opposite` of the goal, then drop those not needed."""

    def are_enough(clues: list[Clue]) -> bool:
        part = _count(known, opposite, *clues)
        return part is not None and not part.layouts

    # Where counting is slow more clues are kept, which only makes the proof longer than need be.
    clues = known.open_clues.copy()
    for ring in [] if known.board else known.rings(opposite.cells):
        clues += ring
        if are_enough(clues):
            break
    for clue in clues[::-1][:_MOST_NUMBERS]:
        if are_enough(others := [other for other in clues if other is not clue]):
            clues = others
    return tuple(clues)


def _ways(known: Reasoner, clues: tuple[Clue, ...]) -> list[Line]:
    """List the ways, if they are few. Cells that touch the same numbers count as one group."""
    part = _count(known, *clues)
    if not (clues and part) or sum(part.layouts.values()) > _MOST_LAYOUTS:
        return []
    layouts = [set(layout) for total in part.layouts for layout in part.listed(total)]
    groups = [tuple(group.cells) for group in part.groups]
    ways = {tuple(Clue(-1, g, len(layout.intersection(g))) for g in groups) for layout in layouts}
    lines = []
    for way in sorted(ways, reverse=True):
        mixed = tuple(group for group in way if 0 < group.mines < len(group.cells))
        if len(ways) > _MOST_WAYS or len(mixed) > _MOST_GROUPS:
            return []
        found = {cell: bool(g.mines) for g in way if g not in mixed for cell in g.cells}
        lines.append(Line("way", clues, found, groups=mixed))
    return lines
