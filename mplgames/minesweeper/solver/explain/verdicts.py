"""Explanations of a fatal click, a fatal chord, and a number that makes a position impossible."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np

from ....core.grid import Cell
from ....core.validation import cell_on
from ...position import COVERED, Position
from ..clues import ContradictionError, Frontier, check_usual_numbers
from ..counting.odds import Analysis
from ..counting.sweep import TooTangledError, mine_probability
from ..guess.what_if import WhatIf
from .wording import CellNamer, join_words, percent, split_forms, two_forms


@dataclass(frozen=True)
class Verdict:
    """Whether the risk of a click or a chord had to be taken. ``str(verdict)`` is the reason.

    Attributes
    ----------
    forced : bool or None
        True if no cell was provably safe, and this move was not sure to lose. None if the position
        was too tangled to know.
    safe_cell : (int, int) or None
        The nearest cell that was provably safe.
    reason : str
        The verdict in words, with the probability of a mine if it is known.
    on_screen : str
        The same verdict without coordinates, for a figure that marks the clicked cell and shows
        the `outlines`.
    outlines : dict
        The name of a theme colour for each cell that `on_screen` mentions.
    """

    forced: bool | None
    safe_cell: Cell | None
    reason: str
    on_screen: str
    outlines: dict[Cell, str] = field(default_factory=dict, hash=False)

    def __str__(self) -> str:
        return self.reason


def review(position: Position, cell: Cell) -> Verdict:
    """Say whether a click on a mine was a forced guess or could have been avoided.

    Parameters
    ----------
    position : Position
        The position just before the click.
    cell : (int, int)
        The covered cell that was opened.

    Returns
    -------
    Verdict
    """
    cell = cell_on(position.shape, *cell)
    if not position.covered[cell]:
        raise ValueError(f"{cell} is open already: pass the position from before the click")
    analysis = Analysis(Frontier(position))
    chance = analysis.chances.reshape(position.shape)[cell]
    name = two_forms("the clicked cell", cell)
    if chance == 0:
        on_screen, reason = split_forms(f"No guess: {name} was provably safe.")
        return Verdict(False, cell, reason, on_screen)
    if chance == 1:
        risk = f"{name} was certain to be a mine"
    elif analysis.tangled:
        risk = f"the odds of {name} were too tangled to count"
    else:
        risk = f"the chance of a mine at {name} was {percent(chance)}"
    if analysis.safe.any():
        template = f"Avoidable: {risk}"
    elif chance == 1:
        template = f"Avoidable: {risk}, though no cell was found to be safe"
    elif analysis.tangled:
        template = f"Perhaps a forced guess: no safe cell was found, but {risk}"
    else:
        comparison = compare_with_lowest_risk(analysis, chance)
        template = f"A forced guess: no cell was safe, and {risk}, {comparison}"
    return _make_verdict(analysis, cell, chance, template, outlines={})


def review_chord(position: Position, cell: Cell, wrong_flags: Iterable[Cell]) -> Verdict:
    """Say why a chord opened a mine, and whether its risk could have been avoided.

    Parameters
    ----------
    position : Position
        The position just before the chord.
    cell : (int, int)
        The cell of the number that was chorded.
    wrong_flags : iterable of (int, int)
        The flagged cells that have no mine. Any that do not touch the number are ignored.

    Returns
    -------
    Verdict
    """
    cell = cell_on(position.shape, *cell)
    cols = position.grid.cols
    all_wrong = set(map(tuple, wrong_flags))
    around = [other for other in position.grid.neighbours(*cell) if position.covered[other]]
    wrong = [other for other in around if position.flags[other] and other in all_wrong]
    opened = [row * cols + col for row, col in around if not position.flags[row, col]]
    if position.covered[cell] or not (wrong and opened):
        raise ValueError(f"a chord at {cell} needs a number, a wrong flag and a cell to open")
    analysis = Analysis(Frontier(position))
    chance = chance_of_any_mine(analysis, opened)
    number = CellNamer(position).name_number(cell[0] * cols + cell[1])
    flags = "wrong flags" if len(wrong) > 1 else "a wrong flag"
    where = two_forms("beside it", f"at {join_words(wrong)}")
    template = f"The chord on {number} trusted {flags} {where}. "
    if chance < 1:
        roughly = "roughly " if analysis.tangled else ""
        template += f"Its chance of a mine was {roughly}{percent(chance)}"
    else:
        template += "It was sure to lose"
    outlines = {cell: "accent"} | dict.fromkeys(wrong, "danger")
    return _make_verdict(analysis, wrong[0], chance, template, outlines)


def _make_verdict(
    analysis: Analysis, cell: Cell, chance: float, template: str, outlines: dict[Cell, str]
) -> Verdict:
    """Build the `Verdict` on a move whose probability of a mine was `chance`.

    If any cell was provably safe, the one nearest to `cell` is added to the sentence `template`
    and to `outlines`.
    """
    safe_cells = np.argwhere(analysis.safe.reshape(analysis.frontier.grid.shape))
    nearest = None
    if len(safe_cells):
        offsets = safe_cells - cell
        distances = np.hypot(offsets[:, 0], offsets[:, 1])
        nearest = tuple(safe_cells[distances.argmin()].tolist())
        if nearest in outlines:  # it has a wrong flag that a chord trusted
            name = f"the flagged cell {two_forms('outlined in green', nearest)}"
        else:
            name = two_forms("the cell outlined in green", nearest)
        template += f", and {name} was provably safe"
        outlines[nearest] = "good"
    forced: bool | None
    if nearest is not None or chance == 1:
        forced = False
    elif analysis.tangled:
        forced = None
    else:
        forced = True
    on_screen, reason = split_forms(template + ".")
    return Verdict(forced, nearest, reason, on_screen, outlines)


def compare_with_lowest_risk(analysis: Analysis, chance: float) -> str:
    """Say how a probability of a mine compares with the lowest, as in "against 10% at best"."""
    lowest = percent(analysis.chances[analysis.frontier.covered].min())
    return "as low as any" if lowest == percent(chance) else f"against {lowest} at best"


def chance_of_any_mine(analysis: Analysis, indices: list[int]) -> float:
    """Return the probability that at least one of these cells is a mine.

    The result is 1 only if a mine is certain. If the position is too tangled to count, the result
    is the highest probability of any one of the cells.
    """
    risky = [index for index in indices if analysis.chances[index]]
    highest = float(analysis.chances[indices].max())
    if len(risky) > 1 and highest < 1 and not analysis.tangled:
        with suppress(TooTangledError):
            all_safe = WhatIf(analysis).chance_of(dict.fromkeys(risky, False))
            return mine_probability(1 - all_safe, all_safe)
    return highest


def contradiction_at(position: Position, cell: Cell) -> ContradictionError | None:
    """Return an error that blames the number in `cell`, if the position is possible without it.

    Parameters
    ----------
    position : Position
        A position that no layout of mines fits.
    cell : (int, int)
        The cell of the suspect number, such as the number that was just typed.

    Returns
    -------
    ContradictionError or None
        The message says which numbers would fit in the cell. None if the fault lies elsewhere.
    """
    check_usual_numbers(position)
    cell = cell_on(position.shape, *cell)
    numbers = position.numbers.copy()
    digit = position.numbers[cell]
    covered_neighbours = sum(position.covered[other] for other in position.grid.neighbours(*cell))
    fitting = []
    # Try the cell as covered first, and then with each number that it could show.
    for replacement in range(COVERED, covered_neighbours + 1):
        numbers[cell] = replacement
        with suppress(ContradictionError):
            Analysis(Frontier(Position(numbers, position.mine_count, grid=position.grid)))
            fitting.append(replacement)
        if not fitting or digit in fitting:
            return None
    fitting.remove(COVERED)
    if fitting:
        fault = f"does not fit: only {join_words(fitting, 'or')} can stand there"
    else:
        fault = "does not fit: its cell must be a mine"
    return ContradictionError(
        f"the {digit} at {cell} {fault}", (cell,), on_screen=f"the outlined {digit} {fault}"
    )
