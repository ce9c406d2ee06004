"""The steps of a proof as a reader gets them: a sentence, and the picture that goes with it."""

from collections.abc import Iterator
from dataclasses import dataclass

from ....core.grid import Cell
from ...position import Position
from ..clues import Facts
from .names import Names, both_forms
from .reasoner import IMPOSSIBLE, Line
from .wording import Sentences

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


def _with_every_mine(line: Line, facts: Facts) -> Line:
    """Add the mines that a line finds but the proof does not need, so that its count adds up."""
    if line.rule not in ("all mines", "pair") or not line.found or IMPOSSIBLE in line.found:
        return line
    shared = line.clues[1].cells if line.rule == "pair" else ()
    cells = (cell for clue in line.clues for cell in clue.given(facts).cells if cell not in shared)
    return line._replace(found=dict.fromkeys(cells, True))


def steps_of(position: Position, lines: list[Line]) -> Iterator[ProofStep]:
    """Put the lines of a proof into words and pictures."""
    known: Facts = {}
    supposed: Facts = {}
    names, rules = Names(position), [line.rule for line in lines]
    for place, line in enumerate(lines):
        if line.rule in ("second case", "way", "so", "either way", "every way"):
            supposed = {}
        names.outlined, names.labels, cell = [], {}, names.cell
        line = _with_every_mine(line, known | supposed)
        sentences = Sentences(names, line, known | supposed, bool(supposed))
        words = sentences.words(rules[: place + 1].count("way"), rules.count("way"))
        if names.reaches_across(line.clues):
            words += " (opposite edges meet)"
        found = {index: mine for index, mine in line.found.items() if index != IMPOSSIBLE}
        is_supposed = supposed or line.rule in ("suppose", "first case", "second case", "way")
        (supposed if is_supposed else known).update(found)
        # A number that cannot be satisfied is outlined as a mine is.
        facts = (
            dict.fromkeys(sentences.numbers if sentences.broken else (), True) | known | supposed
        )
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
