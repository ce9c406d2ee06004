"""The verdict on a click: whether its risk had to be taken."""

from dataclasses import dataclass

import numpy as np

from ....core.grid import Cell
from ....core.validation import cell_on
from ...position import Position
from ..clues import Frontier
from ..counting.odds import Analysis
from .wording import SAFE_CELL, Names, ScreenNames, percent


@dataclass(frozen=True)
class Review:
    """The verdict on a click. ``str(review)`` is the reason.

    Attributes
    ----------
    forced : bool or None
        True if no cell was certainly safe, and this one might have been. None if the position
        was too tangled to know.
    safe_cell : (int, int) or None
        The nearest cell that was certainly safe.
    reason : str
        One sentence, with the odds if they are known.
    on_screen : str
        The same for a figure that marks the clicked cell, and outlines `safe_cell` in green.
    """

    forced: bool | None
    safe_cell: Cell | None
    reason: str
    on_screen: str

    def __str__(self) -> str:
        return self.reason


def review(position: Position, cell: Cell) -> Review:
    """Say whether a click on a mine was a forced guess or could have been avoided.

    Parameters
    ----------
    position : Position
        As it was before the click.
    cell : (int, int)
        The covered cell that was opened.

    Returns
    -------
    Review
    """
    row, col = cell = cell_on(position.shape, *cell)
    if not position.covered[cell]:
        raise ValueError(f"{cell} is open already: pass the position from before the click")
    analysis, index = Analysis(Frontier(position)), row * position.grid.cols + col
    safe = np.flatnonzero(analysis.safe)
    nearest, forced = None, None
    if len(safe):
        rows, cols = np.divmod(safe, position.grid.cols)
        nearest, forced = int(safe[np.hypot(rows - row, cols - col).argmin()]), False
    elif analysis.mines[index] or not analysis.tangled:
        forced = not analysis.mines[index]
    return Review(
        forced,
        None if nearest is None else analysis.frontier.cell(nearest),
        _words(analysis, index, nearest, Names(position)),
        _words(analysis, index, nearest, ScreenNames(position)),
    )


def _words(analysis: Analysis, index: int, safe: int | None, names: Names) -> str:
    cell, chance = names.cell(index, "the clicked cell"), analysis.chances[index]
    if chance == 0:
        return f"No guess: {cell} was provably safe."
    if chance == 1:
        risk = f"{cell} was certain to be a mine"
    elif analysis.tangled:
        risk = f"the odds of {cell} were too tangled to count"
    else:
        risk = f"the chance of a mine at {cell} was {percent(chance)}"
    if safe is not None:
        return f"Avoidable: {risk}, and {names.cell(safe, SAFE_CELL)} was provably safe."
    if chance == 1:
        return f"Avoidable: {risk}, though no cell was found to be safe."
    if analysis.tangled:
        return f"Perhaps a forced guess: no safe cell was found, but {risk}."
    return f"A forced guess: no cell was safe, and {risk}, {against_lowest(analysis, chance)}."


def against_lowest(analysis: Analysis, chance: float) -> str:
    """Compare a chance of a mine with the lowest that any covered cell had."""
    lowest = percent(analysis.chances[analysis.frontier.covered].min())
    return "as low as any" if lowest == percent(chance) else f"against {lowest} at best"
