"""Fit the weights of Minesweeper's look-ahead again, and print them beside those in use.

At each guess, the safest few cells are each played out to the end on the same mines. The
differences between their results are regressed on the differences between their features.

A game takes about a tenth of a second. The results are noisy: 700 games leave the weight of the
next risk uncertain by 0.9, so a fit that could replace the weights needs some 100,000 or more.
"""

import argparse
from itertools import islice
from unittest.mock import patch

import numpy as np
from playouts import agent, guesses, new_game, play_out

from mplgames.minesweeper.solver.guess import endgame, lookahead
from mplgames.minesweeper.solver.guess.fifty_fifty import sunk_risks
from mplgames.minesweeper.solver.guess.what_if import WhatIf

NAMES = list(lookahead.WEIGHTS)
CELLS = 6


def rivals(analysis):
    """Yield the cells that the look-ahead would weigh, each with its expected features."""
    if analysis.tangled or analysis.odds.log_layouts < np.log(endgame.MAX_LAYOUTS):
        return
    what_if, risk = WhatIf(analysis), analysis.chances
    ahead, sunk = lookahead.Lookahead(what_if), dict(sorted(sunk_risks(what_if)))
    if any(np.isclose(sunk[cell], risk[cell]) for cell in sunk):
        return  # a 50/50 is taken at once
    cells = sorted(
        lookahead.candidates(what_if), key=lambda c: (risk[c], len(what_if.unknown_neighbours(c)))
    )
    for cell in cells:
        if 1 - risk[cell] < lookahead.MARGIN * (1 - risk[cells[0]]):
            return
        if cell not in ahead.dead and len(outcomes := what_if.outcomes_of_opening(cell)) > 1:
            expected = dict.fromkeys(NAMES, 0.0) | {"sunk risk": sunk.get(cell, 0.0)}
            for chance, odds in outcomes:
                for name, value in ahead.features(cell, odds).items():
                    expected[name] += chance * value
            yield cell, list(expected.values())


def sums_of_one_game(seed):
    """Return a game's share of X'X and X'y, side by side."""
    game, best, sums = new_game(seed), agent({}), np.zeros((len(NAMES), len(NAMES) + 1))
    for analysis, _ in guesses(game, best):
        with patch("mplgames.minesweeper.solver.guess.what_if.WORK_LIMIT", 10**9):
            chosen = list(islice(rivals(analysis), CELLS))
        rows = [
            [*features, play_out(game, cell, analysis.chances[cell], best)]
            for cell, features in chosen
        ]
        if len(rows) > 1:
            differences = rows - np.mean(rows, axis=0)
            sums += differences[:, :-1].T @ differences
    return sums


def fit(sums):
    weights = np.linalg.lstsq(sums[:, :-1], sums[:, -1])[0]
    return weights / weights[NAMES.index("survival")]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=20_000)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    sums = np.array([sums_of_one_game(f"fit {args.seed} {n}") for n in range(args.games)])
    rng = np.random.default_rng(0)
    resampled = [fit(rng.choice(sums, len(sums)).sum(axis=0)) for _ in range(400)]
    intervals = np.percentile(resampled, [2.5, 97.5], axis=0)
    print(f"{'feature':<16}{'in use':>9}{'fitted':>9}   95% interval, from {args.games} games")
    for name, weight, low, high in zip(NAMES, fit(sums.sum(axis=0)), *intervals, strict=True):
        print(f"{name:<16}{lookahead.WEIGHTS[name]:>9.4f}{weight:>9.4f}   {low:.4f} to {high:.4f}")


if __name__ == "__main__":
    main()
