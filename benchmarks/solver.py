"""The solver's speed: odds beside ms_toollib, no-guess boards beside Tatham's, and large boards."""

import argparse
import resource
import subprocess
from statistics import mean, median
from time import process_time

import ms_toollib
import numpy as np

from mplgames.minesweeper import Board, Grid, Position, agents, hint, probabilities
from mplgames.minesweeper.solver import certain, no_guess_mines


def milliseconds(function, *args):
    start = process_time()
    function(*args)
    return 1000 * (process_time() - start)


def play(board, answer):
    for move in board.moves_for(answer):
        board.play(move)


def stuck_positions(games):
    """Yield the positions of expert games in which no cell is safe."""
    for seed in range(games):
        board = Board("expert", seed=seed)
        board.reveal(3, 3)
        while not board.over:
            answer = agents.safest(board.position)
            if isinstance(answer, tuple):
                yield board.position
            play(board, answer)


def row(name, ours, theirs):
    print(f"{name:<44}{ours:>9.2f}{theirs:>9.2f}{theirs / ours:>7.1f}x")


def compare_odds(games):
    ours, theirs = [], []
    for position in stuck_positions(games):
        board = np.where(position.covered, 10, position.numbers).tolist()
        ours.append(milliseconds(probabilities, position))
        theirs.append(milliseconds(ms_toollib.cal_probability_onboard, board, 99))
    for average in (mean, median):
        name = f"odds, {average.__name__} of {len(ours)}, ms_toollib"
        row(name, average(ours), average(theirs))


def children_milliseconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return 1000 * (usage.ru_utime + usage.ru_stime)


def tatham(program, mines, boards):
    start = children_milliseconds()
    command = [program, "--generate", str(boards), f"30x16n{mines}"]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return children_milliseconds() - start


def compare_no_guess(program, mines, boards, rounds=5):
    grid, rng = Grid(16, 30), np.random.default_rng(0)
    ours = theirs = 0
    for _ in range(rounds):
        for seed, index in rng.integers([2**50, grid.size], size=(boards, 2)).tolist():
            ours += milliseconds(no_guess_mines, grid, mines, seed, divmod(index, grid.cols))
        # One more board, less a run of one, leaves out the time that the program takes to start.
        theirs += tatham(program, mines, boards + 1) - tatham(program, mines, 1)
    count = rounds * boards
    row(f"no-guess, {mines} mines, mean of {count}, sgt-mines", ours / count, theirs / count)


def large_game(side):
    """Yield positions of a game of expert's density, with flags on all the proved mines."""
    board = Board(rows=side, cols=side, mines=side * side * 99 // 480, seed=0)
    board.reveal(side // 2, side // 2)
    rng, turn = np.random.default_rng(0), 0
    while not board.over:
        safe, mines = certain(board.position)
        if turn % (side // 16) == 0:
            yield Position(board.position.numbers, board.mine_count, mines)
        lucky = rng.choice(np.argwhere(~board.mines & ~board.clicked))
        play(board, np.argwhere(safe) if safe.any() else lucky)
        turn += 1


def time_large(side):
    positions = list(large_game(side))
    for function in (probabilities, hint):
        times = [milliseconds(function, position) for position in positions]
        name = f"{function.__name__}, {len(times)} positions of {side}x{side}"
        print(f"{name:<44}{median(times):>9.1f}{max(times):>9.1f}")
    grid = Grid(side, side)
    times = [milliseconds(no_guess_mines, grid, grid.size * 99 // 480, s, (0, 0)) for s in range(5)]
    print(f"{f'no-guess, 5 boards of {side}x{side}':<44}{median(times):>9.1f}{max(times):>9.1f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=200, help="expert games to take odds from")
    parser.add_argument("--sgt-mines", default="/usr/games/sgt-mines", help="Tatham's program")
    parser.add_argument("--sides", type=int, nargs="*", default=[100, 255], help="large boards")
    args = parser.parse_args()

    print(f"{'expert, ms':<44}{'ours':>9}{'peer':>9}{'ratio':>8}")
    compare_odds(args.games)
    compare_no_guess(args.sgt_mines, 99, 200)
    compare_no_guess(args.sgt_mines, 170, 20)
    print(f"\n{'large boards, ms':<44}{'median':>9}{'worst':>9}")
    for side in args.sides:
        time_large(side)


if __name__ == "__main__":
    main()
