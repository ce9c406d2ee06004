"""The steps of a proof as a reader gets them: a sentence, and the picture that goes with it.

Each sentence is written once, in `wording`, and names its cells through a `Names`. In print they
go by their coordinates. In a picture they go by outlines and letters, and naming a cell is what
outlines it, so the words and the picture always agree.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from ....core.grid import Cell, centre
from ...position import Position
from ..clues import Clue, Facts
from .reasoner import IMPOSSIBLE, Line
from .wording import Names, Sentences, listed, together

_LETTERS = "ABCDEFGHJKLMNPQRSTUVWXYZ"  # I and O look like digits
# More cells than this share one letter.
_FEW = 4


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


class _PictureNames(Names):
    """Calls cells by outlines and letters, and keeps those for the picture."""

    def __init__(self, position: Position, letters: dict[frozenset[int], str]) -> None:
        super().__init__(position)
        self.numbers_named: list[int] = []
        self.unlettered: list[int] = []
        self.labels: dict[int, str] = {}
        self._letters = letters  # shared by a proof's steps, so that a cell keeps its letter

    def cells(self, indices: Collection[int], word: str = "and") -> str:
        if len(indices) > _FEW:
            return f"the {len(indices)} cells marked {self._letter(indices)}"
        return self.each(indices, word)

    def each(self, indices: Collection[int], word: str = "and") -> str:
        return listed(sorted(self._letter([index]) for index in sorted(indices)), word)

    def where(self, mines: Collection[int]) -> str:
        self.unlettered += mines
        have_letters = all(frozenset([index]) in self._letters for index in mines)
        return f", at {self.each(mines)}" if have_letters else ""

    def again(self, groups: Sequence[Clue]) -> str:
        names = [self.group(group.cells) for group in together(groups)]
        return "those groups" if len(names) > 1 else names[0]

    def group(self, indices: Collection[int]) -> str:
        return ("group " if len(indices) > 1 else "") + self._letter(indices)

    def number(self, index: int, among: Collection[int] = ()) -> str:
        self.numbers_named.append(index)
        digits, hexagonal = self.position.numbers.ravel(), self.position.grid.kind == "hex"
        for twin in among:
            if twin != index and digits[twin] == digits[index]:
                (x, y), (twin_x, twin_y) = (centre(*self.cell(i), hexagonal) for i in (index, twin))
                sides = ("left", "right") if y == twin_y else ("upper", "lower")
                return f"the {sides[(y, x) > (twin_y, twin_x)]} {digits[index]}"
        return f"the outlined {digits[index]}"

    def numbers(self, indices: Collection[int]) -> str:
        self.numbers_named += indices
        return self.number(*indices) if len(indices) == 1 else "the outlined numbers"

    def _letter(self, indices: Collection[int]) -> str:
        letter = self._letters.pop(frozenset(indices), None)
        if not letter and len(self._letters) == len(_LETTERS):  # reuse the one named longest ago
            letter = self._letters.pop(next(iter(self._letters)))
        self._letters[frozenset(indices)] = letter = letter or _LETTERS[len(self._letters)]
        self.labels |= dict.fromkeys(indices, letter)
        return letter


def steps_of(position: Position, lines: list[Line]) -> Iterator[ProofStep]:
    """Put the lines of a proof into words and pictures."""
    known: Facts = {}
    supposed: Facts = {}
    letters: dict[frozenset[int], str] = {}
    rules = [line.rule for line in lines]
    for place, line in enumerate(lines):
        if line.rule in ("second case", "way", "so", "either way", "every way"):
            supposed = {}
        picture, before = _PictureNames(position, letters), known | supposed
        both = [
            Sentences(names, line, before, bool(supposed)) for names in (picture, Names(position))
        ]
        way = rules[: place + 1].count("way"), rules.count("way")
        words, in_print = (sentences.words(*way) for sentences in both)
        found = {index: mine for index, mine in line.found.items() if index != IMPOSSIBLE}
        is_supposed = supposed or line.rule in ("suppose", "first case", "second case", "way")
        (supposed if is_supposed else known).update(found)
        facts, cell = known | supposed, picture.cell
        colours = {None: "accent", True: "danger", False: "good"}
        outlines = dict.fromkeys(picture.numbers_named, colours[line.found.get(IMPOSSIBLE)])
        outlines |= {
            index: colours[facts.get(index)] for index in [*picture.labels, *picture.unlettered]
        }
        yield ProofStep(
            f"{words[0].upper()}{words[1:]}.",
            f"{in_print[0].upper()}{in_print[1:]}.",
            {cell(index): colour for index, colour in outlines.items()},
            {cell(index): letter for index, letter in picture.labels.items()},
            {cell(index): mine for index, mine in known.items()},
            {cell(index): mine for index, mine in supposed.items()},
            line.rule,
            tuple(cell(clue.at) for clue in line.clues),
            {cell(index): mine for index, mine in found.items()},
            {tuple(map(cell, sorted(part.cells))): part.mines for part in both[0].parts()},
        )
