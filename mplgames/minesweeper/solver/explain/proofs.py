"""Finding the easiest proof that a cell is safe or a mine.

One number at a time is tried first, and then pairs of numbers. A harder proof makes an assumption
about one cell, or uses the mine count. If that proof is too long, the *ways* to fill the cells are
listed instead. A way is a layout in which only the number of mines in each group of cells matters.
"""

from itertools import chain

import numpy as np

from ..clues import NO_CELL, Clue, Facts, Frontier
from ..counting.odds import Analysis
from ..counting.sweep import Component, TooTangledError
from .reasoner import IMPOSSIBLE, Line, Reasoner

#: The difficulties: one number at a time, two together, several together, and the mine count.
ONE_NUMBER, TWO_NUMBERS, SEVERAL_NUMBERS, MINE_COUNT = 1, 2, 3, 4
#: A proof of this many lines is short enough to stop looking for a shorter one.
SHORT_PROOF = 8
# In a proof of more lines than this, the obvious mines are merged into one line.
_MAX_LINES_UNMERGED = 3

# A board with more numbers than this is large. Only the numbers near one goal are used there.
_MANY_NUMBERS = 400
_NEARBY_DISTANCE = 16

# How many cells are tried for an assumption, and how many lines may follow from each assumption.
_MAX_ASSUMPTIONS = 16
_MAX_LINES_PER_CASE = 20
# With the mine count in use, each line adds up the open clues again, which is slow. So the number
# of assumptions, times the number of open clues, is kept below this budget.
_MINE_COUNT_BUDGET = 160

# The most clues whose layouts are counted, and the most steps that one count may take.
_MAX_CLUES_COUNTED = 40
_WORK_LIMIT = 5000
# The most ways to show, the most groups to name in one way, and the most layouts to look through.
_MAX_WAYS = 10
_MAX_GROUPS = 8
_MAX_LAYOUTS = 1000


def easiest_cells(analysis: Analysis, cells: list[int]) -> tuple[int, list[int]]:
    """Return the lowest difficulty of proving any of `cells`, and the cells with that difficulty.

    Each of `cells` must be provably safe or provably a mine.
    """
    frontier = Frontier(analysis.frontier.position)
    rules = {ONE_NUMBER: frontier.settle, TWO_NUMBERS: frontier.compare_pairs}
    for difficulty, apply_rule in rules.items():
        apply_rule()
        decided = np.compress(~frontier.unknown[cells], cells).tolist()
        if decided:
            return difficulty, decided
    # Leave out the mine count, by allowing each component every total that fits its clues.
    chances: dict[int, float] = {}
    for component in analysis.odds.components:
        chances |= component.chances(dict.fromkeys(component.layouts, 1.0))
    decided = [cell for cell in cells if chances.get(cell) in (0, 1)]
    return (SEVERAL_NUMBERS, decided) if decided else (MINE_COUNT, cells)


def prove(analysis: Analysis, cells: list[int], difficulty: int) -> list[Line]:
    """Return a short proof of one of `cells`, whose last line decides that cell.

    `cells` and `difficulty` are the result of `easiest_cells`.
    """
    frontier = analysis.frontier
    position = frontier.position
    cells = sorted(cells, key=analysis.mines.__getitem__)  # the safe cells first
    goals = dict(zip(cells, analysis.mines[cells].tolist(), strict=True))
    is_large = np.count_nonzero(position.numbers > 0) > _MANY_NUMBERS
    within = _numbers_to_use(cells[0], difficulty, analysis) if is_large else None
    reasoner = Reasoner(Frontier(position, within).clues())
    if is_large and difficulty == MINE_COUNT:  # proving each mine would take thousands of lines
        reasoner.add_line(_settled_line(frontier, reasoner))

    if not reasoner.deduce_until(goals):
        reasoner.use_pairs()
        if not reasoner.deduce_until(goals) and is_large:  # the nearby numbers may not be enough
            reasoner.add_line(_settled_line(frontier, reasoner))
            reasoner.deduce_until(goals)
    # If one line has decided several goals, the order of `goals` says which one is proved.
    reached = [cell for cell in goals if cell in reasoner.facts]
    if reached:
        return _extract_proof(reasoner, reached)

    if difficulty == MINE_COUNT:
        covered = tuple(np.flatnonzero(frontier.covered).tolist())
        reasoner.use_mine_count(Clue(NO_CELL, covered, position.mine_count))
    proof = _search_for_proof(reasoner, analysis, goals)
    if proof and len(proof) <= SHORT_PROOF:
        return proof

    goal = cells[0]
    enumeration = _prove_by_enumeration(reasoner, goal, goals[goal])
    reasoner.add_line(enumeration)
    proof_by_ways = _extract_proof(reasoner, [goal])
    shows_the_ways = bool(enumeration.subproof)
    if not proof or (shows_the_ways and len(proof_by_ways) < len(proof)):
        return proof_by_ways
    return proof


