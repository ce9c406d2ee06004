"""How often a Minesweeper agent wins."""

import argparse
from time import process_time

from mplgames import evaluate
from mplgames.minesweeper import Board, agents

RULES = ["safe", "opening"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--agent", choices=agents.__all__, default="best")
    parser.add_argument("--level", default="expert")
    parser.add_argument("--first-click", choices=RULES, nargs="+", default=RULES)
    parser.add_argument("--games", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    agent = getattr(agents, args.agent)

    print(f"{args.agent}, {args.games} {args.level} games, seed {args.seed}")
    print(f"{'first click':<12}{'wins':>8}{'95% interval':>18}{'forfeits':>10}{'s a game':>10}")
    for rule in args.first_click:
        start = process_time()
        board = Board(args.level, first_click=rule)
        results = evaluate(agent, board, args.games, seed=args.seed, progress=False)
        seconds = (process_time() - start) / len(results)
        low, high = results.win_rate_interval
        print(
            f"{rule:<12}{results.win_rate:>8.2%}{f'{low:.2%} to {high:.2%}':>18}"
            f"{len(results.forfeits):>10}{seconds:>10.3f}"
        )


if __name__ == "__main__":
    main()
