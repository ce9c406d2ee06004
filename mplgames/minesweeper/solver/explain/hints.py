"""The solver's findings in words: a hint for the next move, and a verdict on a fatal one."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from ....core.grid import Cell
from ....core.validation import cell_on
from ...position import Position
from ..clues import Frontier
from ..counting.odds import Analysis
from ..guess.choose import check_unfinished, first_cell, safest_guess
from .proofs import Proof, simplest_proof
from .wording import explain, percent


@dataclass(frozen=True)
class Hint:
    """A move and the reason for it. ``str(hint)`` is the reason.

    Attributes
    ----------
    cell : (int, int)
        The cell to open or to flag.
    kind : {"safe", "mine", "guess"}
        What is claimed of the cell.
    reason : str
        Why, in a sentence or two.
    evidence : tuple of (int, int)
        The open numbers that prove the claim, with no help from other numbers or from flags.
        Empty for a guess.
    uses_mine_count : bool
        Whether the proof needs the total number of mines as well.
    """

    cell: Cell
    kind: Literal["safe", "mine", "guess"]
    reason: str
    evidence: tuple[Cell, ...] = ()
    uses_mine_count: bool = False

    def __str__(self) -> str:
        return self.reason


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
    """

    forced: bool | None
    safe_cell: Cell | None
    reason: str

    def __str__(self) -> str:
        return self.reason


def hint(position: Position) -> Hint:
    """Return the simplest deduction that is not yet on the board, or else the safest guess.

    A flag that is provably wrong comes first. Then come one number, two numbers, a longer chain,
    and last the mine count. Mines that have a flag are passed over.

    Parameters
    ----------
    position : Position

    Returns
    -------
    Hint

    Raises
    ------
    ValueError
        If every safe cell is open already. `ContradictionError` if no layout fits.
    """
    check_unfinished(position)
    analysis = Analysis(Frontier(position))
    flags = position.flags.ravel()
    wrong_flags = analysis.safe & flags
    news = wrong_flags if wrong_flags.any() else analysis.safe | (analysis.mines & ~flags)
    if not news.any():
        return _guess(analysis)
    cells = np.flatnonzero(news)
    goals = dict(zip(cells.tolist(), analysis.mines[cells].tolist(), strict=True))
    return _deduction(analysis, simplest_proof(analysis, goals))


def _deduction(analysis: Analysis, proof: Proof) -> Hint:
    frontier = analysis.frontier
    cell = frontier.cell(proof.cell)
    warning = "This flag is wrong. " if frontier.position.flags[cell] else ""
    return Hint(
        cell,
        "mine" if proof.mine else "safe",
        warning + explain(proof, frontier.position),
        tuple(map(frontier.cell, sorted(proof.evidence))),
        proof.rule == "count",
    )


def _guess(analysis: Analysis) -> Hint:
    position = analysis.frontier.position
    if position.covered.all():
        cell = first_cell(position.grid)
        reason = (
            f"Nothing is open yet, so try {cell}. The chance of a mine is "
            f"{percent(analysis.chances[0])} anywhere, but a new game's first click is always safe."
        )
        return Hint(cell, "guess", reason)
    index = safest_guess(analysis)
    cell, risk = analysis.frontier.cell(index), percent(analysis.chances[index])
    if analysis.tangled:
        reason = (
            "The numbers are too tangled for exact odds, and no safe cell was found. "
            f"Try {cell}: a rough estimate of its chance of a mine is {risk}."
        )
    else:
        reason = (
            "No cell is certain to be safe, so you have to guess. "
            f"The best guess is {cell}, where the chance of a mine is {risk}."
        )
    return Hint(cell, "guess", reason)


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
    cell = cell_on(position.shape, *cell)
    if not position.covered[cell]:
        raise ValueError(f"{cell} is open already: pass the position from before the click")
    analysis = Analysis(Frontier(position))
    chances = analysis.chances.reshape(position.shape)
    if chances[cell] == 1:
        risk = f"{cell} was certain to be a mine"
    elif analysis.tangled:
        risk = f"the odds of {cell} were too tangled to count"
    else:
        risk = f"the chance of a mine at {cell} was {percent(chances[cell])}"

    safe = np.argwhere(analysis.safe.reshape(position.shape))
    if len(safe):
        row, col = safe[np.square(safe - cell).sum(axis=1).argmin()].tolist()
        return Review(False, (row, col), f"Avoidable: {risk}, and {row, col} was provably safe.")
    if chances[cell] == 1:
        return Review(False, None, f"Avoidable: {risk}, though no cell was found to be safe.")
    if analysis.tangled:
        return Review(None, None, f"Perhaps a forced guess: no safe cell was found, but {risk}.")
    lowest = percent(chances[position.covered].min())
    best = "as low as any" if lowest == percent(chances[cell]) else f"against {lowest} at best"
    return Review(True, None, f"A forced guess: no cell was safe, and {risk}, {best}.")