def _numbers_to_use(goal: int, difficulty: int, analysis: Analysis) -> list[int]:
    """Return the cells of a large board whose numbers may be used to prove the cell `goal`."""
    if difficulty == MINE_COUNT:
        return [clue.at for clue in analysis.clues]
    nearby = np.array([goal])
    for _ in range(_NEARBY_DISTANCE):
        nearby = np.union1d(nearby, analysis.frontier.grid.around(nearby))
    cells: list[int] = nearby.tolist()
    for component in analysis.odds.components:
        if goal in component.cells:
            cells += [clue.at for clue in component.clues]
    return cells


def _settled_line(frontier: Frontier, reasoner: Reasoner) -> Line:
    """Return one line that states every cell that `frontier` has decided and `reasoner` has not."""
    cells = np.flatnonzero(frontier.covered & ~frontier.unknown).tolist()
    facts = zip(cells, frontier.mines[cells].tolist(), strict=True)
    return Line("settled", (), {cell: mine for cell, mine in facts if cell not in reasoner.facts})


def _extract_proof(reasoner: Reasoner, reached: list[int]) -> list[Line]:
    """Return the lines that prove one of the decided cells `reached`, a safe one if possible.

    The obvious mines, which follow from a single number and no other fact, are proved first.
    """
    goal = min(reached, key=reasoner.facts.__getitem__)  # False, for safe, is less than True
    lines = reasoner.proof_of(goal)
    obvious = [line for line in lines if line.rule == "all mines" and not line.premises]
    others = [line for line in lines if line.rule != "all mines" or line.premises]
    if len(obvious) > 1 and len(lines) > _MAX_LINES_UNMERGED:
        found = {cell: True for line in obvious for cell in line.found}
        # Credit each mine to the highest number that proves it, so that few numbers are named.
        clues = sorted((line.clues[0] for line in obvious), key=lambda clue: clue.mines)
        highest_clue = {cell: clue for clue in clues for cell in clue.cells}
        named_clues = sorted({highest_clue[cell] for cell in found})
        obvious = [Line("all mines", tuple(named_clues), found)]
    return obvious + others


def _search_for_proof(reasoner: Reasoner, analysis: Analysis, goals: Facts) -> list[Line]:
    """Return the shortest proof found of any of `goals`, using at most one assumption.

    The list is empty if no proof is found.
    """
    proofs: list[list[Line]] = []
    for cell in [None, *_cells_to_assume(reasoner, goals)]:  # None is for no assumption
        if cell not in goals and any(len(proof) <= SHORT_PROOF for proof in proofs):
            break
        attempt = reasoner.branch()
        if cell is not None:
            lines = _try_assumption(reasoner, cell, analysis.chances[cell], goals)
            if not lines:
                continue
            for line in lines:
                attempt.add_line(line)
        reached = attempt.deduce_until(goals, _MAX_LINES_PER_CASE)
        if reached:
            proofs.append(_extract_proof(attempt, reached))
    return min(proofs, key=len, default=[])


