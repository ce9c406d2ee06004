"""A hint for the next move, and what can be said of any one cell."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from ....core.grid import Cell, Mask
from ....core.validation import one_of
from ...position import Position
from ..clues import Frontier
from ..counting.odds import HUGE_FRONTIER, Analysis, limit_for_advice
from ..guess.choose import check_unfinished, first_cell, lowest_risk, safest_guess
from .proofs import MINE_COUNT, easiest_proof
from .proofs import difficulty_of as difficulty_of
from .steps import ProofStep, steps_of
from .wording import percent

#: The difficulty of a guess, which is above that of any proof.
GUESS = MINE_COUNT + 1


@dataclass(frozen=True)
class Hint:
    """A move and the reason for it. ``str(hint)`` is the reason.

    Attributes
    ----------
    position : Position
        What it is about.
    cell : (int, int)
        The cell to open or to flag.
    kind : {"safe", "mine", "guess"}
        What is claimed of the cell.
    steps : tuple of ProofStep
        The proof in order, a sentence at a time. A guess has one step.
    on_screen : str
        The claim alone, for a figure that shows the `outlines`.
    evidence : tuple of (int, int)
        The open numbers that prove the claim, with no help from other numbers or from flags.
        Empty for a guess.
    mines : tuple of (int, int)
        The mines that are proved on the way to a safe cell.
    difficulty : int
        1 for one number at a time, 2 for two together, 3 for several together, 4 for the mine
        count, and 5 for a guess.
    """

    position: Position = field(compare=False, repr=False)
    cell: Cell
    kind: Literal["safe", "mine", "guess"]
    steps: tuple[ProofStep, ...] = field(hash=False, repr=False)
    on_screen: str
    evidence: tuple[Cell, ...] = ()
    mines: tuple[Cell, ...] = ()
    difficulty: int = GUESS

    @property
    def reason(self) -> str:
        """The whole proof, in sentences that call cells by their coordinates."""
        return " ".join(step.in_print for step in self.steps)

    @property
    def uses_mine_count(self) -> bool:
        """Whether the proof needs the total number of mines as well."""
        return self.difficulty == MINE_COUNT

    @property
    def outlines(self) -> dict[Cell, str]:
        """The cells that `on_screen` points at, each with the name of a colour of the theme."""
        colour = {"safe": "good", "mine": "danger", "guess": "text"}[self.kind]
        proof = dict.fromkeys(self.evidence, "accent") | dict.fromkeys(self.mines, "danger")
        return proof | {self.cell: colour}

    def prefixed(self, words: str) -> "Hint":
        """Return this hint with a sentence before its reason."""
        first, *others = self.steps
        first = replace(first, words=f"{words} {first.words}", in_print=f"{words} {first}")
        return replace(self, steps=(first, *others), on_screen=f"{words} {self.on_screen}")

    def __str__(self) -> str:
        return self.reason

    def _repr_png_(self) -> bytes | None:
        return self.position._repr_png_(self.steps)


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
    steps, mine = tuple(steps_of(frontier.position, proof.lines)), goals[proof.cell]
    evidence = tuple(sorted({number for step in steps for number in step.numbers}))
    mines = () if mine else tuple(sorted(filter(steps[-1].known.get, steps[-1].known)))
    sources = [f"the outlined number{'s' * (len(evidence) > 1)}"] * bool(evidence)
    sources += ["the mine count"] * (proof.difficulty == MINE_COUNT)
    claim = "The cell outlined in red is a mine" if mine else "The cell outlined in green is safe"
    claim += f", by {' and '.join(sources)}."
    if mines:
        claim += f" The {'mines are' if len(mines) > 1 else 'mine is'} outlined in red."
    cell, difficulty = frontier.cell(proof.cell), proof.difficulty
    kind: Literal["mine", "safe"] = "mine" if mine else "safe"
    return Hint(frontier.position, cell, kind, steps, claim, evidence, mines, difficulty)


def unproved(analysis: Analysis, index: int, words: Callable[[str], str]) -> Hint:
    """Return a hint that claims nothing of a cell. `words` is given the cell's name."""
    cell, on_screen = analysis.frontier.cell(index), words("the outlined cell")
    step = ProofStep(on_screen, words(str(cell)), {cell: "text"}, {}, {}, {}, "guess", (), {}, {})
    return Hint(analysis.frontier.position, cell, "guess", (step,), on_screen)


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
