"""Time each feature of the figures on Agg, on small and large inputs."""

import os
import statistics
import tempfile
import time
from itertools import count
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.backend_bases import KeyEvent

from mplgames import Game2048, Minesweeper, load
from mplgames.game2048 import DIRECTIONS, Board, agents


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


def shown_still(board):
    fig = board.plot().figure
    fig.canvas.draw()
    return fig


def panels(label, game):
    def press(*keys):
        for key in keys:
            event = KeyEvent("key_press_event", game.fig.canvas, key)
            game.fig.canvas.callbacks.process(event.name, event)

    report(f"{label}: open and close the records", lambda: press("b", "escape"))
    press(",")
    report(f"{label}: step a setting", lambda: press("right"))
    press("escape")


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
    report(f"{label}: a move", reveal)
    game.annotate(lambda position: position.grid.count(position.covered))
    report(f"{label}: a move with values on the cells", reveal)
    game.annotate(None)
    report(f"{label}: still picture", lambda: plt.close(shown_still(board)), 3)
    report(f"{label}: loss and verdict", lambda: game.reveal(*np.argwhere(board.mines)[0]), 1)
    report(f"{label}: review of {board.turn} moves", lambda: game.review(progress=False), 1)
    report(f"{label}: retry", game.retry, 1)
    panels(label, game)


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


def review_2048(size, moves):
    game = Game2048(size, seed=11)
    with game.updating():
        while game.board.turn < moves and not game.board.over:
            game.move(agents.best(game.board.tiles))
    label = f"{size}x{size}: review of {game.board.turn:,} moves"
    report(label, lambda: game.review(progress=False), 1)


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
        review_2048(4, 2000)
        review_2048(5, 500)


if __name__ == "__main__":
    main()
