"""Time each feature of the figures on Agg, on small and large inputs."""

import os
import statistics
import tempfile
import time
from itertools import count
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np

from mplgames import Game2048, Minesweeper, load
from mplgames.game2048 import DIRECTIONS, Board


def report(label, action, repeats=15):
    times = []
    for _ in range(repeats):
        began = time.perf_counter()
        action()
        times.append((time.perf_counter() - began) * 1000)
    print(f"{label:<46}{statistics.median(times):>9.1f}{max(times):>9.1f}", flush=True)


def shown(game):
    game.fig.canvas.draw()
    return game


def resize(game, steps=count()):  # noqa: B008
    game.fig.set_size_inches(8 + next(steps) % 50 / 10, 7)
    game.fig.canvas.draw()


def minesweeper(label, **size):
    report(f"{label}: new figure, drawn", lambda: shown(Minesweeper(**size)).close(), 3)
    game = shown(Minesweeper(seed=11, **size))
    board, rng = game.board, np.random.default_rng(0)
    middle = [side // 2 for side in board.shape]
    report(f"{label}: first reveal", lambda: game.reveal(*middle), 1)

    def reveal():
        near = board.grid.count(board.clicked) > 0
        game.reveal(*rng.choice(np.argwhere(near & ~board.clicked & ~board.mines)))

    with game.updating():
        while board.clicked.mean() < 0.4 and board.turn < 600:
            reveal()
    report(f"{label}: hint", game.hint)
    game.show_odds = True
    report(f"{label}: undo with the odds on", game.undo)
    game.show_odds = False
    report(f"{label}: redo", game.redo)
    report(f"{label}: resize", lambda: resize(game))
    report(f"{label}: loss and verdict", lambda: game.reveal(*np.argwhere(board.mines)[0]), 1)


def game2048(label, size, moves, folder):
    game, rng = Game2048(board=Board(size, seed=11)), np.random.default_rng(0)
    with game.updating():
        while game.board.turn < moves:
            game.board.move(DIRECTIONS[rng.integers(4)])
    shown(game)
    report(f"{label}: move", lambda: game.move(game.board.legal_moves[0]))
    report(f"{label}: undo", game.undo)
    report(f"{label}: hint", game.hint)
    report(f"{label}: resize", lambda: resize(game))
    report(f"{label}: save", lambda: game.save(folder / "game.json"), 3)
    report(f"{label}: load", lambda: load(folder / "game.json").close(), 3)
    report(f"{label}: GIF", lambda: game.save_gif(folder / "game.gif", progress=False), 1)
    game.replay(play=False)
    report(f"{label}: scrub the replay", lambda: game.replayer.scrub(rng.random()))


def main():
    plt.switch_backend("agg")
    Minesweeper(seed=0).reveal(0, 0)  # imports are timed by startup.py
    print(f"{'milliseconds':<46}{'median':>9}{'worst':>9}")
    with tempfile.TemporaryDirectory() as os.environ["MPLGAMES_HOME"]:
        folder = Path(os.environ["MPLGAMES_HOME"])
        minesweeper("expert", level="expert")
        minesweeper("100x100", rows=100, cols=100, mines=2000)
        minesweeper("255x255", rows=255, cols=255, mines=13_000)
        game2048("4x4, 50 moves", 4, 50, folder)
        game2048("16x16, 20,000 moves", 16, 20_000, folder)


if __name__ == "__main__":
    main()
