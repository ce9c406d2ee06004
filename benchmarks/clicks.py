"""Time a click on expert Minesweeper, press plus release to pixels, beside a baseline.

    python benchmarks/clicks.py BASELINE.py --backend agg

BASELINE.py is Jake VanderPlas's Matplotlib Minesweeper of 2012. TkAgg and QtAgg need a display.
"""

import argparse
import os
import runpy
import statistics
import tempfile
import time

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.backend_bases import MouseEvent

from mplgames import Minesweeper


def click(fig, xy, button=1):
    """Return the milliseconds that a click takes, the window's own painting included."""
    canvas, began = fig.canvas, time.perf_counter()
    for name in ("button_press_event", "button_release_event"):
        canvas.callbacks.process(name, MouseEvent(name, canvas, *xy, button))
        canvas.flush_events()
    return (time.perf_counter() - began) * 1000


def show(fig):
    if fig.canvas.required_interactive_framework:
        plt.pause(0.5)
    fig.canvas.draw()


def ours(seed, most=1000, **size):
    """Open the safe cells in view, in random order, and return each click's time."""
    game = Minesweeper(seed=seed, **size)
    show(game.fig)
    rows, cols = game._connection.artist.geometry.visible
    inside = np.zeros(game.board.shape, bool)
    inside[rows, cols][1:-1, 1:-1] = True
    inside |= not game._connection.artist.geometry.cropped
    times = []
    for row, col in np.random.default_rng(seed).permutation(np.argwhere(inside)):
        if len(times) < most and not (game.board.clicked[row, col] or game.board.mines[row, col]):
            times.append(click(game.fig, game.ax.transData.transform((col, row))))
            assert game.board.clicked[row, col]
    game.close()
    return times


def theirs(baseline, seed):
    game = baseline.expert()
    show(game.fig)
    times = []
    for x, y in np.random.default_rng(seed).permutation(np.argwhere(~game.clicked)):
        if not (game.clicked[x, y] or (game.mines is not None and game.mines[x, y])):
            times.append(click(game.fig, game.ax.transData.transform((x + 0.5, y + 0.5))))
    plt.close(game.fig)
    return times


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("baseline")
    parser.add_argument("--backend", default="agg")
    parser.add_argument("--seed", type=int, default=2027)
    args = parser.parse_args()
    plt.switch_backend(args.backend)
    baseline = runpy.run_path(args.baseline)["MineSweeper"]
    with tempfile.TemporaryDirectory() as os.environ["MPLGAMES_HOME"]:
        expert = statistics.median(ours(args.seed, level="expert"))
        old = statistics.median(theirs(baseline, args.seed))
        huge = statistics.median(ours(args.seed, 300, rows=255, cols=255, mines=13_400))
    print(f"{args.backend}: baseline {old:.1f} ms, mplgames {expert:.2f} ms, {old / expert:.0f}x")
    print(f"255x255: {huge:.2f} ms, {huge / expert:.2f} times a click on expert")


if __name__ == "__main__":
    main()
