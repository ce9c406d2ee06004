"""A Minesweeper solver that explains itself. It sees only a `Position`, and never trusts flags.

A good order to read it in:

=====================  ===============================================================
`clues`                what each number says, and what follows from one number or two
`counting.sweep`       counting the layouts of numbers that hang together
`counting.mine_total`  sharing the board's mines between those and the interior
`counting.odds`        the three together: `probabilities` and `certain`
`explain.reasoner`     deciding cells as a player does, and keeping the reasons
`explain.proofs`       the shortest proof of a cell, which `hint` puts into words
`guess.what_if`        the odds after a supposed move
`guess.lookahead`      which risk to take, unless `endgame` or `fifty_fifty` says
`no_guess`             boards that need no guess, built on `bitboards`
=====================  ===============================================================
"""

from .clues import ContradictionError
from .counting.odds import certain, probabilities
from .counting.sweep import TooTangledError
from .explain.hints import Hint, ProofStep, hint
from .explain.verdicts import Verdict, contradiction_at, review, review_chord
from .no_guess import NoBoardFoundError, no_guess_mines

__all__ = [
    "ContradictionError",
    "Hint",
    "NoBoardFoundError",
    "ProofStep",
    "TooTangledError",
    "Verdict",
    "certain",
    "contradiction_at",
    "hint",
    "no_guess_mines",
    "probabilities",
    "review",
    "review_chord",
]
