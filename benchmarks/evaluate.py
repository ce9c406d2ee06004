"""`evaluate` on one core and on two, and the memory that a long run keeps. Needs idle cores."""

import argparse
import pickle
from time import perf_counter

from mplgames import evaluate, game2048, minesweeper

CASES = {
    "Minesweeper expert, safest": (minesweeper.agents.safest, minesweeper.Board("expert"), 250),
    "Minesweeper beginner, random": (minesweeper.agents.random, minesweeper.Board(), 4000),
    "2048, greedy": (game2048.agents.greedy, game2048.Board(), 400),
}


def seconds(agent, board, games, n_jobs):
    start = perf_counter()
    evaluate(agent, board, games, n_jobs=n_jobs, progress=False)
    return perf_counter() - start


def speed_up(repeats):
    print(f"{'':30}{'games':>7}{'1 core':>9}{'2 cores':>9}{'ratio':>7}")
    for name, (agent, board, games) in CASES.items():
        for n_jobs in (1, 2):  # start the workers, and let every process import what it needs
            seconds(agent, board, games // 5, n_jobs)
        runs = [[seconds(agent, board, games, n_jobs) for n_jobs in (1, 2)] for _ in range(repeats)]
        one, two = map(min, zip(*runs, strict=True))
        print(f"{name:30}{games:7}{one:8.2f}s{two:8.2f}s{one / two:7.2f}")


def memory(games):
    import resource

    def peak_megabytes():
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000  # kilobytes on Linux

    agent, board = minesweeper.agents.random, minesweeper.Board()
    str(evaluate(agent, board, 100, n_jobs=2, progress=False))
    before = peak_megabytes()
    results = evaluate(agent, board, games, n_jobs=2, progress=False)
    print(f"{games:,} games: peak memory went from {before:.0f} MB to {peak_megabytes():.0f} MB")
    print(f"Results, every move included: {len(pickle.dumps(results)) / games:.0f} bytes a game")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=2)
    parser.add_argument("--memory", type=int, metavar="GAMES", help="measure memory instead")
    args = parser.parse_args()
    if args.memory:
        memory(args.memory)
    else:
        speed_up(args.repeats)


if __name__ == "__main__":
    main()
