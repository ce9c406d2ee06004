"""Time 2048's animation frames beside a full redraw of 16 patches and 16 texts.

    python benchmarks/game2048_frames.py --backend TkAgg

This needs a display.
"""

import argparse
import statistics
import time

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.patches import FancyBboxPatch

from mplgames import Game2048
from mplgames.game2048 import Board, agents


def plain_redraws(game):
    """Time the same board, at the same size, drawn the usual way."""
    fig = plt.figure(figsize=game.fig.get_size_inches())
    ax = fig.add_axes((0, 0, 1, 1), xlim=game.ax.get_xlim(), ylim=game.ax.get_ylim())
    ax.set_axis_off()
    for (row, col), value in np.ndenumerate(game.board.tiles):
        ax.add_patch(FancyBboxPatch((col - 0.35, row - 0.35), 0.7, 0.7, "round,pad=0.1", fc="tan"))
        ax.text(col, row, value or "", size=26, weight="bold", ha="center", va="center")
    plt.pause(0.3)
    times = []
    for _ in range(100):
        began = time.perf_counter()
        fig.canvas.draw()
        fig.canvas.flush_events()
        times.append(time.perf_counter() - began)
    return statistics.median(times) * 1000


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--backend", default="TkAgg")
    parser.add_argument("--size", type=int, default=4)
    args = parser.parse_args()
    plt.switch_backend(args.backend)
    board = Board(args.size, seed=2027)
    while board.turn < 4 * args.size**2 and not board.over:
        board.move(agents.greedy(board.tiles))
    game, costs, gaps, frames = Game2048(board=board), [], [], []
    update = game._connection.artist.update_screen

    def timed_update(*arguments):
        frames.append(time.perf_counter())
        sent = update(*arguments)
        if args.backend.lower() == "tkagg":  # Tk puts off painting until it is idle
            game.fig.canvas.get_tk_widget().update_idletasks()
        costs.append(time.perf_counter() - frames[-1])
        return sent

    plt.pause(0.5)
    game._connection.artist.update_screen = timed_update
    for _ in range(30):
        frames.clear()
        game.move(agents.best(board.tiles))
        game.fig.canvas.start_event_loop(0.25)
        gaps += np.diff(frames).tolist()
    ours, plain = statistics.median(costs) * 1000, plain_redraws(game)
    print(f"{args.backend}: full redraw {plain:.1f} ms, frame {ours:.2f} ms, {plain / ours:.1f}x")
    print(f"{1 / statistics.mean(gaps):.0f} frames a second")


if __name__ == "__main__":
    main()
