"""The solver's speed: odds beside ms_toollib, no-guess boards beside Tatham's, and large boards."""

import argparse
import resource
import subprocess
from statistics import mean, median
from time import process_time

import ms_toollib
import numpy as np

from mplgames.core.history import History
from mplgames.minesweeper import Board, Grid, Position, agents, hint, probabilities, puzzles
from mplgames.minesweeper.review import review_game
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
    print(f"{name:<48}{ours:>9.2f}{theirs:>9.2f}{theirs / ours:>7.1f}x")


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


def tatham(program, grid, mines, boards):
    start = children_milliseconds()
    command = [program, "--generate", str(boards), f"{grid.cols}x{grid.rows}n{mines}"]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return children_milliseconds() - start


def compare_no_guess(program, grid, mines, boards, rounds=5):
    rng = np.random.default_rng(0)
    ours = theirs = 0
    for _ in range(rounds):
        for seed, index in rng.integers([2**50, grid.size], size=(boards, 2)).tolist():
            ours += milliseconds(no_guess_mines, grid, mines, seed, divmod(index, grid.cols))
        # One more board, less a run of one, leaves out the time that the program takes to start.
        theirs += tatham(program, grid, mines, boards + 1) - tatham(program, grid, mines, 1)
    count = rounds * boards
    name = f"no-guess, {grid.rows}x{grid.cols}/{mines}, mean of {count}, sgt-mines"
    row(name, ours / count, theirs / count)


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


def spread(name, times):
    print(f"{name:<48}{median(times):>9.1f}{max(times):>9.1f}")


def time_large(side):
    grid, positions = Grid(side, side), list(large_game(side))
    mines = grid.size * 99 // 480
    for function in (probabilities, hint, agents.best):
        times = [milliseconds(function, position) for position in positions]
        spread(f"{function.__name__}, {len(times)} positions of {side}x{side}", times)
    starts = [grid.size // share for share in (200, 50, 20, 6, 3)]
    boards = [Board(rows=side, cols=side, mines=mines, head_start=n, seed=0) for n in starts]
    times = [milliseconds(hint, board.position, "safe") for board in boards]
    spread(f"hint, 5 head starts on {side}x{side}", times)
    times = [milliseconds(no_guess_mines, grid, mines, seed, (0, 0)) for seed in range(5)]
    spread(f"no-guess, 5 boards of {side}x{side}", times)


def time_proofs(games):
    """Time the hints of expert games, and count the steps of those that are hard."""
    times, made = [], {"expert hints": []}
    for seed in range(games):
        board = Board("expert", seed=seed)
        while not board.over:
            start, advice = process_time(), hint(board.position, "safe")
            times.append(1000 * (process_time() - start))
            if advice.difficulty in (3, 4):
                made["expert hints"].append(advice)
            play(board, agents.best(board.position))
    spread(f"hint, {len(times)} positions of expert", times[1:])  # the first one imports
    for difficulty in (3, 4):
        found = puzzles(games, difficulty, seed=0)
        made[f"puzzles of difficulty {difficulty}"] = [puzzle.hint for puzzle in found]
    for name, hints in made.items():
        short = mean(len(h.steps) <= 8 and "trial" not in h.steps[-1].rule for h in hints)
        print(f"{short:.1%} of {len(hints)} hard {name} are proved in 8 steps or fewer")


def time_expert(games):
    moves, reviews = [], []
    for seed in range(games):
        board = Board("expert", seed=seed)
        history = History(board)
        history.listen(lambda *events: None)  # it follows the board from its first listener on
        while not board.over:
            moves.append(milliseconds(lambda b: play(b, agents.best(b.position)), board))
        if board.status == "won":
            reviews.append(milliseconds(review_game, history))
    spread(f"best, {len(moves)} moves on expert", moves)
    spread(f"review, {len(reviews)} won expert games", reviews)
    for difficulty in range(1, 5):
        times = [milliseconds(puzzles, 1, difficulty, seed) for seed in range(100)]
        spread(f"puzzle, 100 of difficulty {difficulty}", times)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=200, help="expert games to play")
    parser.add_argument("--sgt-mines", default="/usr/games/sgt-mines", help="Tatham's program")
    parser.add_argument("--sides", type=int, nargs="*", default=[100, 255], help="large boards")
    args = parser.parse_args()

    print(f"{'ms':<48}{'ours':>9}{'peer':>9}{'ratio':>8}")
    compare_odds(args.games)
    compare_no_guess(args.sgt_mines, Grid(16, 30), 99, 200)
    compare_no_guess(args.sgt_mines, Grid(16, 30), 170, 20)
    compare_no_guess(args.sgt_mines, Grid(16, 16), 150, 5)
    print(f"\n{'ms':<48}{'median':>9}{'worst':>9}")
    time_expert(args.games)
    time_proofs(args.games)
    for side in args.sides:
        time_large(side)


if __name__ == "__main__":
    main()
