"""How well a 2048 agent plays on the real Board. The published figures use --games 100."""

import argparse
from statistics import mean, median, stdev
from time import process_time

from mplgames.core.rng import with_rng
from mplgames.game2048 import Board, Network, agents


def play(agent, board):
    agent = with_rng(agent, board.seed)
    while not board.over:
        board.move(agent(board.tiles))
    return board


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--agent", choices=["random", "greedy", "best"], default="best")
    parser.add_argument("--depth", type=int, help="play a network this deep instead")
    parser.add_argument("--weights", help="the network for --depth; by default the shipped one")
    parser.add_argument("--size", type=int, default=4)
    parser.add_argument("--games", type=int, default=5)
    parser.add_argument("--seed", type=int, default=0, help="that of the first game")
    args = parser.parse_args()
    agent = getattr(agents, args.agent)
    if args.depth:
        network = Network.load(args.weights) if args.weights else agents.shipped()
        agent = agents.from_network(network, args.depth)
    agent(Board(args.size).tiles)  # load the tables before the clock starts

    start = process_time()
    boards = [play(agent, Board(args.size, seed=args.seed + game)) for game in range(args.games)]
    seconds = process_time() - start

    scores = [board.score for board in boards]
    margin = f" ± {1.96 * stdev(scores) / len(scores) ** 0.5:,.0f}" if len(scores) > 1 else ""
    print(f"{agent.__name__}, {args.games} games from seed {args.seed}")
    print(f"mean score {mean(scores):,.0f}{margin}, median {median(scores):,.0f}")
    print(f"{1000 * seconds / sum(board.turn for board in boards):.2f} ms a move")
    largest = [int(board.tiles.max()) for board in boards]
    for tile in sorted(set(largest)):
        print(f"reached {tile:>6}: {mean(top >= tile for top in largest):.0%}")


if __name__ == "__main__":
    main()
