"""A Minesweeper solver that explains its answers. It sees only a `Position`, and trusts no flag.

The modules are easiest to read in this order:

=====================  ==================================================================
`clues`                the constraint from each number, and deductions from one or two
`counting.sweep`       counting the mine layouts of a connected set of clues
`counting.mine_total`  combining those counts with the board's total number of mines
`counting.odds`        the three steps together: `probabilities` and `certain`
`explain.reasoner`     deciding cells as a human player does, and recording the reasons
`explain.proofs`       finding a short proof for a cell, which `hint` puts into words
`guess.what_if`        the probabilities after a hypothetical move
`guess.lookahead`      choosing a guess, when `endgame` and `fifty_fifty` do not apply
`no_guess`             generating boards that need no guess, with the help of `bitboards`
=====================  ==================================================================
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