def _cells_to_assume(reasoner: Reasoner, goals: Facts) -> list[int]:
    """Return the cells to try an assumption about: some of `goals`, and then cells near them."""
    limit = min(_MAX_ASSUMPTIONS, _MINE_COUNT_BUDGET // (len(reasoner.open_clues) + 1))
    cells = list(goals)[: limit // 2]
    clues = reasoner.open_clues or chain.from_iterable(reasoner.clue_rings(cells))
    others = [
        cell for clue in clues for cell in clue.given(reasoner.facts).cells if cell not in goals
    ]
    without_repeats = dict.fromkeys(cells + others)
    return list(without_repeats)[:limit]


def _try_assumption(reasoner: Reasoner, cell: int, chance: float, goals: Facts) -> list[Line]:
    """Return the lines proved by making an assumption about `cell`, or an empty list.

    `chance` is the cell's probability of a mine. If that is 0 or 1, the cell is proved by
    contradiction. Otherwise the cell is assumed to be a mine and then to be safe, and both cases
    must decide the same one of `goals`.
    """
    if chance in (0, 1):
        is_mine = bool(chance)
        case = reasoner.branch()
        case.add_line(Line("suppose", (), {cell: not is_mine}))
        if not case.deduce_until([IMPOSSIBLE], _MAX_LINES_PER_CASE):
            return []
        return [_conclusion(reasoner, "so", {cell: is_mine}, [case], IMPOSSIBLE)]

    first = reasoner.branch()
    first.add_line(Line("first case", (), {cell: True}))
    second = reasoner.branch()
    second.add_line(Line("second case", (), {cell: False}))
    reached = first.deduce_until(goals, _MAX_LINES_PER_CASE)
    if reached:
        reached = second.deduce_until(reached, _MAX_LINES_PER_CASE)
    if not reached:
        return []
    goal = reached[0]
    start = len(reasoner.lines)
    for case in (first, second):
        used = {decided for line in case.proof_of(goal, start) for decided in line.found}
        if cell not in used:  # the case never needed its assumption, so it is a proof by itself
            return [line for line in case.lines[start:] if not used.isdisjoint(line.found)]
    return [_conclusion(reasoner, "either way", {goal: goals[goal]}, [first, second], goal)]


def _conclusion(
    reasoner: Reasoner, rule: str, found: Facts, cases: list[Reasoner], goal: int
) -> Line:
    """Return the line that concludes `found` from `cases`, which are branches of `reasoner`.

    The line's subproof is each case's proof of the cell `goal`.
    """
    start = len(reasoner.lines)
    subproof = tuple(line for case in cases for line in case.proof_of(goal, start))
    premises = [cell for line in subproof for cell in line.premises if cell in reasoner.facts]
    return Line(rule, (), found, premises, subproof)


def _prove_by_enumeration(reasoner: Reasoner, cell: int, mine: bool) -> Line:
    """Return a line that decides `cell` by listing every way to satisfy the numbers needed.

    If the ways are too many to list, the line only states the result.
    """
    facts = reasoner.facts
    opposite = Clue(NO_CELL, (cell,), 0 if mine else 1)
    clues = _clues_that_refute(reasoner, opposite)
    if reasoner.board_clue is None:
        premises = [other for clue in clues for other in clue.cells if other in facts]
        rule_suffix = ""
    else:
        premises = list(facts)
        rule_suffix = " and count"
    ways = _list_ways(reasoner, clues)
    if not ways:
        return Line("trial" + rule_suffix, clues, {cell: mine}, premises)
    introduction = Line("ways" + rule_suffix, clues, {})
    return Line("every way", clues, {cell: mine}, premises, (introduction, *ways))


def _count_layouts(reasoner: Reasoner, *clues: Clue) -> Component | None:
    """Count the layouts that fit `clues`, the facts so far, and the mine count if it is in use.

    Return None if counting would be too slow.
    """
    if len(clues) > _MAX_CLUES_COUNTED:
        return None
    try:
        component = Component([clue.given(reasoner.facts) for clue in clues], _WORK_LIMIT)
    except TooTangledError:
        return None
    board = reasoner.board_clue
    if board is not None:
        other_cells = len(board.cells) - len(component.cells)
        component.layouts = {
            total: count
            for total, count in component.layouts.items()
            if 0 <= board.mines - total <= other_cells
        }
    return component


def _clues_that_refute(reasoner: Reasoner, opposite: Clue) -> tuple[Clue, ...]:
    """Return a small set of clues that contradict `opposite`, the negation of the goal.

    Clues are added until they contradict it, and then the clues that are not needed are dropped.
    """

    def are_enough(clues: list[Clue]) -> bool:
        """Return whether counting shows that no layout fits both `clues` and `opposite`."""
        component = _count_layouts(reasoner, opposite, *clues)
        return component is not None and not component.layouts

    # Where counting is too slow, more clues are kept, which only makes the proof longer.
    clues = reasoner.open_clues.copy()
    if reasoner.board_clue is None:
        for ring in reasoner.clue_rings(opposite.cells):
            clues += ring
            if are_enough(clues):
                break
    for clue in clues[::-1][:_MAX_CLUES_COUNTED]:
        others = [other for other in clues if other is not clue]
        if are_enough(others):
            clues = others
    return tuple(clues)


def _list_ways(reasoner: Reasoner, clues: tuple[Clue, ...]) -> list[Line]:
    """Return a line for each way to satisfy `clues`, or an empty list if there are too many."""
    component = _count_layouts(reasoner, *clues)
    if not clues or component is None or sum(component.layouts.values()) > _MAX_LAYOUTS:
        return []
    groups = [tuple(group.cells) for group in component.groups]
    # A way is a clue for each group, which says how many mines the group has.
    ways = set()
    for total in component.layouts:
        for layout in component.listed(total):
            mines = set(layout)
            ways.add(
                tuple(Clue(NO_CELL, cells, len(mines.intersection(cells))) for cells in groups)
            )
    if len(ways) > _MAX_WAYS:
        return []
    lines = []
    for way in sorted(ways, reverse=True):
        mixed = tuple(group for group in way if 0 < group.mines < len(group.cells))
        if len(mixed) > _MAX_GROUPS:
            return []
        uniform = [group for group in way if group not in mixed]
        found = {cell: group.mines > 0 for group in uniform for cell in group.cells}
        lines.append(Line("way", clues, found, groups=mixed))
    return lines
