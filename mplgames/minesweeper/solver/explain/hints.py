"""A hint for the next move, with the proof or the probability behind it."""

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
from .proofs import MINE_COUNT, easiest_cells, prove
from .reasoner import IMPOSSIBLE, Line
from .wording import CellNamer, SentenceWriter, percent, split_forms

#: The difficulty of a guess, which is higher than the difficulty of any proof.
GUESS = MINE_COUNT + 1
# The theme's colour for the outline of an undecided cell or a number, a mine, and a safe cell.
_OUTLINE_COLOURS = {None: "accent", True: "danger", False: "good"}
_RULES_THAT_BEGIN_A_CASE = ("suppose", "first case", "second case", "way")
_RULES_THAT_END_A_CASE = ("second case", "way", "so", "either way", "every way")


@dataclass(frozen=True)
class ProofStep:
    """One sentence of a proof, and the data for a picture of it. ``str(step)`` is `in_print`.

    Attributes
    ----------
    words : str
        The sentence, which refers to cells by their `outlines` and `labels`.
    in_print : str
        The same sentence with coordinates, for use without a picture.
    outlines : dict
        Maps each cell that the sentence mentions to the name of a colour in the theme.
    labels : dict
        The letter of each covered cell that the sentence mentions. A group of cells shares one.
    known : dict
        Maps each cell that is proved so far to True for a mine, or False for a safe cell.
    supposed : dict
        Like `known`, for the current assumption and everything that has followed from it.
    rule : str
        The kind of step, such as "pair" or "suppose". The manual lists the rules.
    numbers : tuple of (int, int)
        The cells of the open numbers that the step reasons from.
    found : dict
        The part of `known` or `supposed` that this step adds.
    groups : dict
        Maps each group of cells whose mines the step counts to its number of mines.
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
    """A suggested move and the reason for it. ``str(hint)`` is the reason.

    Attributes
    ----------
    position : Position
        The position that the hint is for.
    cell : (int, int)
        The cell to open or to flag.
    kind : {"safe", "mine", "guess"}
        What the hint claims about the cell.
    steps : tuple of ProofStep
        The proof in order, one sentence to a step. A guess has one step.
    on_screen : str
        The claim without its proof, for a figure that shows the `outlines`.
    evidence : tuple of (int, int)
        The cells of the open numbers that prove the claim, with no help from other numbers or from
        flags. Empty for a guess.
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
        """The whole proof, in sentences that refer to cells by their coordinates."""
        return " ".join(step.in_print for step in self.steps)

    @property
    def uses_mine_count(self) -> bool:
        """Whether the proof needs the total number of mines, as well as the open numbers."""
        return self.difficulty == MINE_COUNT

    @property
    def outlines(self) -> dict[Cell, str]:
        """The name of a theme colour for each cell that `on_screen` mentions."""
        colour = {"safe": "good", "mine": "danger", "guess": "text"}[self.kind]
        proof = dict.fromkeys(self.evidence, "accent") | dict.fromkeys(self.mines, "danger")
        return proof | {self.cell: colour}

    def prefixed(self, words: str) -> "Hint":
        """Return a copy of this hint with the sentence `words` put before its explanation."""
        first, *others = self.steps
        first = replace(first, words=f"{words} {first.words}", in_print=f"{words} {first.in_print}")
        return replace(self, steps=(first, *others), on_screen=f"{words} {self.on_screen}")

    def __str__(self) -> str:
        return self.reason

    def _repr_png_(self) -> bytes | None:
        """Return a strip of pictures, one for each step, for a notebook to display."""
        return self.position._repr_png_(self.steps)


def hint(position: Position, want: str = "any") -> Hint:
    """Return the easiest deduction that is not yet on the board, or else the safest guess.

    A flag that is provably wrong comes first. Mines that already have a flag are skipped.

    Parameters
    ----------
    position : Position
    want : {"any", "safe"}
        With "safe", every mine is skipped, so that the hint is always a cell to open.

    Returns
    -------
    Hint

    Raises
    ------
    ValueError
        If every safe cell is already open. It is a `ContradictionError` if no layout fits.
    """
    one_of("want", want, ("any", "safe"))
    check_unfinished(position)
    frontier = Frontier(position).simplify()
    flags = position.flags.ravel()

    def cells_worth_a_hint(safe: Mask, mines: Mask) -> list[int]:
        """Return the wrongly flagged cells, or else the proved cells that the caller wants."""
        wrong_flags = safe & flags
        if wrong_flags.any():
            cells = wrong_flags
        elif want == "safe":
            cells = safe
        else:
            cells = safe | (mines & ~flags)
        return list(np.flatnonzero(cells).tolist())

    # Counting can reveal a wrong flag or a contradiction, so it is skipped only where it is slow.
    if len(frontier.at) > HUGE_FRONTIER and cells_worth_a_hint(frontier.safe, frontier.mines):
        analysis = Analysis(frontier, limit=None)
    else:
        analysis = Analysis(frontier, limit_for_advice(frontier))
    indices = cells_worth_a_hint(analysis.safe, analysis.mines)
    if indices:
        advice = proof_hint(analysis, indices)
        return advice.prefixed("This flag is wrong.") if position.flags[advice.cell] else advice
    if position.covered.all():
        return _first_click_hint(analysis)
    return _guess_hint(analysis)


