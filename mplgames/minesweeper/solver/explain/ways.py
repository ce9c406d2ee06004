"""The proof of last resort: listing the ways to fill the cells around a few numbers."""

from collections import Counter
from itertools import chain, product
from math import prod

from ..clues import Clue
from ..counting.odds import BoardOdds
from ..counting.sweep import Component, split
from ..errors import TooTangledError
from .reasoner import Inference, Line, Reasoner

#: The steps of counting to spend on finding which numbers are needed, and then on their ways.
WORK_LIMIT = 20_000
# The most ways to show, the most groups to name in one, and the most layouts to look through.
_MOST_WAYS, _MOST_GROUPS, _MOST_LAYOUTS = 10, 8, 1000
_STEPS_PER_GROUP = 20  # for setting a count up


def ways_to_fill(known: Reasoner, cell: int, mine: bool) -> Inference:
    """Prove a cell by a line for each way, or just state the result if the ways are too many."""
    clues, facts = _clues_needed(known, Clue(-1, (cell,), int(not mine))), known.facts
    premises = facts if known.board else [c for clue in clues for c in clue.cells if c in facts]
    and_count = " and count" if known.board else ""
    if not (ways := _ways(known, clues)):
        return Inference((Line("trial" + and_count, clues, {cell: mine}),), list(premises))
    lines = Line("ways" + and_count, clues, {}), *ways, Line("every way", clues, {cell: mine})
    return Inference(lines, list(premises))


def _count(clues: list[Clue], limit: int) -> list[Component] | None:
    try:
        return [Component(clues, groups, limit) for groups in split(clues)]
    except TooTangledError:
        return None


def _clues_needed(known: Reasoner, opposite: Clue) -> tuple[Clue, ...]:
    """Take in clues until they rule out the `opposite` of the goal, then drop those not needed."""
    board, steps_left = known.board and known.board.given(known.facts), WORK_LIMIT

    def are_enough(clues: list[Clue]) -> bool:
        nonlocal steps_left
        parts = _count([opposite, *(clue.given(known.facts) for clue in clues)], steps_left)
        if parts is None:
            steps_left = 0
            return False
        steps_left -= sum(part.steps + _STEPS_PER_GROUP * len(part.groups) for part in parts)
        if board:
            others = len(board.cells) - sum(len(part.cells) for part in parts)
            return BoardOdds.of(parts, others, board.mines) is None
        return not all(part.layouts for part in parts)

    # Past the work limit more clues are kept, which only makes the proof longer than need be.
    clues = known.open_clues.copy()
    for ring in [] if board else known.rings(opposite.cells):
        clues += ring
        if steps_left > 0 and are_enough(clues):
            break
    for clue in clues[::-1]:
        if steps_left > 0 and are_enough(others := [other for other in clues if other is not clue]):
            clues = others
    return tuple(clues)


def _ways(known: Reasoner, clues: tuple[Clue, ...]) -> list[Line]:
    """List the ways, if they are few. Cells that touch the same numbers count as one group."""
    parts = _count([clue.given(known.facts) for clue in clues], WORK_LIMIT)
    if not parts or prod(sum(part.layouts.values()) for part in parts) > _MOST_LAYOUTS:
        return []
    groups = [tuple(group.cells) for part in parts for group in part.groups]
    group_of = {cell: group for group in groups for cell in group}
    each = ([mines for total in part.layouts for mines in part.listed(total)] for part in parts)
    tallies = (Counter(group_of[cell] for cell in chain(*mines)) for mines in product(*each))
    ways = sorted({tuple(tally[group] for group in groups) for tally in tallies}, reverse=True)
    if known.board:
        _, cells, left = known.board.given(known.facts)
        ways = [way for way in ways if 0 <= left - sum(way) <= len(cells) - len(group_of)]
    lines = []
    for way in ways if len(ways) <= _MOST_WAYS else []:
        filled = [Clue(-1, *pair) for pair in zip(groups, way, strict=True)]
        mixed = tuple(group for group in filled if 0 < group.mines < len(group.cells))
        if len(mixed) > _MOST_GROUPS:
            return []
        found = {cell: bool(g.mines) for g in filled if g not in mixed for cell in g.cells}
        lines.append(Line("way", clues, found, mixed))
    return lines
