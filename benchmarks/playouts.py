"""Quick games of classic expert Minesweeper, which stop only where a guess is needed."""

from contextlib import ExitStack
from copy import copy
from math import comb
from random import Random
from unittest.mock import patch

import numpy as np

from mplgames.minesweeper import Grid, Position
from mplgames.minesweeper.agents import best_guess
from mplgames.minesweeper.solver.bitboards import PeekingPlayer, to_bits, to_mask
from mplgames.minesweeper.solver.clues import Frontier
from mplgames.minesweeper.solver.counting.odds import Analysis

GRID, MINES = Grid(16, 30), 99
#: Roughly how often a game is won once a guess has been survived.
WORTH_OF_SURVIVING = 0.55


def as_mask(bits):
    return to_mask(bits, GRID.size).reshape(GRID.shape)


def new_game(seed):
    """Return a game that has had its safe first click, in a corner."""
    mines = sum(1 << cell for cell in Random(seed).sample(range(1, GRID.size), MINES))
    return PeekingPlayer(GRID, as_mask(mines), (0, 0))


def guesses(game, choose):
    """Play on. Yield the analysis and the chosen cell before each guess, until the game ends."""
    counts = GRID.count(as_mask(game.mines))
    while True:
        before = None
        while before != game.unknown:
            before = game.unknown
            game.use_single_numbers()
            game.use_pairs()
        if game.finished:
            return
        analysis = Analysis(Frontier(Position(np.where(as_mask(game.opened), counts, -1), MINES)))
        if analysis.safe.any():
            game.decide(to_bits(analysis.safe))
            continue
        yield analysis, (cell := choose(analysis))
        if game.mines >> cell & 1:
            return
        game.decide(1 << cell)


def play_out(game, cell, risk, choose, mines=None):
    """Play a copy of a game, perhaps with other mines, from a guess at `cell` that has this `risk`.

    Returns 1 for a win and 0 for a loss, less the luck of its guesses. That is 0 on average, so
    taking it out changes no mean, but it removes much of the noise.
    """
    game = copy(game)
    game.mines, game.changed = mines or game.mines, game.board
    luck = risk - (game.mines >> cell & 1)
    if not game.mines >> cell & 1:
        game.decide(1 << cell)
        for analysis, later in guesses(game, choose):
            luck += analysis.chances[later] - (game.mines >> later & 1)
    return game.finished - WORTH_OF_SURVIVING * luck


def agent(changes):
    """Return `best_guess` with some constants changed. It remembers its answers."""
    answers = {}

    def choose(analysis):
        if (key := analysis.frontier.position.numbers.tobytes()) not in answers:
            with ExitStack() as stack:
                for name, value in changes.items():
                    stack.enter_context(patch(f"mplgames.minesweeper.solver.guess.{name}", value))
                answers[key] = best_guess(analysis)
        return answers[key]

    return choose


def other_mines(analysis, count, rng):
    """Draw layouts that fit a position, each as likely as any. Give none if listing is too slow."""
    odds = analysis.odds
    if analysis.tangled or any(sum(part.layouts.values()) > 50_000 for part in odds.components):
        return []
    touched = {cell for part in odds.components for cell in part.cells}
    interior = [c for c in np.flatnonzero(analysis.frontier.unknown).tolist() if c not in touched]
    listed = [{total: part.listed(total) for total in part.layouts} for part in odds.components]
    # ways[n][m] is the number of layouts of m mines in the interior and the first n components.
    ways = [[comb(len(interior), mines) for mines in range(odds.mines + 1)]]
    for part in odds.components:
        before, totals = ways[-1], part.layouts.items()
        ways.append(
            [sum(n * before[m - t] for t, n in totals if t <= m) for m in range(len(before))]
        )
    layouts = []
    for _ in range(count):
        cells = []
        for options, before in zip(listed[::-1], ways[-2::-1], strict=True):
            left = odds.mines - len(cells)
            totals = [total for total in options if total <= left]
            weights = [float(len(options[total]) * before[left - total]) for total in totals]
            cells += rng.choice(options[rng.choices(totals, weights)[0]])
        cells += rng.sample(interior, odds.mines - len(cells))
        layouts.append(to_bits(analysis.frontier.mines) | sum(1 << cell for cell in cells))
    return layouts
