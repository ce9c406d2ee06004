"""`evaluate`, `grade` and `tournament`: cores, the cost of a process each, and memory.

Needs idle cores.
"""

import argparse
import json
import pickle
import runpy
import tempfile
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path
from time import perf_counter

import numpy as np
import psutil

from mplgames import evaluate, game2048, grade, minesweeper, tournament

LESSON = Path(__file__).parents[1] / "notebooks" / "5-minesweeper-agent.ipynb"
CONNECT_FOUR = Path(__file__).parents[1] / "examples" / "connect_four.py"
#: Takes a while to load, as if it were training, and then plays at random.
TRAINS = "import time\ntime.sleep(0.5)\nfrom mplgames.core.agents import random as play"
CASES = {
    "Minesweeper expert, safest": (minesweeper.agents.safest, minesweeper.Board("expert"), 250),
    "Minesweeper beginner, random": (minesweeper.agents.random, minesweeper.Board(), 4000),
    "2048, greedy": (game2048.agents.greedy, game2048.Board(), 400),
}
CLASSES = {
    "Minesweeper beginner, simple": (minesweeper.agents.simple, minesweeper.Board(), 20),
    "Minesweeper expert, safest": (minesweeper.agents.safest, minesweeper.Board("expert"), 4),
    "2048, greedy": (game2048.agents.greedy, game2048.Board(), 2),
}


def cpu_seconds():
    """Return the processor time of this process and of all its workers, alive or not."""
    here = psutil.Process()
    return sum(sum(each.cpu_times()[:4]) for each in [here, *here.children(recursive=True)])


def seconds(function, *args):
    """Call a function, and return the wall time and the CPU time that it took."""
    wall = perf_counter()
    cpu = cpu_seconds()
    function(*args)
    return perf_counter() - wall, cpu_seconds() - cpu


def side_by_side(headings, cases, first, second, repeats):
    """Print the best times of the functions `first` and `second` on each case."""
    print(f"{'':30}{headings[0]:>12}{headings[1]:>12}{'ratio':>7}{'ratio of CPU time':>19}")
    for name, case in cases.items():
        # One run more, which starts the workers and lets every process import what it needs.
        runs = [(seconds(first, *case), seconds(second, *case)) for _ in range(repeats + 1)]
        (one, one_cpu), (two, two_cpu) = np.min(runs[1:], axis=0)
        print(f"{name:30}{one:11.2f}s{two:11.2f}s{one / two:7.2f}{one_cpu / two_cpu:19.2f}")


def on_one_core(agent, board, games):
    evaluate(agent, board, games, progress=False)


def on_two_cores(agent, board, games):
    evaluate(agent, board, games, n_jobs=2, progress=False)


def grade_copies(agent, board, students, games=100, notebooks=False):
    """Grade a class in which everyone hands in `agent`. With `notebooks`, half are lesson 5."""
    with tempfile.TemporaryDirectory() as folder:
        for number in range(students):
            source = f"from {agent.__module__} import {agent.__name__} as play"
            if notebooks and number % 2:
                cells = json.loads(LESSON.read_bytes())["cells"]
                cells.append({"cell_type": "code", "source": source})
                Path(folder, f"student{number}.ipynb").write_text(json.dumps({"cells": cells}))
            else:
                Path(folder, f"student{number}.py").write_text(source)
        return grade(folder, board, games, progress=False)


def evaluate_copies(agent, board, students):
    """Evaluate `agent` once for each student, which plays the same games as `grade_copies`."""
    for _ in range(students):
        evaluate(agent, board, progress=False)


def megabytes():
    return psutil.Process().memory_info().rss / 1e6


def megabytes_in_referees():
    return sum(each.memory_info().rss for each in psutil.Process().children()) / 1e6


def memory(games=100_000, students=200):
    """Print how memory grows while grading a large class, and while playing many games."""
    agent, board = minesweeper.agents.random, minesweeper.Board()
    str(grade_copies(agent, board, 2))
    before = megabytes()
    with ThreadPoolExecutor() as threads:
        run = threads.submit(grade_copies, agent, board, students, notebooks=True)
        totals = []
        while not wait([run], 0.5).done:
            totals.append(megabytes_in_referees())
    assert all(row["mark"] is not None for row in run.result().rows.values())
    print(f"{students} submissions: memory went from {before:.0f} MB to {megabytes():.0f} MB")
    quarters = ", ".join(f"{np.median(part):.0f}" for part in np.array_split(totals, 4))
    print(f"Its referees held {quarters} MB in each quarter of {len(totals) / 2:.0f} s")
    before = megabytes()
    results = evaluate(agent, board, games, n_jobs=2, progress=False)
    print(f"{games:,} games: memory went from {before:.0f} MB to {megabytes():.0f} MB")
    print(f"Results, every move included: {len(pickle.dumps(results)) / games:.0f} bytes a game")


def lesson(repeats):
    """Time the whole of `grade` for one game, so the start of its processes is included."""
    options = {"agent": "reckless", "progress": False}
    times = []
    for _ in range(repeats):
        start = perf_counter()
        (row,) = grade(LESSON, minesweeper.Board(), 1, **options).rows.values()
        times.append(perf_counter() - start)
    print(f"Lesson 5 is graded in {min(times):.1f} s. To review: {row['review'] or 'nothing'}")


def league(students, games):
    """Time a tournament of Connect Four, and count how often submissions are loaded."""
    board = runpy.run_path(str(CONNECT_FOUR))["ConnectFour"]()
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryDirectory() as logs:
        loads = Path(logs, "loads")
        note = f"print(file=open({str(loads)!r}, 'a'), flush=True)\n"
        for number in range(students):
            Path(folder, f"student{number}.py").write_text(note + TRAINS)
        start = perf_counter()
        cpu_before = cpu_seconds()
        played = tournament(folder, board, games)
        wall = perf_counter() - start
        cpu = cpu_seconds() - cpu_before
        count = len(loads.read_text())
    total = len(played) // 2 * games
    print(f"{students} students played {total:,} games of Connect Four in {wall:.1f} s")
    print(f"That took {cpu:.1f} s of CPU time, and {count} loads of 0.5 s each")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "what", nargs="?", choices=("cores", "grade", "memory", "lesson", "tournament")
    )
    parser.add_argument("--repeats", type=int, default=2)
    parser.add_argument("--students", type=int, help="by default 30, or 200 for memory")
    parser.add_argument("--games", type=int, default=10, help="for each pair in a tournament")
    args = parser.parse_args()
    if args.what == "memory":
        memory(students=args.students or 200)
    elif args.what == "lesson":
        lesson(args.repeats)
    elif args.what == "tournament":
        league(args.students or 30, args.games)
    elif args.what == "grade":
        side_by_side(("grade", "evaluate"), CLASSES, grade_copies, evaluate_copies, args.repeats)
    else:
        side_by_side(("1 core", "2 cores"), CASES, on_one_core, on_two_cores, args.repeats)


if __name__ == "__main__":
    main()
