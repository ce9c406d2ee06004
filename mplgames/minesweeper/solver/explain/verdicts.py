"""Verdicts on what a player did: a fatal click, a fatal chord, and a number that cannot be."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np

from ....core.grid import Cell
from ....core.validation import cell_on
from ...position import COVERED, Position
from ..clues import ContradictionError, Frontier, check_numbers
from ..counting.odds import Analysis
from ..counting.sweep import TooTangledError, chance_from
from ..guess.what_if import WhatIf
from .wording import Names, both_forms, either, listed, percent


@dataclass(frozen=True)
class Verdict:
    """Whether the risk of a click or a chord had to be taken. ``str(verdict)`` is the reason.

    Attributes
    ----------
    forced : bool or None
        True if no cell was certainly safe, and this move might have been. None if the position
        was too tangled to know.
    safe_cell : (int, int) or None
        The nearest cell that was certainly safe.
    reason : str
        The verdict in words, with the odds if they are known.
    on_screen : str
        The same for a figure that marks the clicked cell, and shows the `outlines`.
    outlines : dict
        The cells that `on_screen` points at, each with the name of a colour of the theme.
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
        As it was before the click.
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
    chance, name = analysis.chances.reshape(position.shape)[cell], either("the clicked cell", cell)
    risk = f"the chance of a mine at {name} was {percent(chance)}"
    if chance == 1:
        risk = f"{name} was certain to be a mine"
    elif analysis.tangled:
        risk = f"the odds of {name} were too tangled to count"
    if chance == 0:
        on_screen, reason = both_forms(f"No guess: {name} was provably safe.")
        return Verdict(False, cell, reason, on_screen)
    if analysis.safe.any():
        words = f"Avoidable: {risk}"
    elif chance == 1:
        words = f"Avoidable: {risk}, though no cell was found to be safe"
    elif analysis.tangled:
        words = f"Perhaps a forced guess: no safe cell was found, but {risk}"
    else:
        words = f"A forced guess: no cell was safe, and {risk}, {against_lowest(analysis, chance)}"
    return _verdict(analysis, cell, chance, words, {})


def review_chord(position: Position, cell: Cell, wrong_flags: Iterable[Cell]) -> Verdict:
    """Say why a chord opened a mine, and whether its risk could have been avoided.

    Parameters
    ----------
    position : Position
        As it was before the chord.
    cell : (int, int)
        The number that was chorded.
    wrong_flags : iterable of (int, int)
        The flags that have no mine. Those that do not touch the number are ignored.

    Returns
    -------
    Verdict
    """
    cell, given = cell_on(position.shape, *cell), set(map(tuple, wrong_flags))
    around = [other for other in position.grid.neighbours(*cell) if position.covered[other]]
    wrong = [other for other in around if position.flags[other] and other in given]
    opened = [row * position.grid.cols + col for row, col in around if not position.flags[row, col]]
    if position.covered[cell] or not (wrong and opened):
        raise ValueError(f"a chord at {cell} needs a number, a wrong flag and a cell to open")
    analysis = Analysis(Frontier(position))
    chance = chance_of_any_mine(analysis, opened)
    flags = "wrong flags" if wrong[1:] else "a wrong flag"
    number = Names(position).number(cell[0] * position.grid.cols + cell[1])
    words = f"The chord on {number} trusted {flags} {either('beside it', f'at {listed(wrong)}')}. "
    risk = f"Its chance of a mine was {'roughly ' if analysis.tangled else ''}{percent(chance)}"
    words += risk if chance < 1 else "It was sure to lose"
    outlines = {cell: "accent"} | dict.fromkeys(wrong, "danger")
    return _verdict(analysis, wrong[0], chance, words, outlines)


def _verdict(
    analysis: Analysis, cell: Cell, chance: float, words: str, outlines: dict[Cell, str]
) -> Verdict:
    """Finish a verdict by pointing out the safe cell that is nearest to `cell`, if there is one."""
    forced, nearest = False if chance == 1 else None if analysis.tangled else True, None
    if len(safe := np.argwhere(analysis.safe.reshape(analysis.frontier.grid.shape))):
        forced, nearest = False, tuple(safe[np.hypot(*(safe - cell).T).argmin()].tolist())
        name = either("the cell outlined in green", nearest)
        if nearest in outlines:  # a chord's wrong flag
            name = f"the flagged cell {either('outlined in green', nearest)}"
        words += f", and {name} was provably safe"
        outlines[nearest] = "good"
    on_screen, reason = both_forms(words + ".")
    return Verdict(forced, nearest, reason, on_screen, outlines)


def against_lowest(analysis: Analysis, chance: float) -> str:
    """Compare a chance of a mine with the lowest that any covered cell had."""
    lowest = percent(analysis.chances[analysis.frontier.covered].min())
    return "as low as any" if lowest == percent(chance) else f"against {lowest} at best"


def chance_of_any_mine(analysis: Analysis, indices: list[int]) -> float:
    """Return the risk of opening some cells together. It is 1 only if that is sure to lose."""
    risky = [index for index in indices if analysis.chances[index]]
    worst = float(analysis.chances[indices].max())
    if len(risky) > 1 and worst < 1 and not analysis.tangled:
        with suppress(TooTangledError):
            safe = WhatIf(analysis).chance_of(dict.fromkeys(risky, False))
            return chance_from(1 - safe, safe)
    return worst


def contradiction_at(position: Position, cell: Cell) -> ContradictionError | None:
    """Return the error that blames one number, if the position is possible without it.

    Parameters
    ----------
    position : Position
        One that no layout fits.
    cell : (int, int)
        The number to suspect, such as the one that was just typed.

    Returns
    -------
    ContradictionError or None
        Its message says which numbers would fit. None if the fault lies elsewhere.
    """
    check_numbers(position)
    cell = cell_on(position.shape, *cell)
    numbers, digit, fitting = position.numbers.copy(), position.numbers[cell], []
    touching = sum(position.covered[other] for other in position.grid.neighbours(*cell))
    for other in range(COVERED, touching + 1):  # first with no number there at all
        numbers[cell] = other
        with suppress(ContradictionError):
            Analysis(Frontier(Position(numbers, position.mine_count, grid=position.grid)))
            fitting.append(other)
        if not fitting or digit in fitting:
            return None
    fault = "does not fit: its cell must be a mine"
    if fitting[1:]:
        fault = f"does not fit: only {listed(fitting[1:], 'or')} can stand there"
    return ContradictionError(
        f"the {digit} at {cell} {fault}", (cell,), on_screen=f"the outlined {digit} {fault}"
    )
