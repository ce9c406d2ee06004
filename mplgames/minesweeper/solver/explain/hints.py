"""A hint for the next move, and what can be said of any one cell."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from ....core.grid import Cell, Mask
from ....core.validation import one_of
from ...position import Position
from ..clues import Facts, Frontier, check_unfinished
from ..counting.odds import HUGE_FRONTIER, Analysis, limit_for_advice
from ..guess.lookahead import first_cell, safest_guess
from .proofs import MINE_COUNT, easiest, prove
from .reasoner import IMPOSSIBLE, Line
from .wording import Names, Sentences, both_forms, percent

#: The difficulty of a guess, which is above that of any proof.
GUESS = MINE_COUNT + 1
_COLOURS = {None: "accent", True: "danger", False: "good"}


@dataclass(frozen=True)
class ProofStep:
    """One sentence of a proof, and what a picture of it shows. ``str(step)`` is `in_print`.

    Attributes
    ----------
    words : str
        The sentence, which calls cells by their `outlines` and `labels`.
    in_print : str
        The same with coordinates, for use without a picture.
    outlines : dict
        The cells that it speaks of, each with the name of a colour of the theme.
    labels : dict
        The letter of each covered cell that it speaks of. A group of cells shares one.
    known : dict
        Whether each cell that is proved so far is a mine.
    supposed : dict
        The same for what is being supposed, and all that has followed from it.
    rule : str
        The kind of step, such as "pair" or "suppose". The manual lists them.
    numbers : tuple of (int, int)
        The open numbers that it reasons from.
    found : dict
        The part of `known` or `supposed` that this step adds.
    groups : dict
        The groups of cells whose mines it counts, each with how many.
    """

    words: str
    in_print: str
    outlines: dict[Cell, str]
    labels: dict[Cell, str]
    known: dict[Cell, bool]
    supposed: dict[Cell, bool]
    rule: str
    numbers: tuple[Cell, ...]
    found: dict[Cell, bool]
    groups: dict[tuple[Cell, ...], int]

    def __str__(self) -> str:
        return self.in_print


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
    position, (difficulty, indices) = analysis.frontier.position, easiest(analysis, indices)
    lines = prove(analysis, indices, difficulty)
    ((index, mine),) = lines[-1].found.items()
    steps = tuple(_steps(position, lines))
    evidence = tuple(sorted(dict.fromkeys(number for step in steps for number in step.numbers)))
    mines = () if mine else tuple(sorted(filter(steps[-1].known.get, steps[-1].known)))
    sources = [f"the outlined number{'s' * (len(evidence) > 1)}"] * bool(evidence)
    sources += ["the mine count"] * (difficulty == MINE_COUNT)
    claim = "The cell outlined in red is a mine" if mine else "The cell outlined in green is safe"
    claim += f", by {' and '.join(sources)}."
    if mines:
        claim += f" The {'mines are' if len(mines) > 1 else 'mine is'} outlined in red."
    kind: Literal["mine", "safe"] = "mine" if mine else "safe"
    cell = analysis.frontier.cell(index)
    return Hint(position, cell, kind, steps, claim, evidence, mines, difficulty)


def _steps(position: Position, lines: list[Line]) -> Iterator[ProofStep]:
    """Put the lines of a proof into words and pictures."""
    known: Facts = {}
    supposed: Facts = {}
    names, rules = Names(position), [line.rule for line in lines]
    has_mentioned_edges = False
    for place, line in enumerate(lines):
        if line.rule in ("second case", "way", "so", "either way", "every way"):
            supposed = {}
        names.outlined, names.labels, cell = [], {}, names.cell
        sentences = Sentences(names, line, known | supposed, bool(supposed))
        words = sentences.words(rules[: place + 1].count("way"), rules.count("way"))
        if not has_mentioned_edges and names.reaches_across(line.clues):
            words += " (opposite edges meet)"
            has_mentioned_edges = True
        found = {index: mine for index, mine in sentences.found.items() if index != IMPOSSIBLE}
        is_supposed = supposed or line.rule in ("suppose", "first case", "second case", "way")
        (supposed if is_supposed else known).update(found)
        # A number that cannot be satisfied is outlined as a mine is.
        faulty = sentences.numbers if sentences.broken else []
        facts = known | supposed | dict.fromkeys(faulty, True)
        yield ProofStep(
            *both_forms(words + "."),
            {cell(index): _COLOURS[facts.get(index)] for index in names.outlined},
            {cell(index): letter for index, letter in names.labels.items()},
            {cell(index): mine for index, mine in known.items()},
            {cell(index): mine for index, mine in supposed.items()},
            line.rule,
            tuple(map(cell, sentences.numbers)),
            {cell(index): mine for index, mine in found.items()},
            {tuple(map(cell, sorted(part.cells))): part.mines for part in sentences.parts()},
        )


def unproved(analysis: Analysis, index: int, words: str) -> Hint:
    """Return a hint that claims nothing of a cell, which is named where `words` has ``{cell}``."""
    cell, on_screen = analysis.frontier.cell(index), words.format(cell="the outlined cell")
    in_print = words.format(cell=cell)
    step = ProofStep(on_screen, in_print, {cell: "text"}, {}, {}, {}, "guess", (), {}, {})
    return Hint(analysis.frontier.position, cell, "guess", (step,), on_screen)


def _first_click(analysis: Analysis) -> Hint:
    position = analysis.frontier.position
    row, col = first_cell(position)
    index, action = row * position.grid.cols + col, "try"
    if position.flags.all():
        action = "take the flag off"
    elif position.flags[row, col]:
        index = analysis.lowest_risk(~position.flags.ravel())
    odds = "The first click of a game is always safe."
    if position.first_click == "unprotected":
        odds = f"The chance of a mine is {percent(analysis.chances[index])} anywhere."
    return unproved(analysis, index, f"Nothing is open, so {action} {{cell}}. {odds}")


def _guess(analysis: Analysis) -> Hint:
    """Name the safest cell that will open, which a flagged one does not."""
    flags, chances = analysis.frontier.position.flags.ravel(), analysis.chances
    possible = analysis.frontier.covered & ~analysis.mines
    unflagged = possible & ~flags
    index = safest_guess(analysis, unflagged if unflagged.any() else possible)
    risk, lowest = percent(chances[index]), percent(chances[possible].min())
    action = "Take the flag off {cell} and try it" if flags[index] else "Try {cell}"
    rank = "the lowest" if risk == lowest else f"though a flagged cell's is only {lowest}"
    why = "No cell is certain to be safe, so you have to guess"
    odds = f"its chance of a mine is {risk}, {rank}"
    if analysis.tangled:
        why = "The numbers are too tangled for exact odds, and no safe cell was found"
        odds = f"a rough estimate of its chance of a mine is {risk}"
    return unproved(analysis, index, f"{why}. {action}: {odds}.")
