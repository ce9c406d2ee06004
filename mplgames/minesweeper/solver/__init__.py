"""A Minesweeper solver that explains itself. It sees only a `Position`, and never trusts flags.

A good order to read it in:

==============  ======================================================================
`clues`         what each number says, and what follows from one number or from two
`sweep`         counting the layouts of numbers that hang together
`weights`       sharing the board's mines between those components and the interior
`odds`          the three together: `probabilities` and `certain`
`proofs`        the fewest numbers that prove a cell
`hints`         `hint` and `review`, with their sentences in `wording`
`what_if`       the odds after a supposed move
`guessing`      which risk to take, by `endgame`, `coin_flips` and `lookahead`
`no_guess`      boards that need no guess, built on `bitboards`
==============  ======================================================================
"""

from .counting.odds import certain, probabilities
from .errors import ContradictionError, NoBoardFoundError, TooTangledError
from .explain.hints import Hint, Review, hint, review
from .no_guess import no_guess_mines

__all__ = [
    "ContradictionError",
    "Hint",
    "NoBoardFoundError",
    "Review",
    "TooTangledError",
    "certain",
    "hint",
    "no_guess_mines",
    "probabilities",
    "review",
]
