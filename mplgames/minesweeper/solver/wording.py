"""Proofs as sentences that a beginner can follow, with the board highlighted or without."""

from ..position import Position
from .clues import Clue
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
        numbers = f"the {len(proof.evidence)} numbers around {_name(proof.clues[0], position)}"
        return f"{opposite}, no layout of mines could satisfy all of {numbers}. So {claim}."
    total = f"Count the mines: the board has {_some(position.mine_count, 'mine')} in all."
    if not proof.evidence:
        return f"{total} So {claim}."
    if not proof.clues and not proof.mine:
        return f"{total} The numbers already show where every one is, so {claim}."
    return f"{total} {opposite}, no layout that fits the numbers would have that many. So {claim}."


def _one_number(proof: Proof, position: Position) -> str:
    (clue,) = proof.clues
    name, number = _name(clue, position), int(position.numbers.flat[clue.at])
    if len(proof.evidence) == 1:
        touched = f"only {_some(number, 'covered cell')}" if proof.mine else "no mines"
        return f"{name.capitalize()} touches {touched}"
    others = sorted(proof.evidence - {clue.at})
    if len(others) <= 2:
        source = " and ".join(_name(clue._replace(at=at), position) for at in others)
    else:
        source = f"{len(others)} other numbers"
    shows = f"{source.capitalize()} {'shows' if len(others) == 1 else 'show'}"
    if proof.mine:
        return f"{shows} that {name} has only {_some(number, 'cell')} left that can be a mine"
    mines = "its one mine" if number == 1 else f"all {number} of its mines"
    return f"{shows} where {name} has {mines}"


def _two_numbers(proof: Proof, position: Position) -> str:
    more, fewer = proof.clues
    first, second = _name(more, position), _name(fewer, position)
    leans = len(proof.evidence) > 2 or any(
        clue.mines != position.numbers.flat[clue.at] for clue in proof.clues
    )
    lead = f"Leaving out cells already proved, {first}" if leans else first.capitalize()
    needs = f"{lead} needs {_some(more.mines, 'mine')}"
    own = more.mines - fewer.mines
    if proof.mine:
        rest = "its one other cell" if own == 1 else f"all {own} of its other cells"
        return (
            f"{needs}, and at most {fewer.mines} can be in cells shared with {second}. "
            f"That takes {rest}"
        )
    if own:
        needs += f" and has room for only {own} away from {second}"
        return f"{needs}. Their shared cells hold all that the latter needs"
    return f"{needs}, and all its cells also touch {second}. That is all the latter needs"


def _name(clue: Clue, position: Position) -> str:
    return f"the {position.numbers.flat[clue.at]} at {divmod(clue.at, position.grid.cols)}"


def _some(count: int, thing: str) -> str:
    return f"{count} {thing}{'' if count == 1 else 's'}"
