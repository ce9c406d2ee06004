"""Make games.gif, the picture in the README."""

from functools import partial
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np

from mplgames import Game2048, Minesweeper
from mplgames.game2048 import Board, agents
from mplgames.game2048.motion import Motion
from mplgames.toolkit.draw.animation import Animation
from mplgames.toolkit.gif import GifWriter

plt.switch_backend("agg")
fig = plt.figure(figsize=(9.2, 5.2), dpi=100, facecolor="#f3f5f9")
mines = Minesweeper(
    rows=10, cols=14, mines=22, seed=8, no_guess=True, ax=fig.add_axes((0, 0, 0.56, 1))
)
board = Board(seed=2)
while board.turn < 940:
    board.move(agents.best(board.tiles))
tiles = Game2048(board=board, ax=fig.add_axes((0.56, 0, 0.44, 1)))


def hold(motion, seconds, _):
    return motion(seconds)


def play():
    """Yield once for each frame: Minesweeper follows its hints while 2048 plays."""
    mines.reveal(5, 6)
    for turn in range(36):
        if turn % 3 == 0:
            hint = mines.hint()
        elif turn % 3 == 2:
            (mines.flag if hint.kind == "mine" else mines.reveal)(*hint.cell)
        before, direction = board.copy(), agents.best(board.tiles)
        tiles.move(direction)
        motion = Motion(before, direction, board)
        for seconds in np.arange(1, 11) * 0.04:
            with tiles.updating():
                still = Animation(partial(hold, motion, seconds), 60)
                tiles._control.ui.animation = still if seconds < 0.2 else None
            yield


writer = GifWriter(fps=25)
with writer.saving(fig, Path(__file__).with_name("games.gif"), 100):
    for frame, _ in enumerate(play()):
        if frame % 20 == 0:
            writer.sample_colors()
    for game in (mines, tiles):
        while game.undo():
            pass
    for _ in play():
        writer.grab_frame()
