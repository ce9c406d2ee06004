"""Proofs as sentences that a beginner can follow, with the board highlighted or without."""

from ...position import COVERED, Position
from ..clues import Clue
from .proofs import Proof


def percent(chance: float) -> str:
    """Write a chance, without rounding a doubt to a certainty."""
    if 0 < chance < 0.001:
        return "under 0.1%"
    if 0.999 < chance < 1:
        return "over 99.9%"
    return f"{100 * chance:.1f}".removesuffix(".0") + "%"


def explain(proof: Proof, position: Position) -> str:
    """Put a proof into words. Its last step is spelled out, and the others are pointed to."""
    cell = divmod(proof.cell, position.grid.cols)
    claim = f"{cell} is {'a mine' if proof.mine else 'safe'}"
    if proof.rule == "one":
        return f"{_one_number(proof, position)}, so {claim}."
    if proof.rule == "two":
        return f"{_two_numbers(proof, position)}, so {claim}."
    opposite = f"If {cell} were {'safe' if proof.mine else 'a mine'}"
    if proof.rule == "trial":
        numbers = _listed([clue.at for clue in proof.clues], position)
        return f"{opposite}, no layout of mines could satisfy {numbers} at once. So {claim}."
    total = f"Count the mines: the board has {_some(position.mine_count, 'mine')} in all."
    if not proof.evidence:
        return f"{total} So {claim}."
    if not proof.clues and not proof.mine:
        return f"{total} The numbers already show where every one is, so {claim}."
    return f"{total} {opposite}, no layout that fits the numbers would have that many. So {claim}."


def _one_number(proof: Proof, position: Position) -> str:
    (clue,) = proof.clues
    name, number = _name(clue.at, position), int(position.numbers.flat[clue.at])
    if len(proof.evidence) == 1:
        touched = f"only {_some(number, 'covered cell')}" if proof.mine else "no mines"
        return f"{name.capitalize()} touches {touched}"
    others = sorted(proof.evidence - {clue.at})
    shows = f"{_listed(others, position).capitalize()} {'shows' if len(others) == 1 else 'show'}"
    if proof.mine:
        return f"{shows} that {name} has only {_some(number, 'cell')} left that can be a mine"
    mines = {1: "its one mine", 2: "both its mines"}.get(number, f"all {number} of its mines")
    return f"{shows} where {name} has {mines}"


def _two_numbers(proof: Proof, position: Position) -> str:
    more, fewer = proof.clues
    first, second = _name(more.at, position), _name(fewer.at, position)
    leans = any(
        clue.mines != position.numbers.flat[clue.at]
        or len(clue.cells) != _covered_around(clue, position)
        for clue in proof.clues
    )
    lead = f"Proved cells aside, {first}" if leans else first.capitalize()
    needs = f"{lead} needs {_some(more.mines, 'mine')}"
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


def _covered_around(clue: Clue, position: Position) -> int:
    cells = position.grid.neighbours(*divmod(clue.at, position.grid.cols))
    return sum(bool(position.numbers[cell] == COVERED) for cell in cells)


def _name(at: int, position: Position) -> str:
    return f"the {position.numbers.flat[at]} at {divmod(at, position.grid.cols)}"


def _listed(cells: list[int], position: Position) -> str:
    """Name up to three numbers, or the first of more."""
    *names, last = (_name(at, position) for at in cells[:3])
    if len(cells) > 3:
        return f"{names[0]} and {len(cells) - 1} more numbers"
    return f"{', '.join(names)} and {last}" if names else last


def _some(count: int, thing: str) -> str:
    return f"{count} {thing}{'' if count == 1 else 's'}"
