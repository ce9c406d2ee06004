"""Connect Four, for two people or against a small alpha-beta search."""

from contextlib import suppress

import matplotlib.pyplot as plt
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from mplgames.toolkit import Game, Look, Rules, cell_on, circle, mix, move

ROWS, COLS = 6, 7
INDICES = np.arange(ROWS * COLS).reshape(ROWS, COLS)
STRIPS = [*INDICES, *INDICES.T]  # every row and column, and below every diagonal
STRIPS += [grid.diagonal(offset) for grid in (INDICES, INDICES[::-1]) for offset in range(-2, 4)]
# The 69 ways to have four in a row, as indices into the flattened board.
LINES = np.vstack([sliding_window_view(strip, 4) for strip in STRIPS])


class ConnectFour(Rules):
    """Player 0's discs are 1, and player 1's are -1."""

    shape = (ROWS, COLS)
    actions = tuple(("drop", col) for col in range(COLS))

    def __init__(self, *, seed=None):
        super().__init__(seed)
        self.discs = np.zeros(self.shape, int)

    @property
    def to_move(self):
        return np.count_nonzero(self.discs) % 2

    @property
    def line_sums(self):
        """The sum of the discs in each line of four."""
        return self.discs.flat[LINES].sum(axis=1)

    @property
    def status(self):
        line_sums = self.line_sums
        if abs(line_sums).max() == 4:
            return "won" if line_sums.max() == 4 else "lost"
        return "drawn" if self.discs.all() else "playing"

    @property
    def legal_moves(self):  # optional, and quicker than trying each action on a copy
        return [] if self.over else [("drop", col) for col in range(COLS) if not self.discs[0, col]]

    def landing_row(self, col):
        """Return the row that a disc falls to, or -1 if the column is full."""
        return np.count_nonzero(self.discs[:, col] == 0) - 1

    @move
    def drop(self, col):
        _, col = cell_on(self.shape, 0, col)
        if self.over or self.landing_row(col) < 0:
            return False
        self.discs[self.landing_row(col), col] = -1 if self.to_move else 1


def search(board, depth, alpha=-np.inf, beta=np.inf):
    """Return a board's value for the player to move, and the best column (negamax)."""
    if board.over:  # the last move won or drew; a quicker win is worth more
        value = 0 if board.status == "drawn" else -10_000 - depth
        return value, None
    if depth == 0:  # cubing favours lines that one player has nearly filled
        return (board.line_sums**3).sum() * (-1 if board.to_move else 1), None
    best = None
    for col in (3, 2, 4, 1, 5, 0, 6):  # try the middle first, so that more branches are pruned
        after = board.copy()
        if alpha < beta and after.drop(col):
            value = -search(after, depth - 1, -beta, -alpha)[0]
            if value > alpha:
                alpha = value
                best = col
    return alpha, best


def alpha_beta(board):
    return "drop", search(board, depth=4)[1]


class ConnectFourGame(Game):
    rules = ConnectFour
    title = "Connect Four"
    goal = "Take turns to drop a disc into a column. The first to have four in a line wins."
    player_names = ("Red", "Yellow")

    def codes(self, board, view):
        return board.discs[view]

    def look(self, disc):
        if not disc:
            return Look(self.theme.covered, (circle(0, 0, 0.38, self.theme.tray),), raised=True)
        color = "#e0352b" if disc == 1 else "#ffc928"
        rim = circle(0, 0, 0.27, mix(color, "black", 0.15), 0.04)
        return Look(self.theme.covered, (circle(0, 0, 0.38, color), rim), raised=True)

    def describe(self, row, col):
        return ("empty", "red", "yellow")[self.shown.discs[row, col]]

    def click(self, row, col, button):
        self.play("drop", col)

    def preview(self, row, col, button):
        return [(above, col) for above in range(self.board.landing_row(col) + 1)]

    def highlights(self):
        winning = LINES[abs(self.shown.line_sums) == 4]
        return {divmod(int(index), COLS): self.theme.text for index in winning.flat}

    @classmethod
    def agents(cls):
        return {"best": alpha_beta}


if __name__ == "__main__":
    game = ConnectFourGame(opponent=alpha_beta)  # with no opponent, two people play
    with suppress(KeyboardInterrupt):
        plt.show()
