"""A hint for the next move, and what can be said of any one cell."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from ....core.grid import Cell, Mask
from ....core.validation import one_of
from ...position import Position
from ..clues import Frontier
from ..counting.odds import HUGE_FRONTIER, Analysis, limit_for_advice
from ..guess.choose import check_unfinished, first_cell, lowest_risk, safest_guess
from .proofs import DIFFICULTY, easiest_proof
from .wording import Names, ScreenNames, explain, percent

#: The difficulty of a guess, which is above that of any proof.
GUESS = max(DIFFICULTY.values()) + 1


@dataclass(frozen=True)
class ProofStep:
    """One sentence of a proof, and the picture that goes with it."""

    words: str
    in_print: str
    outlines: dict[Cell, str]
    labels: dict[Cell, str]
    known: dict[Cell, bool]
    supposed: dict[Cell, bool]

    def __str__(self) -> str:
        return self.in_print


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
        Why, in a sentence or two that call cells by their coordinates.
    on_screen : str
        The same for a figure that shows the `outlines`.
    evidence : tuple of (int, int)
        The open numbers that prove the claim, with no help from other numbers or from flags.
        Empty for a guess.
    mines : tuple of (int, int)
        The mines that show a safe cell to be safe. The evidence proves them too.
    difficulty : int
        1 for one number at a time, 2 for two together, 3 for several together, 4 for the mine
        count, and 5 for a guess.
    """

    cell: Cell
    kind: Literal["safe", "mine", "guess"]
    reason: str
    on_screen: str
    evidence: tuple[Cell, ...] = ()
    mines: tuple[Cell, ...] = ()
    difficulty: int = GUESS

    @property
    def steps(self) -> tuple[ProofStep, ...]:
        """The proof in order."""
        known = {} if self.kind == "guess" else {self.cell: self.kind == "mine"}
        known |= dict.fromkeys(self.mines, True)
        return (ProofStep(self.on_screen, self.reason, self.outlines, {self.cell: "A"}, known, {}),)

    @property
    def uses_mine_count(self) -> bool:
        """Whether the proof needs the total number of mines as well."""
        return self.difficulty == DIFFICULTY["count"]

    @property
    def outlines(self) -> dict[Cell, str]:
        """The cells that `on_screen` points at, each with the name of a colour of the theme."""
        colour = {"safe": "good", "mine": "danger", "guess": "text"}[self.kind]
        proof = dict.fromkeys(self.evidence, "accent") | dict.fromkeys(self.mines, "danger")
        return proof | {self.cell: colour}

    def prefixed(self, words: str) -> "Hint":
        """Return this hint with a sentence before its reason."""
        return replace(self, reason=f"{words} {self.reason}", on_screen=f"{words} {self.on_screen}")

    def __str__(self) -> str:
        return self.reason


def hint(position: Position, want: str = "any") -> Hint:
    """Return the easiest deduction that is not yet on the board, or else the safest guess.

    A flag that is provably wrong comes first. Mines that have a flag are passed over.

    Parameters
    ----------
    position : Position
    want : {"any", "safe"}
        With "safe", every mine is passed over, so that the hint is a cell to open.

    Returns
    -------
    Hint

    Raises
    ------
    ValueError
        If every safe cell is open already. `ContradictionError` if no layout fits.
    """
    one_of("want", want, ("any", "safe"))
    check_unfinished(position)
    frontier, flags = Frontier(position).simplify(), position.flags.ravel()

    def news(safe: Mask, mines: Mask) -> list[int]:
        if not (cells := safe & flags).any():
            cells = safe if want == "safe" else safe | (mines & ~flags)
        return [*np.flatnonzero(cells).tolist()]

    # Counting can show a wrong flag or a contradiction, so it is skipped only where it is slow.
    skip = len(frontier.at) > HUGE_FRONTIER and news(frontier.safe, frontier.mines)
    analysis = Analysis(frontier, None if skip else limit_for_advice(frontier))
    if cells := news(analysis.safe, analysis.mines):
        found = deduction(analysis, cells)
        return found.prefixed("This flag is wrong.") if position.flags[found.cell] else found
    return _first_click(analysis) if position.covered.all() else _guess(analysis)


def deduction(analysis: Analysis, indices: list[int]) -> Hint:
    """Explain the easiest of some cells that are certain."""
    frontier = analysis.frontier
    goals = dict(zip(indices, analysis.mines[indices].tolist(), strict=True))
    proof = easiest_proof(analysis, goals)
    return Hint(
        frontier.cell(proof.cell),
        "mine" if proof.mine else "safe",
        explain(proof, Names(frontier.position)),
        explain(proof, ScreenNames(frontier.position, proof.evidence)),
        tuple(map(frontier.cell, sorted(proof.evidence))),
        () if proof.mine else tuple(map(frontier.cell, sorted(proof.mines))),
        proof.difficulty,
    )


def difficulty_of(analysis: Analysis, indices: list[int]) -> int:
    """Return the difficulty of the easiest of some cells that are certain."""
    return deduction(analysis, indices).difficulty


def unproved(analysis: Analysis, index: int, words: Callable[[str], str]) -> Hint:
    """Return a hint that claims nothing of a cell. `words` is given the cell's name."""
    position = analysis.frontier.position
    reason, on_screen = words(Names(position).cell(index)), words(ScreenNames(position).cell(index))
    return Hint(analysis.frontier.cell(index), "guess", reason, on_screen)


def _first_click(analysis: Analysis) -> Hint:
    position = analysis.frontier.position
    row, col = first_cell(position)
    index, action = row * position.grid.cols + col, "try"
    if position.flags.all():
        action = "take the flag off"
    elif position.flags[row, col]:
        index = lowest_risk(analysis, ~position.flags.ravel())
    odds = "The first click of a game is always safe."
    if position.first_click == "unprotected":
        odds = f"The chance of a mine is {percent(analysis.chances[index])} anywhere."
    return unproved(analysis, index, lambda cell: f"Nothing is open, so {action} {cell}. {odds}")


def _guess(analysis: Analysis) -> Hint:
    """Name the safest cell that will open, which a flagged one does not."""
    flags, chances = analysis.frontier.position.flags.ravel(), analysis.chances
    possible = analysis.frontier.covered & ~analysis.mines
    unflagged = possible & ~flags
    index = safest_guess(analysis, unflagged if unflagged.any() else possible)
    risk, lowest = percent(chances[index]), percent(chances[possible].min())

    def words(cell: str) -> str:
        action = f"Take the flag off {cell} and try it" if flags[index] else f"Try {cell}"
        if analysis.tangled:
            return (
                "The numbers are too tangled for exact odds, and no safe cell was found. "
                f"{action}: a rough estimate of its chance of a mine is {risk}."
            )
        rank = "the lowest" if risk == lowest else f"though a flagged cell's is only {lowest}"
        return (
            "No cell is certain to be safe, so you have to guess. "
            f"{action}: its chance of a mine is {risk}, {rank}."
        )

    return unproved(analysis, index, words)