def proof_hint(analysis: Analysis, indices: list[int]) -> Hint:
    """Return a hint that proves the easiest of some cells, each provably safe or a mine."""
    position = analysis.frontier.position
    difficulty, easiest_indices = easiest_cells(analysis, indices)
    lines = prove(analysis, easiest_indices, difficulty)
    [(index, is_mine)] = lines[-1].found.items()
    steps = tuple(_proof_steps(position, lines))
    evidence = tuple(sorted({number for step in steps for number in step.numbers}))
    kind: Literal["mine", "safe"]
    if is_mine:
        kind = "mine"
        claim = "The cell outlined in red is a mine"
        mines: tuple[Cell, ...] = ()
    else:
        kind = "safe"
        claim = "The cell outlined in green is safe"
        mines = tuple(sorted(cell for cell, mine in steps[-1].known.items() if mine))
    sources = []
    if evidence:
        sources.append("the outlined numbers" if len(evidence) > 1 else "the outlined number")
    if difficulty == MINE_COUNT:
        sources.append("the mine count")
    claim += f", by {' and '.join(sources)}."
    if mines:
        claim += f" The {'mines are' if len(mines) > 1 else 'mine is'} outlined in red."
    cell = analysis.frontier.cell(index)
    return Hint(position, cell, kind, steps, claim, evidence, mines, difficulty)


def _proof_steps(position: Position, lines: list[Line]) -> Iterator[ProofStep]:
    """Convert each line of a proof to a `ProofStep`, with its sentence and its picture's data."""
    known: Facts = {}
    supposed: Facts = {}
    namer = CellNamer(position)
    to_cell = namer.coordinates
    ways = sum(line.rule == "way" for line in lines)
    way = 0
    has_mentioned_edges = False
    for line in lines:
        if line.rule in _RULES_THAT_END_A_CASE:
            supposed = {}
        if line.rule == "way":
            way += 1
        namer.start_sentence()
        writer = SentenceWriter(namer, line, known | supposed, supposing=bool(supposed))
        template = writer.template(way, ways)
        if not has_mentioned_edges and namer.crosses_an_edge(line.clues):
            template += " (opposite edges meet)"
            has_mentioned_edges = True
        words, in_print = split_forms(template + ".")

        found = {index: mine for index, mine in writer.found.items() if index != IMPOSSIBLE}
        if supposed or line.rule in _RULES_THAT_BEGIN_A_CASE:
            supposed |= found
        else:
            known |= found
        facts = known | supposed
        if writer.is_contradiction:
            # A number that cannot be satisfied is outlined in the same colour as a mine.
            facts |= dict.fromkeys(writer.numbers, True)
        yield ProofStep(
            words=words,
            in_print=in_print,
            outlines={
                to_cell(index): _OUTLINE_COLOURS[facts.get(index)] for index in namer.outlined
            },
            labels={to_cell(index): letter for index, letter in namer.labels.items()},
            known={to_cell(index): mine for index, mine in known.items()},
            supposed={to_cell(index): mine for index, mine in supposed.items()},
            rule=line.rule,
            numbers=tuple(map(to_cell, writer.numbers)),
            found={to_cell(index): mine for index, mine in found.items()},
            groups={
                tuple(map(to_cell, sorted(group.cells))): group.mines
                for group in writer.counted_groups()
            },
        )


def guess_hint_for(analysis: Analysis, index: int, words: str) -> Hint:
    """Return a hint of the kind "guess" for the cell `index`, with `words` as its explanation.

    `words` is a format string, in which ``{cell}`` is replaced by the cell's name.
    """
    cell = analysis.frontier.cell(index)
    on_screen = words.format(cell="the outlined cell")
    step = ProofStep(
        words=on_screen,
        in_print=words.format(cell=cell),
        outlines={cell: "text"},
        labels={},
        known={},
        supposed={},
        rule="guess",
        numbers=(),
        found={},
        groups={},
    )
    return Hint(analysis.frontier.position, cell, "guess", (step,), on_screen)


def _first_click_hint(analysis: Analysis) -> Hint:
    """Return the hint for a position in which no cell is open yet."""
    position = analysis.frontier.position
    row, col = first_cell(position)
    index = row * position.grid.cols + col
    action = "try"
    if position.flags.all():
        action = "take the flag off"
    elif position.flags[row, col]:
        index = analysis.lowest_risk(~position.flags.ravel())
    if position.first_click == "unprotected":
        odds = f"The chance of a mine is {percent(analysis.chances[index])} anywhere."
    else:
        odds = "The first click of a game is always safe."
    return guess_hint_for(analysis, index, f"Nothing is open, so {action} {{cell}}. {odds}")


def _guess_hint(analysis: Analysis) -> Hint:
    """Return a hint for the safest guess. Unflagged cells come first, as a flag blocks a click."""
    flags = analysis.frontier.position.flags.ravel()
    possible = analysis.frontier.covered & ~analysis.mines
    unflagged = possible & ~flags
    index = safest_guess(analysis, unflagged if unflagged.any() else possible)
    risk = percent(analysis.chances[index])
    action = "Take the flag off {cell} and try it" if flags[index] else "Try {cell}"
    if analysis.tangled:
        why = "The numbers are too tangled for exact odds, and no safe cell was found"
        odds = f"a rough estimate of its chance of a mine is {risk}"
    else:
        lowest = percent(analysis.chances[possible].min())
        rank = "the lowest" if risk == lowest else f"though a flagged cell's is only {lowest}"
        why = "No cell is certain to be safe, so you have to guess"
        odds = f"its chance of a mine is {risk}, {rank}"
    return guess_hint_for(analysis, index, f"{why}. {action}: {odds}.")
