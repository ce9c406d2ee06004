"""Time moves that change most of a board, on Agg, beside a blitted imshow of the same values.

Both sides do the same work for a frame: they are given new values, and paint as many pixels.
"""

import os
import statistics
import tempfile
import time

import matplotlib.pyplot as plt
import numpy as np

from mplgames import Minesweeper
from mplgames.toolkit import Game, Look, Rules, move

FRAMES = 60
rng = np.random.default_rng(2027)


class Noise(Rules):
    """Each step gives every cell a new state, from pictures that were made beforehand."""

    def __init__(self, side=240, states=8, *, seed=None):
        super().__init__(seed, side=side, states=states)
        self.cells = np.zeros((side, side), np.uint8)

    @property
    def shape(self):
        return self.cells.shape

    @property
    def status(self):
        return "playing"

    @move
    def step(self):
        self.cells = NOISE[self.turn % len(NOISE)] % self.settings["states"]


NOISE = rng.integers(256, size=(7, 240, 240), dtype=np.uint8)


class NoiseGame(Game):
    rules = Noise
    cell_sizes = (2, 20)

    def codes(self, board, view):
        return board.cells[view]

    def look(self, code):
        return Look(self.theme.tiles[code])


def blitted_imshow(game, values):
    """Return a function that shows new values in as many pixels as the game's cells cover."""
    corners = [(-0.5, -0.5), np.subtract(values.shape[::-1], 0.5)]
    size = np.ptp(game.ax.transData.transform(corners), axis=0)
    assert (size <= game.fig.bbox.size).all(), "the whole board must be in view"
    fig = plt.figure(figsize=size / game.fig.dpi, dpi=game.fig.dpi)
    ax = fig.add_axes((0, 0, 1, 1))
    ax.set_axis_off()
    image = ax.imshow(values, interpolation="nearest", aspect="auto", animated=True)
    fig.canvas.draw()

    def show(values):
        image.set_data(values)
        ax.draw_artist(image)
        fig.canvas.blit(ax.bbox)

    return show


def compare(label, game, ratio, make_move, values):
    """Time moves and frames of imshow in turn, so that both meet the same load."""
    game.fig.set_dpi(100 * ratio)
    game.fig.canvas.draw()
    game.zoom(0.01)
    show = blitted_imshow(game, values())
    ours, theirs = [], []
    for _ in range(FRAMES):
        for times, frame in ((ours, make_move), (theirs, lambda: show(values()))):
            began = time.perf_counter()
            frame()
            times.append((time.perf_counter() - began) * 1000)
    painted = np.array(game.fig.canvas.buffer_rgba())
    game.fig.canvas.draw()
    is_same = painted == np.asarray(game.fig.canvas.buffer_rgba())
    assert is_same[100 * ratio :].all(), "below the clock, a full redraw must change nothing"
    ours, theirs = statistics.median(ours), statistics.median(theirs)
    print(f"{label:<44}{ratio:>6}{theirs:>9.2f}{ours:>10.2f}{theirs / ours:>7.1f}x", flush=True)
    plt.close("all")


def noise(ratio, states):
    game = NoiseGame(states=states)
    label = f"240x240, random cells of {states} kinds"
    compare(label, game, ratio, lambda: game.play("step"), lambda: game.board.cells)


def annotated(ratio, label, top, fmt=None, opened=0.0, as_arrays=False):
    game = Minesweeper(level="expert", seed=3)
    board = game.board
    game.reveal(8, 15)
    for cell in np.argwhere(~board.mines & (rng.random(board.shape) < opened)):
        game.reveal(*cell)
    covered = tuple(np.argwhere(~board.clicked)[0])

    def values(position=None):
        return rng.random(board.shape) * top

    game.annotate(values, fmt=fmt)
    frame = (lambda: game.annotate(values())) if as_arrays else (lambda: game.flag(*covered))
    compare(f"expert, 480 new {label}", game, ratio, frame, values)


def main():
    plt.switch_backend("agg")
    print(f"{'milliseconds a frame':<44}{'ratio':>6}{'imshow':>9}{'mplgames':>10}{'gain':>8}")
    with tempfile.TemporaryDirectory() as os.environ["MPLGAMES_HOME"]:
        for ratio in (1, 2):
            noise(ratio, 2)
            noise(ratio, 16)
            annotated(ratio, "values from 0 to 1", 1)
            annotated(ratio, "values, half open", 1, opened=0.5)
            annotated(ratio, "values, given as an array", 1, opened=0.5, as_arrays=True)
            annotated(ratio, "texts that never repeat", 1000, ".2f")


if __name__ == "__main__":
    main()
