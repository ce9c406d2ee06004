"""Lights Out: a whole game on the toolkit, with undo, clock, saves, records and themes."""

from contextlib import suppress

import matplotlib.pyplot as plt
import numpy as np

from mplgames.toolkit import Game, Look, Rules, cell_on, circle, move


class Lights(Rules):
    """Pressing a light flips it and its four neighbours. Turn them all off."""

    def __init__(self, size=5, *, seed=None):
        super().__init__(seed, size=size)
        self.shape, self.lit = (size, size), np.zeros((size, size), bool)
        self.actions = [("press", row, col) for row, col in np.ndindex(self.shape)]
        rng = self.stable_rng()
        while not self.lit.any():  # scramble by pressing, so that there is always a solution
            for _ in range(2 * size):
                self.flip(rng.integers(size), rng.integers(size))

    @property
    def status(self):
        return "playing" if self.lit.any() else "won"

    def flip(self, row, col):
        rows, cols = np.indices(self.shape)
        self.lit ^= abs(rows - row) + abs(cols - col) <= 1

    @move
    def press(self, row, col):
        if self.over:
            return False
        self.flip(*cell_on(self.shape, row, col))


class LightsOut(Game):
    rules = Lights
    title = "Lights Out"
    goal = Lights.__doc__

    def codes(self, board, view):
        return board.lit[view]

    def look(self, lit):
        glow = (circle(0, 0, 0.2, "lightyellow"),) if lit else ()
        return Look("gold" if lit else self.theme.covered, glow, raised=True)

    def describe(self, row, col):
        return "lit" if self.shown.lit[row, col] else "dark"

    def click(self, row, col, button):
        self.play("press", row, col)


if __name__ == "__main__":
    game = LightsOut(theme="dark")
    with suppress(KeyboardInterrupt):
        plt.show()
