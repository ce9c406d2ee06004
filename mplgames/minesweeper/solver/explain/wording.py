"""Proofs as sentences that a beginner can follow.

Each sentence is written once, and a `Names` fills in what to call the cells. In print they go by
their coordinates. On screen, where nobody can see those, they go by their outlines.
"""

from collections.abc import Collection

from ...position import COVERED, Position
from ..clues import Clue
from .proofs import Proof

SAFE_CELL, MINE_CELL = "the cell outlined in green", "the cell outlined in red"


class Names:
    """Calls cells by their coordinates."""

    def __init__(self, position: Position) -> None:
        self.position = position

    def cell(self, index: int, on_screen: str = "the outlined cell") -> str:
        """Name a covered cell, given what picks it out on screen."""
        return str(divmod(index, self.position.grid.cols))

    def again(self, index: int) -> str:
        """Name the cell that was just named."""
        return self.cell(index)

    def number(self, index: int) -> str:
        """Name an open number."""
        return f"the {self.position.numbers.flat[index]} at {self.cell(index)}"

    def mines(self, words: str) -> str:
        """Point out the proved mines that `words` speak of."""
        return words

    def numbers(self, indices: list[int]) -> str:
        """Name up to three numbers, or the first of more."""
        *names, last = map(self.number, indices[:3])
        if len(indices) > 3:
            return f"{names[0]} and {len(indices) - 1} more numbers"
        return f"{', '.join(names)} and {last}" if names else last


class ScreenNames(Names):
    """Calls cells by their outlines, given the numbers that have one."""

    def __init__(self, position: Position, outlined: Collection[int] = ()) -> None:
        super().__init__(position)
        self._outlined = outlined

    def cell(self, index: int, on_screen: str = "the outlined cell") -> str:
        """Name a covered cell, given what picks it out on screen."""
        return on_screen

    def again(self, index: int) -> str:
        """Name the cell that was just named."""
        return "it"

    def number(self, index: int) -> str:
        """Name an open number, by its side if others that are outlined show the same digit."""
        digits = self.position.numbers.ravel()
        row, col = self._place(index)
        twins = [
            self._place(other)
            for other in self._outlined
            if other != index and digits[other] == digits[index]
        ]
        sides = {
            "outlined": not twins,
            "upper": all(row < twin_row for twin_row, _ in twins),
            "lower": all(row > twin_row for twin_row, _ in twins),
            "left": all(col < twin_col for _, twin_col in twins),
            "right": all(col > twin_col for _, twin_col in twins),
        }
        for side, fits in sides.items():
            if fits:
                return f"the {side} {digits[index]}"
        return f"a middle {digits[index]}"

    def mines(self, words: str) -> str:
        """Point out the proved mines that `words` speak of."""
        return f"{words} (outlined in red)"

    def numbers(self, indices: list[int]) -> str:
        """Name one number, or the outlined ones together."""
        if len(indices) == 1:
            return self.number(indices[0])
        if len(indices) == len(self._outlined):
            return "the outlined numbers"
        if len(indices) == len(self._outlined) - 1:
            return "the other outlined numbers"
        return f"{len(indices)} of the outlined numbers"

    def _place(self, index: int) -> tuple[int, float]:
        row, col = divmod(index, self.position.grid.cols)
        pushed_right = self.position.grid.kind == "hex" and row % 2 == 1
        return row, col + 0.5 if pushed_right else col


def listed(things: Collection[object], word: str = "and") -> str:
    """Write things as "a, b and c"."""
    *most, last = map(str, things)
    return f"{', '.join(most)} {word} {last}" if most else last


def percent(chance: float) -> str:
    """Write a chance, without rounding a doubt to a certainty."""
    if 0 < chance < 0.001:
        return "under 0.1%"
    if 0.999 < chance < 1:
        return "over 99.9%"
    return f"{100 * chance:.1f}".removesuffix(".0") + "%"


def explain(proof: Proof, names: Names) -> str:
    """Put a proof into words. Its last step is spelled out, and the others are pointed to."""
    cell = names.cell(proof.cell, MINE_CELL if proof.mine else SAFE_CELL)
    verdict = "a mine" if proof.mine else "safe"
    claim, conclusion = f"{cell} is {verdict}", f"So {names.again(proof.cell)} is {verdict}."
    if proof.rule == "one":
        return f"{_one_number(proof, names)}, so {claim}."
    if proof.rule == "two":
        return f"{_two_numbers(proof, names)}, so {claim}."
    opposite = f"If {cell} were {'safe' if proof.mine else 'a mine'}"
    if proof.rule == "trial":
        numbers = names.numbers([clue.at for clue in proof.clues])
        return f"{opposite}, no layout of mines could satisfy {numbers} at once. {conclusion}"
    total = f"Count the mines: the board has {_count(names.position.mine_count, 'mine')} in all."
    if not proof.evidence:
        return f"{total} So {claim}."
    if not proof.clues and not proof.mine:
        where = names.mines("where every one is")
        return f"{total} The numbers already show {where}, so {claim}."
    return f"{total} {opposite}, no layout that fits the numbers would have that many. {conclusion}"


def _one_number(proof: Proof, names: Names) -> str:
    (clue,) = proof.clues
    name, digit = names.number(clue.at), int(names.position.numbers.flat[clue.at])
    if len(proof.evidence) == 1:
        touched = f"only {_count(digit, 'covered cell')}" if proof.mine else "no mines"
        return f"{name.capitalize()} touches {touched}"
    others = sorted(proof.evidence - {clue.at})
    shows = f"{names.numbers(others).capitalize()} {'shows' if len(others) == 1 else 'show'}"
    if proof.mine:
        return f"{shows} that {name} has only {_count(digit, 'cell')} left that can be a mine"
    mines = {1: "its one mine", 2: "both its mines"}.get(digit, f"all {digit} of its mines")
    return f"{shows} where {name} has {names.mines(mines)}"


def _two_numbers(proof: Proof, names: Names) -> str:
    more, fewer = proof.clues
    first, second = names.number(more.at), names.number(fewer.at)
    subject = first.capitalize()
    if not all(_as_it_stands(clue, names.position) for clue in proof.clues):
        subject = f"Proved cells aside, {first}"
    needs = f"{subject} needs {_count(more.mines, 'mine')}"
    own = more.mines - fewer.mines
    if proof.mine:
        rest = "The other must be in its one remaining cell"
        if own > 1:
            rest = f"The other {own} must fill its remaining cells"
        return f"{needs}, and at most {fewer.mines} can also touch {second}. {rest}"
    if own:
        needs += f", and only {own} can be out of reach of {second}"
        return f"{needs}. The rest {'satisfies' if fewer.mines == 1 else 'satisfy'} that number"
    return f"{needs}, and all its covered cells also touch {second}. That satisfies both numbers"


def _as_it_stands(clue: Clue, position: Position) -> bool:
    """Return whether a clue is still about all the covered cells around its number."""
    cells = position.grid.neighbours(*divmod(clue.at, position.grid.cols))
    return len(clue.cells) == sum(bool(position.numbers[cell] == COVERED) for cell in cells)


def _count(count: int, thing: str) -> str:
    return f"1 {thing}" if count == 1 else f"{count} {thing}s"
