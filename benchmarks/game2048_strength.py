"""How well a 2048 agent plays on the real Board."""

import argparse

from mplgames import evaluate
from mplgames.game2048 import Board, Network, agents


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--agent", choices=["random", "greedy", "best"], default="best")
    parser.add_argument("--depth", type=int, help="play a network this deep instead")
    parser.add_argument("--weights", help="the network for --depth; by default the shipped one")
    parser.add_argument("--size", type=int, default=4)
    parser.add_argument("--games", type=int, default=5)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    agent = getattr(agents, args.agent)
    if args.depth:
        network = Network.load(args.weights) if args.weights else agents.shipped()
        agent = agents.from_network(network, args.depth)
    agent(Board(args.size).tiles)  # load the tables before the clock starts

    results = evaluate(agent, Board(args.size), args.games, seed=args.seed, progress=False)
    low, high = results.score_interval
    games = len(results)  # fewer than were asked for, after Ctrl+C
    print(f"{results.name}, {games} games, seed {args.seed}, {len(results.forfeits)} forfeits")
    print(f"mean score {results.mean_score:,.0f} ({low:,.0f} to {high:,.0f})")
    print(f"{1000 * results.time_per_move:.2f} ms a move")
    for tile, rate in results.tile_rates.items():
        print(f"reached {tile:>6}: {rate:.0%}")


if __name__ == "__main__":
    main()
