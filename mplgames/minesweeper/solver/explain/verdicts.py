"""Verdicts on what a player did: a fatal click, a fatal chord, and a number that cannot be."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace

import numpy as np

from ....core.grid import Cell
from ....core.validation import cell_on
from ...position import COVERED, Position
from ..clues import Frontier
from ..counting.odds import WORK_LIMIT, Analysis
from ..counting.sweep import chance_from
from ..errors import ContradictionError, TooTangledError
from ..guess.what_if import WhatIf
from .wording import listed, percent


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
    chance, safe = analysis.chances.reshape(position.shape)[cell], _nearest_safe(analysis, cell)
    risk = f"the chance of a mine at {{cell}} was {percent(chance)}"
    if chance == 1:
        risk = "{cell} was certain to be a mine"
    elif analysis.tangled:
        risk = "the odds of {cell} were too tangled to count"
    if chance == 0:
        words = "No guess: {cell} was provably safe."
    elif safe:
        words = f"Avoidable: {risk}, and {{safe}} was provably safe."
    elif chance == 1:
        words = f"Avoidable: {risk}, though no cell was found to be safe."
    elif analysis.tangled:
        words = f"Perhaps a forced guess: no safe cell was found, but {risk}."
    else:
        words = f"A forced guess: no cell was safe, and {risk}, {against_lowest(analysis, chance)}."
    return _verdict(analysis, chance, safe, words, cell=(str(cell), "the clicked cell"))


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
    chance, safe = chance_of_any_mine(analysis, opened), _nearest_safe(analysis, wrong[0])
    risk = f"Its chance of a mine was {'roughly ' if analysis.tangled else ''}{percent(chance)}"
    words = "The chord on {number} trusted {flags}. "
    words += risk if chance < 1 else "It was sure to lose"
    words += ", and {safe} was provably safe." if safe else "."
    digit, flags = position.numbers[cell], "a wrong flag" if len(wrong) == 1 else "wrong flags"
    verdict = _verdict(
        analysis,
        chance,
        safe,
        words,
        number=(f"the {digit} at {cell}", f"the outlined {digit}"),
        flags=(f"{flags} at {listed(wrong)}", f"{flags} beside it"),
    )
    marked = {cell: "accent"} | dict.fromkeys(wrong, "danger")
    return replace(verdict, outlines=marked | verdict.outlines)


def _verdict(
    analysis: Analysis, chance: float, safe: Cell | None, words: str, **names: tuple[str, str]
) -> Verdict:
    """Fill the gaps in `words` with `names`, each of which has a form for print and for screen."""
    names["safe"] = str(safe), "the cell outlined in green"
    reason, on_screen = (
        words.format_map({gap: forms[form] for gap, forms in names.items()}) for form in (0, 1)
    )
    forced = False if safe or chance == 1 else None if analysis.tangled else True
    return Verdict(forced, safe, reason, on_screen, {safe: "good"} if safe else {})


def _nearest_safe(analysis: Analysis, cell: Cell) -> Cell | None:
    safe = np.argwhere(analysis.safe.reshape(analysis.frontier.grid.shape))
    return tuple(safe[np.hypot(*(safe - cell).T).argmin()].tolist()) if len(safe) else None


def against_lowest(analysis: Analysis, chance: float) -> str:
    """Compare a chance of a mine with the lowest that any covered cell had."""
    lowest = percent(analysis.chances[analysis.frontier.covered].min())
    return "as low as any" if lowest == percent(chance) else f"against {lowest} at best"


def chance_of_any_mine(analysis: Analysis, indices: list[int]) -> float:
    """Return the risk of opening some cells together. It is 1 only if that is sure to lose."""
    risky = [index for index in indices if analysis.chances[index]]
    worst = float(analysis.chances[indices].max())
    if len(risky) > 1 and worst < 1 and analysis.odds:
        with suppress(TooTangledError):
            what_if = WhatIf(analysis, analysis.odds, WORK_LIMIT)
            return chance_from(1 - (safe := what_if.chance_of(dict.fromkeys(risky, False))), safe)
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
    numbers, digit, fitting = position.numbers.copy(), position.numbers[cell], []
    touching = sum(position.covered[other] for other in position.grid.neighbours(*cell))
    for other in range(COVERED, touching + 1):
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
