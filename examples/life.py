"""Conway's Game of Life: a simulation, which is a game in real time with no ending."""

from contextlib import suppress

import matplotlib.pyplot as plt
import numpy as np
from scipy.signal import convolve2d

from mplgames.toolkit import Button, Game, Look, Message, Number, Readout, Rules, cell_on, move

NEIGHBOURS = [[1, 1, 1], [1, 0, 1], [1, 1, 1]]
GLIDER = [[0, 1, 0], [0, 0, 1], [1, 1, 1]]


class Life(Rules):
    """These rules have no `status`, so the figure has no clock or records, and starts paused."""

    setting_table = (Number("size", 30, "the side of the board", low=5, high=255),)

    def __init__(self, size=30, *, seed=None):
        super().__init__(seed, size=size)
        self.shape = (size, size)
        self.generation = 0
        self.alive = np.zeros(self.shape, bool)
        self.alive[1:4, 1:4] = GLIDER

    @property
    def score(self):
        return int(self.alive.sum())

    @property
    def actions(self):
        return [("advance",), *(("toggle", *cell) for cell in np.ndindex(self.shape))]

    @property
    def legal_moves(self):
        return self.actions  # every action is always legal, so none needs trying on a copy

    @move
    def advance(self):
        counts = convolve2d(self.alive, NEIGHBOURS, mode="same", boundary="wrap")
        self.alive = (counts == 3) | (self.alive & (counts == 2))
        self.generation += 1

    @move
    def toggle(self, row, col):
        self.alive[cell_on(self.shape, row, col)] ^= True

    @move
    def scatter(self, share):
        """Replace the pattern with a random one, in which about `share` of the cells are alive."""
        rng = self.stable_rng()
        self.alive = np.reshape([rng.random() < share for _ in range(self.alive.size)], self.shape)
        self.generation = 0


class LifeGame(Game):
    rules = Life
    title = "Life"
    goal = (
        "A live cell stays alive if it has two or three live neighbours. A dead cell with exactly "
        "three comes to life. Opposite edges meet."
    )
    mouse_help = (("Click, drag", "Draw or erase"),)
    tick_seconds = 0.1

    def tick(self):
        self.play("advance")

    def click(self, row, col, button):
        self.play("toggle", row, col)

    def drag(self, row, col, button):
        # The first cell of a stroke is toggled, and the other cells are set to match it.
        start = self.ui.drag_start
        alive = self.board.alive
        if (row, col) == start or alive[row, col] != alive[start]:
            self.play("toggle", row, col)

    def codes(self, board, view):
        return board.alive[view]

    def look(self, alive):
        return Look(self.theme.accent if alive else self.theme.opened)

    def describe(self, row, col):
        return "alive" if self.shown.alive[row, col] else "dead"

    def tools(self):
        return (
            Button("play", ("scatter", 0.3), label="Random"),
            Button("play", ("scatter", 0), label="Clear", enabled=self.shown.score > 0),
        )

    def readouts(self):
        board = self.shown
        return Readout("ALIVE", f"{board.score:,}"), Readout("GENERATION", f"{board.generation:,}")

    def message(self):
        return Message("Paused. Draw, then run or step." if self.ui.paused else "")


if __name__ == "__main__":
    game = LifeGame()
    with suppress(KeyboardInterrupt):
        plt.show()
