"""How many more expert games Minesweeper's `best` wins with some of its constants changed.

Two agents play the same game until their first different guess, so only that is played out: on
the game's own mines, and on other layouts that fit the position. For example:

    python benchmarks/paired_guesses.py '{"lookahead.MARGIN": 0.8}'
"""

import argparse
import json
from random import Random
from time import process_time

import numpy as np
from playouts import agent, guesses, new_game, other_mines, play_out


def gain_in_one_game(seed, changes, layouts):
    """Return the changed agent's extra chance of winning, or NaN if the two never differ."""
    game, old, new = new_game(seed), agent({}), agent(changes)
    for analysis, cell in guesses(game, old):
        if (other := new(analysis)) != cell:
            mines = [game.mines, *other_mines(analysis, layouts - 1, Random(f"other {seed}"))]
            with_new, with_old = (
                [play_out(game, guess, analysis.chances[guess], choose, each) for each in mines]
                for guess, choose in ((other, new), (cell, old))
            )
            return np.mean(with_new) - np.mean(with_old)
    return np.nan


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("changes", type=json.loads, help="new values by name, as JSON")
    parser.add_argument("--games", type=int, default=20_000)
    parser.add_argument("--layouts", type=int, default=10, help="to play each difference on")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    gains = []
    for games in range(1, args.games + 1):
        gains.append(gain_in_one_game(f"paired {args.seed} {games}", args.changes, args.layouts))
        if games % 1000 == 0 or games == args.games:
            points = 100 * np.nan_to_num(gains)
            print(
                f"{games} games, of which {np.isfinite(gains).sum()} differ: {points.mean():+.3f} "
                f"± {1.96 * points.std() / games**0.5:.3f} points (95%), {process_time():.0f} s",
                flush=True,
            )


if __name__ == "__main__":
    main()
